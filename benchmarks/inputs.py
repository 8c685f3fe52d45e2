"""The same notes in every input format."""

import base64
import html
import json
import re
import shutil
import zipfile
from collections.abc import Callable, Sequence
from pathlib import Path

import pandas as pd

from benchmarks.common import write_xml
from noteio.types import Note
from noteio.writers.brat import write_annotations

_CUT = 500  # characters a row, of a split note
_CDA = (
    '<ClinicalDocument xmlns="urn:hl7-org:v3"><component><structuredBody><component><section>'
    "<text>{}</text></section></component></structuredBody></component></ClinicalDocument>"
)
_WORD = (
    '<document xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main">{}</document>'
)


def _tagged(text: str, line: str = "<p>{}</p>") -> str:
    return "".join(line.format(html.escape(each)) for each in text.splitlines())


def _rtf(text: str) -> str:
    text = re.sub(r"[\\{}]", r"\\\g<0>", text).replace("\n", "\\par ")
    return "{\\rtf1 " + re.sub(r"[^\0-~]", lambda wide: f"\\u{ord(wide[0])}?", text) + "}"


def _fhir(note: Note) -> dict[str, object]:
    attachment = {"data": base64.b64encode(note.text.encode()).decode()}
    resource = {"resourceType": "DocumentReference", "id": note.id, "date": "2021-03-25"}
    return resource | {"content": [{"attachment": attachment}]}


def _tables(notes: Sequence[Note], folder: Path) -> dict[str, Path]:
    frame = pd.DataFrame([(note.id, note.text) for note in notes], columns=["note_id", "text"])
    pieces = [
        (note.id, start // _CUT + 1, note.text[start : start + _CUT])
        for note in notes
        for start in range(0, len(note.text), _CUT)
    ]
    tables = {
        "CSV": frame,
        "CSV, dates month first": frame.assign(date="3/25/2021"),
        "CSV, split and shuffled": pd.DataFrame(pieces, columns=["note_id", "line", "text"]).sample(
            frac=1, random_state=0
        ),
        "CSV of HTML": frame.assign(text=frame.text.map(_tagged)),
        "CSV of RTF": frame.assign(text=frame.text.map(_rtf)),
    }
    paths = {name: folder / f"{number}.csv" for number, name in enumerate(tables)}
    for name, table in tables.items():
        table.to_csv(paths[name], index=False)
    paths |= {"JSON Lines": folder / "a.jsonl", "Parquet": folder / "a.parquet"}
    paths |= {"Excel": folder / "a.xlsx"}
    frame.to_json(paths["JSON Lines"], orient="records", lines=True)
    frame.to_parquet(paths["Parquet"])
    frame.to_excel(paths["Excel"], index=False)
    return paths


def _files(notes: Sequence[Note], folder: Path, suffix: str, form: Callable[[Note], str]) -> Path:
    folder.mkdir(exist_ok=True)
    for note in notes:
        path = folder / f"{note.id}{suffix}"
        if suffix == ".docx":
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as package:
                package.writestr("word/document.xml", form(note))
        else:
            path.write_bytes(form(note).encode())
    return folder


def write_inputs(notes: Sequence[Note], folder: Path) -> dict[str, Path]:
    """Each format's file or folder. The notes' ids are numbers."""
    folder.mkdir()
    resources = list(map(_fhir, notes))
    bundle = {"resourceType": "Bundle", "entry": [{"resource": each} for each in resources]}
    (folder / "fhir.ndjson").write_text("\n".join(map(json.dumps, resources)))
    (folder / "fhir.json").write_text(json.dumps(bundle))
    text = _files(notes, folder / "text", ".txt", lambda note: note.text)
    word_line, cda_line = "<p><r><t>{}</t></r></p>", "<paragraph>{}</paragraph>"
    return _tables(notes, folder) | {
        "FHIR NDJSON": folder / "fhir.ndjson",
        "FHIR Bundle": folder / "fhir.json",
        "text files": text,
        "text files in .zip": Path(shutil.make_archive(str(text), "zip", text)),
        "text files in .tar.gz": Path(shutil.make_archive(str(text), "gztar", text)),
        "brat files": _files(notes, shutil.copytree(text, folder / "b"), ".ann", write_annotations),
        "i2b2 XML files": write_xml(notes, folder / "xml"),
        "Word files": _files(
            notes, folder / "word", ".docx", lambda n: _WORD.format(_tagged(n.text, word_line))
        ),
        "C-CDA files": _files(
            notes, folder / "cda", ".xml", lambda n: _CDA.format(_tagged(n.text, cda_line))
        ),
    }
