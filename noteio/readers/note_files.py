"""Files that hold one note, or a few in markup, and what their names say of the patient."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from lxml import etree

from noteio.dates import record_date, whole_days
from noteio.errors import InputError
from noteio.readers import brat, i2b2, markup
from noteio.readers.columns import NO_COLUMN, Columns, note_from_row
from noteio.readers.convert import as_text, converted_note
from noteio.readers.files import Failure, File, Notice
from noteio.readers.plain import check_text, decode, make_note
from noteio.readers.table_notes import NO_PATIENT, OTHER_TYPE
from noteio.types import Note

HTML = (".html", ".htm", ".xhtml")
FILE_NAME = "filename"
_FROM_NAME = Notice(
    "files named PATIENT-RECORD, as 220-05, whose name gave their patient "
    f"(--patient-column {NO_COLUMN} turns this off)"
)
_DATED_NAME = Notice(
    "files named DATE-NUMBER, as 20210325-1, each taken for another patient "
    f"(--patient-column {FILE_NAME} takes the first number for the patient)"
)


class NoteFiles:
    """Reads the files of one input."""

    def __init__(self, columns: Columns) -> None:
        self._columns = columns
        self._order = columns.date_order or ""
        self._id_lengths: set[int] = set()  # of the patients' numbers that are no dates
        self._births: dict[str, str] = {}  # by patient id, which two hospitals may both give out

    def _named(self, note: Note) -> Iterator[Note | Notice]:
        patient = i2b2.patient_of(note.id.rpartition("/")[2])
        if not patient or self._columns.patient == NO_COLUMN:
            patient = ""
        elif self._columns.patient != FILE_NAME:
            if not _is_day(patient):
                self._id_lengths.add(len(patient))
            patient = patient if len(patient) in self._id_lengths else ""
            yield _FROM_NAME if patient else _DATED_NAME
        yield replace(note, patient_id=patient)

    def _with_order(self, note: Note) -> Note:
        if not self._order:
            return note
        return replace(note, date=record_date(note.text, self._order), date_order=self._order)

    def _marked(self, file: File, name: str) -> Iterator[Note | Failure]:
        for part_name, part in markup.split_file(file, name):
            try:
                check_text(part, part_name)
                yield self._with_order(markup.read_note(part, part_name))
            except InputError as error:
                yield Failure.of(f"{file.path} (note {part_name})", error, part_name)

    def _cda(self, root: etree._Element, source: str, name: str) -> Iterator[Note | Notice]:
        from noteio.readers import documents

        row = documents.cda_header(root, source)._asdict()
        birth, patient = row.pop("birth")[:8], row["patient"]
        if patient and len(birth) == 8 and self._births.setdefault(patient, birth) != birth:
            raise InputError(f"{name}: has an earlier patient's id, but another date of birth")
        row["text"] = documents.cda_text(root, source)
        if not row["text"]:
            raise InputError(f"{name}: has no narrative, and coded entries are not read")
        columns = replace(self._columns, **{role: role for role in row}, id=None, carry=())
        note = note_from_row(row, columns, name)
        yield note if self._columns.keeps(note.note_type) else OTHER_TYPE
        if not note.patient_id:
            yield NO_PATIENT

    def _note(self, file: File, suffix: str, name: str) -> Note:
        data, source = file.read(), str(file.path)
        if suffix == ".docx":
            from noteio.readers.documents import word_text

            text = word_text(data, source)
        else:
            text = decode(data, file.encoding)
        if suffix in HTML:
            text = as_text(text, name, is_html=True)
        elif file.held is None and (beside := Path(file.path).with_suffix(brat.SUFFIX)).is_file():
            annotations = decode(File(beside).read(), file.encoding)
            note = make_note(name, text, order=self._order)
            return brat.read_annotations(note, annotations, beside.name)
        return converted_note(name, text, "", None, self._order, self._columns.language)

    def read(self, file: File, suffix: str, name: str) -> Iterator[Note | Failure | Notice]:
        root, source = None, str(file.path)
        if suffix == ".xml" and re.search(rb"<html[\s>]", (data := file.read())[:500]):
            suffix = HTML[0]
        elif suffix == ".xml":
            root = i2b2.parse_xml(data, source)
        if root is not None and str(root.tag).endswith("ClinicalDocument"):
            yield from self._cda(root, source, name)
        elif self._columns.keep_types:
            raise InputError(f"{name}: has no note type for --keep-type to go by")
        elif suffix == markup.SUFFIX:
            yield from self._marked(file, name)
        elif root is not None:
            note = i2b2.note_of(root, source, name, Counter())
            check_text(note.text, name)
            yield from self._named(self._with_order(note))
        else:
            yield from self._named(self._note(file, suffix, name))


def _is_day(digits: str) -> bool:
    """As 20210325, or 25032021 or 03252021."""
    spellings = (digits, f"{digits[:2]}/{digits[2:4]}/{digits[4:]}")
    return len(digits) in (8, 12, 14) and any(map(whole_days, spellings))
