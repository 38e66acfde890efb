"""Excel and OpenDocument workbooks are read as the CSV of one sheet is."""

import datetime
import json
import zipfile

import openpyxl
import pandas as pd
import pytest
import xlsxwriter

QUICK = ("--classes", 2, "--effort", "quick", "--threads", 1)
ENGINES = {"openpyxl": "xlsx", "xlsxwriter": "xlsx", "odf": "ods"}


@pytest.fixture(scope="module")
def table(plant):
    table = pd.read_csv(plant("mixed", rows=120, classes=2, categorical=4, real=2).csv)
    return table.assign(member=table.index % 3 == 0, town=['Lyon, "FR"', "Tromsø", "a\nb"] * 40)


@pytest.fixture(scope="module")
def text(table, tmp_path_factory):
    path = tmp_path_factory.mktemp("sheet") / "t.csv"
    table.assign(member=table.member.map({True: "TRUE", False: "FALSE"})).to_csv(path, index=False)
    return path


@pytest.fixture
def cells(fit):
    """cells(path) is the first row as it was read."""

    def read(path, *options):
        folder = fit(path, "--classes", 1, "--save-table", *options).folder
        return list(pd.read_csv(folder / "classified.csv", dtype=str, keep_default_na=False).iloc[0, :-2])

    return read


@pytest.mark.parametrize("engine", ENGINES)
def test_a_sheet_with_a_title_gives_the_model_of_its_csv(sortal, fit, table, text, tmp_path, engine):
    path = tmp_path / f"book.{ENGINES[engine]}"
    with pd.ExcelWriter(path, engine=engine) as book:
        pd.DataFrame({"Author": ["Date"], "Us": ["May"]}).to_excel(book, sheet_name="Cover")
        title = pd.DataFrame([["Survey of members"]]).reindex(range(2))
        pd.concat([title, pd.DataFrame([table.columns, *table.to_numpy()])]).to_excel(
            book, sheet_name="Data", index=False, header=False, startcol=1
        )
        table[:30].to_excel(book, sheet_name="Pilot", index=False)
    expected, found = fit(text, *QUICK), fit(path, *QUICK)
    assert (found.folder / "model.json").read_text() == (expected.folder / "model.json").read_text()
    assert any("'Data'" in note and "--sheet" in note for note in found.summary["notes"])
    assert (
        sortal("predict", found.folder, path, "-o", "-").stdout
        == sortal("predict", found.folder, text, "-o", "-").stdout
    )
    for sheet in ("pilot", 3):
        assert json.loads(sortal("inspect", path, "--sheet", sheet, "--json").stdout)["rows"] == 30
    assert "'Pilot'" in sortal("inspect", path, "--sheet", "Pilots", status=2).stderr
    path.write_bytes(path.read_bytes()[:-300])
    assert "cut short" in sortal("inspect", path, status=2).stderr


@pytest.mark.parametrize("from_1904", [False, True])
def test_formats_and_formulas_give_what_the_sheet_shows(cells, tmp_path, from_1904):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx", {"date_1904": from_1904}) as book:
        hidden, sheet = book.add_worksheet(), book.add_worksheet()
        hidden.write(0, 0, "lists")
        sheet.activate()
        hidden.hide()
        sheet.write_row(0, 0, list("abcdefghi"))
        for row in (1, 2, 3):
            values = {
                14: datetime.date(2024, 2, 29),
                "d mmm yyyy hh:mm": datetime.datetime(1999, 12, 31, 23, 59),
                "h:mm AM/PM": datetime.time(8, 15),
                "0.0%": 0.194,
                "00000": 501,
                '[Red]0.00" days"': 1.25 * row,
            }
            for column, (code, value) in enumerate(values.items()):
                sheet.write(row, column, value, book.add_format({"num_format": code}))
            sheet.write_formula(row, 6, "=0.1+0.2", None, 0.1 + 0.2)
            sheet.write_rich_string(row, 7, "two ", book.add_format({"bold": True}), "runs")
            sheet.write(row, 8, "a_x000D_b")
    shown = ["2024-02-29", "1999-12-31 23:59:00", "08:15:00", "19.4%", "00501", "1.25", "0.3", "two runs", "a_x000D_b"]
    assert cells(tmp_path / "t.xlsx") == shown


def test_decimal_commas_in_text_stand_beside_true_numbers(sortal, tmp_path):
    typed = {"x": [f"{i},5" for i in range(30)], "y": [1.125 + i for i in range(30)]}
    pd.DataFrame(typed).to_excel(tmp_path / "t.xlsx", index=False)
    columns = json.loads(sortal("inspect", tmp_path / "t.xlsx", "--json").stdout)["columns"]
    assert [column["high"] for column in columns] == [29.5, 30.125]


def test_faults_name_their_place(sortal, text, tmp_path):
    book = openpyxl.Workbook()
    for row in [["x", "y"], *([i + 0.5, i % 2] for i in range(20))]:
        book.active.append(row)
    for cell, value, complaint in [("A7", "#DIV/0!", "line 7"), ("A5", "=1+1", "cell A5")]:
        book.active[cell] = value
        book.save(tmp_path / "t.xlsx")
        assert complaint in sortal("inspect", tmp_path / "t.xlsx", status=2).stderr
    book.active["A5"], book.active["XFD1048576"] = 1, "stray"
    book.save(tmp_path / "t.xlsx")
    assert "cell XFD1048576" in sortal("inspect", tmp_path / "t.xlsx", status=2).stderr
    assert "not a workbook" in sortal("inspect", text, "--sheet", 1, status=2).stderr


def test_repeated_rows_and_cells_of_opendocument(sortal, cells, tmp_path):
    names = "".join(f"<t:table-cell><x:p>{name}</x:p></t:table-cell>" for name in "abc")
    number = (
        '<t:table-cell o:value-type="float" o:value="2.5" t:number-columns-repeated="2"><x:p>3</x:p></t:table-cell>'
    )
    comment = "<o:annotation><x:p>a comment</x:p></o:annotation>"
    words = "<t:table-cell>" + comment + "<x:p>{}<x:s/><x:span>b</x:span></x:p></t:table-cell>"
    rest = '<t:table-cell t:number-columns-repeated="16381"/>'
    rows = [(1, names), (4, number + words.format("a")), (3, number + words.format("c")), (1048568, "")]
    body = "".join(f'<t:table-row t:number-rows-repeated="{n}">{row}{rest}</t:table-row>' for n, row in rows)
    with zipfile.ZipFile(tmp_path / "t.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("content.xml", f'<o:spreadsheet><t:table t:name="S">{body}</t:table></o:spreadsheet>')
    assert cells(tmp_path / "t.ods") == ["2.5", "2.5", "a b"]
    piped = sortal("inspect", "-", "--json", input=(tmp_path / "t.ods").read_bytes())
    assert json.loads(piped.stdout)["rows"] == 7
