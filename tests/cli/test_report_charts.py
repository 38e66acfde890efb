"""The report's drawings, read back from their SVG and compared with the table."""

import re

import numpy as np
import pandas as pd
import pytest


def figure(run, title):
    page = (run.folder / "report.html").read_text()
    return page.split(f"<figcaption>{title}</figcaption>")[1].split("</figure>")[0]


def dots_by_class(svg):
    groups = re.findall(r'<g class="dots".*?</g>', svg)
    return [np.array(re.findall(r'(?:M|cx=")(\d+)(?: |" cy=")(\d+)', group), dtype=float) for group in groups]


def share_nearest_own_centre(classes):
    centres = np.array([dots.mean(axis=0) for dots in classes])
    nearest = [np.linalg.norm(dots[:, None] - centres, axis=2).argmin(axis=1) == k for k, dots in enumerate(classes)]
    return np.concatenate(nearest).mean()


def profile_lines(svg):
    """For each class, its figures, by the first and last lines of the grid."""
    ticks = np.array(re.findall(r'd="M\d+ ([\d.]+)H[\d.]+"/><text[^>]*>([^<]*)', svg), dtype=float)[::-1]
    lines = re.findall(r'class="profile"[^>]*><path d="([^"]*)"', svg)[::-1]
    return np.array([np.interp(np.array(re.findall(r" ([\d.]+)", line), dtype=float), *ticks.T) for line in lines])


def learn(sortal, table, folder):
    table.to_csv(folder / "table.csv", index=False)
    sortal("learn", folder / "table.csv", "--class", "kind", "--no-new-classes", "-o", folder / "out")
    return type("Run", (), {"folder": folder / "out"})


def test_the_map_separates_classes_that_no_column_or_principal_component_does(sortal, tmp_path):
    rng = np.random.default_rng(0)
    kind = rng.choice(3, 900, p=[0.5, 0.3, 0.2])
    shared = rng.normal(0, 4, (900, 2))
    cells = shared[:, [0, 0, 1, 1]] + rng.normal(0, 0.5, (900, 4))
    cells += np.array([[0, 0, 0, 0], [3, -3, 0, 0], [0, 0, 3, -3]])[kind]
    run = learn(sortal, pd.DataFrame(cells.round(2), columns=list("abcd")).assign(kind=kind), tmp_path)
    assert share_nearest_own_centre(dots_by_class(figure(run, "The view that best separates the classes"))) > 0.98


def test_the_map_of_a_wide_table_uses_many_weak_columns(sortal, tmp_path):
    rng = np.random.default_rng(0)
    kind = rng.integers(0, 3, 450)
    cells = rng.random((450, 300)) < rng.choice([0.35, 0.65], (3, 300))[kind]
    run = learn(sortal, pd.DataFrame(np.where(cells, "y", "n")).add_prefix("q").assign(kind=kind), tmp_path)
    assert share_nearest_own_centre(dots_by_class(figure(run, "The view that best separates the classes"))) > 0.99


def test_the_map_of_a_large_table_is_bounded_and_shows_a_small_class(fit, tmp_path):
    rng = np.random.default_rng(0)
    cells = rng.normal(0, 1, (20_000, 2))
    cells[-150:] += 12
    pd.DataFrame(cells.round(3), columns=["x", "y"]).to_csv(tmp_path / "table.csv", index=False)
    svg = figure(fit(tmp_path / "table.csv", "--classes", 2), "The rows")
    large, small = dots_by_class(svg)
    assert 1500 < len(large) + len(small) <= 2000 and len(small) > 120
    assert small[:, 0].min() > large[:, 0].max() and small[:, 1].max() < large[:, 1].min()
    assert re.findall(r">([^<]*\d[^<]*)</text>", svg) == ["1", "2"]


def test_profile_plots_follow_the_table_in_its_own_order(fit, tmp_path):
    rng = np.random.default_rng(0)
    kind = (rng.random(600) < 0.4).astype(int)
    table = pd.DataFrame()
    for i, name in enumerate("zebra"):
        table[f"has_{name}"] = np.where(rng.random(600) < 0.4 + (kind - 0.5) * (0.3 + 0.1 * i), "yes", "no")
        table[f"item_{name}"] = 1 + rng.binomial(4, 0.3 + (0.2 + 0.05 * i) * kind)
        table[f"size_{name}"] = rng.normal(kind * (i + 1)).round(2)
    table.to_csv(tmp_path / "table.csv", index=False)
    run = fit(tmp_path / "table.csv", "--classes", 2, "--objective", "partition")
    sizes = table.filter(like="size")
    for title, expected in {
        "Shares of values": 100 * (table.filter(like="has") == "yes"),
        "Ordered columns": table.filter(like="item"),
        "Means of numbers": (sizes - sizes.mean()) / sizes.std(),
    }.items():
        svg = figure(run, title)
        assert re.findall(r">([a-z]+_[a-z])", svg) == list(expected)
        assert profile_lines(svg) == pytest.approx(expected.groupby(run.labels["class"]).mean().to_numpy(), abs=0.05)


def test_distributions_have_the_weighted_quartiles_of_each_class(fit, tmp_path):
    rng = np.random.default_rng(0)
    kind = rng.random(800) < 0.3
    table = pd.DataFrame({name: rng.normal(40 + 30 * kind, 5).round(1) for name in ("size", "other", "told")})
    table["count"] = np.where(table["size"] > 40 + 30 * kind, 4, 1)
    table.to_csv(tmp_path / "table.csv", index=False)
    run = fit(tmp_path / "table.csv", "--classes", 2, "--weights", "count", "--describe", "told")
    rows = table.assign(label=run.labels["class"]).loc[table.index.repeat(table["count"])]
    for column, title in [("size", "size"), ("told", "told (described)")]:
        svg = figure(run, title)
        ticks = np.array(re.findall(r'<text x="([\d.]+)"[^>]*"middle">([^<]*)', svg), dtype=float)
        drawn = np.array(re.findall(r'M(\d+) \d+v3H(\d+)v-3z"/><circle cx="(\d+)', svg), dtype=float)
        expected = rows.groupby("label")[column].quantile([0.25, 0.75, 0.5]).to_numpy()
        assert np.interp(drawn.ravel(), *ticks.T) == pytest.approx(expected, abs=0.4)
