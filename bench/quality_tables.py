"""The tables of the quality benchmark: generated families, which are kept in a cache, and the public suite."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from bench import families

GENERATED = "generated"
SUITE_GROUPS = ("numeric", "mixed", "classic")


@dataclass(frozen=True)
class LabelledTable:
    group: str
    name: str
    csv: Path
    labels: Path
    best_ari: float | None = None  # The true model's, for a generated table.


def generated_table(family: str, seed: int, scale: float, cache: Path) -> LabelledTable:
    rows = round(families.FAMILIES[family][1] * scale)
    version = hashlib.sha256(Path(families.__file__).read_bytes()).hexdigest()[:12]
    prefix = cache / f"{family}-{rows}-{seed}-{version}"
    # This file is written last, so it also shows that the other two are whole.
    best_ari = prefix.with_suffix(".ari")
    if not best_ari.exists():
        cache.mkdir(parents=True, exist_ok=True)
        best_ari.write_text(str(families.write_family(family, rows, seed, prefix)))
    name = f"{family} #{seed}" + (f" x{scale:g}" if scale != 1 else "")
    csv, labels = prefix.with_suffix(".csv"), prefix.with_suffix(".labels")
    return LabelledTable(GENERATED, name, csv, labels, float(best_ari.read_text()))


def suite_tables(data: Path) -> list[LabelledTable]:
    tables = []
    for group in SUITE_GROUPS:
        for labels in sorted((data / "suite" / group).glob("*.labels")):
            plain = labels.with_suffix(".csv")
            csv = plain if plain.exists() else labels.with_suffix(".csv.gz")
            tables.append(LabelledTable(group, labels.stem, csv, labels))
    return tables
