"""Code that several interfaces share leaves the spelling of options to spelled()."""

import re
from pathlib import Path

ENGINE = Path(__file__).resolve().parents[2] / "engine"
# Only the command line uses the first three, and the last two hold style sheets.
EXEMPT = {"cli", "batch", "bench", "html", "report"}
OPTION_IN_A_STRING = re.compile(r'"(?:[^"\n]*[ (])?--[a-z][^"\n]*"')


def test_no_shared_message_holds_the_command_lines_spelling():
    sources = [path for path in ENGINE.rglob("*") if path.suffix in (".cpp", ".h")]
    found = {
        path.relative_to(ENGINE): OPTION_IN_A_STRING.findall(re.sub(r"(?m)^\s*//.*", "", path.read_text()))
        for path in sources
    }
    assert any(strings for path, strings in found.items() if path.parts[0] == "cli")
    assert {str(path): strings for path, strings in found.items() if strings and path.parts[0] not in EXEMPT} == {}
