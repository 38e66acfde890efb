import subprocess
import sys

import pandas as pd
from sklearn.metrics import adjusted_rand_score

from conftest import ROOT

ROOMS = ROOT / "examples" / "rooms"


def test_the_rooms_are_what_their_generator_writes(tmp_path):
    subprocess.run([sys.executable, ROOMS / "generate.py", tmp_path], check=True)
    for name in ("rooms.csv", "rooms.labels"):
        assert (tmp_path / name).read_bytes() == (ROOMS / name).read_bytes()


def test_the_genomes_and_documents_are_what_their_generators_write(tmp_path):
    for folder in (ROOT / "examples" / "genomes", ROOT / "examples" / "documents"):
        (written := tmp_path / folder.name).mkdir()
        subprocess.run([sys.executable, folder / "generate.py", written], check=True)
        assert [path.read_bytes() == (folder / path.name).read_bytes() for path in written.iterdir()] == [True, True]


def test_the_six_kinds_of_room_are_found(fit):
    result = fit(ROOMS / "rooms.csv")
    assert result.summary["k"] == 6
    assert adjusted_rand_score((ROOMS / "rooms.labels").read_text().splitlines(), result.labels["class"]) > 0.97
    roles = {column["name"]: column.get("role") for column in result.summary["columns"]}
    assert roles["wall_colour"] != roles["sink"]


def test_no_class_of_penguins_mixes_species(fit):
    table = ROOT / "examples" / "penguins" / "penguins.csv"
    result = fit(table, "--describe", "species", "--ignore", "year")
    counts = pd.crosstab(result.labels["class"], pd.read_csv(table)["species"])
    assert 3 <= len(counts) <= 8
    assert counts.max(axis=1).sum() >= 0.95 * 344
