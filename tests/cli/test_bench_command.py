import json
import re
import shutil

import pandas as pd
import pytest

from conftest import ROOT

ROOMS = ROOT / "examples" / "rooms" / "rooms.csv"
QUICK = ["--strategies", "auto", "--seeds", 1, "--time-limit", 0.01]


@pytest.fixture(scope="module")
def results(sortal, planted, tmp_path_factory):
    out = tmp_path_factory.mktemp("bench")
    sortal("bench", ROOMS, planted.csv, "--seeds", 2, "--seed", 7, "--work-limit", 2e7, "-o", out)
    return out


def test_every_strategy_runs_with_every_seed_or_says_why_not(results):
    record = json.loads((results / "bench.json").read_text())
    for table in record["tables"]:
        ran = {(run["strategy"], run["seed"]) for run in record["runs"] if run["table"] == table["table"]}
        able = set(record["rules"]["strategies"]) - set(table["refusals"])
        assert "auto" in able
        assert ran == {(strategy, seed) for strategy in able for seed in (7, 8)}


def test_csv_and_json_hold_the_same_records(results):
    record = json.loads((results / "bench.json").read_text())
    for name in ("standings", "runs", "traces", "moves"):
        written = pd.read_csv(results / f"{name}.csv")
        assert len(written) > 0
        pd.testing.assert_frame_equal(written, pd.DataFrame(record[name]), check_dtype=False)


def test_times_to_target_follow_from_the_traces(results):
    tables = {table["table"]: table for table in json.loads((results / "bench.json").read_text())["tables"]}
    runs = pd.read_csv(results / "runs.csv")
    traces = pd.read_csv(results / "traces.csv").groupby(["table", "strategy", "seed"])
    for run in runs.itertuples():
        trace = traces.get_group((run.table, run.strategy, run.seed))
        whole = trace[trace.rows == tables[run.table]["rows"]]
        good = whole[whole.bits <= 1.001 * runs[runs.table == run.table].bits.min()]
        assert run.seconds_to_target == pytest.approx(good.seconds.min(), nan_ok=True)
        assert whole.bits.min() == pytest.approx(run.bits)


def test_a_work_limit_gives_the_same_runs_on_any_number_of_threads(sortal):
    def runs(threads):
        done = sortal("bench", ROOMS, "--seeds", 1, "--work-limit", 1e7, "--json", "--threads", threads)
        return [(run["strategy"], run["bits"], run["work"]) for run in json.loads(done.stdout)["runs"]]

    assert runs(1) == runs(3)


def test_the_page_needs_no_network(results):
    page = (results / "bench.html").read_text()
    assert page.count('role="img"') >= 6
    assert not re.search(r"<script|src=|href=|url\(|\bnan\b|\binf\b", page)


def test_a_target_out_of_reach_is_missed(sortal):
    (standing,) = json.loads(sortal("bench", ROOMS, *QUICK, "--target", 1, "--json").stdout)["standings"]
    assert (standing["reached"], standing["seconds_median"]) == (0, None)


def test_earlier_results_are_replaced_only_on_request(sortal, tmp_path):
    (tmp_path / "runs.csv").write_text("mine")
    assert "--overwrite" in sortal("bench", ROOMS, *QUICK, "-o", tmp_path, status=2).stderr
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]
    sortal("bench", ROOMS, *QUICK, "-o", tmp_path, "--overwrite")
    assert len(pd.read_csv(tmp_path / "runs.csv")) == 1


def test_a_file_name_stays_text(sortal, tmp_path):
    shutil.copy(ROOMS, tmp_path / "=<i>.csv")
    sortal("bench", "=<i>.csv", *QUICK, "-o", "out", cwd=tmp_path)
    assert "<i>" not in (tmp_path / "out" / "bench.html").read_text()
    assert pd.read_csv(tmp_path / "out" / "runs.csv").table[0] == "'=<i>.csv"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--strategies", "auto,best"], "no strategy 'best'; choose from auto"),
        (["--strategies", "auto,auto"], "named twice"),
        (["--seeds", 0], "--seeds takes"),
        (["--seeds=-1"], "--seeds takes"),
        (["--work-limit", 0], "--work-limit takes"),
        (["--time-limit", "inf"], "never end"),
        (["--tolerance", "nan"], "--tolerance takes"),
        (["--target", 1, "--target", 2], "once for each"),
        (["absent.csv"], "absent.csv"),
    ],
)
def test_bad_arguments_are_refused_before_any_run(sortal, tmp_path, arguments, message):
    assert message in sortal("bench", ROOMS, *arguments, "-o", tmp_path / "out", status=2).stderr
    assert not (tmp_path / "out").exists()


def test_a_simulation_fits_as_a_real_run_does_and_gains_no_more_than_it_has_workers(sortal, fit, plant, tmp_path):
    table = plant("survey", rows=20000).csv
    done = sortal("bench", table, "--workers", "2,16", "--json", env={"TMPDIR": str(tmp_path)})
    rows = json.loads(done.stdout)["simulated"]
    assert [row["workers"] for row in rows] == [1, 2, 16] and not list(tmp_path.iterdir())
    for row in rows:
        assert row["bits"] == pytest.approx(fit(table).summary["mixture_bits"], abs=1e-6)
        assert row["seconds"] >= row["processor_seconds"] / row["workers"] * 0.999
    assert "A simulation" in sortal("bench", ROOMS, "--workers", 4).stdout


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((ROOMS, "--workers", "16,many"), "numbers from 1 to 1024"),
        ((ROOMS, "--workers", "0"), "numbers from 1 to 1024"),
        ((ROOMS, "--workers", "2", "--seeds", 3), "--seeds is for a contest"),
        (("-", "--workers", "2"), "not a pipe"),
    ],
)
def test_a_simulation_refuses_what_it_cannot_do(sortal, arguments, words):
    assert words in sortal("bench", *arguments, status=2).stderr
