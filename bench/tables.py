"""The tables that benchmarks run on: planted ones, which are kept in a cache, and the user's files."""

import gzip
import hashlib
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from bench import plant
from bench.plant import Family, write_planted
from bench.process import ROOT

DEFAULT_CACHE = ROOT / ".cache" / "tables"


@dataclass(frozen=True)
class Table:
    name: str
    csv: Path
    family: Family | None = None  # Only a planted table has these two.
    best_ari: float = 1.0

    def true_labels(self) -> np.ndarray | None:
        path = self.csv.with_suffix(".labels")
        return np.unique(path.read_text().splitlines(), return_inverse=True)[1] if path.exists() else None


def nearby(family: Family, seed: int) -> Family:
    """Return the family with its rows, columns and classes each scaled by a factor between 0.8 and 1.25."""
    rows, columns, classes = 1.25 ** np.random.default_rng(seed).uniform(-1, 1, 3)
    related = family.categorical - family.unrelated
    unrelated = round(family.unrelated * columns)
    return replace(
        family,
        rows=round(family.rows * rows),
        classes=round(family.classes * classes),
        categorical=round(related * columns) + unrelated,
        unrelated=unrelated,
        real=round(family.real * columns),
    )


def planted_table(name: str, family: Family, seed: int, cache: Path) -> Table:
    recipe = repr((family, seed)).encode() + Path(plant.__file__).read_bytes()
    prefix = cache / f"{name}-{hashlib.sha256(recipe).hexdigest()[:12]}"
    # This file is written last, so it also shows that the other two are whole.
    best_ari = prefix.with_suffix(".ari")
    if not best_ari.exists():
        cache.mkdir(parents=True, exist_ok=True)
        best_ari.write_text(str(write_planted(family, prefix, seed)))
    return Table(name, prefix.with_suffix(".csv"), family, float(best_ari.read_text()))


def real_table(folder: Path | None, name: str, cache: Path) -> Table:
    """Find NAME.csv in the folder, or unpack NAME.csv.gz into the cache. The name may have a subfolder."""
    if folder is None:
        raise FileNotFoundError("name the folder of real tables with --data")
    plain, packed = folder / f"{name}.csv", folder / f"{name}.csv.gz"
    if not plain.exists():
        if not packed.exists():
            raise FileNotFoundError(f"{folder} has neither {plain.name} nor {packed.name}")
        cache.mkdir(parents=True, exist_ok=True)
        plain = cache / plain.name
        with gzip.open(packed) as source, plain.open("wb") as target:
            shutil.copyfileobj(source, target)
    return Table(name, plain)
