"""report.html: what it says, how large it grows, and how a browser lays it out."""

import html
import io
import json
import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from conftest import ROOT

ROOMS = ROOT / "examples" / "rooms" / "rooms.csv"
PENGUINS = ROOT / "examples" / "penguins" / "penguins.csv"
MARKUP = '<script>alert("&amp;")</script>'

# Runs in a page that holds each report in a frame of its own.
MEASURE = """
const measure = (frame) => {
  const page = frame.contentDocument;
  const all = (selector) => [...page.querySelectorAll(selector)];
  const sticksOut = (text) => {
    const [inner, outer] = [text.getBoundingClientRect(), text.closest("svg").getBoundingClientRect()];
    return inner.left < outer.left - 2 || inner.right > outer.right + 2;
  };
  return {
    headings: all("h2").map((heading) => heading.textContent),
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    height: page.documentElement.scrollHeight,
    active: all("script, img, link, iframe, [src], [onerror]").length,
    brokenLinks: all("a").filter((link) => !page.querySelector(link.getAttribute("href"))).length,
    clipped: all("svg text").filter(sticksOut).map((text) => text.textContent),
    cellWidth: Math.min(...all(".map td").map((cell) => cell.getBoundingClientRect().width)),
    colours: new Set(all(".map td").map((cell) => getComputedStyle(cell).backgroundColor)).size,
    text: page.body.textContent,
  };
};
onload = () => {
  document.querySelector("pre").textContent = JSON.stringify([...document.querySelectorAll("iframe")].map(measure));
};
"""


def page_of(run):
    return (run.folder / "report.html").read_text()


def table_after(page, heading):
    """The cells of the first table after a heading, by line."""
    table = page[page.index(f">{heading}</h") :].split("</table>")[0]
    cells = [re.split(r"<t[dh][^>]*>", line)[1:] for line in table.split("<tr")[1:]]
    return [[html.unescape(re.sub(r"<[^>]*>", "", cell)).strip() for cell in line] for line in cells]


def learn_shape(sortal, folder, classes, columns):
    """The report on a table with this many given classes, in which every column depends on the class."""
    rng = np.random.default_rng(0)
    labels = np.arange(classes).repeat(max(4, 200 // classes))
    table = pd.DataFrame(rng.integers(0, 3, (classes, columns))[labels]).add_prefix("column ")
    table.assign(kind=labels).to_csv(folder / "shape.csv", index=False)
    sortal("learn", folder / "shape.csv", "--class", "kind", "--categorical", "all", "-o", folder / "out")
    return (folder / "out" / "report.html").read_text()


@pytest.fixture(scope="module")
def pages(fit, sortal, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    rooms = pd.read_csv(ROOMS).replace({"yes": MARKUP, "no": "=1+1"}).rename(columns={"desk": "<img src=x>"})
    rooms.assign(room="<b>" + rooms["room"]).to_csv(folder / "markup.csv", index=False)
    return {
        "rooms": page_of(fit(ROOMS)),
        "penguins": page_of(fit(PENGUINS)),
        "markup": page_of(fit(folder / "markup.csv", "--id", "room", "--quote-rows")),
        "200 classes": learn_shape(sortal, tmp_path_factory.mktemp("shape"), 200, 70),
        "3,000 classes": learn_shape(sortal, tmp_path_factory.mktemp("shape"), 3000, 70),
        "2,000 columns": learn_shape(sortal, tmp_path_factory.mktemp("shape"), 10, 2000),
    }


@pytest.fixture(scope="module")
def layouts(pages, tmp_path_factory):
    """What headless Chromium makes of each page, in a window 1,200 pixels wide."""
    browser = shutil.which("chromium") or shutil.which("google-chrome")
    if browser is None:
        pytest.skip("Chromium is not installed")
    folder = tmp_path_factory.mktemp("browser")
    frames = "".join(f'<iframe width=1200 srcdoc="{html.escape(page)}"></iframe>' for page in pages.values())
    (folder / "frames.html").write_text(f"<meta charset=utf-8><pre></pre>{frames}<script>{MEASURE}</script>")
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    flags = ["--headless", "--no-sandbox", "--disable-gpu", f"--user-data-dir={folder}/profile", *offline]
    command = [browser, *flags, "--dump-dom", (folder / "frames.html").as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, timeout=300, check=True).stdout
    return dict(zip(pages, json.loads(html.unescape(dom.split("<pre>")[1].split("</pre>")[0])), strict=True))


def test_every_page_fits_the_window_and_can_be_read(layouts):
    for name, layout in layouts.items():
        assert layout["headings"][:3] == ["Classes", "Map", "Profiles"], name
        assert {"Columns", "Tree", "Message length", "Rows to look at"} <= {*layout["headings"]}
        assert (layout["overflow"], layout["active"], layout["brokenLinks"], layout["clipped"]) == (0, 0, 0, []), name
        assert layout["height"] < 8000, name
        assert layout["cellWidth"] >= 10 and layout["colours"] >= 3, name
    assert layouts["rooms"]["headings"][-2:] == ["Message length", "Search"]


def test_the_browser_shows_markup_as_text(layouts):
    assert all(text in layouts["markup"]["text"] for text in (MARKUP, "=1+1", "<img src=x>", "<b>room"))


def test_pages_are_small_and_whole(pages):
    for name, page in pages.items():
        assert len(page) < 450_000, name
        assert not re.search(r"https?:|<script|<img|\bnan\b|\binf\b", page), name
    assert "The other 2,750 hold" in pages["3,000 classes"]


def test_sizes_and_profiles_are_the_tables(fit):
    run = fit(PENGUINS, "--objective", "partition")
    page, penguins = page_of(run), pd.read_csv(PENGUINS)
    by_class = penguins.groupby(run.labels["class"])
    listed, odd = table_after(page, "Classes")[1:], sum(found["odd"] for found in run.summary["classes"])
    assert [int(line[1]) for line in listed] == by_class.size().tolist()[: len(by_class) - odd]
    certainty = 100 * run.labels.groupby("class")["probability"].mean()[: len(listed)]
    assert [int(line[4][:-1]) for line in listed] == pytest.approx(certainty.tolist(), abs=0.51)
    header, *lines = table_after(page, "Profiles")
    profiles = {line[0]: [float(cell.replace(",", "")) for cell in line[2:]] for line in lines}
    order = [int(name) for name in header[2:]]
    shown = list(dict.fromkeys(re.split(" = |, mean", name)[0] for name in profiles))
    assert shown == [name for name in penguins if name in shown]
    assert profiles["body_mass_g, mean"] == pytest.approx(by_class["body_mass_g"].mean()[order].tolist(), abs=0.51)
    on_dream = by_class["island"].apply(lambda islands: 100 * (islands == "Dream").mean())
    assert profiles["island = Dream"] == pytest.approx(on_dream[order].tolist(), abs=0.51)


def test_listed_rows_are_the_extremes_of_all_rows(fit, sortal, plant):
    table = plant("survey", rows=6000, classes=4, categorical=20, concentration=1.0)
    run = fit(table.csv)
    page = page_of(run)
    predicted = pd.read_csv(io.StringIO(sortal("predict", run.folder, table.csv).stdout))
    for heading, measure in [("The least certain", "probability"), ("The most surprising", "log_likelihood")]:
        listed = [int(line[0]) for line in table_after(page, heading)[1:]]
        assert listed == predicted.nsmallest(10, measure)["row"].tolist()


def test_a_far_count_is_the_most_surprising_row(fit, tmp_path):
    rng = np.random.default_rng(1)
    means = np.array([[4, 30, 10], [30, 4, 40]])[rng.integers(0, 2, 8000)]
    table = pd.DataFrame(rng.poisson(means), columns=["calls", "visits", "letters"])
    table.loc[4999] = [30, 4, 85]
    table.to_csv(tmp_path / "counts.csv", index=False)
    first = table_after(
        page_of(fit(tmp_path / "counts.csv", "--count", "1-3", "--classes", 2, "--quote-rows")), "The most surprising"
    )[1]
    assert first[0] == "5000" and first[2].startswith("letters=85")


def test_one_class_has_a_short_report(fit, plant):
    page = page_of(fit(plant("noise", rows=300).csv))
    assert "No division of the rows" in page and ">Tree<" not in page


def test_the_title_names_the_file_but_not_its_folder(fit, pages):
    assert "classes in rooms.csv</h1>" in pages["rooms"] and "examples" not in pages["rooms"]
    assert re.search(r"<h1>\d+ classes</h1>", page_of(fit("-", input=ROOMS.read_text())))
