"""The archives that fixtures/record_release.py made with each release."""

import tarfile
from pathlib import Path, PurePosixPath

ARCHIVES = sorted((Path(__file__).parent / "fixtures").glob("release_*.tar.xz"))


def recorded(marker):
    """(archive, folder) for each folder that holds a file of this name, by an ID for pytest."""
    found = {}
    for archive in ARCHIVES:
        with tarfile.open(archive) as packed:
            folders = [path.parent for path in map(PurePosixPath, packed.getnames()) if path.name == marker]
        found |= {f"{archive.name.removesuffix('.tar.xz')}-{folder.name}": (archive, folder) for folder in folders}
    assert found, f"no archive holds {marker}"
    return found


def unpack(archive, folder, into):
    with tarfile.open(archive) as packed:
        for member in packed:
            if member.isfile() and PurePosixPath(member.name).is_relative_to(folder):
                (into / member.name).parent.mkdir(parents=True, exist_ok=True)
                (into / member.name).write_bytes(packed.extractfile(member).read())
    return into / folder
