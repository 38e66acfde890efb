"""The R package beside the program. Its own tests are in engine/r/tests, which `R CMD check` runs."""

import signal
import time

import pandas as pd
import pyreadstat
from r_package import SOURCE, checked, run_r, start_r

from conftest import ROOT

PENGUINS = ROOT / "examples" / "penguins" / "penguins.csv"


def test_the_check_finds_nothing(program, sortal):
    assert "Status: OK" in checked(program.parent)[1], checked(program.parent)[1]
    assert f"Version: {sortal('--version').stdout.split()[1]}\n" in (SOURCE / "DESCRIPTION").read_text()


def test_frames_files_and_models_give_the_labels_of_the_program(program, sortal, fit, tmp_path):
    expected = fit(PENGUINS, "--ignore", "year", "--seed", 3)
    pyreadstat.write_sav(pd.read_csv(PENGUINS), tmp_path / "t.sav")
    printed = run_r(
        program.parent,
        f"""
        library(sortal)
        penguins <- read.csv("{PENGUINS}", stringsAsFactors = TRUE)
        for (data in list(penguins, "{tmp_path}/t.sav")) {{
          cat(predict(model <- sortal(data, ignore = "year", seed = 3, threads = 2)), "\\n")
        }}
        forked <- parallel::mclapply(1:2, function(i) sortal(penguins, ignore = "year", seed = 3), mc.cores = 2)
        cat(predict(forked[[2]], penguins), "\\n")
        cat(predict(sortal_load("{expected.folder}"), penguins), "\\n")
        sortal_save(model, "{tmp_path}/model.json")
        """,
    )
    assert [line.split() for line in printed.splitlines()] == [list(map(str, expected.labels["class"]))] * 4
    assert (
        sortal("predict", tmp_path / "model.json", PENGUINS).stdout
        == sortal("predict", expected.folder, PENGUINS).stdout
    )


def test_an_interrupt_ends_a_call_and_leaves_the_session_whole(program):
    endless = "sortal_criteria(iris, 1:40, starts = 1000)"
    fitting = "sortal(iris, average = 1000, effort = 'thorough')"
    waits = "; ".join(
        f"tryCatch({{say('in'); {call}}}, interrupt = function(i) say('out'))" for call in (endless, fitting)
    )
    job = start_r(program.parent, f"library(sortal); say <- message; {waits}; say(sortal(iris, classes = 3)$k)")
    try:
        for _ in range(2):
            assert job.stderr.readline() == "in\n"
            time.sleep(0.3)
            job.send_signal(signal.SIGINT)
            assert job.stderr.readline() == "out\n"
        assert job.communicate(timeout=60)[1] == "3\n"
    finally:
        job.kill()
