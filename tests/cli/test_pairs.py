"""Every two features of `fit` together, each result checked against another way to get it."""

import gzip
import io
import json
import os
import signal
import subprocess
import threading

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from covering import cover_pairs
from r_package import run_r
from sklearn.metrics import adjusted_rand_score

CLASSES = 3
ROWS = 500
# The first level of each is the plainest. A level that starts with "--" is typed as it stands.
TABLES = {
    "numbers": ["", "independent", "correlated"],
    "missing": ["", "blanks"],
    "weights": ["", "--weights weight"],
    "id": ["", "--id name"],
    "described": ["", "--describe c0"],
}
SEARCHES = {
    "dependencies": ["", "--dependencies tree", "--dependencies maxent"],
    "strategy": [""]
    + [f"--strategy {name}" for name in ["greedy", "em", "split-merge", "gibbs", "population", "exhaustive"]],
    "objective": ["", "--objective partition"],
    "columns": ["", "--all-columns"],
    "classes": ["", "--classes 4", "--max-classes 2"],
    "average": ["", "--average 2"],
    "limit": ["", "--time-limit 600"],
    "start": ["", "labels"],
}
WAYS = {
    "mpi": ["", "--mpi rows", "--mpi restarts"],
    "input": ["", "parts", "gzip", "pipe"],
    "options": ["", "file"],
    "broken": ["", "signal"],
}
REFUSED = [{"mpi": "--mpi restarts", "input": "pipe"}]
CASES = cover_pairs(TABLES | SEARCHES | WAYS, REFUSED, slow=["mpi", "broken", "average", "dependencies"], seed=0)


def make_table(case):
    """Three distinct classes. Within each, c1 often copies c2, and x0 and x1 may be correlated."""
    draw = np.random.default_rng(0)
    rows = 9 if "exhaustive" in case["strategy"] else ROWS
    labels = np.arange(rows) % CLASSES
    cells = np.where(draw.random((rows, 9)) < 0.8, labels[:, None], draw.integers(CLASSES, size=(rows, 9)))
    if case["dependencies"]:
        cells[:, 1] = np.where(draw.random(rows) < 0.8, cells[:, 2], cells[:, 1])
    frame = pd.DataFrame(np.array(list("abc"))[cells]).add_prefix("c")
    if case["numbers"]:
        noise = draw.normal(size=(2, rows))
        noise[1] += 2 * noise[0] * (case["numbers"] == "correlated")
        frame["x0"], frame["x1"] = (noise + 3 * labels).round(2)
        frame["n"] = draw.poisson(20 + 10 * labels)
    if case["missing"]:
        frame = frame.mask(draw.random(frame.shape) < 0.05)
    if case["weights"]:
        frame["weight"] = np.resize([1, 0, 2, 1, 1, 1, 1], rows)
    if case["id"]:
        frame["name"] = [f"row, {row}" for row in range(rows)]
    return frame, labels


def typed(case, factors):
    return [word for name in factors if case[name].startswith("--") for word in case[name].split()]


def give_input(case, frame, folder):
    """Writes the table in the case's way, and returns its operands. A pipe serves one run."""
    halves = [frame[:5].to_csv(index=False), frame[5:].to_csv(index=False)]
    whole = frame.to_csv(index=False)
    if case["input"] == "pipe":
        for rank, text in enumerate(halves if case["mpi"] else [whole]):
            (pipe := folder / f"pipe{rank}").unlink(missing_ok=True)
            os.mkfifo(pipe)
            threading.Thread(target=pipe.write_text, args=[text], daemon=True).start()
        return [folder / ("pipe{rank}" if case["mpi"] else "pipe0")]
    texts = halves if case["input"] == "parts" else [whole]
    paths = [folder / f"part{number}" for number in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        if not path.exists():
            path.write_bytes(gzip.compress(text.encode()) if case["input"] == "gzip" else text.encode())
    return paths


@pytest.fixture
def run_case(program, mpirun):
    """Runs a fit in the case's ways. With a signal, that comes as soon as the search reports."""

    def run(case, frame, options, out):
        if case["options"]:
            (out.parent / "options").write_text(" ".join(map(str, options)).replace(" --", "\n")[2:].replace(" ", "="))
            options = ["--options", out.parent / "options"]

        def start():
            words = [*give_input(case, frame, out.parent), *options, *typed(case, WAYS), "-o", out, "--progress=json"]
            pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
            return mpirun(2, *words) if case["mpi"] else subprocess.Popen([program, "fit", *words], **pipes)

        job = start()
        if case["broken"]:
            next(line for line in job.stderr if '"progress"' in line)
            job.send_signal(signal.SIGUSR1)
            job.communicate()
            if job.returncode != 75:  # It was too late to stop.
                return
            job = start()
        said = job.communicate()[1]
        assert job.returncode == 0, said
        assert ('"resume"' in said) == bool(case["broken"])

    return run


def read(done):
    return pd.read_csv(io.StringIO(done.stdout))


def check_classes(case, frame, planted, folder):
    summary, labels = json.loads((folder / "summary.json").read_text()), pd.read_csv(folder / "labels.csv")
    assert not case["id"] or labels["name"].equals(frame["name"])
    assert (folder / "averaged.json").exists() == bool(case["average"])
    if case["classes"]:
        assert summary["k"] == 4 if case["classes"] == "--classes 4" else summary["k"] <= 2
    elif len(frame) == ROWS:
        assert summary["k"] == CLASSES and adjusted_rand_score(planted, labels["class"]) > 0.9
    if len(frame) == ROWS and case["classes"] != "--max-classes 2":
        assert bool(summary["dependencies"]["correlated"]) == (case["numbers"] == "correlated")
        assert bool(summary["dependencies"]["links"]) == bool(case["dependencies"])


def check_length(sortal, case, frame, folder):
    """`score` gives the summary's length for the parts, with each row repeated as its weight says."""
    repeats = np.repeat(frame.index, frame.get("weight", 1))
    frame.loc[repeats].drop(columns=["weight", "name"], errors="ignore").to_csv(folder / "repeated", index=False)
    pd.read_csv(folder / "labels.csv")["part"][repeats].to_csv(folder / "repeated_labels", index=False)
    options = typed(case, ["described", "dependencies", "columns"])
    scored = json.loads(sortal("score", folder / "repeated", folder / "repeated_labels", *options).stdout)
    bits = json.loads((folder / "summary.json").read_text())["bits"]
    # A weighted row has one draw for its missing linked cells, where its copies have one each.
    drawn = case["weights"] and case["missing"] and case["dependencies"]
    assert scored["bits"]["total"] == pytest.approx(bits["total"], rel=1e-2 if drawn else 1e-6)


@pytest.mark.parametrize("case", CASES, ids=lambda case: " ".join(filter(None, case.values())))
def test_features_work_together(sortal, run_case, tmp_path, case):
    frame, planted = make_table(case)
    options = [*typed(case, TABLES | SEARCHES), "--effort", "quick"]
    if case["start"]:
        np.savetxt(tmp_path / "start", planted % 2, fmt="%d")
        options += ["--start", tmp_path / "start"]
    run_case(case, frame, options, out := tmp_path / "out")

    # A team finds a result of its own; every other way of running changes nothing.
    plain = dict.fromkeys(WAYS, "") | {"mpi": case["mpi"] if "restarts" in case["mpi"] else ""}
    (tmp_path / "plain").mkdir()
    run_case(plain, frame, options, reference := tmp_path / "plain" / "out")
    for name in ["labels.csv", "model.json"] + ["averaged.json"] * bool(case["average"]):
        assert (out / name).read_bytes() == (reference / name).read_bytes()
    sortal("combine", out, reference, "-o", tmp_path / "best")
    assert {*os.listdir(tmp_path / "best")} == {*os.listdir(out), "agreement.csv"}

    check_length(sortal, case, frame, out)
    if not case["objective"]:
        predicted = read(sortal("predict", out, tmp_path / "plain" / "part0"))
        labels = pd.read_csv(out / "labels.csv").drop(columns="part")
        assert predicted.iloc[:, : labels.shape[1]].equals(labels)
    check_classes(case, frame, planted, out)


SOURCES = {"source": ["spss", "stata", "workbook", "r"]}
SOURCE_SEARCHES = SEARCHES | {"strategy": ["", "--strategy em"], "start": [""], "average": [""]}


@pytest.mark.parametrize(
    "case",
    cover_pairs(TABLES | SOURCE_SEARCHES | SOURCES, [], slow=["dependencies"], seed=0),
    ids=lambda case: " ".join(filter(None, case.values())),
)
def test_every_source_gives_the_model_of_the_text(program, fit, tmp_path, case):
    frame, _ = make_table(case)
    frame.to_csv(text := tmp_path / "table.csv", index=False)
    options = [*typed(case, TABLES | SEARCHES), "--effort", "quick"]
    if case["source"] == "r":
        settings = [f"{setting} TRUE".split()[:2] for setting in " ".join(options).split("--")[1:]]
        named = ", ".join(
            f"{name.replace('-', '_')} = type.convert('{value}', as.is = TRUE)" for name, value in settings
        )
        read = f"read.csv('{text}', stringsAsFactors = TRUE, na.strings = '')"
        run_r(program.parent, f"sortal::sortal_save(sortal::sortal({read}, {named}), '{tmp_path}/model.json')")
        folder = tmp_path
    else:
        path = tmp_path / "table.xlsx"  # The name says nothing to the reader.
        if case["source"] == "workbook":
            frame.to_excel(path, index=False)
        else:
            names = [name for name in frame if name.startswith("c")]
            coded = frame.assign(**{name: frame[name].map({"a": 1, "b": 3, "c": 9}) for name in names})
            write = pyreadstat.write_sav if case["source"] == "spss" else pyreadstat.write_dta
            write(coded, path, variable_value_labels=dict.fromkeys(names, {1: "a", 3: "b", 9: "c"}))
        folder = fit(path, *options).folder
    assert (folder / "model.json").read_text() == (fit(text, *options).folder / "model.json").read_text()


def test_a_team_refuses_a_pipe(mpi_fit, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert "not a pipe" in mpi_fit(2, tmp_path / "pipe", "--mpi", "restarts", status=2).stderr


MODELS = {
    "covariance": ("fit", "model.json", []),
    "tree": ("fit --dependencies tree --describe n", "model.json", []),
    "maxent": ("fit --dependencies maxent --objective partition", "model.json", []),
    "averaged": ("fit --dependencies tree --average 2", "averaged.json", ["tree", "hierarchy", "bootstrap", "update"]),
    "learnt": ("learn --class c8", "model.json", ["bootstrap", "update"]),
}


@pytest.mark.parametrize(("words", "name", "refusing"), MODELS.values(), ids=MODELS)
def test_every_kind_of_model_serves_every_command(sortal, tmp_path, words, name, refusing):
    frame, _ = make_table(dict.fromkeys(TABLES | SEARCHES, "yes") | {"numbers": "correlated"})
    frame.to_csv(table := tmp_path / "table", index=False)
    sortal(*words.split(), table, "--weights=weight", "--id=name", "--effort=quick", "-o", tmp_path / "out")
    model = tmp_path / "out" / name

    # `predict` on a row, and on each way to complete it, settles what the other commands must answer.
    (rows := tmp_path / "rows").write_text("c1,c2,x0\n" + "".join(f"{value},a,1.5\n" for value in ["", *"abc"]))
    predicted = read(sortal("predict", model, rows, "--memberships"))
    chances = np.exp(predicted.log_likelihood[1:] - predicted.log_likelihood[0]).to_numpy()
    assert read(sortal("ask", model, "c1", "--data", rows)).iloc[0, -3:].tolist() == pytest.approx(chances, abs=1e-4)
    assert read(sortal("impute", model, rows)).c1[0] == "abc"[chances.argmax()]
    best = predicted.filter(regex="^p_").iloc[0].idxmax()
    (tmp_path / "utilities").write_text(f"action,{best[2:]},other\ngo,1,-3\nstay,0,0\n")
    (tmp_path / "costs").write_text("column,cost\nc1,0\n")
    plan = read(sortal("decide", model, rows, "--utilities", tmp_path / "utilities", "--costs", tmp_path / "costs"))
    worth = np.maximum(4 * predicted[best] - 3, 0)
    assert plan.gain_c1[0] == pytest.approx(chances @ worth[1:] - worth[0], abs=1e-3)
    drawn = read(sortal("sample", model, "--rows", 3000))
    assert (drawn.c1[drawn.c2 == "a"] == "a").mean() == pytest.approx(
        read(sortal("ask", model, "c1", "--data", "-", input="c2\na\n")).iloc[0, -3], abs=0.05
    )

    more = {"tree": [], "hierarchy": ["--effort=quick"], "bootstrap": [table, "--resamples=2"], "update": [table]}
    for command, arguments in more.items():
        sortal(command, model, *arguments, status=2 if command in refusing else 0)
