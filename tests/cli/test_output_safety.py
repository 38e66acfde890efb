"""What a command may and may not do to the files and streams around it."""

import fcntl
import os
import re
import shutil
import signal
import stat
import struct
import subprocess

import pytest


@pytest.fixture(scope="module")
def model(fit, planted):
    return fit(planted.csv, "--effort", "quick").folder


@pytest.fixture
def shell(program, model, planted, tmp_path):
    """Runs a line of bash beside d.csv and the folder of results `out`."""
    shutil.copy(planted.csv, tmp_path / "d.csv")
    shutil.copytree(model, tmp_path / "out")

    def run(line, status=0):
        path = {"PATH": f"{program.parent}:{os.environ['PATH']}"}
        words = ["bash", "-o", "pipefail", "-c", line]
        done = subprocess.run(words, cwd=tmp_path, env=os.environ | path, capture_output=True, text=True, timeout=120)
        assert done.returncode == status, done.stderr
        return done

    return run


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("before", "command"),
    [
        (":", "predict out - -o d.csv < d.csv"),
        (":", "impute out /dev/stdin -o d.csv < d.csv"),
        (":", "ask out c1 --data - -o d.csv < d.csv"),
        (":", "criteria - -o d.csv < d.csv"),
        (":", "predict out d.csv >> d.csv"),
        (":", "predict out d.csv -o /dev/fd/3 3>> d.csv"),
        (":", "sample out >> out/model.json"),
        ("ln d.csv twin.csv", "predict out d.csv -o twin.csv"),
        ("echo quiet > job", "predict out d.csv --options job -o job"),
        (":", "fit out/labels.csv -o out --overwrite"),
        (":", "fit - -o out --overwrite < out/labels.csv"),
        (":", "learn out/labels.csv --class class -o out --overwrite"),
        ("cp d.csv out/changes.csv", "update out out/changes.csv -o out --overwrite"),
        ("ln -s out/labels.csv link.csv", "fit link.csv -o out --overwrite"),
        ("sortal update out d.csv -o out --overwrite", "fit out/changes.csv -o out --overwrite"),
        ("mkdir mine; cp out/labels.csv mine", "fit d.csv --start mine/labels.csv -o mine --overwrite"),
        ("cp d.csv runs.csv", "bench runs.csv -o . --overwrite"),
    ],
)
def test_an_input_is_never_written_over(shell, tmp_path, before, command):
    shell(before)
    files = files_in(tmp_path)
    assert "would be lost" in shell(f"sortal {command}", status=2).stderr
    assert files_in(tmp_path) == files


def test_a_run_may_go_on_from_the_results_that_it_replaces(shell, tmp_path):
    shell("sortal fit d.csv --start out/labels.csv -o out --overwrite && sortal update out d.csv -o out --overwrite")
    assert (tmp_path / "out" / "changes.csv").exists()


@pytest.mark.parametrize(
    "target", ["/dev/fd/1 >> log", "/proc/self/fd/1 >> log", "/dev/fd/7 7>> log", "/dev/stderr 2>> log", "link >> log"]
)
def test_a_descriptor_is_written_where_it_stands(shell, tmp_path, target):
    rows = shell("sortal sample out -n 3").stdout
    shell(f"ln -s /dev/stdout link; echo earlier > log; sortal sample out -n 3 -o {target}")
    assert (tmp_path / "log").read_text() == "earlier\n" + rows
    shell("{ echo first; sortal sample out -n 3 -o /dev/fd/1; echo last; } > log")
    assert (tmp_path / "log").read_text() == f"first\n{rows}last\n"


def test_a_replaced_file_keeps_its_owner_group_and_mode(shell, tmp_path):
    root = os.getuid() == 0
    owner = 4321 if root else os.getuid()
    group = 4322 if root else next((other for other in os.getgroups() if other != os.getgid()), os.getgid())
    modes = {"p.csv": 0o660, "out/labels.csv": 0o600, "out/summary.json": 0o666}
    for name, mode in modes.items():
        (tmp_path / name).touch()
        os.chown(tmp_path / name, owner, group)
        os.chmod(tmp_path / name, mode)
    shell("umask 027; sortal predict out d.csv -o p.csv && sortal fit d.csv --classes 2 -o out --overwrite")
    for name, mode in modes.items():
        found = (tmp_path / name).stat()
        assert (found.st_uid, found.st_gid, stat.S_IMODE(found.st_mode)) == (owner, group, mode)


def test_a_replaced_file_keeps_its_access_list(shell, tmp_path):
    # The owner and one more user may read and write. The file's group may not, though the mode reads 0660.
    entries = [(0x01, 6, -1), (0x02, 6, 4321), (0x04, 0, -1), (0x10, 6, -1), (0x20, 0, -1)]
    access = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    (tmp_path / "p.csv").touch()
    try:
        os.setxattr(tmp_path / "p.csv", "system.posix_acl_access", access)
    except OSError:
        pytest.skip("this file system has no access lists")
    shell("sortal predict out d.csv -o p.csv")
    assert os.getxattr(tmp_path / "p.csv", "system.posix_acl_access") == access


@pytest.mark.parametrize("command", ["fit d.csv", "learn d.csv --class c1", "update out d.csv"])
def test_results_are_saved_though_nobody_listens(program, shell, tmp_path, command):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([program, *command.split(), "-o", "new"], cwd=tmp_path, stdout=writer, stderr=writer)
    os.close(writer)
    assert done.returncode == 0
    assert len((tmp_path / "new" / "labels.csv").read_text().splitlines()) == 2001


def test_a_filter_ends_quietly_when_its_reader_has_had_enough(shell):
    assert shell("sortal sample out -n 1000000 | head -n 1", status=128 + signal.SIGPIPE).stderr == ""


def test_messages_for_a_closed_stream_do_not_end_up_in_a_file(shell, tmp_path):
    expected = shell("cut -d, -f1-5 d.csv > few.csv; sortal ask out c1 --data few.csv")
    assert "warning" in expected.stderr
    shell("sortal ask out c1 --data few.csv -o answers.csv 2>&-")
    assert (tmp_path / "answers.csv").read_text() == expected.stdout
    assert "cannot write" in shell("sortal sample out >&-", status=1).stderr


@pytest.mark.parametrize(
    "command", ["learn d.csv --class c1", "update out d.csv", "combine out other", "bench d.csv --time-limit 0.01"]
)
def test_every_command_heeds_the_lock_that_crosses_machines(shell, tmp_path, command):
    shell("mkdir busy; cp -r out other")
    with open(tmp_path / "busy" / ".sortal.lock", "w") as holder:
        fcntl.flock(holder, fcntl.LOCK_EX)
        assert "another run is using" in shell(f"sortal {command} -o busy", status=2).stderr


@pytest.mark.skipif(not shutil.which("strace"), reason="strace is not installed")
def test_folders_are_synced_so_that_a_summary_never_outlasts_its_files(shell, tmp_path):
    def steps(command):
        shell(f"strace -y -o calls -e trace=fsync,rename,renameat,renameat2 sortal {command}")
        calls = (tmp_path / "calls").read_text()
        found = re.findall(r'^fsync\(\d+<(.*)>|^rename.*"(.*)"', calls, re.MULTILINE)
        return [f"sync {os.path.relpath(folder, tmp_path)}" if folder else name for folder, name in found]

    assert steps("predict out d.csv -o p.csv") == ["p.csv", "sync ."]
    files = [f"new/{name}" for name in ("labels.csv", "model.json", "profiles.csv", "report.html")]
    assert steps("fit d.csv -o new") == [*files, "sync new", "new/summary.json", "sync new", "sync ."]
