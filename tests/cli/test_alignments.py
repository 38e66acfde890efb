"""Alignments and variants. Where it can, a test compares them with the same letters as a plain table."""

import gzip
import io
import json
import re
import textwrap

import numpy as np
import pandas as pd
import pysam
import pytest
from sklearn.metrics import adjusted_rand_score

from bench.sparse_tables import clonal, lineages, write_fasta
from score import message_length

LETTERS, CLADES = lineages(150, 600, 5)
# Equal sites, one of them under other letters.
LETTERS = np.hstack([LETTERS, LETTERS[:, :100], np.where(ord("A") == LETTERS, ord("a"), LETTERS)[:, 100:150]])
CELLS = pd.DataFrame(LETTERS.view("S1").astype(str), columns=range(1, 751)).map(str.upper).replace("-", None)
VARIED = CELLS.loc[:, CELLS.nunique() > 1]
VCF_HEAD = "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT"


@pytest.fixture(scope="module")
def fasta(tmp_path_factory):
    return write_fasta(tmp_path_factory.mktemp("alignment") / "core.fa", LETTERS)


@pytest.fixture(scope="module")
def fitted(fit, fasta):
    return fit(fasta)


def frame_of(done):
    return pd.read_csv(io.StringIO(done.stdout))


def same_fit(a, b):
    return a.labels.equals(b.labels) and a.summary["bits"] == b.summary["bits"]


def test_clades_are_found_and_marked_by_their_own_sites(fitted):
    assert adjusted_rand_score(CLADES, fitted.labels["class"]) == 1
    assert list(fitted.labels["id"]) == [f"s{row}" for row in range(150)]
    assert fitted.summary["columns"][-1]["columns"] == VARIED.shape[1]
    for described in fitted.summary["classes"]:
        mark = described["marks"][0]
        site = CELLS[int(mark["column"])].dropna()
        own = site[fitted.labels["class"] == described["class"]]
        shares = (own == mark["value"]).mean(), (site == mark["value"]).mean()
        assert (mark["share"], mark["overall"]) == pytest.approx(shares, abs=1e-6)
        assert mark["share"] > 0.9 > 0.4 > mark["overall"]


def test_one_clade_is_one_class(fit, tmp_path):
    assert fit(write_fasta(tmp_path / "one.fa", lineages(200, 2000, 1)[0])).summary["parts"] == 1


def test_the_papers_length_is_that_of_the_sites_as_columns(sortal, fasta, tmp_path):
    np.savetxt(tmp_path / "clades", CLADES, fmt="%d")
    found = json.loads(sortal("score", fasta, tmp_path / "clades", "--prior", "paper").stdout)
    assert found["bits"]["data"] == pytest.approx(
        message_length(VARIED.astype("category"), CLADES, all_columns=True)["data"]
    )


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_a_file_as_people_save_it_gives_the_same(fit, fitted, line_end):
    records = []
    for row, letters in enumerate(LETTERS):
        text = letters.tobytes().decode().lower().replace("t", "u").replace("-", "NR?."[row % 4])
        records += [f"> s{row} isolate, {row}", *textwrap.wrap(text, 60), ""]
    assert same_fit(fit("-", input=gzip.compress(line_end.join(records).encode("utf-8-sig"))), fitted)


def write_vcf(path, separator=None):
    lines = [VCF_HEAD + "".join(f"\ts{row}" for row in range(150))]
    for position, site in CELLS.items():
        alleles = sorted(site.dropna().unique())
        calls = site.map(dict(zip(alleles, "0123", strict=False))).fillna(".")
        calls = calls if separator is None else calls + separator + calls
        fixed = ["chr", str(position), ".", alleles[0], ",".join(alleles[1:]) or ".", ".", "PASS", ".", "GT"]
        lines.append("\t".join([*fixed, *calls]))
    declared = '\n##contig=<ID=chr>\n##FORMAT=<ID=GT,Number=1,Type=String,Description="">\n'
    path.write_text(("\n".join(lines) + "\n").replace("\n", declared, 1))
    return path


def test_variants_give_the_same(sortal, fit, fitted, tmp_path):
    vcf = write_vcf(tmp_path / "calls.vcf")
    with pysam.VariantFile(vcf) as text, pysam.VariantFile(tmp_path / "calls.bcf", "wb", header=text.header) as binary:
        for record in text:
            binary.write(record)
    pysam.tabix_compress(str(vcf), str(tmp_path / "calls.vcf.gz"))
    for path in (vcf, tmp_path / "calls.bcf", tmp_path / "calls.vcf.gz", write_vcf(tmp_path / "diploid.vcf", "|")):
        assert same_fit(fit(path), fitted), path.name
    (tmp_path / "short.bcf").write_bytes((tmp_path / "calls.bcf").read_bytes()[:-28])
    assert "cut short" in sortal("fit", tmp_path / "short.bcf", status=2).stderr


def test_processes_that_share_the_rows_agree(mpi_fit, fitted, fasta):
    assert same_fit(mpi_fit(2, fasta, "--mpi", "rows"), fitted)


def test_levels_are_nested_and_are_branches_of_the_tree(sortal, fit, tmp_path):
    found = fit(write_fasta(tmp_path / "clonal.fa", clonal(300, 3000)))
    names = ["level_1", "level_2", "class", "part"]
    sizes = list(found.labels[names].nunique())
    assert 1 < sizes[0] < sizes[1] < sizes[2] <= sizes[3]
    for coarse, fine in zip(names, names[1:], strict=False):
        assert found.labels.groupby(fine)[coarse].nunique().max() == 1
    text = (found.folder / "tree.nwk").read_text()
    assert text == sortal("tree", found.folder, "--newick").stdout
    clades, stack = [], [set()]
    for token in re.findall(r"[()]|(?<=[(,])\d+", text):
        if token == "(":
            stack.append(set())
        else:
            clades.append(stack.pop() if token == ")" else {int(token)})
            stack[-1] |= clades[-1]
    assert clades[-1] == set(found.labels["class"])
    assert all(set(group) in clades for _, group in found.labels.groupby("level_1")["class"])


def test_new_rows_score_as_they_do_site_by_site(sortal, fitted, tmp_path):
    rng = np.random.default_rng(1)
    changed = np.where(rng.random(LETTERS.shape) < 0.03, rng.choice(list(b"ACGT-"), LETTERS.shape), LETTERS)
    new = write_fasta(tmp_path / "new.fa", changed.astype(np.uint8))
    done = sortal("predict", fitted.folder, new)
    sparse, plain = frame_of(done), frame_of(sortal("predict", fitted.folder, new, "--surprises", 1))
    assert "read as missing" in done.stderr
    assert sparse["class"].equals(fitted.labels["class"]) and sparse["id"].equals(fitted.labels["id"])
    assert list(sparse["log_likelihood"]) == pytest.approx(list(plain["log_likelihood"]), abs=0.02)
    short = sortal("predict", fitted.folder, write_fasta(tmp_path / "short.fa", LETTERS[:, 1:]), status=2)
    assert "749 sites, and the model's have 750" in short.stderr


def test_gaps_are_filled_from_the_clade(sortal, fitted, fasta):
    filled = frame_of(sortal("impute", fitted.folder, fasta)).drop(columns="id").rename(columns=int)
    assert filled.equals(VARIED.fillna(filled).astype(filled.dtypes))
    commonest = VARIED.groupby(CLADES).transform(lambda site: site.mode()[0])
    assert (filled == commonest).to_numpy()[VARIED.isna()].mean() > 0.98


def test_labels_come_from_a_table_in_any_order(sortal, fasta, tmp_path):
    known = pd.DataFrame({"name": [f"s{row}" for row in range(150)], "clade": [f"c{k}" for k in CLADES]})
    known.assign(clade=known["clade"].where(known.index < 100))[::-1].to_csv(tmp_path / "known.csv", index=False)
    sortal("learn", fasta, "--row-table", tmp_path / "known.csv", "--class", "clade", "-o", tmp_path / "out")
    assert list(pd.read_csv(tmp_path / "out" / "labels.csv")["class"]) == list(known["clade"])
    known[1:].to_csv(tmp_path / "few.csv", index=False)
    assert "lacks 's0'" in sortal("fit", fasta, "--row-table", tmp_path / "few.csv", status=2).stderr


def test_sites_can_be_plain_columns(fit, fasta):
    plain = fit(fasta, "--store", "plain", "--effort", "quick")
    assert [column["name"] for column in plain.summary["columns"]] == [*map(str, VARIED), "id"]
    assert adjusted_rand_score(CLADES, plain.labels["class"]) == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (">a\nACGT\n>b\nACG\n>c\nACGA\n", "line 3: the sequence 'b' has 3 sites, and the first has 4"),
        (">a\nACGT\n>b\nACGA\n>c\n", "line 5: the sequence 'c' is empty"),
        (">a\nACGT\n>b\nAC!T\n", "'b' has '!' at site 3"),
        (">a\nACGT\n>b\nACNT\n", "no site has two different values"),
        (VCF_HEAD + "\ta\tb\n1\t5\t.\tA\tG\t.\t.\t.\tGT\t0\t1\n1\t6\t.\tA\tG\t.\t.\t.\tGT\t0\n", "line 4"),
        (
            VCF_HEAD + "\ta\tb\n1\t5\t.\tA\tG\t.\t.\t.\tGT\t0\t2\n",
            "'1:5' has a call of allele 2, which is out of range",
        ),
        (VCF_HEAD + "\ta\tb\n1\t5\t.\tA\tG\t.\t.\t.\tGT\t0/1\t1", "the last line has no end"),
        (VCF_HEAD.removesuffix("\tFORMAT") + "\n1\t5\t.\tA\tG\t.\t.\t.\n", "has no samples"),
    ],
)
def test_bad_input_is_named_with_its_place(sortal, tmp_path, text, message):
    (tmp_path / "bad").write_text(text)
    assert message in sortal("fit", tmp_path / "bad", status=2).stderr


def test_real_subtypes(fit, real_data):
    found = fit(real_data("fields/hiv5k.fa.gz")).labels["class"]
    subtypes = pd.Series(real_data("fields/hiv5k.labels").read_text().split()).replace("?", None)
    assert found.nunique() <= 60
    assert pd.crosstab(found, subtypes).max(axis=1).sum() > 0.965 * subtypes.count()
