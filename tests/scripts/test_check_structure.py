import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).resolve().parents[2] / "scripts" / "check_structure.py"
MAP = """
| Folder | Holds |
| `kernels/` | Loops |
| `search/` | Moves, with `search/strategies/` |
| `engine/two/` | Files |
| `engine/one/`, `engine/beside/` | Commands |
| `tests/` | Tests |
"""
SOUND = {
    "docs/architecture.md": MAP,
    "search/strategies/a.h": '#include "search/a.h"\n',
    "kernels/base/parallel.cpp": "#pragma omp parallel for \\\n    num_threads(threads)\n",
    "kernels/a.h": '#include "hwy/highway.h"\n',
    "search/a.h": '#include "kernels/a.h"\n',
    "engine/one/a.h": '#include "search/a.h"\n#include "engine/two/a.h"\n',
    "engine/two/a.h": "#pragma omp simd\n",
    "tests/one/a.h": '#include "engine/one/a.h"\n',
}


def check(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    sources = [name for name in files if not name.endswith(".md")]
    return subprocess.run([sys.executable, SCRIPT, *sources], cwd=folder, capture_output=True, text=True)


def test_a_sound_tree_passes(tmp_path):
    done = check(tmp_path, SOUND)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        (
            "kernels/base/parallel.cpp",
            "\n#pragma omp parallel\nnum_threads(2);",
            "parallel.cpp:2: an OpenMP region must",
        ),
        ("search/b.cpp", "#pragma omp parallel num_threads(2)", "b.cpp:1: OpenMP regions belong in"),
        ("kernels/b.h", '\n\n#include "search/a.h"', "b.h:3: kernels may not depend on search"),
        ("search/b.h", '#include "engine/two/a.h"', "search may not depend on engine/two"),
        ("engine/one/b.h", '#include "tests/one/a.h"', "engine/one may not depend on tests,"),
        ("kernels/b.h", '#include "../search/a.h"', "from the project's root"),
        ("engine/two/b.h", '#include "engine/one/a.h"', "engine/two may not depend on engine/one"),
        ("engine/beside/b.h", '#include "engine/one/a.h"', "engine/beside may not depend on engine/one"),
        ("engine/new/b.h", "", "add its folder to the map"),
    ],
)
def test_a_fault_is_named(tmp_path, name, text, message):
    done = check(tmp_path, SOUND | {name: text})
    assert done.returncode == 1
    assert message in done.stderr
