"""Tables as people have them: each gives the result of the clean table, or an error that names the place."""

import bz2
import gzip
import json
import lzma
import resource
import unicodedata
import zipfile

import numpy as np
import pandas as pd
import pytest

ROWS = 120


@pytest.fixture(scope="module")
def base():
    """Three clear classes, in order, in eight binary columns."""
    random = np.random.default_rng(0)
    patterns = np.array([[0] * 8, [1] * 4 + [0] * 4, [1, 0] * 2 + [1] * 4])
    cells = patterns.repeat(ROWS // 3, axis=0) ^ (random.random((ROWS, 8)) < 0.04)
    return pd.DataFrame(np.where(cells, "yes", "no"), columns=[f"q{column}" for column in range(8)])


@pytest.fixture(scope="module")
def mixed(base):
    random = np.random.default_rng(1)
    towns = random.choice(["Zürich", "São Paulo", "Oslo"], ROWS)
    return base.iloc[:, :2].assign(
        town=towns, mass=random.normal(1000, 900, ROWS).round(2), visits=np.arange(ROWS) % 31
    )


@pytest.fixture(scope="module")
def base_fit(fit, base):
    result = fit("-", input=base.to_csv(index=False))
    assert result.summary["k"] == 3
    return result


@pytest.fixture
def write(tmp_path):
    def write_table(table, name="table.csv"):
        text = table.to_csv(index=False) if isinstance(table, pd.DataFrame) else table
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return tmp_path / name

    return write_table


@pytest.fixture
def inspect(sortal, write):
    return lambda table, *options: json.loads(sortal("inspect", write(table), "--json", *options).stdout)


@pytest.fixture
def refusal(sortal, write):
    return lambda table, *options: sortal("inspect", write(table), *options, status=2).stderr


def column(report, name):
    return next(one for one in report["columns"] if one["name"] == name)


def with_cell(table, name, text, row=40):
    """The cell is on line row + 2."""
    changed = table.astype({name: object})
    changed.loc[row, name] = text
    return changed


def partition(labels):
    return list(pd.factorize(np.asarray(labels))[0])


def assert_same_fit(result, expected):
    assert partition(result.labels["class"]) == partition(expected.labels["class"])
    assert result.summary["bits"]["total"] == pytest.approx(expected.summary["bits"]["total"], rel=1e-9)


@pytest.mark.parametrize("no, yes", [(0, 1), (1, 2), (-2, 7), (1000000, 1)])
def test_codes_are_names(fit, write, base, base_fit, no, yes):
    coded = pd.DataFrame(np.where(base == "yes", yes, no), columns=base.columns)
    assert_same_fit(fit(write(coded)), base_fit)


def test_order_of_rows_and_columns_changes_nothing(fit, write, base, base_fit):
    shuffled = base.iloc[:, ::-1].sample(frac=1, random_state=0)
    result = fit(write(shuffled))
    assert partition(result.labels["class"]) == partition(base_fit.labels["class"][shuffled.index])
    assert result.summary["bits"]["total"] == pytest.approx(base_fit.summary["bits"]["total"], rel=1e-9)


USELESS = {
    "constant": ["same"] * ROWS,
    "empty": [""] * ROWS,
    "single": ["3.5"] + [""] * (ROWS - 1),
    "remarks": [f"The caller, number {row}, had a long\nstory to tell" for row in range(ROWS)],
    "stamp": [f"2024-03-{1 + row // 5:02} 08:{row % 60:02}:00" for row in range(ROWS)],
    "day": [f"{1 + row // 40} Jan 2024" for row in range(ROWS)],
}


def test_useless_columns_are_set_aside_and_named(fit, write, base, base_fit):
    result = fit(write(base.assign(**USELESS)))
    assert_same_fit(result, base_fit)
    for name in USELESS:
        assert f"'{name}'" in result.stdout + result.stderr


IDS = {
    "text": [f"P-{row * 7919 % 1000:03}" for row in range(ROWS)],
    "counting": [str(row + 1) for row in range(ROWS)],
    "shuffled": [str(row * 7 % ROWS + 1) for row in range(ROWS)],
    "rising": [str(40_000_000 + row * row * 13) for row in range(ROWS)],
    "rising in each class": [str(40_000_000 + (row % 40) ** 2 * 1300 + row // 40) for row in range(ROWS)],
    "padded": [f"{row * 7919 % 100000:06}" for row in range(ROWS)],
    "long": [str(2**62 + row * 7 % ROWS) for row in range(ROWS)],
}


@pytest.mark.parametrize("kind", IDS)
def test_an_id_is_named_and_copied(fit, write, base, base_fit, kind):
    result = fit(write(base.assign(account=IDS[kind])))
    assert_same_fit(result, base_fit)
    assert "'account' looks like an ID" in result.stdout + result.stderr
    assert list(pd.read_csv(result.folder / "labels.csv", dtype=str)["account"]) == IDS[kind]


def test_distinct_whole_numbers_are_not_an_id(inspect, mixed):
    report = inspect(mixed.assign(mass=(mixed["mass"] * 1e9).round().astype(int)))
    assert (column(report, "mass")["type"], column(report, "mass")["precision"]) == ("real", 1e7)


def test_rows_with_blanks_get_labels(fit, write, base):
    table = base.assign(id=[f"r{row}" for row in range(ROWS)])
    table.iloc[5, :3] = ""
    table.iloc[6, :8] = ""
    labels = fit(write(table)).labels
    assert len(labels) == ROWS
    assert labels["class"][5] == labels["class"][4]
    assert labels["probability"][6] == pytest.approx(1 / 3, abs=0.03)


def test_a_very_wide_table(fit, write):
    groups = np.arange(40) % 2
    random = np.random.default_rng(2)
    cells = random.random((40, 3000)) < np.where(random.random((2, 3000)) < 0.5, 0.2, 0.8)[groups]
    result = fit(write(pd.DataFrame(cells.astype(int)).add_prefix("g")))
    assert partition(result.labels["class"]) == partition(groups)
    assert np.isfinite(result.summary["bits"]["total"])


@pytest.mark.parametrize("rows", [1, 50])
def test_equal_rows_are_one_class(fit, write, rows):
    result = fit(write("colour,mass\n" + "red,2.5\n" * rows))
    assert (result.summary["k"], len(result.labels)) == (1, rows)


def test_more_classes_than_rows_is_an_error(sortal, write, tmp_path):
    path = write("left,right\nx,y\ny,x\nx,x\n")
    assert "3 rows" in sortal("fit", path, "--classes", 5, "-o", tmp_path / "out", status=2).stderr


def test_weights_are_frequencies(sortal, write, mixed, inspect):
    weights = np.resize([3, 1, 1, 0, 2], ROWS)
    table = with_cell(mixed, "town", "only at weight 0", row=3)
    labels = table["q0"].to_numpy()
    expanded = table.loc[table.index.repeat(weights)]

    def bits(rows, classes, *options):
        score = sortal("score", write(rows), write("\n".join(classes) + "\n", "labels"), *options)
        return json.loads(score.stdout)["bits"]["total"]

    weighted = table.assign(n=weights)
    assert bits(weighted, labels, "--weights", "n") == pytest.approx(bits(expanded, labels.repeat(weights)), rel=1e-6)
    assert len(column(inspect(weighted, "--weights", "n"), "town")["values"]) == 3


@pytest.mark.parametrize("weight, fault", [("-1", "negative"), ("", "missing"), ("many", "not a number")])
def test_a_bad_weight_names_its_line(refusal, base, weight, fault):
    message = refusal(with_cell(base.assign(n=1), "n", weight), "--weights", "n")
    assert "line 42" in message and fault in message


def test_missing_numbers_are_never_zero(inspect, mixed):
    table = mixed.assign(mass=mixed["mass"].abs() + 1)
    for row, text in enumerate(["", "NA", "NaN", "n/a", "nan"]):
        table = with_cell(table, "mass", text, row)
    mass = column(inspect(table), "mass")
    assert (mass["type"], mass["missing"]) == ("real", 5) and mass["low"] >= 1


@pytest.mark.parametrize("name", ["mass", "visits"])
@pytest.mark.parametrize("word", ["oops", "inf", "-Infinity", "#DIV/0!", "#N/A", "1e999", "(2.5)"])
def test_a_stray_word_is_an_error(refusal, mixed, name, word):
    message = refusal(with_cell(mixed, name, word))
    assert f"line 42: '{word}' in column '{name}'" in message and "--missing" in message


def test_negatives_in_brackets_are_named(refusal, mixed):
    amounts = [f"({-mass})" if mass < 0 else mass for mass in mixed["mass"]]
    assert "is not a number" in refusal(mixed.assign(mass=amounts))


def test_a_stray_word_has_remedies(inspect, mixed):
    table = with_cell(with_cell(mixed, "visits", "none"), "mass", -999.0)
    assert column(inspect(table, "--missing", "none,-999"), "mass")["missing"] == 1
    assert len(column(inspect(table, "--categorical", "visits"), "visits")["values"]) == 32


def test_a_scale_with_a_word_is_categorical_and_says_so(inspect, base):
    report = inspect(base.assign(doors=np.resize(["2", "3", "4", "5more"], ROWS)))
    assert column(report, "doors")["values"] == ["2", "3", "4", "5more"]
    assert "'5more'" in report["notes"][0]


def test_missing_texts_are_counted_and_can_be_changed(inspect):
    table = "pet\n" + "cat\nNone\nNA\nNA\nN/A\nNaN\n?\nNa\n" * 2
    report = inspect(table)
    assert column(report, "pet")["values"] == ["cat", "Na", "None"]
    assert "'NA' in 4 cells" in report["notes"][0] and "'?' in 2 cells" in report["notes"][0]
    assert column(inspect(table.replace("Na\n", "Sb\n"), "--missing", "None,?"), "pet")["values"] == [
        "cat",
        "N/A",
        "NA",
        "NaN",
        "Sb",
    ]
    assert column(inspect(table, "--missing-as-value"), "pet")["values"] == ["cat", "Na", "None", "(missing)"]


def test_blank_lines_in_one_column_are_missing_cells(inspect):
    report = inspect("pet\ncat\n\ndog\ncat\n\n\n")
    assert (report["rows"], column(report, "pet")["missing"]) == (4, 1)


def european(table):
    return table.to_csv(index=False, sep=";", decimal=",")


def spaced(table):
    return " " + table.to_csv(index=False).replace(",", " , ").replace("\n", " \n ")


SAVED_FORMS = {
    "semicolons and decimal commas": european,
    "thousands points": lambda table: european(
        table.assign(mass=[f"{mass:_.2f}".replace(".", ",").replace("_", ".") for mass in table["mass"]])
    ),
    "thousands commas": lambda table: table.assign(mass=[f"{mass:,.2f}" for mass in table["mass"]]),
    "tabs": lambda table: table.to_csv(index=False, sep="\t"),
    "spaces as separators": lambda table: table.to_csv(index=False, sep=" ", quoting=2),
    "byte-order mark": lambda table: "\ufeff" + table.to_csv(index=False, quoting=1),
    "Windows line ends": lambda table: table.to_csv(index=False, lineterminator="\r\n"),
    "old Mac line ends": lambda table: table.to_csv(index=False, lineterminator="\r"),
    "no last line end": lambda table: table.to_csv(index=False).rstrip(),
    "spaces round values": spaced,
    "title": lambda table: "Survey of 2024, final\n\n" + table.to_csv(index=False),
    "padded title": lambda table: "Survey;;;;\n;;;;\n" + european(table),
    "separator line": lambda table: "sep=;\n" + european(table),
    "blank lines": lambda table: "\n" + table.to_csv(index=False).replace("\n", "\n \n"),
    "trailing separator": lambda table: table.to_csv(index=False).replace("\n", ",\n"),
    "bare separators below": lambda table: table.to_csv(index=False) + ",,,,\n" * 3,
    "whole numbers with a point": lambda table: table.astype({"visits": float}),
    "decomposed accents": lambda table: unicodedata.normalize("NFD", table.to_csv(index=False)),
    "letter case": lambda table: table.to_csv(index=False).replace("Oslo", "OSLO", 3).replace("yes", "Yes", 2),
    "wide letters": lambda table: table.to_csv(index=False).replace("Oslo", "\uff2f\uff53\uff4c\uff4f", 1),
    "gzip": lambda table: gzip.compress(table.to_csv(index=False).encode()),
    "bzip2": lambda table: bz2.compress(table.to_csv(index=False).encode()),
    "xz": lambda table: lzma.compress(table.to_csv(index=False).encode()),
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_saved_forms_read_as_the_clean_file(inspect, mixed, form):
    clean, saved = inspect(mixed), inspect(SAVED_FORMS[form](mixed))
    assert [one["type"] for one in clean["columns"]] == ["categorical"] * 3 + ["real", "count"]
    assert (saved["rows"], saved["columns"]) == (clean["rows"], clean["columns"])


@pytest.mark.parametrize("encoding", ["windows-1252", "utf-16-le"])
def test_other_encodings_need_the_option(inspect, refusal, mixed, encoding):
    saved = mixed.to_csv(index=False).encode(encoding)
    assert "line " in refusal(saved) and "--encoding" in refusal(saved)
    assert inspect(saved, "--encoding", encoding) == inspect(mixed)


def test_case_that_may_carry_meaning_is_kept_and_named(inspect):
    report = inspect("genotype\n" + "AA\nAa\naa\n" * 3)
    assert column(report, "genotype")["values"] == ["AA", "Aa", "aa"]
    assert "'AA', 'Aa', 'aa'" in report["notes"][0]
    assert "'low', 'low.'" in inspect("pay\n" + "low\nhigh\nlow.\n" * 3)["notes"][0]


def test_a_table_without_a_header(inspect, refusal, base, mixed):
    for table in base, mixed, mixed[["mass", "visits"]], (base == "yes").astype(int):
        text = table.to_csv(index=False, header=False)
        assert "--no-header" in refusal(text)
        report = inspect(text, "--no-header")
        assert (report["rows"], report["columns"][0]["name"]) == (ROWS, "1")


def test_baskets_have_a_header(inspect):
    report = inspect("milk,bread\n" + "milk,\n,bread\nmilk,bread\n" * 3, "--missing-as-value")
    assert column(report, "milk")["values"] == ["milk", "(missing)"]


def test_names_may_be_numbers_blank_or_repeated(inspect, mixed):
    for names, read in [
        (range(5), ["0", "1", "2", "3", "4"]),
        (["q", "r", "town", 1990, 2000], ["q", "r", "town", "1990", "2000"]),
        (["", "q", "q", "mass", "n"], ["1", "q", "q (3)", "mass", "n"]),
    ]:
        assert [one["name"] for one in inspect(mixed.set_axis(names, axis=1))["columns"]] == read


@pytest.mark.parametrize(
    "last_line, words",
    [
        ("Total,,,{mass},{visits}", "totals"),
        (",,,{mass},{visits}", "totals"),
        ("yes,no", "2 cells"),
        ("yes,no,Oslo,1,5,3", "6 cells"),
        ('yes,no,"Oslo,1.5,3', "never closed"),
        ('yes,no,"Old" Oslo,1.5,3', "closing quote"),
        ("q0,q1,town,mass,visits", "second header"),
    ],
)
def test_a_line_that_is_not_a_row_is_named(refusal, mixed, last_line, words):
    message = refusal(mixed.to_csv(index=False) + last_line.format(**mixed[["mass", "visits"]].sum()) + "\n")
    assert f"line {ROWS + 2}:" in message and words in message


def test_an_ambiguous_decimal_mark_is_asked_for(inspect, refusal):
    table = "kind;mass\nx;1,250\ny;2,375\nx;3,125\n"
    assert "line 2: '1,250'" in refusal(table) and "--decimal" in refusal(table)
    assert column(inspect(table, "--decimal", ","), "mass")["high"] == 3.125


def test_files_that_are_not_tables(sortal, refusal, base, tmp_path):
    with zipfile.ZipFile(tmp_path / "book.xlsx", "w") as book:
        book.writestr("[Content_Types].xml", "<Types/>")
    assert "not a workbook" in sortal("inspect", tmp_path / "book.xlsx", status=2).stderr
    assert "absent.csv" in sortal("inspect", tmp_path / "absent.csv", status=2).stderr
    assert "folder" in sortal("inspect", tmp_path, status=2).stderr
    assert "empty" in refusal("")
    assert "no rows" in refusal("left,right\n")
    assert "cannot read" in refusal(gzip.compress(base.to_csv().encode())[:-30])


def test_several_files_and_standard_input_are_one_table(sortal, write, inspect, mixed, tmp_path):
    with zipfile.ZipFile(tmp_path / "third.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("third.csv", mixed[80:].to_csv(index=False, sep="\t"))
    first, second = write(mixed[:40], "first.csv"), mixed.iloc[40:80, ::-1].to_csv(index=False)
    joined = sortal("inspect", first, "-", tmp_path / "third.zip", "--json", input=second)
    assert json.loads(joined.stdout) == inspect(mixed)
    assert "'town'" in sortal("inspect", first, write(mixed.drop(columns="town")), status=2).stderr


def test_options_give_columns_their_types_and_roles(sortal, write, inspect, refusal, mixed):
    report = inspect(mixed, "--ignore", "1-2", "--describe", "town", "--real", "visits", "--precision", "mass=0.5")
    assert [one["role"] for one in report["columns"]] == ["set aside"] * 2 + ["described"] + ["shapes"] * 2
    assert (column(report, "visits")["type"], column(report, "mass")["precision"]) == ("real", 0.5)
    assert "no column 'twon'" in refusal(mixed, "--ignore", "twon")
    assert "both" in refusal(mixed, "--real", "mass", "--categorical", "mass")
    assert "line 2" in refusal(mixed, "--count", "mass")
    assert "3 values: Oslo, São Paulo, Zürich" in sortal("inspect", write(mixed)).stdout


def test_a_formula_stays_text_in_the_labels(fit, write, base):
    names = ["=1+1", "<script>", "-5"] + [f"r{row}" for row in range(3, ROWS)]
    labels = fit(write(base.assign(id=names))).labels
    assert list(labels["id"][:3]) == ["'=1+1", "<script>", "-5"]


PAST_LIMITS = {
    "columns": (lambda: "c," * 1_000_000 + "c\n" + "x," * 1_000_000 + "x\n", []),
    "values": (lambda: "code\n" + "".join(f"v{row}\n" for row in range(65_536)), ["--categorical", "code"]),
    "cell": (lambda: "left,right\nx,y\nx," + "y" * (2**20 + 1) + "\n", []),
    "row": (lambda: "left,right\nx,y\n" + "y" * (66 << 20), []),
    "open quote": (lambda: 'left,right\nx,y\nx,"' + "x,y\n" * (17 << 20), []),
    "weight": (lambda: "kind,n\nx,1e12\ny,1e12\n", ["--weights", "n"]),
}


@pytest.mark.parametrize("limit", PAST_LIMITS)
def test_input_past_a_limit_is_refused_under_caps(sortal, limit):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))

    text, options = PAST_LIMITS[limit]
    assert "limit" in sortal("inspect", "-", "--threads", 2, *options, input=text(), status=2, preexec_fn=cap).stderr


def test_csv_spectrum(sortal, real_data):
    folder = real_data("csv-spectrum")
    tables = sorted((folder / "csvs").glob("*.csv"))
    assert tables
    for path in tables:
        records = json.loads((folder / "json" / path.with_suffix(".json").name).read_text())
        # Two more rows keep a column of one value from being set aside.
        extra = "\n" + "".join(",".join([value] * len(records[0])) + "\n" for value in ("~1", "~2"))
        done = sortal("inspect", "-", "--json", "--categorical", "all", input=path.read_bytes() + extra.encode())
        report = json.loads(done.stdout)
        assert report["rows"] == len(records) + 2
        for one, name in zip(report["columns"], records[0], strict=True):
            expected = {unicodedata.normalize("NFC", record[name]) for record in records} - {""}
            assert (one["name"], set(one["values"]) - {"~1", "~2"}) == (name, expected)


@pytest.mark.parametrize("name", ["zoo.csv", "votes.csv", "election.csv", "nltcs.train.csv.gz", "connect4.csv.gz"])
def test_categorical_tables_have_the_values_that_pandas_finds(sortal, real_data, name):
    table = pd.read_csv(real_data(name), dtype="category", keep_default_na=False, na_values=[""])
    report = json.loads(sortal("inspect", real_data(name), "--json").stdout)
    assert [(set(one["values"]), one["missing"]) for one in report["columns"]] == [
        (set(map(str, cells.cat.categories)), cells.isna().sum()) for _, cells in table.items()
    ]


def test_values_written_with_a_guard_against_formulas_are_known_when_read_back(sortal, fit, write, base):
    table = write(base.replace({"yes": "+ve", "no": "-ve"}))
    model = fit(table).folder
    filled = sortal("impute", model, table).stdout
    assert "'+ve" in filled
    assert sortal("predict", model, "-", input=filled).stdout == sortal("predict", model, table).stdout
