"""Genomes and documents: Sortal beside fastbaps and sib-clustering, and its growth. Each has one thread."""

import argparse
import gzip
import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

from bench import sparse_tables as tables
from bench.process import ROOT, Usage, measure

SECTIONS = ["genomes", "documents", "large", "growth"]


def cost(usage: Usage) -> str:
    return f"{usage.cpu_seconds:.2f} s, {usage.peak_mb:.0f} MB"


def purity(labels: pd.Series, known: list[str]) -> float:
    counts = pd.crosstab(labels, pd.Series(known).replace("?", None))
    return float(counts.max(axis=1).sum() / counts.sum(axis=None).sum())


class Bench:
    """Each section yields its lines."""

    def __init__(self, program: Path, data: Path | None, folder: Path) -> None:
        self.program, self.data, self.folder = program, data, folder

    def real(self, name: str) -> Path | None:
        return path if self.data and (path := self.data / "fields" / name).exists() else None

    def known(self, name: str) -> list[str] | None:
        return path.read_text().split() if (path := self.real(f"{name}.labels")) else None

    def fit(self, path: Path) -> tuple[Usage, pd.DataFrame]:
        usage = measure([self.program, "fit", path, "--threads", 1, "-o", self.folder / "out", "--overwrite"], 1)
        return usage, pd.read_csv(self.folder / "out" / "labels.csv")

    def bits(self, path: Path, labels: pd.Series) -> float:
        np.savetxt(self.folder / "given", labels, fmt="%d")
        return float(
            json.loads(measure([self.program, "score", path, self.folder / "given"], 1).stdout)["bits"]["total"]
        )

    def alignments(self) -> Iterator[Path]:
        for name in ("small_alignment", "hiv5k", "pangenome"):
            if packed := self.real(f"{name}.fa.gz"):
                (path := self.folder / f"{name}.fa").write_bytes(gzip.decompress(packed.read_bytes()))
                yield path
        yield tables.write_fasta(self.folder / "clonal.fa", tables.clonal())

    def genomes(self) -> Iterator[str]:
        for path in self.alignments():
            usage, own = self.fit(path)
            peer = measure([sys.executable, "-m", "fastbaps.cli", "--input", path, "--output", self.folder / "baps"], 1)
            theirs = pd.read_csv(self.folder / "baps").iloc[:, 1]
            agreement = [f"{adjusted_rand_score(theirs, own[name]):.2f}" for name in ("level_1", "level_2", "class")]
            yield f"{path.stem}: Sortal {cost(usage)}, {own['class'].nunique()} classes, {own['part'].nunique()} parts"
            yield f"  fastbaps {cost(peer)}, {theirs.nunique()} clusters"
            yield f"  ARI with those, of two levels and the classes: {', '.join(agreement)}"
            yield f"  bits: Sortal's parts {self.bits(path, own['part']):,.0f}, fastbaps {self.bits(path, theirs):,.0f}"
            if known := self.known(path.stem):
                yield f"  purity: Sortal {purity(own['class'], known):.3f}, fastbaps {purity(theirs, known):.3f}"

    def documents(self) -> Iterator[str]:
        counts, topics = tables.documents(20_000, 10_000, 100)
        cases = [(tables.write_matrix(self.folder / "generated.mtx", counts), list(map(str, topics)))]
        cases += [(path, self.known(name) or []) for name in ("tweet", "news") if (path := self.real(f"{name}.mtx.gz"))]
        for path, known in cases:
            usage, own = self.fit(path)
            peer = measure(
                [sys.executable, "-m", "bench.peers.sib_clusters", path, len(set(known)), self.folder / "sib"], 1
            )
            ours, theirs = (
                adjusted_mutual_info_score(known, one) for one in (own["class"], np.loadtxt(self.folder / "sib", int))
            )
            yield f"{path.name}: Sortal {cost(usage)}, {own['class'].nunique()} classes, AMI {ours:.3f}"
            yield f"  sIB, told of {len(set(known))} topics: {cost(peer)}, AMI {theirs:.3f}"

    def planted(self, title: str, path: Path, known: np.ndarray) -> str:
        usage, own = self.fit(path)
        agreement = adjusted_rand_score(known, own["class"])
        return f"{title}: {cost(usage)}, {own['class'].nunique()} classes, ARI {agreement:.3f}"

    def large(self) -> Iterator[str]:
        if originals := self.real("hiv5k.fa.gz"):
            usage, own = self.fit(
                tables.write_fasta(self.folder / "large", tables.copies(tables.read_fasta(originals)))
            )
            yield f"22 copies of hiv5k: {cost(usage)}, {own['class'].nunique()} classes"
        counts, topics = tables.documents(1_000_000, 100_000, 1000)
        yield self.planted(
            "1M documents on 1,000 topics", tables.write_matrix(self.folder / "large.mtx", counts), topics
        )

    def growth(self) -> Iterator[str]:
        for count, sites in ((2000, 3000), (20_000, 3000), (2000, 30_000)):
            letters, clades = tables.lineages(count, sites, 20)
            yield self.planted(
                f"{count:,} sequences of {sites:,} sites", tables.write_fasta(self.folder / "grown", letters), clades
            )
        for count in (20_000, 200_000):
            counts, topics = tables.documents(count, 10_000, 100)
            yield self.planted(f"{count:,} documents", tables.write_matrix(self.folder / "grown.mtx", counts), topics)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ROOT / "build" / "sortal")
    parser.add_argument(
        "--data", type=Path, help="a folder whose fields/ has the public tables; without it, only generated ones"
    )
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=SECTIONS)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(given.program.resolve(), given.data, Path(folder))
        for section in given.only:
            for line in getattr(bench, section)():
                print(line, flush=True)


if __name__ == "__main__":
    main()
