"""Finding input files in folders and `.tar.gz` archives. Archives are never unpacked to disk."""

import os
import tarfile
import zlib
from collections.abc import Collection, Iterator
from pathlib import Path, PurePath
from typing import NamedTuple

from noteio.errors import InputError

ARCHIVE_SUFFIXES = (".tar.gz", ".tgz")
MAX_FILE_BYTES = 64 * 2**20
MAX_ARCHIVE_BYTES = 16 * 2**30


class File(NamedTuple):
    """A file on disk, or an archive member whose `path` continues the archive's."""

    path: PurePath
    member: bytes | None = None

    def read(self) -> bytes:
        if self.member is not None:
            return self.member
        _check_size(self.path, os.path.getsize(self.path))
        return Path(self.path).read_bytes()


def _check_size(path: PurePath, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_FILE_BYTES >> 20} MB a file")


def _is_wanted(name: str, suffixes: Collection[str]) -> bool:
    return not name.startswith(".") and name.lower().endswith(tuple(suffixes))


def _members(path: Path, suffixes: Collection[str]) -> Iterator[File]:
    unpacked = 0
    try:
        with tarfile.open(path, "r|gz") as archive:
            for member in archive:
                unpacked += member.size
                if unpacked > MAX_ARCHIVE_BYTES:
                    raise InputError(f"{path}: unpacks to over {MAX_ARCHIVE_BYTES >> 30} GB")
                inner = path / member.name.lstrip("/")
                if member.isfile() and _is_wanted(inner.name, suffixes):
                    _check_size(inner, member.size)
                    if content := archive.extractfile(member):
                        yield File(inner, content.read())
    except (tarfile.TarError, EOFError, zlib.error):
        raise InputError(f"{path}: not a complete .tar.gz archive") from None


def find_files(path: Path, suffixes: Collection[str]) -> Iterator[File]:
    """A file itself, or those with one of `suffixes` below a folder or in an archive, in order."""
    if path.is_dir():
        for name in sorted(os.listdir(path)):
            child = path / name
            wanted = _is_wanted(name, (*suffixes, *ARCHIVE_SUFFIXES))
            if wanted or (child.is_dir() and not name.startswith(".")):
                yield from find_files(child, suffixes)
    elif not path.exists():
        raise InputError(f"{path}: no such file or folder")
    elif path.name.lower().endswith(ARCHIVE_SUFFIXES):
        yield from _members(path, suffixes)
    else:
        yield File(path)
