"""Options from a file, and progress as JSON."""

import json

import pytest


def test_a_file_gives_what_the_command_line_gives(fit, planted, tmp_path):
    path = tmp_path / "job.options"
    lines = ["# A comment", "", "seed = 9", "--effort quick", 'objective="partition"  # why', "all-columns"]
    lines += ["quiet = False", "ignore = c1, c2", "ignore = c3", "classes = 2"]
    path.write_text("\r\n".join(lines), encoding="utf-8-sig")
    from_file = fit(planted.csv, "--options", path, "--classes", 3)
    words = ["--seed", 9, "--effort", "quick", "--objective", "partition", "--all-columns", "--classes", 3]
    typed = fit(planted.csv, *words, "--ignore", "c1, c2", "--ignore", "c3")
    assert from_file.summary["k"] == 3 and from_file.stderr
    assert all(from_file.summary[key] == typed.summary[key] for key in ("options", "seed", "bits", "run"))


def test_a_file_may_be_typed_loosely(fit, planted, tmp_path):
    path = tmp_path / "job.options"
    path.write_bytes("Effort = Quick\rCLASSES =\xa02\rignore\xa0= c1,\xa0c2\r".encode())
    typed = fit(planted.csv, "--effort", "quick", "--classes", 2, "--ignore", "c1,c2")
    assert all(fit(planted.csv, "--options", path).summary[key] == typed.summary[key] for key in ("options", "bits"))


def test_a_file_in_the_place_of_a_command_or_a_folder_is_explained(sortal, planted, tmp_path):
    assert f"sortal fit {planted.csv}" in sortal(planted.csv, status=2).stderr
    assert "takes a folder" in sortal("fit", planted.csv, "-o", tmp_path / "out.csv", status=2).stderr


@pytest.mark.parametrize("line", ["sed = 1", "classes = many", "seed = 2", "classes", "overwrite = maybe", "[fit]"])
def test_a_bad_line_is_named(sortal, planted, tmp_path, line):
    path = tmp_path / "job.options"
    path.write_text(f"seed = 1\n{line}\n")
    assert f"{path}, line 2" in sortal("fit", planted.csv, "--options", path, status=2).stderr


def test_every_line_of_progress_is_json(fit, planted):
    done = fit(planted.csv, "--progress", "json")
    last = [event for event in map(json.loads, done.stderr.splitlines()) if event["event"] == "progress"][-1]
    assert (last["k"], last["rows"]) == (done.summary["k"], done.summary["rows"])
    assert last["bits"] == pytest.approx(done.summary["mixture_bits"])


def test_an_error_is_json_too(sortal):
    event = json.loads(sortal("fit", 'no "such" file', "--progress", "json", status=2).stderr)
    assert event["event"] == "error" and 'no "such" file' in event["message"]
