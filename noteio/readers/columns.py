"""Which columns of a table hold a note, and making a note from a row of any kind of table."""

import datetime
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from typing import Any

from noteio.dates import DATE_ORDERS
from noteio.errors import InputError
from noteio.readers import column_names
from noteio.readers.cell_dates import EPOCHS, cell_date, is_written_date, settle
from noteio.readers.cells import cell_text, identifier, is_missing, raw_text
from noteio.readers.column_names import ROLES, spelled, usual_names
from noteio.readers.convert import converted_note
from noteio.types import Note

__all__ = ["ROLES", "ColumnError", "Columns", "identifier", "is_missing", "spelled", "usual_names"]

NO_COLUMN = "none"
_NAMES_SHOWN = 40
_NO_PATIENT = ("-1", "-2", "-3")  # Caboodle's keys for unspecified, not applicable and deleted
_NO_DAY = datetime.date(1900, 1, 1)  # SQL Server's empty date; Excel's and Epic's are earlier

Cells = Mapping[str, object]


class TableError(InputError):
    """A whole table is refused."""


class ColumnError(TableError):
    """A table's header does not say which columns to read."""


@dataclass(frozen=True)
class Columns:
    """How to read notes: column names where the usual ones do not apply, or `none` for no column.

    `date_order` is dmy or mdy, `date_epoch` is excel, sas or unix, and `language` is en or any.
    """

    text: str | None = None
    id: str | None = None
    patient: str | None = None
    date: str | None = None
    date_order: str | None = None
    type: str | None = None
    carry: Sequence[str] = ()  # other columns to keep with each note; held as a tuple
    line: str | None = None  # numbers the rows of a note that is split over several
    keep_types: Sequence[str] = ()
    skip_types: Sequence[str] = ()
    date_epoch: str | None = None
    encoding: str | None = None
    language: str | None = None

    def __post_init__(self) -> None:
        for name in ("carry", "keep_types", "skip_types"):
            given = getattr(self, name)
            object.__setattr__(self, name, (given,) if isinstance(given, str) else tuple(given))
        choices = {"date_order": DATE_ORDERS, "date_epoch": (*EPOCHS,), "language": ("en", "any")}
        for name, known in choices.items():
            if (given := getattr(self, name)) not in (None, *known):
                setting = name.replace("_", " ")
                raise InputError(f"the {setting} is {' or '.join(known)}, not {given!r}")
        try:
            "a".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise InputError(f"no text encoding is named {self.encoding!r}") from None

    @property
    def names(self) -> list[str]:
        """The columns that are set, once each."""
        named = (*(getattr(self, role) for role in ROLES), *self.carry)
        return list(dict.fromkeys(name for name in named if name not in (None, NO_COLUMN)))

    @property
    def filters(self) -> bool:
        return bool(self.keep_types or self.skip_types)

    def keeps(self, note_type: str) -> bool:
        def is_among(patterns: Sequence[str]) -> bool:
            name = note_type.lower()
            return any(name == p or fnmatchcase(name, p) for p in map(str.lower, patterns))

        return (not self.keep_types or is_among(self.keep_types)) and not is_among(self.skip_types)


def candidates(header: Iterable[str], columns: Columns) -> dict[str, list[str]]:
    """For each role that `header` can fill, the names that fit it best."""
    names = list(header)
    given = {role: name for role in ROLES if (name := getattr(columns, role)) is not None}
    found = {
        role: [match]
        for role, name in given.items()
        if name != NO_COLUMN and (match := spelled(name, names)) is not None
    }
    ranked: dict[tuple[str, int], list[str]] = {}
    for name in names:
        if (place := column_names.role_and_rank(name)) and [name] not in found.values():
            ranked.setdefault(place, []).append(name)
    for (role, _), fits in sorted(ranked.items()):
        if role not in given:
            found.setdefault(role, fits)
    return found


def flag_for(role: str, name: str = "") -> str:
    option, argument = (f" {name}", f'"{name}"') if name else ("", "...")
    return f"--{role}-column{option}, or in Python columns=Columns({role}={argument})"


def _listed(header: list[str]) -> str:
    """With no header, the first row is a note, so only a row that is plainly of names is shown."""
    names = [name for name in header if name and column_names.is_name(name)]
    is_plain = all(name in names and " " not in name for name in header if name)
    is_header = names and (is_plain or any(map(column_names.role_and_rank, names)))
    return f" (the columns are {', '.join(names[:_NAMES_SHOWN])})" if is_header else ""


def check_alike(role: str, names: Sequence[str], rows: Iterable[Cells], source: str) -> None:
    """Columns that fit a role equally well are no doubt while they hold the same."""
    if any(len({cell_text(row.get(name)) for name in names}) > 1 for row in rows):
        problem = f"the {role} column could be {' or '.join(names)}"
        raise ColumnError(f"{source}: {problem}; name it with {flag_for(role)}")


def _lookalikes(role: str, names: list[str], chosen: Columns, rows: Sequence[Cells]) -> list[str]:
    def is_alike(name: str) -> bool:
        filled = [row[name] for row in rows if not is_missing(row.get(name))]
        if role == "date" and 2 * sum(map(is_written_date, filled)) > len(filled):
            return column_names.could_be(role, name) and not column_names.role_and_rank(name)
        if role == "line" and not (chosen.id and all(cell_text(c).isdecimal() for c in filled)):
            return False
        if column_names.key(name) == "noteseq":  # MIMIC's numbers a patient's notes
            return role == "line" and len({row_id(row, chosen) for row in rows}) < len(rows)
        return column_names.looks_like(role, name)

    used = {column_names.unnumbered(name) for name in replace(chosen, carry=()).names}
    return [name for name in names if column_names.unnumbered(name) not in used and is_alike(name)]


def _doubts(role: str, names: list[str], chosen: Columns, rows: Sequence[Cells]) -> list[str]:
    """The columns that may fill a role which has no column, or an empty one."""

    def is_filled(name: str) -> bool:
        return not all(is_missing(row.get(name)) for row in rows)

    if (own := getattr(chosen, role)) is None:
        return _lookalikes(role, names, chosen, rows)
    if role == "line" or len(rows) < 2 or is_filled(own):
        return []
    return [n for n in names if role in candidates([n], Columns()) and is_filled(n)]


def choose_columns(
    header: Iterable[str],
    columns: Columns,
    source: str,
    rows: Sequence[Cells] = (),
    elsewhere: Collection[str] = (),
) -> Columns:
    """`columns` with the names as `header` spells them. Only the text column must be there.

    `rows` are the first few. `elsewhere` are the roles that rows with other keys have filled.
    """
    names = list(header)
    found = candidates(names, columns)
    needed = {"text", *(["type"] if columns.filters else []), *(["id"] if "line" in found else [])}
    for role in ROLES:
        given = None if getattr(columns, role) == NO_COLUMN else getattr(columns, role)
        if len(found.get(role, ())) > 1:
            unseen = {name: name for name in found[role]}  # without rows, they may differ
            check_alike(role, found[role], rows or [unseen], source)
        elif role not in found and (given is not None or role in needed):
            problem = f"has no {role} column" + (f" named {given}" if given else "")
            if role == "id" and not given:
                problem += " to join its numbered lines by (--line-column none keeps them apart)"
            raise ColumnError(f"{source}: {problem}; name it with {flag_for(role)}{_listed(names)}")
    if lacking := [name for name in columns.carry if spelled(name, names) is None]:
        raise ColumnError(f"{source}: has no column named {lacking[0]} to carry{_listed(names)}")
    roles: dict[str, Any] = {role: found[role][0] if role in found else None for role in ROLES}
    chosen = replace(columns, **roles, carry=[spelled(n, names) or n for n in columns.carry])
    doubts = [
        f"{' or '.join(alike[:5])} may be its {role} column; name it with {flag_for(role)}, "
        f"or pass {NO_COLUMN} there"
        for role in ("patient", "date", "line")
        if getattr(columns, role) is None and (role in found or role not in elsewhere)
        if (alike := _doubts(role, names, chosen, rows))
    ]
    if doubts:
        raise ColumnError(f"{source}: {'; and '.join(doubts)}")
    return chosen


def resolve_columns(header: Iterable[str], columns: Columns, source: str = "table") -> Columns:
    """As `choose_columns`, for a caller that makes one note of each row, as Spark does."""
    chosen = choose_columns(header, columns, source)
    if chosen.line is not None:
        raise ColumnError(
            f"{source}: {chosen.line} numbers the lines of split notes, which are not joined here; "
            f"join each note's text in that order and drop the column, or if each row is a whole "
            f'note pass columns=Columns(line="{NO_COLUMN}")'
        )
    if chosen.filters:
        raise ColumnError(f"{source}: note types are not filtered here; filter the rows first")
    return chosen


def settle_date_order(dates: Iterable[object], columns: Columns, source: str = "table") -> Columns:
    """`columns` with the order of day and month, and the epoch, that the date column shows."""
    where = f"{source}, column {columns.date}"
    order, epoch = settle(dates, columns.date_order, columns.date_epoch, where)
    return replace(columns, date_order=order, date_epoch=epoch)


def _cell(row: Cells, name: str | None) -> object:
    return None if name is None else row.get(name)


def row_id(row: Cells, columns: Columns) -> str:
    """What the id column holds, as text; empty without one that can be used."""
    with suppress(InputError):
        return identifier(_cell(row, columns.id))
    return ""


def row_type(row: Cells, columns: Columns) -> str:
    return "" if is_missing(value := _cell(row, columns.type)) else cell_text(value)


def row_date(row: Cells, columns: Columns, source: str) -> datetime.date | None:
    if is_missing(value := _cell(row, columns.date)):
        return None
    day = cell_date(value, columns.date_order, source, columns.date_epoch)
    return day if day > _NO_DAY else None


def note_from_row(row: Cells, columns: Columns, default_id: str) -> Note:
    """A row's note, given resolved columns. A row that holds none raises `InputError`."""
    name = identifier(_cell(row, columns.id), default_id) or default_id
    patient = identifier(_cell(row, columns.patient), name, "patient id")
    if is_missing(text := _cell(row, columns.text)):
        text = ""
    if not isinstance(text, str | bytes | bytearray):
        raise InputError(f"{name}: the text column holds {type(text).__name__}, not text")
    note = converted_note(
        name,
        raw_text(text, columns.encoding),
        "" if patient in _NO_PATIENT else patient,
        row_date(row, columns, name),
        columns.date_order or "",
        columns.language,
    )
    carried = tuple((column, _encodable(cell_text(row.get(column)))) for column in columns.carry)
    return replace(note, note_type=_encodable(row_type(row, columns)), carried=carried)


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()
