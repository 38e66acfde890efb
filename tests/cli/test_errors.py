"""Bad usage, bad input and a failing machine: the message, the exit status, and what is left on disk."""

import fcntl
import os
import resource
import shutil
import subprocess

import pytest


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def small_disk():
    resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))


def test_every_command_has_help(sortal):
    listing = sortal("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
    names = [line.split()[0] for line in listing.splitlines()]
    assert {"fit", "score", "predict"} <= set(names)
    for name in names:
        assert sortal(name, "--help").stdout.startswith(f"Usage: sortal {name}")
    assert sortal("--version").stdout.startswith("sortal ")
    assert "no command 'fitt'" in sortal("fitt", status=2).stderr
    assert "DATA is missing" in sortal("fit", status=2).stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--colours 3", "--colours"),
        ("--effort heroic", "quick, normal or thorough"),
        ("--objective best", "mixture or partition"),
        ("--strategy luck", "auto"),
        ("--seed -1", "--seed"),
        ("--seed one", "--seed"),
        ("--threads 0", "--threads"),
        ("--time-limit 0", "--time-limit"),
        ("--classes 0", "--classes"),
        ("--classes 5 --max-classes 3", "--max-classes"),
        ("--classes 3000", "3000"),
        ("--simd MMX", "MMX"),
        ("--ignore nothing", "nothing"),
    ],
)
def test_a_bad_option_is_named(sortal, planted, tmp_path, options, message):
    done = sortal("fit", planted.csv, "-o", tmp_path / "a" / "b", *options.split(), status=2)
    assert message in done.stderr
    assert done.stdout == ""
    assert contents(tmp_path) == {}


@pytest.mark.parametrize(
    ("text", "message"), [(None, "No such file"), ("", "empty"), ("a,b\nx,y\ny,x\nx,y,z\ny,y\n", "line 4")]
)
def test_a_bad_file_is_named(sortal, tmp_path, text, message):
    if text is not None:
        (tmp_path / "data.csv").write_text(text)
    error = sortal("fit", tmp_path / "data.csv", "-o", tmp_path / "out", status=2).stderr
    assert "data.csv" in error
    assert message in error
    assert not (tmp_path / "out").exists()


def test_a_full_disk_leaves_no_partial_result_and_spoils_no_earlier_one(sortal, planted, tmp_path):
    out = tmp_path / "out"
    assert "cannot write" in sortal("fit", planted.csv, "-o", out, status=1, preexec_fn=small_disk).stderr
    assert not out.exists()
    sortal("fit", planted.csv, "-o", out)
    before = contents(out)
    sortal("fit", planted.csv, "-o", out, "--classes", 2, "--overwrite", status=1, preexec_fn=small_disk)
    sortal("predict", out, planted.csv, "-o", out / "labels.csv", status=1, preexec_fn=small_disk)
    assert contents(out) == before


def test_a_full_standard_output_is_a_failure(program, planted):
    with open("/dev/full", "w") as full:
        done = subprocess.run([program, "fit", planted.csv], stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1
    assert "No space left" in done.stderr


def test_only_the_same_run_replaces_results_unasked(sortal, planted, tmp_path):
    data, out = shutil.copy(planted.csv, tmp_path / "data.csv"), tmp_path / "out"
    sortal("fit", data, "-o", out, "--seed", 3, "--effort", "quick")
    (out / "notes.txt").write_text("mine")
    sortal("fit", data, "--effort", "quick", "--seed", 3, "-o", out, "--threads", 1)
    before = contents(out)
    assert "--overwrite" in sortal("fit", data, "-o", out, "--classes", 2, status=2).stderr
    data.write_text("".join(data.read_text().splitlines(keepends=True)[:-1]))
    sortal("fit", data, "-o", out, "--seed", 3, "--effort", "quick", status=2)
    assert contents(out) == before
    sortal("fit", data, "-o", out, "--overwrite")
    assert contents(out).keys() == before.keys()
    assert contents(out)["labels.csv"] != before["labels.csv"]


def test_a_users_own_file_is_not_replaced(sortal, planted, tmp_path):
    (tmp_path / "labels.csv").write_text("mine")
    assert "labels.csv" in sortal("fit", planted.csv, "-o", tmp_path, status=2).stderr
    assert "folder" in sortal("fit", planted.csv, "-o", tmp_path / "labels.csv", status=2).stderr
    assert contents(tmp_path) == {"labels.csv": b"mine"}


def test_a_folder_in_use_is_refused(sortal, planted, tmp_path):
    holder = os.open(tmp_path, os.O_RDONLY)
    fcntl.flock(holder, fcntl.LOCK_EX)
    assert "another run" in sortal("fit", planted.csv, "-o", tmp_path, status=2).stderr
    os.close(holder)
