"""Finding input files in folders and archives. Archives are never unpacked to disk."""

import gzip
import io
import lzma
import os
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from pathlib import Path, PurePath
from typing import IO, Any, NamedTuple, cast

from noteio.errors import InputError

ARCHIVE_SUFFIXES = (".tar.gz", ".tgz", ".zip")
MAX_FILE_BYTES = 64 * 2**20
MAX_ARCHIVE_BYTES = 16 * 2**30
# zipfile raises RuntimeError for encryption and for an unknown compression.
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError)
READ_ERRORS = (
    InputError, OSError, EOFError, UnicodeError,
    zlib.error, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile,
)  # fmt: skip
_NO_FILE = "is a link or a device, not a file"


class Failure(NamedTuple):
    """A file or row that gave no note. Neither field holds note text."""

    id: str
    cause: str

    @classmethod
    def of(cls, place: object, error: Exception, *named_as: str) -> "Failure":
        """From one of READ_ERRORS, less the name that its message starts with."""
        if isinstance(error, UnicodeError):
            return cls(str(place), "is not all in one encoding; name the right one with --encoding")
        if not isinstance(error, InputError):
            return cls(str(place), getattr(error, "strerror", None) or "is damaged or cut short")
        cause = str(error)
        for name in (place, *named_as):
            cause = cause.removeprefix(f"{name}: ")
        return cls(str(place), cause)


class Notice(NamedTuple):
    """Something that was passed over or assumed, and is no failure. Equal ones are counted."""

    message: str


class _Joined(io.RawIOBase):
    def __init__(self, *parts: IO[bytes]) -> None:
        self._parts = parts

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = next(filter(None, (part.read(len(buffer)) for part in self._parts)), b"")
        buffer[: len(data)] = data
        return len(data)


class File(NamedTuple):
    """A file on disk, or a pipe, or an archive member whose `path` continues the archive's.

    The last two can be read only once, so they are held: whole, or up to MAX_FILE_BYTES with
    `rest` still to come.
    """

    path: PurePath
    held: bytes | None = None
    rest: IO[bytes] | None = None
    encoding: str | None = None  # if the user names one

    @classmethod
    def of_stream(cls, path: PurePath, stream: IO[bytes]) -> "File":
        held = stream.read(MAX_FILE_BYTES + 1)
        return cls(path, held, stream if len(held) > MAX_FILE_BYTES else None)

    @property
    def is_gzip(self) -> bool:
        return self.path.suffix.lower() == ".gz"

    def open(self, *, last_pass: bool = False) -> IO[bytes]:
        """The bytes from the start. Only the last pass goes on into `rest`."""
        if self.held is None:
            return cast(IO[bytes], (gzip.open if self.is_gzip else open)(self.path, "rb"))
        stream: IO[bytes] = io.BytesIO(self.held)
        if self.rest and last_pass:
            stream = io.BufferedReader(_Joined(stream, self.rest))
        return cast(IO[bytes], gzip.open(stream)) if self.is_gzip else stream

    def start(self, size: int) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def check_size(self, size: int) -> None:
        if size > MAX_FILE_BYTES:
            raise InputError(f"{self.path}: larger than the limit of {MAX_FILE_BYTES >> 20} MB")

    def read(self) -> bytes:
        self.check_size(os.path.getsize(self.path) if self.held is None else len(self.held))
        with self.open() as stream:
            data = stream.read(MAX_FILE_BYTES + 1 if self.is_gzip else -1)
        self.check_size(len(data))
        return data


def is_archive(name: str) -> bool:
    return name.lower().endswith(ARCHIVE_SUFFIXES)


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "__MACOSX"))


def _member_path(archive: Path, name: str, wanted: Callable[[str], bool]) -> Path | None:
    parts = [part for part in name.split("/") if part not in ("", ".", "..")]
    is_wanted = parts and not any(map(_is_hidden, parts)) and wanted(parts[-1])
    return archive.joinpath(*parts) if is_wanted else None


def _check_unpacked(path: Path, size: int) -> None:
    if size > MAX_ARCHIVE_BYTES:
        raise InputError(f"{path}: unpacks to over {MAX_ARCHIVE_BYTES >> 30} GB")


def _zip_members(path: Path, wanted: Callable[[str], bool]) -> Iterator[File | Failure]:
    try:
        archive = zipfile.ZipFile(path)
    except ZIP_ERRORS:
        raise InputError(f"{path}: not a complete .zip archive") from None
    with archive:
        # zipfile never reads past the size that a member states.
        _check_unpacked(path, sum(member.file_size for member in archive.filelist))
        for member in sorted(archive.filelist, key=lambda member: member.filename.split("/")):
            name = member.filename.replace("\\", "/")
            if name.endswith("/") or not (inner := _member_path(path, name, wanted)):
                continue
            if stat.S_ISLNK(member.external_attr >> 16):
                yield Failure(str(inner), _NO_FILE)
                continue
            try:
                with archive.open(member) as content:
                    yield File.of_stream(inner, content)
            except RuntimeError:
                yield Failure(str(inner), "is encrypted or packed in a rare way; unpack it first")
            except (OSError, *ZIP_ERRORS):
                yield Failure(str(inner), "is damaged or cut short")


def _tar_members(path: Path, wanted: Callable[[str], bool]) -> Iterator[File | Failure]:
    with gzip.open(path) as unzipped, tarfile.open(fileobj=unzipped, mode="r|") as archive:
        while member := archive.next():
            cast(Any, archive).members.clear()  # tarfile would keep every header
            _check_unpacked(path, member.offset_data + member.size)
            if member.isdir() or not (inner := _member_path(path, member.name, wanted)):
                continue
            if member.isfile() and (content := archive.extractfile(member)):
                yield File.of_stream(inner, content)
            else:
                yield Failure(str(inner), _NO_FILE)
        # tarfile takes a damaged header for the end; gzip's checksum tells them apart.
        if len(unzipped.read(MAX_FILE_BYTES).strip(b"\0")):
            raise EOFError


def walk(
    path: Path, wanted: Callable[[str], bool], above: tuple[Path, ...] = ()
) -> Iterator[File | Failure]:
    """A file itself, or the wanted names below a folder or in an archive, in order."""
    try:
        if path.is_dir():
            if (real := path.resolve()) in above:
                return
            for name in sorted(os.listdir(path)):
                child = path / name
                if not _is_hidden(name) and (wanted(name) or is_archive(name) or child.is_dir()):
                    yield from walk(child, wanted, (*above, real))
        elif not path.exists():
            yield Failure(str(path), "no such file or folder")
        elif is_archive(path.name):
            yield from (_zip_members if path.suffix.lower() == ".zip" else _tar_members)(
                path, wanted
            )
        elif path.is_file():
            yield File(path)
        elif above:
            yield Failure(str(path), "is a pipe or a device, not a file")
        else:
            with path.open("rb") as pipe:
                yield File.of_stream(path, pipe)
    except (EOFError, zlib.error, gzip.BadGzipFile, tarfile.TarError):
        yield Failure(str(path), "not a complete .tar.gz archive")
    except READ_ERRORS as error:
        yield Failure.of(path, error)


def find_files(path: Path, suffixes: Collection[str]) -> Iterator[File]:
    """As `walk`, for the files with one of `suffixes`, where any failure is an error."""
    for file in walk(path, lambda name: name.lower().endswith(tuple(suffixes))):
        if isinstance(file, Failure):
            raise InputError(f"{file.id}: {file.cause}")
        file.check_size(len(file.held or b""))
        yield file
