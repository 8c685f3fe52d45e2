"""What warehouses and SQL clients export gives a clean file's notes, or a refusal."""

import datetime
import io
import sys
from pathlib import Path

import openpyxl
import pandas
import pytest
from reading import FORMATS, brief, read, save

from cardiorisk.batch.formats import plan
from cardiorisk.batch.inputs import checked_fingerprint
from cardiorisk.records import read_records
from noteio.errors import InputError
from noteio.readers.columns import Columns, usual_names
from noteio.readers.sources import read_cells, read_notes
from noteio.types import Note

DAY = datetime.date(2021, 3, 25)


@pytest.mark.parametrize(
    "header",
    [
        "NOTE_ID,PAT_MRN_ID,NOTE_DTTM,IP_NOTE_TYPE_C,NOTE_TEXT,PAT_ENC_CSN_ID,ENTRY_INSTANT_DTTM",
        "NOTE_ID,PAT_ID,ENTRY_INSTANT_DTTM,NOTE_TYPE,NOTE_TEXT,PAT_MRN_ID,BIRTH_DATE",
        "ClinicalNoteKey,PatientDurableKey,ServiceInstant,Type,Text,PatientKey,CreationInstant",
        "NOTE_ID,PAT_ID,ENT_INST_LOCAL_DTTM,IP_NOTE_TYPE_C_NAME,NOTE_TEXT,NOTE_TYPE_C,UPDATE_DATE",
        "ClinicalNoteTextKey,PatientDurableKey,CreationInstant,Type,Text,EncounterKey,BirthDate",
        "TIUDocumentSID,PatientSID,ReferenceDateTime,TIUStandardTitle,ReportText,Sta3n,EntryDateTime",
        "EVENT_ID,PERSON_ID,EVENT_END_DT_TM,EVENT_TITLE_TEXT,BLOB_CONTENTS,ENCNTR_ID,UPDT_DT_TM",
        "ROW_ID,SUBJECT_ID,CHARTDATE,CATEGORY,TEXT,HADM_ID,STORETIME",
        "note_id,subject_id,charttime,note_type,text,note_seq,storetime",
        "NOTEID,PATID,NOTE_DATE,NOTE_TYPE,NOTE_TEXT,ENCOUNTERID,ADMIT_DATE",
    ],
)
def test_usual_warehouses_need_no_flag(tmp_path, header):
    notes = read(tmp_path, f"{header}\n1,007,2021-03-25 10:00:00.000,Consult,HTN,9,1999-01-01\n")
    assert notes == [Note("1", "HTN", "007", DAY, note_type="Consult")]


@pytest.mark.parametrize("suffix", FORMATS)
def test_types_filter_and_other_columns_are_carried(tmp_path, suffix):
    rows = [(1, "Progress Notes", "HTN", "None"), (2, "Telephone", None, "b"), (3, "H&P", "DM", "")]
    path, told, notices = save(tmp_path, suffix, ["id", "note_type", "text", "Dept"], *rows), [], []
    for columns in (
        Columns(carry=["dept"], keep_types=["progress*", "H&P"]),
        Columns(carry="dept", skip_types="telephone"),
    ):
        notes = read_notes(
            [path], columns, on_columns=lambda *both: told.append(both), on_notice=notices.append
        )
        assert [(n.note_type, n.carried) for n in notes] == [
            ("Progress Notes", (("Dept", "None"),)),
            ("H&P", (("Dept", ""),)),
        ]
    assert [(name, c.type, c.patient) for name, c in told] == [(str(path), "note_type", None)] * 2
    assert notices == ["notes passed over for their type: 1"] * 2
    with pytest.raises(InputError, match="no type column"):
        read(tmp_path, "text\nHTN\n", keep_types="a")


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize(
    ("name", "value", "role"),
    [
        ("SignedDTS", None, "date"),
        ("filed", "2021-03-25", "date"),
        ("EnterpriseMRN", "7", "patient"),
        ("research_id", "7", "patient"),
    ],
)
def test_a_column_that_looks_like_a_missing_one_stops(tmp_path, suffix, name, value, role):
    header = ["text", name, "BIRTH_DATE", "patient_age", "encounter_id"]
    path = save(tmp_path, suffix, header, ["HTN", value, "1950-01-01", 70, 3])
    with pytest.raises(InputError, match=f": {name} may be its {role} column.*--{role}-column"):
        list(read_notes([path]))
    for choice in (name, "none"):
        assert brief(read_notes([path], Columns(**{role: choice}))) == [("notes-row1", "HTN")]


def test_two_columns_of_one_name(tmp_path):
    assert brief(read(tmp_path, "id,text,id,text\n1,HTN,1,HTN\n")) == [("1", "HTN")]
    with pytest.raises(InputError, match="could be id or id#2"):
        read(tmp_path, "id,text,id\n1,HTN,2\n")
    assert [read(tmp_path, "id,text,id\n1,HTN,2\n", id=n)[0].id for n in ("id", "id#2")] == [
        "1",
        "2",
    ]
    late = read(tmp_path, "id,text,id\n" + "1,HTN,1\n" * 60 + "1,HTN,2\n")[-1]
    assert "could be id or id#2" in late.cause
    frame = pandas.DataFrame([[1, "HTN", 1]], columns=["id", "text", "id"])
    assert [found.note for found in read_records(frame, Columns())] == [Note("1", "HTN")]


def piped(monkeypatch, content, **columns):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
    return list(read_notes([Path("-")], Columns(**columns)))


@pytest.mark.parametrize(
    "header", ["mrn,notes", "Patient\tNotes", "Patient, Note", "Export\n\nPAT_MRN_ID|REPORT"]
)
def test_a_table_in_a_pipe_or_a_text_file(tmp_path, monkeypatch, header):
    mark = next(mark for mark in (", ", ",", "\t", "|") if mark in header)
    content = f"{header}\n1{mark}HTN\n2{mark}DM\n"
    for notes in (piped(monkeypatch, content), read(tmp_path, content, "a.txt")):
        assert [(note.patient_id, note.text) for note in notes] == [("1", "HTN"), ("2", "DM")]


@pytest.mark.parametrize(
    "content",
    [
        "mrn,dictation\n1,Zqx has HTN\n",
        "who\twhat\n1\tZqx\n2\tZqx\n",
        "1,Zqx\n2,Zqx\n",
        'P1,2021-03-25,"Zqx,\nZqx"\nP2,2021-03-25,Zqx\n',
        "mrn    notes\n------ ------\n1      Zqx\n",
    ],
)
def test_a_table_of_unknown_columns_is_never_one_note(monkeypatch, content):
    with pytest.raises(InputError, match="--text-column none") as error:
        piped(monkeypatch, content)
    assert "Zqx" not in str(error.value)
    assert brief(piped(monkeypatch, content, text="none")) == [("stdin", content)]


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@pytest.mark.parametrize(
    "rows",
    [
        [["Zqx", "Has diabetes"], ["Roe", "Has HTN"]],
        [["A1", "Note", "Zqx"], ["A2", "Note", "Zqx"]],
        [["1", "text", "Zqx"]],
        [["Zqx"]],
    ],
)
def test_a_first_row_of_data_is_never_shown(tmp_path, suffix, rows):
    with pytest.raises(InputError, match="no row of column names") as error:
        list(read_notes([save(tmp_path, suffix, *rows)]))
    assert "Zqx" not in str(error.value)


@pytest.mark.parametrize(
    "loose",
    [
        "Mr Zqx is 70 with diabetes, on metformin",
        "Mr Zqx is 70 with diabetes,on metformin",
        "Zqx,DM",
        "Zqx,DM,",
        "150/90, Zqx",
        "\n70\nZqx,DM,CAD\n-----\nPlan: Zqx,statin",
    ],
)
def test_an_unquoted_line_break_neither_cuts_nor_invents_a_note(tmp_path, loose):
    with pytest.raises(InputError, match="line [34] .*in quotes") as error:
        read(tmp_path, f"note_id,text\n1,Seen today.\n{loose}\n2,DM\n")
    assert "Zqx" not in str(error.value)


@pytest.mark.parametrize(
    "content",
    [
        "text,id\nSeen.\nZqx has DM,1\nHTN,2\n",
        "id,text,mrn\n1,Seen.\nZqx,has DM,5\n2,HTN,6\n",
        "mrn,id,text\n5,1,Seen.\nZqx, 70, has DM\n6,2,HTN\n",
        "patient,text\nRoe,Seen.\nMr Zqx is 70, has DM\nDoe,HTN\n",
        "text,id\nSeen, and is well.\nZqx has DM,1\n",
        " id | text\n----+------\n  1 | Seen.+\n    | Zqx\n",
        " text | id\n------+----\n Seen+|  1\n Zqx  |\n",
    ],
)
def test_an_unquoted_line_break_wherever_the_text_stands(tmp_path, content):
    with pytest.raises(InputError, match="line [23] .*in quotes"):
        read(tmp_path, content)


@pytest.mark.parametrize(
    "footer",
    [
        "(1 row affected)\n\nCompletion time: 2021-03-25T10:00:00.1234567-05:00",
        "(1 row(s) affected)",
        "1 rows selected.\nElapsed: 00:00:00.01",
    ],
)
def test_the_footers_of_sql_clients(tmp_path, footer):
    assert brief(read(tmp_path, f"id,text\n--,----\n1,HTN\n\n{footer}\n")) == [("1", "HTN")]


def test_no_sheet_is_passed_over_in_silence(tmp_path):
    sheets = {
        "cover": [["Notes"], ["For the study"]],
        "good": [["id", "text"], [1, "HTN"], [10**17, "DM"], [5, "Zqx", "Zqx"]],
        "other": [["id", "prose"], [2, "Zqx"]],
        "bare": [[3, "Zqx"]],
        "hidden": [["id", "text"], [4, "DM"]],
    }
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    sheet.sheet_state = "hidden"
    book.save(tmp_path / "a.xlsx")
    notices = []
    items = list(read_notes([tmp_path / "a.xlsx"], on_notice=notices.append))
    assert brief(items) == [("1", "HTN"), "row 3", "row 4", "sheet other", "sheet bare"]
    assert "rounded" in items[1].cause and "Zqx" not in repr(items)
    assert [notice.split(": ")[1] for notice in notices] == [
        "hidden sheets passed over",
        "sheets with no table passed over",
    ]


@pytest.mark.parametrize(
    ("written", "patient"),
    [
        *((missing, "") for missing in (".", "(null)", "-1", "#N/A")),
        *((same, same) for same in ("007", "12E45", "1.10", "9" * 400)),
        ("123.0", "123"),
        ("1e+05", "100000"),
        ("1.2345678E7", "12345678"),
        *((lost, None) for lost in ("1.23457E+11", "1,23457E+11", "1E+11", "#REF!", "####")),
    ],
    ids=lambda value: str(value)[:12],
)
def test_ids_never_merge_patients(tmp_path, written, patient):
    (item,) = read(tmp_path, f'mrn,text\n"{written}",HTN\n')
    assert "rounded or lost" in item.cause if patient is None else item.patient_id == patient


def test_notes_with_no_patient_are_counted(tmp_path):
    path, notices = save(tmp_path, "csv", ["mrn", "date", "text"], *[[".", ".", "HTN"]] * 2), []
    assert [note.patient_id for note in read_notes([path], on_notice=notices.append)] == ["", ""]
    assert notices == ["notes with an empty patient id, each taken for another patient: 2"]


def test_numbers_as_ids_in_python():
    rows = [{"id": number, "text": "HTN"} for number in (10**400, 10**5000, 123.0, 2.0**60)]
    *whole, rounded = read_records(rows, Columns())
    assert [len(found.note.id) for found in whole] == [401, 5001, 3] and "rounded" in rounded.cause
    frame = pandas.DataFrame({"mrn": pandas.Series([123456789], dtype="float32"), "text": "HTN"})
    assert "rounded" in next(read_records(frame, Columns())).cause


def test_a_series_keeps_its_labels():
    notes = pandas.DataFrame({"dictation": ["HTN", "DM", "CAD"]}).dictation[1:]
    for series in (notes, notes.map(lambda text: {"text": text})):
        assert brief(r.note for r in read_records(series, Columns())) == [("1", "DM"), ("2", "CAD")]


@pytest.mark.parametrize(
    ("names", "choice", "patients", "notice"),
    [
        (["20210325-1", "20210325-2"], None, ["", ""], "DATE-NUMBER"),
        (["220-01", "220-02"], None, ["220", "220"], "PATIENT-RECORD"),
        (["10000001-1", "20210325-1"], None, ["10000001", "20210325"], "PATIENT-RECORD"),
        (["20210325-1"], "filename", ["20210325"], None),
        (["220-01"], "none", [""], None),
    ],
)
def test_what_file_names_say_of_patients_is_told(tmp_path, names, choice, patients, notice):
    for name in names:
        (tmp_path / f"{name}.txt").write_text("HTN")
    notices = []
    notes = list(read_notes([tmp_path], Columns(patient=choice), on_notice=notices.append))
    assert [note.patient_id for note in notes] == patients
    assert [notice in told for told in notices] == [True] * bool(notice)


def test_counted_dates(tmp_path):
    def days(*numbers, **columns):
        content = "date,text\n" + "".join(f"{number},HTN\n" for number in numbers)
        return [note.date for note in read(tmp_path, content, **columns)]

    today = datetime.date.today()
    assert days(22364, (today - datetime.date(1960, 1, 1)).days) == [DAY, today]
    assert days(18711, date_epoch="unix") == days(1932301800, date_epoch="sas") == [DAY]
    seconds = (today - datetime.date(1960, 1, 1)).days * 86_400
    assert days(seconds) == [today]
    for doubtful in ([18711], [22364, 44280], [seconds, 1_400_000_000]):
        with pytest.raises(InputError, match="--date-epoch"):
            days(*doubtful)


def test_a_column_of_both_orders_stops(tmp_path):
    with pytest.raises(InputError, match="both orders.*--date-order"):
        read(tmp_path, "date,text\n25/03/2021,HTN\n03/26/2021,DM\n")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "{}"),
        ("a.marked", "{}"),
        ("a.xml", "<root><TEXT>{}</TEXT><TAGS/></root>"),
        ("a.csv", "text\n{}"),
    ],
)
def test_the_date_order_reaches_the_notes_own_dates(tmp_path, name, content):
    (note,) = read(tmp_path, content.format("Record date: 03/04/2021"), name, date_order="dmy")
    assert (note.date, note.date_order) == (datetime.date(2021, 4, 3), "dmy")


@pytest.mark.parametrize("suffix", FORMATS)
def test_other_small_tables(tmp_path, suffix):
    path = save(tmp_path, suffix, ["Arm", "MRN", "Index Date"], ["a", "007", "x"], ["b", "8", None])
    wanted = {"patient": usual_names("patient"), "date": ["index_date"], "group": ["group"]}
    assert [cells for _, cells in read_cells(path, wanted)] == [
        {"patient": "007", "date": "x"},
        {"patient": "8", "date": None},
    ]
    with pytest.raises(InputError, match="no site column"):
        read_cells(path, {"site": ["site"]})


def test_a_fingerprint_shows_a_changed_file_and_no_change_in_a_pipe(tmp_path):
    path, output = save(tmp_path, "csv", ["text"], ["HTN"]), plan(tmp_path / "out", None)
    before = checked_fingerprint([path, Path("-")], output)
    assert checked_fingerprint([path, Path("-")], output) == before
    path.write_text("text\n")
    assert checked_fingerprint([path, Path("-")], output) != before
