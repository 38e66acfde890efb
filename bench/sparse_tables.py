"""Generated documents and alignments, and the files that hold them."""

import gzip
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse

BASES = np.frombuffer(b"ACGT", np.uint8)


def documents(
    count: int, terms: int, topics: int, words: int = 10, seed: int = 1
) -> tuple[scipy.sparse.csr_array, np.ndarray]:
    """Counts of words, and each document's topic. Half of the words are among 50 of the topic's own."""
    rng = np.random.default_rng(seed)

    def zipf(size: int) -> np.ndarray:
        shares = 1 / (np.arange(size) + 3.0)
        return rng.choice(size, (count, words), p=shares / shares.sum())

    labels = rng.integers(topics, size=count)
    own = rng.integers(terms, size=(topics, 50))[labels[:, None], zipf(50)]
    drawn = np.where(rng.random((count, words)) < 0.5, own, zipf(terms))
    cells = (np.repeat(np.arange(count), words), drawn.ravel())
    return scipy.sparse.csr_array((np.ones(drawn.size, np.int32), cells), shape=(count, terms)), labels


def lineages(count: int, sites: int, clades: int, seed: int = 1) -> tuple[np.ndarray, np.ndarray]:
    """Letters, and each sequence's clade. A clade has changed 2% of the sites, and a sequence 0.2%, with a gap."""
    rng = np.random.default_rng(seed)

    def mutated(rows: np.ndarray, share: float) -> np.ndarray:
        changes = int(share * rows.size)
        places = rng.integers(len(rows), size=changes), rng.integers(sites, size=changes)
        rows[places] = rng.choice(BASES, changes)
        return rows

    labels = rng.integers(clades, size=count)
    letters = mutated(mutated(np.tile(rng.choice(BASES, sites), (clades, 1)), 0.02)[labels], 0.002)
    for row, start in zip(letters, rng.integers(sites, size=count), strict=True):
        row[start : start + sites // 50] = ord("-")
    return letters, labels


def clonal(genomes: int = 1500, sites: int = 50_000, seed: int = 0) -> np.ndarray:
    """Letters from a coalescent tree, with one mutation at each site."""
    rng = np.random.default_rng(seed)
    living, branches, time = [(np.array([i]), 0.0) for i in range(genomes)], [], 0.0
    while len(living) > 1:
        time += rng.exponential(2 / len(living) / (len(living) - 1))
        pair = [living.pop(rng.integers(len(living))) for _ in range(2)]
        branches += [(leaves, time - start) for leaves, start in pair if 1 < len(leaves) < genomes - 1]
        living.append((np.concatenate([leaves for leaves, _ in pair]), time))
    lengths = np.array([length for _, length in branches])
    letters = np.full((sites, genomes), ord("A"), np.uint8)
    for site, branch in enumerate(rng.choice(len(branches), sites, p=lengths / lengths.sum())):
        letters[site, branches[branch][0]] = ord("G")
    return letters.T


def copies(originals: np.ndarray, times: int = 22, seed: int = 0) -> np.ndarray:
    """Each sequence so many times, with 1% of the sites redrawn."""
    rng = np.random.default_rng(seed)
    letters = originals[rng.permutation(times * len(originals)) % len(originals)]
    sites = rng.integers(letters.shape[1], size=letters.size // 100)
    rows = rng.integers(len(letters), size=len(sites))
    letters[rows, sites] = originals[rng.integers(len(originals), size=len(sites)), sites]
    return letters


def read_fasta(path: Path) -> np.ndarray:
    records = gzip.decompress(path.read_bytes()).split(b">")[1:]
    return np.array([np.frombuffer(b"".join(record.split(b"\n")[1:]), np.uint8) for record in records])


def write_fasta(path: Path, letters: np.ndarray) -> Path:
    with path.open("wb") as file:
        for number, row in enumerate(letters):
            file.write(b">s%d\n%s\n" % (number, row.tobytes()))
    return path


def write_matrix(path: Path, counts: scipy.sparse.csr_array) -> Path:
    scipy.io.mmwrite(path, counts, symmetry="general")
    return path
