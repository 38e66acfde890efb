import json
import shutil
import subprocess
import sys

import pytest

from conftest import ROOT


@pytest.mark.skipif(not shutil.which("clang++"), reason="scripts/lint installs clang")
def test_a_missing_include_is_found_although_headers_are_precompiled(tmp_path):
    files = {f"good{number}.cpp": '#include "names.h"\nNames names;\n' for number in range(5)}
    files["names.h"] = "#pragma once\n#include <vector>\nusing Names = std::vector<int>;\n"
    files["no_library.h"] = "#pragma once\nstd::vector<int> sizes();\n"
    files["no_neighbour.cpp"] = "#include <vector>\nNames others;\n"
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "compile_commands.json").write_text(json.dumps([{"command": "c++ -I. -c good0.cpp"}]))
    command = [sys.executable, ROOT / "scripts" / "check_alone.py", ".", *files]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, "These do not compile alone: no_library.h no_neighbour.cpp\n")
