"""Every kind of input as one stream of notes, with a `Failure` in the place of each broken one."""

import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from importlib import import_module
from pathlib import Path, PurePath

from noteio.errors import InputError
from noteio.readers import markup
from noteio.readers.cell_dates import DateOrderError
from noteio.readers.columns import NO_COLUMN, ColumnError, Columns, TableError, is_missing, spelled
from noteio.readers.files import READ_ERRORS, Failure, File, Notice, is_archive, walk
from noteio.readers.lines import join_lines
from noteio.readers.note_files import HTML, NoteFiles
from noteio.readers.sniff import suffix_by_content
from noteio.readers.table_notes import read_table, row_outcomes
from noteio.readers.tables import OnColumns, Row, TableReader
from noteio.types import Note

__all__ = ["STANDARD_INPUT", "Failure", "read_cells", "read_notes"]

STANDARD_INPUT = Path("-")
_PIPE = Path("stdin")
_USUAL_COLUMNS = Columns()
_TABLES = {  # each a module of noteio, imported when it is needed
    **dict.fromkeys((".csv", ".tsv", ".tab", ".psv"), "delimited"),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl"),
    **dict.fromkeys((".xlsx", ".xlsm"), "excel"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
}
_TEXT = (".txt", ".text", "", ".ccd", ".ccda", ".cda", ".hl7")  # told apart by their content
_KNOWN = {*_TABLES, *_TEXT, *HTML, ".rtf", ".docx", ".xml", markup.SUFFIX}
_NEVER_NOTES = re.compile(
    r".*\.(?:ann|conf|dtd|xsd|crc)|~\$.*|_success|_(?:common_)?metadata|thumbs\.db|desktop\.ini"
    r"|(?:readme|license)(?:\.(?:txt|md))?",
    re.IGNORECASE,
)
_UNKNOWN = "is of a type that is not read; save it as .txt, .csv or .xlsx, or move it away"
_INNER_ARCHIVE = "is an archive within an archive or a pipe; pass it as a file"

_Item = Note | Row | Failure | Notice


def _suffix(name: str) -> str:
    return PurePath(name.lower().removesuffix(".gz")).suffix


def _stem(name: str) -> str:
    return re.sub(r"(?:\.tar\.gz|(?:\.[^.]+)?\.gz|\.[^.]+)$", "", name, flags=re.IGNORECASE)


def _name(path: PurePath, root: PurePath) -> str:
    """The path below the input, less its suffix. An archive reads as the folder it was made of."""
    parts = path.relative_to(root).parts or (root.name,)
    kept = [
        _stem(part) if is_archive(part) else part
        for above, part in zip((root.name, *parts), parts[:-1], strict=False)
        if not (is_archive(above) and part == _stem(above))
    ]
    name = "/".join([*kept, _stem(parts[-1])])
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def _reader(suffix: str) -> TableReader:
    reader: TableReader = import_module(f"noteio.readers.{_TABLES[suffix]}").read_tables
    return reader


def _read_file(
    file: File, name: str, columns: Columns, notes: NoteFiles, on_columns: OnColumns | None
) -> Iterator[_Item]:
    suffix = stated = _suffix(file.path.name)
    if suffix in _TEXT or suffix not in _KNOWN:
        suffix = suffix_by_content(file, columns, is_piped=file.path == _PIPE)
    if suffix == ".zip" or is_archive(file.path.name):
        raise InputError(f"{name}: {_INNER_ARCHIVE}")
    if suffix not in _TABLES:
        yield from notes.read(file, suffix, name)
        return
    try:
        yield from read_table(_reader(suffix), file, name, columns, on_columns)
    except TableError as error:
        if suffix == stated or suffix != ".csv":
            raise
        raise type(error)(f"{error}; if it is one note, pass --text-column {NO_COLUMN}") from None


def _read_input(path: Path, columns: Columns, on_columns: OnColumns | None) -> Iterator[_Item]:
    if path == STANDARD_INPUT:
        path = _PIPE
        files: Iterator[File | Failure] = iter([File.of_stream(path, sys.stdin.buffer)])
    else:
        files = walk(path, lambda name: not _NEVER_NOTES.fullmatch(name))
    notes = NoteFiles(columns)
    for file in files:
        if isinstance(file, Failure):
            yield file
            continue
        is_named = file.path == path
        suffix = _suffix(file.path.name)
        is_known = suffix in _KNOWN or is_archive(file.path.name)
        if not is_known and (not is_named or suffix in (".xls", ".ods", ".doc")):
            yield Failure(str(file.path), _UNKNOWN)
            continue
        name = _name(file.path, path)
        try:
            file = file._replace(encoding=columns.encoding)
            yield from _read_file(file, name, columns, notes, on_columns)
        except READ_ERRORS as error:
            # A table among other files fails alone, unless a part of it has been read.
            stops = is_named or file.rest and not isinstance(error, ColumnError)
            if isinstance(error, DateOrderError) or isinstance(error, TableError) and stops:
                raise
            yield Failure.of(file.path, error, name)


def _read_inputs(
    inputs: Sequence[Path], columns: Columns, on_columns: OnColumns | None
) -> Iterator[_Item]:
    for path in inputs:
        item = None
        for item in _read_input(path, columns, on_columns):
            yield item
        if item is None:
            yield Failure(str(path), "holds no notes")


def read_notes(
    inputs: Sequence[Path],
    columns: Columns = _USUAL_COLUMNS,
    *,
    on_columns: OnColumns | None = None,
    on_notice: Callable[[str], None] | None = None,
) -> Iterator[Note | Failure]:
    """The notes of files, folders, archives and standard input (`-`), in a fixed order.

    `on_columns` is told each table's name and the columns chosen in it. `on_notice` is told, at
    the end, what was passed over or assumed. `InputError` is for a missing path, an unusable
    header, a broken CSV row, or dates in doubt.
    """
    for path in inputs:
        if path != STANDARD_INPUT and not path.exists():
            raise InputError(f"{path}: no such file or folder")
    notices: Counter[str] = Counter()
    for item in join_lines(_read_inputs(inputs, columns, on_columns)):
        for outcome in row_outcomes(item) if isinstance(item, Row) else [item]:
            if isinstance(outcome, Notice):
                notices[outcome.message] += 1
            else:
                yield outcome
    if on_notice:
        for message, count in notices.items():
            on_notice(f"{message}: {count:,}")


def read_cells(
    path: Path,
    wanted: Mapping[str, Sequence[str]],
    is_empty: Callable[[object], bool] = is_missing,
) -> list[tuple[str, dict[str, object]]]:
    """Each row of a small table: its place, such as `a.csv, line 7`, and its cells by role.

    `wanted` gives each role the names that its column may have, the best first. The table must
    have the first role; another that it lacks is left out. An empty cell is None. A broken row
    raises `InputError`. See `columns.usual_names`, `columns.identifier` and `cell_dates`.
    """
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    first = next(iter(wanted))
    lacking = f"{path}: has no {first} column, such as {wanted[first][0]}; rename or name it"

    def find(header: Sequence[str]) -> dict[str, list[str]]:
        """A table is known by its text column, so the first role stands for that."""
        return {
            "text" if role == first else f"role {role}": fits[:1]
            for role, names in wanted.items()
            if (fits := [match for name in names if (match := spelled(name, header))])
        }

    suffix, table = _suffix(path.name), []
    reader = _reader(suffix if suffix in _TABLES else ".csv")
    try:
        for sheet, rows, _ in reader(File(path), find, True):
            for row in rows:
                if isinstance(row, Notice):
                    continue
                place = ", ".join(filter(None, [str(path), sheet and f"sheet {sheet}", row[0]]))
                if isinstance(row, Failure):
                    raise InputError(f"{place}: {row.cause}")
                if "text" not in (found := find(list(row.cells))):
                    raise ColumnError(lacking)
                cells = {
                    first if key == "text" else key.removeprefix("role "): row.cells[names[0]]
                    for key, names in found.items()
                }
                table.append((place, {r: None if is_empty(c) else c for r, c in cells.items()}))
    except ColumnError:
        raise ColumnError(lacking) from None
    return table
