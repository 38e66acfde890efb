"""Cells whose meaning depends on their column: each table is read as its plain twin, in `fit` and in `predict`."""

import io
import json

import numpy as np
import pandas as pd
import pytest

ROWS = 160
MODES = ["Bike", "Bus", "Car", "Ferry", "Train", "Walk"]
GAPS = np.arange(ROWS) % 9 == 4


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)
    group = np.arange(ROWS) % 2
    return pd.DataFrame(
        {
            "item": random.integers(1, 4, ROWS) + 2 * group,
            "sleep": (random.normal(6, 0.5, ROWS) + 3 * group).round(1),
            "spend": (random.normal(900, 90, ROWS) + 700 * group).round(2),
            "town": random.choice(["Bern", "Oslo", "Lyon"], ROWS),
        }
    )


@pytest.fixture(scope="module")
def chosen():
    """Who uses which mode of travel, in two classes."""
    chances = np.array([[0.9, 0.8, 0.1, 0.1, 0.2, 0.9], [0.1, 0.2, 0.9, 0.8, 0.9, 0.1]])[np.arange(ROWS) % 2]
    return pd.DataFrame(np.random.default_rng(1).random(chances.shape) < chances, columns=MODES)


def csv(frame, **options):
    return frame if isinstance(frame, str) else frame.to_csv(index=False, **options)


@pytest.fixture(scope="module")
def inspect(sortal):
    def report(frame, *options):
        found = json.loads(sortal("inspect", "-", "--json", *options, input=csv(frame)).stdout)
        return {column["name"]: column for column in found["columns"]}, " ".join(found["notes"])

    return report


@pytest.fixture(scope="module")
def refusal(sortal):
    return lambda frame, *options: sortal("inspect", "-", *options, input=csv(frame), status=2).stderr


@pytest.fixture(scope="module")
def as_twin(sortal, fit):
    """Checks that both tables give one fit and the same predictions, and returns the fit of the first."""

    def check(frame, twin):
        results = [fit("-", "--effort", "quick", input=csv(one)) for one in (frame, twin)]
        assert results[0].summary["bits"]["total"] == pytest.approx(results[1].summary["bits"]["total"], rel=1e-9)
        predicted = [
            sortal("predict", result.folder, "-", input=csv(one)).stdout
            for result, one in zip(results, (frame, twin), strict=True)
        ]
        assert predicted[0] == predicted[1]
        return results[0]

    return check


def with_gaps(frame, text, names):
    return frame.assign(**{name: frame[name].astype(object).mask(GAPS, text) for name in names})


@pytest.mark.parametrize("mark", [".", "NULL", "#NULL!", "\\N", ".a", "*"])
def test_marks_among_numbers_are_missing(inspect, table, mark):
    columns, notes = inspect(with_gaps(table, mark, table))
    assert columns == inspect(with_gaps(table, "", table))[0]
    assert f"'{mark}' in {4 * GAPS.sum()} cells" in notes


def test_marks_that_are_values(inspect, table):
    frame = table.assign(base=np.resize(list("AC."), ROWS), gene=np.resize(["null", "present"], ROWS))
    columns, _ = inspect(frame)
    assert (columns["base"]["values"], columns["gene"]["values"]) == ([".", "A", "C"], ["null", "present"])
    columns, _ = inspect(with_gaps(table, ".a", ["item"]).assign(file=np.resize([".c", ".h", ".txt"], ROWS)))
    assert len(columns["file"]["values"]) == 3
    assert "." in inspect(with_gaps(table, ".", ["item"]), "--missing", "NA")[0]["item"]["values"]


def test_a_stray_word_is_named_beside_marks(refusal, table):
    frame = with_gaps(table, ".", ["spend"])
    frame.loc[50, "spend"] = "oops"
    assert "line 52: 'oops'" in refusal(frame)


@pytest.mark.parametrize("code", [-9, -99, -999.0, -9999, -99.9, np.resize([-97, -98, -99, -88], ROWS)])
def test_negative_codes_are_missing(inspect, table, code):
    names = ["item", "sleep", "spend"]
    columns, notes = inspect(with_gaps(table, code, names))
    assert columns == inspect(with_gaps(table, "", names))[0]
    assert "Read as missing: '-" in notes


def test_negative_numbers_that_are_values(inspect, table):
    frame = with_gaps(table.assign(gain=table["spend"] - 1000, two=5), -99, ["gain", "two"])
    frame.loc[7, "spend"] = -999
    columns, _ = inspect(frame.assign(step=np.resize([-9, 0, 9, 18], ROWS)))
    assert [column["missing"] for column in columns.values()] == [0] * 7


def test_a_high_code_gets_a_note(inspect, table):
    columns, notes = inspect(with_gaps(table, 99, ["item"]).assign(age=np.resize(range(60, 100), ROWS)))
    assert "99" in columns["item"]["values"] and "99 recurs" in notes and "'item'" in notes and "'age'" not in notes


def test_marks_and_codes_are_missing_in_new_rows_too(sortal, as_twin, fit, table):
    marked = with_gaps(with_gaps(table, ".", ["item", "town"]), -77, ["sleep"])
    as_twin(marked, with_gaps(table, "", ["item", "town", "sleep"]))
    model = fit("-", input=csv(table)).folder
    done = sortal("predict", model, "-", input=csv(with_gaps(with_gaps(table, "NULL", ["spend"]), -999, ["sleep"])))
    assert done.stdout == sortal("predict", model, "-", input=csv(with_gaps(table, "", ["spend", "sleep"]))).stdout
    assert "read as missing in 'sleep', 'spend'" in done.stderr
    assert "read as missing" not in sortal("predict", model, "-", input="sleep\n-98.5\n-99\n-99.5\n").stderr


@pytest.mark.parametrize(
    ("form", "unit"), [("{:.2f}%", "%"), ("${:,.2f}", "$"), ("{:.2f} €", "€"), ("{:.2f} mm", "mm"), ("R$ {:.2f}", "R$")]
)
def test_numbers_with_one_unit_are_numbers(inspect, table, form, unit):
    signed = table.assign(spend=(table["spend"] - 1000).round(2))
    columns, notes = inspect(signed.assign(spend=signed["spend"].map(form.format)))
    assert columns["spend"].pop("unit") == unit and f"the unit '{unit}'" in notes
    assert columns == inspect(signed)[0]


def test_units_in_fits_and_new_rows(sortal, as_twin, inspect, table):
    hours = table.assign(sleep=table["sleep"].map("{} h".format))
    model = as_twin(hours, table).folder
    minutes = csv(hours).replace(" h,", " min,")
    assert "line 2:" in sortal("predict", model, "-", input=minutes, status=2).stderr
    european = csv(hours[["sleep", "town"]], sep=";").replace(".", ",")
    assert inspect(european)[0]["sleep"] == inspect(hours)[0]["sleep"]


def test_what_is_not_one_unit(inspect, refusal, table):
    numbers = np.arange(ROWS) % 20
    frame = table.assign(
        room=[f"room{n}" for n in numbers],
        photo=[f"{n}.jpg" for n in numbers],
        dose=np.resize(["5mg", "10mg", "20mg"], ROWS),
        fans=[f"{n}.5k" if n else "800" for n in numbers],
    )
    columns, _ = inspect(frame)
    assert {columns[name]["type"] for name in ("room", "photo", "dose", "fans")} == {"categorical"}
    lengths = table.assign(spend=table["spend"].map("{} mm".format))
    lengths.loc[50, "spend"] = "3 cm"
    assert "line 52: '3 cm'" in refusal(lengths)


@pytest.mark.parametrize("ticks", [MODES, ["x"] * 6, [1] * 6, [f"by {mode[::-1]}" for mode in MODES]])
def test_ticked_or_blank_columns_are_yes_or_no(as_twin, chosen, ticks):
    ticked = pd.DataFrame(np.where(chosen, ticks, ""), columns=MODES).assign(id=range(ROWS))
    assert as_twin(ticked, chosen.astype(int).assign(id=range(ROWS))).summary["k"] == 2


def test_constants_with_gaps_are_not_ticks(inspect, table):
    columns, _ = inspect(with_gaps(table.assign(country="UK", wave=3, site="A"), "", ["country", "wave", "site"]))
    assert {columns[name]["type"] for name in ("country", "wave", "site")} == {"constant"}
    random = np.random.default_rng(2)
    votes = pd.DataFrame(random.choice(["yes", "no"], (ROWS, 4)), columns=list("pqrs")).assign(s="yes")
    assert inspect(votes.mask(random.random(votes.shape) < 0.2))[0]["s"]["type"] == "constant"


def test_a_table_with_nothing_to_model_is_an_error(sortal, inspect, tmp_path):
    frame = pd.DataFrame({"id": range(ROWS), "site": "A", "said": [f"It was, to me, day {n}" for n in range(ROWS)]})
    message = sortal("fit", "-", "-o", tmp_path / "out", input=csv(frame), status=2).stderr
    assert "nothing to model" in message and "'site': it has one value" in message
    assert len(inspect(frame)[0]) == 3


def listed(chosen, separator, names=MODES):
    return [separator.join(np.array(names)[row]) for row in chosen.to_numpy()]


@pytest.mark.parametrize("separator", [";", ", ", "|"])
def test_lists_of_choices_become_columns(as_twin, inspect, table, chosen, separator):
    frame = table[["town"]].assign(travel=listed(chosen, separator))
    as_twin(frame, table[["town"]].join(chosen))
    assert list(inspect(frame)[0]) == ["town", "travel", *(f"travel: {mode}" for mode in MODES)]


def test_a_missing_list_is_missing_in_every_choice(as_twin, table, chosen):
    frame = table[["item"]].assign(travel=listed(chosen, ";"))
    twin = table[["item"]].join(chosen)
    as_twin(with_gaps(frame, "NULL", frame), with_gaps(twin, "", twin))


def test_lists_as_python_prints_them(as_twin, chosen):
    as_twin(pd.DataFrame({"travel": [str(text.split()) for text in listed(chosen, " ")]}), chosen)


def test_a_model_of_lists_serves_the_other_commands(sortal, fit, table, chosen, tmp_path):
    path = tmp_path / "lists.csv"
    path.write_text(csv(table[["town"]].assign(travel=listed(chosen, ";"))))
    result = fit(path)
    assert sortal("impute", result.folder, path).stdout.replace('"', "") == path.read_text()
    drawn = sortal("sample", result.folder, "--rows", 20).stdout
    assert "bsent" not in sortal("predict", result.folder, "-", input=drawn).stderr
    sortal("update", result.folder, path, "-o", tmp_path / "again")
    assert json.loads((tmp_path / "again" / "summary.json").read_text())["k"] == result.summary["k"] == 2


def test_texts_with_commas_that_are_not_lists(inspect, table):
    random = np.random.default_rng(3)
    frame = table.assign(
        place=random.choice(["Lyon, FR", "Paris, FR", "Bern, CH", "Basel, CH", "Lyon", "Paris", "Bern"], ROWS),
        shirt=[f"{random.choice(['red', 'blue', 'grey'])}, {random.choice(list('SMLX'))}" for _ in range(ROWS)],
        ranking=[";".join(random.permutation(MODES[:4])[:3]) for _ in range(ROWS)],
    )
    assert list(inspect(frame)[0]) == list(frame)


def test_lists_of_codes(inspect, refusal, table, chosen):
    codes = list("123456")
    expected = [f"race: {code}" for code in codes]
    assert list(inspect(table[["town"]].assign(race=listed(chosen, ",", codes)))[0])[2:] == expected
    random = np.random.default_rng(4)
    pairs = [",".join(sorted(random.choice(codes, 1 + row % 2, replace=False))) for row in range(ROWS)]
    either = table[["town"]].assign(race=pairs)
    assert "line 3:" in refusal(either) and "--lists" in refusal(either)
    assert list(inspect(either, "--lists", "race")[0])[2:] == expected
    assert inspect(either, "--decimal", ",")[0]["race"]["type"] == "real"
    columns, _ = inspect(table.assign(race=pairs))  # Its other numbers have decimal points.
    assert (columns["sleep"]["type"], list(columns)[5:]) == ("real", expected)
    grades = table[["town"]].assign(grade=random.choice([1, 1.3, 1.7, 2, 2.3, 2.7, 3, 3.3, 3.7, 4], ROWS))
    assert inspect(csv(grades, sep=";", decimal=",", float_format="%g"))[0] == inspect(grades)[0]


def test_row_numbers_under_a_blank_name_are_the_id(inspect, table):
    numbers = np.random.default_rng(5).choice(50_000, ROWS, replace=False)
    assert inspect(table.set_axis(numbers).to_csv(quoting=2))[0]["1"]["role"] == "id"
    assert inspect(pd.concat([table, table]).to_csv())[0]["1"]["role"] == "id"


def test_sorting_changes_no_type(inspect, table):
    incomes = np.random.default_rng(6).choice(np.arange(18_000, 140_000), ROWS, replace=False)
    frame = table.assign(income=incomes, case_no=incomes + 1)
    columns, _ = inspect(frame)
    assert (columns["income"]["type"], columns["case_no"]["type"]) == ("count", "id")
    for ascending in True, False:
        assert inspect(frame.sort_values("income", ascending=ascending)[frame.columns[::-1]])[0] == columns


def test_quoted_na_beside_two_letter_codes_is_a_value(sortal, fit, inspect, table):
    frame = table.assign(country=np.resize(["ZA", "NA", "ZA", "BW"], ROWS), town=table["town"].mask(GAPS, "NA"))
    quoted = csv(frame, quoting=2)
    columns, _ = inspect(quoted)
    assert (columns["country"]["values"], columns["town"]["missing"]) == (["BW", "NA", "ZA"], GAPS.sum())
    assert inspect(frame)[0]["country"]["missing"] == ROWS // 4
    assert inspect(quoted.replace('"ZA"', "NA", 3))[0]["country"]["missing"] == 3
    model = fit("-", input=quoted).folder
    for text in quoted, csv(frame):
        filled = pd.read_csv(io.StringIO(sortal("impute", model, "-", input=text).stdout), keep_default_na=False)
        assert list(filled["country"]) == list(frame["country"])


def test_powers_stay_apart_and_a_merged_point_gets_a_note(inspect):
    columns, notes = inspect("dose,code\n" + "10² cfu,250\n102 cfu,250.0\n10³ cfu,V27\n10²,E11\n102,V27\n" * 4)
    assert len(columns["dose"]["values"]) == 5 and "'dose', values" not in notes
    assert columns["code"]["values"] == ["250", "E11", "V27"] and "'250', '250.0'" in notes


def types_of(columns):
    return {column["type"] for column in columns.values()}


def test_a_matrix_has_one_type(inspect):
    random = np.random.default_rng(7)
    founders = random.integers(1, 300, (4, 30))[np.arange(400) % 4]
    mutated = random.random(founders.shape) < np.linspace(0.005, 0.8, 30) ** 2
    alleles = pd.DataFrame(np.where(mutated, random.integers(1, 3000, founders.shape), founders)).add_prefix("locus")
    columns, notes = inspect(alleles)
    assert types_of(columns) == {"categorical"} and "one matrix" in notes
    assert [len(column["values"]) for column in columns.values()] == list(alleles.nunique())

    counts = pd.DataFrame(random.poisson(np.geomspace(0.1, 40, 30), (400, 30))).add_prefix("gene")
    assert types_of(inspect(counts)[0]) == {"count"}

    items = pd.DataFrame(random.integers(0, 5, (400, 24))).join(counts.iloc[:, -6:].set_axis(range(24, 30), axis=1))
    assert types_of(inspect(items.add_prefix("q"))[0]) == {"categorical", "count"}


def test_the_guard_against_formulas_is_read_back(sortal, fit, inspect, table):
    frame = table.rename(columns={"sleep": "-log10(p)"}).assign(
        test=np.resize(["+ve", "-ve"], ROWS),
        id=[f"@u{row}" for row in range(ROWS)],
        said=np.resize(["'tis", "no"], ROWS),
    )
    result = fit("-", input=csv(frame))
    guarded = sortal("impute", result.folder, "-", input=csv(frame)).stdout
    assert "'-log10(p)" in guarded and "'@u0" in guarded
    assert inspect(guarded) == inspect(frame) and inspect(guarded)[0]["said"]["values"] == ["'tis", "no"]
    predicted = [sortal("predict", result.folder, "-", input=text).stdout for text in (guarded, csv(frame))]
    assert predicted[0] == predicted[1]
