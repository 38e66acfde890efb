"""Matrices of counts, in every form."""

import gzip
import io
import json

import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
from scipy.special import gammaln
from scipy.stats import dirichlet_multinomial
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

from bench.sparse_tables import documents, write_matrix

COUNTS, TOPICS = documents(600, 500, 6, words=12)
WORDS = np.array([f"w{column}" for column in range(COUNTS.shape[1])])
HEAD = "%%MatrixMarket matrix coordinate integer general\n"


@pytest.fixture(scope="module")
def matrix(tmp_path_factory):
    path = write_matrix(tmp_path_factory.mktemp("matrix") / "news.mtx", COUNTS)
    path.with_suffix(".columns").write_text("\n".join(WORDS))
    return path


@pytest.fixture(scope="module")
def fitted(fit, matrix):
    return fit(matrix)


def frame_of(done):
    return pd.read_csv(io.StringIO(done.stdout))


def same_fit(a, b):
    columns = ["class", "probability", "part"]
    return a.labels[columns].equals(b.labels[columns]) and a.summary["bits"] == b.summary["bits"]


def test_topics_are_found_and_marked_by_their_own_words(fitted):
    assert fitted.summary["k"] == 6
    assert adjusted_rand_score(TOPICS, fitted.labels["class"]) > 0.9
    for described in fitted.summary["classes"]:
        mark, own = described["marks"][0], (fitted.labels["class"] == described["class"]).to_numpy()
        counts = COUNTS.toarray()[:, list(WORDS).index(mark["column"])]
        assert (mark["mean"], mark["overall"]) == pytest.approx((counts[own].mean(), counts.mean()), rel=0.05)
        assert mark["mean"] > 2 * mark["overall"]
    assert set(pd.read_csv(fitted.folder / "marks.csv")["column"]) <= set(WORDS)


def test_one_topic_is_one_class(fit, tmp_path):
    assert fit(write_matrix(tmp_path / "one.mtx", documents(1500, 2000, 1)[0])).summary["parts"] == 1


def write_long(path, counts, names=("row", "item", "count")):
    cells = counts.tocoo()
    pd.DataFrame(dict(zip(names, (cells.row, WORDS[cells.col], cells.data), strict=True))).to_csv(path, index=False)


def test_every_form_gives_one_result(fit, fitted, matrix, tmp_path):
    pd.DataFrame(COUNTS.toarray(), columns=WORDS).to_csv(tmp_path / "dense.csv")
    write_long(tmp_path / "long.csv", COUNTS)
    write_long(tmp_path / "other.csv", COUNTS, ("a", "b", "c"))
    scipy.io.mmwrite(tmp_path / "array.mtx", COUNTS.toarray())
    write_matrix(tmp_path / "turned.mtx", COUNTS.T)
    for form in ("csr", "csc", "coo"):
        scipy.sparse.save_npz(tmp_path / f"{form}.npz", COUNTS.asformat(form))
    for name, *options in (
        *([name] for name in ("dense.csv", "long.csv", "array.mtx", "csr.npz", "csc.npz", "coo.npz")),
        ["other.csv", "--long", "a,b,c"],
        ["turned.mtx", "--transpose"],
    ):
        assert same_fit(fit(tmp_path / name, *options), fitted), name
    typed = b"\xef\xbb\xbf" + matrix.read_bytes().replace(b"\n", b" \r\n")
    assert same_fit(fit("-", "--threads", 3, input=gzip.compress(typed)), fitted)


def test_a_narrow_matrix_is_a_plain_table(fit, tmp_path):
    counts = documents(200, 20, 3, words=30)[0]
    pd.DataFrame(counts.toarray()).to_csv(tmp_path / "dense.csv", index=False, header=False)
    narrow = fit(write_matrix(tmp_path / "narrow.mtx", counts))
    assert len(narrow.summary["columns"]) == 20
    assert same_fit(narrow, fit(tmp_path / "dense.csv", "--no-header"))


def test_processes_that_share_the_rows_agree(mpi_fit, fitted, matrix, tmp_path):
    pd.DataFrame(COUNTS.toarray(), columns=WORDS).to_csv(tmp_path / "dense.csv", index=False)
    for path in (matrix, tmp_path / "dense.csv"):
        assert same_fit(mpi_fit(3, path, "--mpi", "rows"), fitted)


def test_the_length_is_that_of_dirichlet_multinomials(sortal, matrix, tmp_path):
    np.savetxt(tmp_path / "topics", TOPICS, fmt="%d")
    found = json.loads(sortal("score", matrix, tmp_path / "topics", "--prior", "paper").stdout)["bits"]["data"]
    counts = COUNTS.toarray()[:, COUNTS.sum(axis=0) > 0]

    def log_orders(rows):
        return gammaln(rows.sum(axis=-1) + 1).sum() - gammaln(rows + 1).sum()

    sums = np.array([counts[k == TOPICS].sum(axis=0) for k in range(6)])
    words = sum(dirichlet_multinomial.logpmf(own, np.full(len(own), 0.5), own.sum()) for own in sums)
    totals = scipy.stats.geom.logpmf(counts.sum(axis=1) + 1, 1 / (1 + counts.sum(axis=1).mean())).sum()
    assert found == pytest.approx(-(words - log_orders(sums) + log_orders(counts) + totals) / np.log(2))


def test_new_rows_are_matched_by_the_names_of_their_items(sortal, fitted, matrix, tmp_path):
    predicted = frame_of(sortal("predict", fitted.folder, matrix))
    assert predicted["class"].equals(fitted.labels["class"])
    write_long(tmp_path / "new.csv", COUNTS[:50])
    with open(tmp_path / "new.csv", "a") as file:
        file.write("0,unheard,3\n")
    done = sortal("predict", fitted.folder, tmp_path / "new.csv")
    assert "'unheard'" in done.stderr
    pd.DataFrame(COUNTS[:50].toarray(), columns=WORDS).iloc[:, ::-1].to_csv(tmp_path / "dense.csv", index=False)
    for frame in (frame_of(done), frame_of(sortal("predict", fitted.folder, tmp_path / "dense.csv"))):
        assert frame["log_likelihood"].equals(predicted["log_likelihood"][:50])
    noise = write_matrix(tmp_path / "noise.mtx", documents(50, 500, 6, words=12, seed=2)[0])
    strange = frame_of(sortal("predict", fitted.folder, noise, "--column-names", matrix.with_suffix(".columns")))
    assert strange["anomaly"].median() > predicted["anomaly"].quantile(0.9)


def test_drawn_rows_have_the_classes_they_came_from(sortal, fit, fitted, tmp_path):
    sortal("sample", fitted.folder, "-n", 800, "--class-column", "from", "-o", tmp_path / "drawn.csv")
    drawn = pd.read_csv(tmp_path / "drawn.csv").groupby("row").agg({"from": "first", "count": "sum"})
    assert drawn["count"].mean() == pytest.approx(12, rel=0.15)
    refitted = fit(tmp_path / "drawn.csv", "--long", "row,item,count")
    assert adjusted_rand_score(drawn["from"], refitted.labels["class"]) > 0.6


def test_an_update_keeps_the_classes_and_adds_a_new_one(sortal, fit, tmp_path):
    late = TOPICS == 5
    old, new = write_matrix(tmp_path / "old.mtx", COUNTS[~late]), write_matrix(tmp_path / "new.mtx", COUNTS[late])
    before = fit(old)
    sortal("update", before.folder, old, new, "-o", tmp_path / "after")
    after = pd.read_csv(tmp_path / "after" / "labels.csv")["class"]
    assert (after[: (~late).sum()] == before.labels["class"]).mean() > 0.95
    assert (after[(~late).sum() :] == 6).mean() > 0.9


def test_the_bootstrap_finds_topics_stable(sortal, fitted, matrix):
    found = json.loads(sortal("bootstrap", fitted.folder, matrix, "--resamples", 3, "--json").stdout)
    assert min(one["stability"] for one in found["classes"]) > 0.8


@pytest.mark.parametrize("options", [["--classes", 4], ["--classes", 9], ["--max-classes", 3]])
def test_the_number_of_classes_can_be_given(fit, matrix, options):
    assert fit(matrix, *options).labels["class"].nunique() == options[1]


def test_cell_ranger_files_have_a_column_for_each_cell(fit, fitted, tmp_path):
    write_matrix(tmp_path / "matrix.mtx", COUNTS.T)
    (tmp_path / "barcodes.tsv").write_text("".join(f"cell-{row}\n" for row in range(600)))
    (tmp_path / "features.tsv.gz").write_bytes(gzip.compress("".join(f"G{w}\t{w}\tRNA\n" for w in WORDS).encode()))
    cells = fit(tmp_path / "matrix.mtx")
    assert same_fit(cells, fitted) and cells.summary["classes"] == fitted.summary["classes"]
    assert cells.labels["id"][599] == "cell-599"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD + "2 2 2\n1 1 3\n3 1 1\n", "line 4: the row is 3, which is out of range"),
        (HEAD + "2 2 2\n1 0 3\n2 1 1\n", "line 3: the column is 0, which is out of range"),
        (HEAD + "2 2 2\n1 1 3\n2 1 -1\n", "line 4: -1 is a negative count"),
        (HEAD + "2 2 3\n1 1 3\n2 1 1\n", "ends after 2 of its 3 entries"),
        (HEAD + "2 2 2\n1 1 3\n2 1", "line 4: the line lacks a number"),
        (HEAD + "2 2 1\n1 1 3\n2 1 1\n", "line 4: there are more entries"),
        (HEAD + "2 99999999999 1\n1 1 3\n", "the limits are"),
        (HEAD + "999999999 2 1\n1 1 3\n", "rows may be empty"),
        (HEAD.replace("integer", "complex") + "2 2 1\n1 1 3 1\n", "line 1: 'complex' cannot be read"),
        ("row,item,count\na,x,1\nb,y,-2\n", "line 3: -2 is a negative count"),
        ("row,item,count\na,x,1\nb,,2\n", "line 3: the column 'item' is blank"),
        ("row,item,count\na,x,1\nb,y,2\nb,x,1\nc,y,many\n", "line 5: 'many' in column 'count' is not a count"),
    ],
)
def test_bad_input_is_named_with_its_place(sortal, tmp_path, text, message):
    (tmp_path / "bad").write_text(text)
    done = sortal("fit", tmp_path / "bad", status=None)
    assert done.returncode == 2 and message in done.stderr


def test_other_faults_of_matrices(sortal, matrix, tmp_path):
    def error(*words):
        done = sortal("fit", *words, status=None)
        assert done.returncode == 2
        return done.stderr

    assert "is not a count" in error(write_matrix(tmp_path / "weights.mtx", COUNTS * 0.37))
    assert "500 names, and the matrix has 600 rows" in error(matrix, "--row-names", matrix.with_suffix(".columns"))
    scipy.sparse.save_npz(tmp_path / "whole.npz", COUNTS)
    (tmp_path / "short.npz").write_bytes((tmp_path / "whole.npz").read_bytes()[:3000])
    assert "cut short" in error(tmp_path / "short.npz")
    np.savez(tmp_path / "dense.npz", x=np.eye(3))
    assert "save_npz" in error(tmp_path / "dense.npz")


@pytest.mark.parametrize(("name", "least"), [("tweet", 0.85), ("news", 0.87)])
def test_real_short_texts(fit, real_data, name, least):
    found = fit(real_data(f"fields/{name}.mtx.gz")).labels["class"]
    assert adjusted_mutual_info_score(real_data(f"fields/{name}.labels").read_text().split(), found) > least
