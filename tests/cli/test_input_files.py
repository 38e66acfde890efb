"""Files as other programs save them: each is read as its clean twin, or refused with the cause."""

import bz2
import gzip
import io
import json
import lzma
import shutil
import subprocess
import tarfile
import zipfile

import numpy as np
import pandas as pd
import pytest

ROWS = 90
ANSWERS = ["Disagree", "Neutral", "Agree", "Strongly agree"]


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "q1": random.choice(ANSWERS, ROWS),
            "q2": random.choice(ANSWERS, ROWS),
            "town": random.choice(["Bern", "Oslo", "Lyon"], ROWS),
            "mass": random.normal(50, 30, ROWS).round(2),
            "visits": random.integers(0, 30, ROWS),
        }
    )


@pytest.fixture(scope="module")
def words(table):
    return table[["q1", "q2", "town"]]


@pytest.fixture
def run(sortal, tmp_path):
    def run_on(content, *options, **settings):
        content = csv(content) if isinstance(content, pd.DataFrame) else content
        (tmp_path / "table").write_bytes(content.encode() if isinstance(content, str) else content)
        return sortal("inspect", tmp_path / "table", "--json", *options, **settings)

    return run_on


@pytest.fixture
def read(run):
    """The rows and columns that were found, and the notes."""

    def read_report(content, *options):
        report = json.loads(run(content, *options).stdout)
        return (report["rows"], report["columns"]), " ".join(report["notes"])

    return read_report


@pytest.fixture
def refusal(run):
    return lambda content, *options: run(content, *options, status=2).stderr


def csv(frame, **options):
    return frame.to_csv(index=False, **options)


def with_lines(text, place, *lines):
    rows = text.splitlines()
    return "\n".join([*rows[:place], *lines, *rows[place:]]) + "\n"


def savetxt(frame, **options):
    text = io.StringIO()
    np.savetxt(text, frame.to_numpy(), **options)
    return text.getvalue()


ALIGNED = {
    "to the right": lambda frame: frame.to_string(index=False),
    "to the left": lambda frame: "".join(
        "".join(f"{cell:<12}" for cell in line.split(",")) + "\r\n" for line in csv(frame).splitlines()
    ),
    "under a title": lambda frame: "Visits\n\n" + frame.to_string(index=False),
    "with a comment": lambda frame: with_lines(frame.to_string(index=False), 30, "# second site"),
    "with decimal commas": lambda frame: frame.to_string(index=False).replace(".", ","),
}


@pytest.mark.parametrize("form", ALIGNED)
def test_aligned_columns(read, table, form):
    frame = table[["town", "mass", "visits"]]
    assert read(ALIGNED[form](frame))[0] == read(frame)[0]


def test_printed_frames_and_arrays(read, refusal, table):
    numbers = table[["mass", "visits"]]
    bare = read(csv(numbers, header=False), "--no-header")[0]
    for form in "%12.6f", "%.2f":
        assert read(savetxt(numbers, fmt=form), "--no-header")[0] == bare
        assert "--no-header" in refusal(savetxt(numbers, fmt=form))
    assert read(savetxt(numbers, fmt="%g", header="made by a script\nmass visits"))[0] == read(numbers)[0]
    (rows, columns), _ = read(numbers.to_string())
    assert (columns[0]["role"], (rows, columns[1:])) == ("id", read(numbers)[0])
    assert "line 31:" in refusal(with_lines(numbers.to_string(index=False), 30, "  12.5"))


def test_aligned_cells_with_spaces_are_refused(refusal, table):
    for towns in {"Bern": "La Paz"}, {"Bern": "La Paz", "Oslo": "San Jose", "Lyon": "New York"}:
        assert "cells, but the table has" in refusal(table.iloc[:, 2:].replace(towns).to_string(index=False))


def test_spaces_that_do_not_align(read, table):
    assert read(csv(table[["town", "mass"]], sep=" "))[0] == read(table[["town", "mass"]])[0]
    gaps = table[["town", "mass", "visits"]].assign(mass=table["mass"].mask(table.index % 7 == 3))
    assert read(csv(gaps, sep=" "))[0] == read(gaps)[0]
    (_, columns), _ = read("home town\n" + "New York\nSan Jose\nLa Paz\n" * 5)
    assert columns[0]["values"] == ["La Paz", "New York", "San Jose"]


def test_further_header_rows_are_skipped(read, table, words):
    imports = ",".join(f'"{{""ImportId"":""QID{n}""}}"' for n in range(3))
    keyed = words.assign(key=np.arange(ROWS) + 5000)
    for frame, lines in [
        (words, ["First,Second,Place", imports]),
        (words, ["Do you agree?,And with this?,Where do you live?"]),
        (keyed, ["Response,Response,Response,"]),
        (table, [",,,kg,per year"]),
        (table.drop(columns="visits"), [",,,(kg)"]),
        (table, [",,,kg,"]),
        (table, ["text,text,text,real,count", "class,,,,"]),
    ]:
        found, notes = read(with_lines(csv(frame), 1, *lines))
        assert found == read(frame)[0]
        assert f"The header has {len(lines) + 1} rows" in notes


def test_a_question_over_several_columns_names_them_all(read):
    random = np.random.default_rng(1)
    grid = pd.DataFrame(random.choice(ANSWERS, (ROWS, 6)), columns=[f"Agree? - Claim {n}" for n in "ABCDEF"])
    grid.insert(0, "Respondent ID", np.arange(ROWS) + 7000)
    header = "Respondent ID,Agree?,,,,,\n," + ",".join(f"Claim {n}" for n in "ABCDEF") + "\n"
    assert read(header + csv(grid, header=False))[0] == read(grid)[0]


def test_a_first_row_that_may_be_a_header_is_asked_about(read, refusal, words):
    many = pd.concat([words] * 3)
    text = with_lines(csv(many), 1, "First,Second,Place")
    assert "line 2:" in refusal(text) and "--header-rows 2" in refusal(text)
    assert read(text, "--header-rows", 2)[0] == read(many)[0]
    assert read(text, "--header-rows", 1)[0][0] == 3 * ROWS + 1


@pytest.mark.parametrize("row", ["Unsure,Unsure,Rome,3.5,2", "Unsure,Agree,Rome,,", "Agree,Agree,Oslo,NA,NA"])
def test_an_unusual_first_row_is_data(read, table, row):
    assert read(with_lines(csv(table), 1, row))[0][0] == ROWS + 1


def test_lines_can_be_skipped(read, refusal, table):
    text = 'a,"b,c,d,e\r\n1,2,3,4,5\n' + csv(table)
    assert read(text, "--skip-rows", 2) == read(table)
    assert f"line {ROWS + 4}:" in refusal(text + "1,2\n", "--skip-rows", 2)
    assert "empty" in refusal(text, "--skip-rows", 1000)
    assert "whole number" in refusal(text, "--skip-rows", "two")


@pytest.mark.parametrize(
    "footer",
    [
        ",,\nSource: own survey,,\n",
        "Note: wave 2,,\nWeighted by age,,\n,,\n",
        '\n"Figures are rounded, and provisional"\n',
        "\nSource: census, 2021",
        "(90 rows)\n",
        "Source - own survey,,\n",
        ",,\nN = 90,,\n",
    ],
)
def test_a_footer_is_skipped(read, words, footer):
    found, notes = read(csv(words) + footer)
    assert found == read(words)[0] and "footer" in notes


@pytest.mark.parametrize("last", ["Strongly agree,,\n", ",,\nStrongly agree,,\n", "Do not know at all,,\n"])
def test_a_last_row_with_one_answer_is_data(read, words, last):
    assert read(csv(words) + last)[0][0] == ROWS + last.count("\n")


@pytest.mark.parametrize("comment", ["# second site", "#checked", "# site 2, north", "# padded,,,,"])
def test_comments_are_skipped(read, table, comment):
    found, notes = read(with_lines(csv(table), 40, comment))
    assert found == read(table)[0] and "comments" in notes


def test_cells_may_start_with_a_hash(read, refusal, table):
    text = csv(table.assign(q1=np.resize(["#1 fan", "#ff0000", "# of days"], ROWS)))
    assert read(text)[0][0] == ROWS
    assert "line 41:" in refusal(with_lines(text, 40, "#1 fan,Agree"))


@pytest.mark.parametrize("separator", ["\t", ","])
def test_two_stray_quotes_do_not_swallow_rows(read, refusal, words, separator):
    lines = csv(words, sep=separator).splitlines()
    lines[10] = '"' + lines[10]
    lines[50] = lines[50].replace(separator, ' 12"' + separator, 1)
    assert "line 11: a quote opens" in refusal("\n".join(lines))
    address = words.assign(q2="1 High St, Ely, Cambs\nFlat 2, Low Rd, Ely\nFlat 3, Low Rd")
    assert read(csv(address, sep=separator))[0][0] == ROWS


def test_a_late_number_with_the_other_mark_is_refused(read, refusal):
    text = "x,y\n" + "".join(f"{3 + row % 997 / 1000:.3f},{'ab'[row % 2]}\n" for row in range(20_000))
    assert "line 20002: '3,016'" in refusal(text + '"3,016",a\n')
    assert read(text + '"3,016",a\n', "--decimal", ".")[0][1][0]["high"] == 3016
    assert read('x,y\n12.5,a\n870.25,b\n"3,016",a\n99.5,b\n')[0][1][0]["high"] == 3016


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le"])
def test_a_byte_order_mark_gives_the_encoding(read, table, encoding):
    frame = table.replace("Bern", "Zürich")
    saved = ("\ufeff" + csv(frame, sep="\t")).encode(encoding)
    assert read(saved) == read(gzip.compress(saved)) == read(frame)


def piped_through(program):
    def compress(content):
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")
        return subprocess.run([program, "-c"], input=content, capture_output=True, check=True).stdout

    return compress


COMPRESSORS = {
    "gzip": lambda content: gzip.compress(content, 0),  # Stored, so that only the checksum can show a changed cell.
    "bzip2": bz2.compress,
    "xz": lzma.compress,
    "zstd": piped_through("zstd"),
    "lz4": piped_through("lz4"),
}


def flipped(content, place):
    return content[:place] + bytes([content[place] ^ 1]) + content[place + 1 :]


@pytest.mark.parametrize("name", COMPRESSORS)
def test_compressed_files_are_read_whole_or_refused(read, refusal, table, name):
    text = csv(table).encode()
    first, second = COMPRESSORS[name](text[:1000]), COMPRESSORS[name](text[1000:])
    assert read(first + second) == read(first + second + bytes(512)) == read(table)
    for damaged in [
        flipped(first, len(first) // 2) + second,
        first + flipped(second, 0),
        first + flipped(second, len(second) - 3),
        first + second[:-1],
        first + second + b"Agree,Agree,Oslo,1.5,2\n",
    ]:
        assert f"its {name} data is" in refusal(damaged)


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def test_archives(sortal, read, refusal, table):
    text = csv(table)
    for files in [
        {"données.csv": text, "__MACOSX/._données.csv": "\0"},
        {"d/": "", "d/.DS_Store": "\0", "d/t.csv": text, "__MACOSX/d/._t.csv": "\0"},
    ]:
        assert read(zipped(files)) == read(table)
        assert json.loads(sortal("inspect", "-", "--json", input=zipped(files)).stdout)["rows"] == ROWS
    assert "several files" in refusal(zipped({"é.csv": text, "è.csv": text}))
    assert "cannot read" in refusal(zipped({"t.csv": text}).replace(b"Oslo", b"Olso", 1))

    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w") as archive:
        member = tarfile.TarInfo("t.csv")
        member.size = len(text)
        archive.addfile(member, io.BytesIO(text.encode()))
    packed = gzip.compress(content.getvalue(), 0)
    assert read(packed) == read(content.getvalue()) == read(table)
    assert "damaged" in refusal(packed.replace(b"Oslo", b"Olso", 1))
    assert "several files" in refusal(content.getvalue() * 2)


OTHER_FORMATS = {
    "old Excel": b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(60),
    "R data": gzip.compress(b"X\n\0\0\0\3\0\4\2\2"),
    "Arrow stream": b"\xff\xff\xff\xff\x78\0\0\0",
}


@pytest.mark.parametrize("name", OTHER_FORMATS)
def test_other_formats_are_refused_by_name(refusal, name):
    assert name in refusal(OTHER_FORMATS[name])


def test_a_name_may_start_like_a_sequence(read):
    assert read(">50K\nyes\nno\nyes\n")[0][0] == 3


@pytest.fixture(scope="module")
def model(fit, table):
    return fit("-", input=csv(table)).folder


def test_predict_has_a_line_for_last_rows_without_answers(sortal, model, table):
    assert len(sortal("predict", model, "-", input=csv(table) + ",,,,\n,,,,\n\n").stdout.splitlines()) == ROWS + 3
    assert len(sortal("predict", model, "-", input=csv(table) + ",,,,\nSource: us\n").stdout.splitlines()) == ROWS + 1


@pytest.mark.parametrize("last", ["Total,,,,,", ",,,,{mass},{visits}", "Total,,,,{mass},{visits}\n,,,,,"])
def test_predict_refuses_the_totals_that_fit_refuses(sortal, refusal, model, table, last):
    text = table.rename_axis("name").rename("p{}".format).to_csv() + last.format(**table[["mass", "visits"]].sum())
    message = sortal("predict", model, "-", input=text, status=2).stderr
    assert f"line {ROWS + 2}:" in message and message.split("line")[1] == refusal(text).split("line")[1]
