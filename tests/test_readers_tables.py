"""CSV, TSV, Excel, JSON Lines and Parquet, with their columns and dates."""

import csv
import datetime
import random
import tracemalloc

import openpyxl
import pandas
import pyarrow
import pyarrow.parquet
import pytest
from reading import FORMATS, brief, delimited, read, save

from noteio.errors import InputError
from noteio.readers.columns import Columns, note_from_row, resolve_columns, settle_date_order
from noteio.readers.sources import read_notes
from noteio.types import Note

DAY = datetime.date(2021, 3, 25)
TEXT = 'Café’s "BP"\xa0168/98, high;\r\nHTN'


@pytest.mark.parametrize("suffix", FORMATS)
def test_an_omop_note_table_needs_no_flag(tmp_path, suffix):
    row = {
        "NOTE_ID": 1, "PERSON_ID": 2**53 - 1, "NOTE_DATE": DAY,
        "NOTE_DATETIME": datetime.datetime(2021, 3, 26, 0, 5), "NOTE_TYPE_CONCEPT_ID": 32817,
        "NOTE_CLASS_CONCEPT_ID": 0, "NOTE_TITLE": "Visit", "NOTE_TEXT": TEXT,
        "ENCODING_CONCEPT_ID": 32678, "LANGUAGE_CONCEPT_ID": 4180186, "PROVIDER_ID": None,
        "VISIT_OCCURRENCE_ID": 5, "VISIT_DETAIL_ID": None, "NOTE_SOURCE_VALUE": "text",
        "NOTE_EVENT_ID": None, "NOTE_EVENT_FIELD_CONCEPT_ID": None,
    }  # fmt: skip
    path = save(tmp_path, suffix, list(row), list(row.values()))
    assert list(read_notes([path])) == [Note("1", TEXT, str(2**53 - 1), DAY, note_type="Visit")]


@pytest.mark.parametrize("suffix", FORMATS)
def test_ids_stay_text_and_rows_without_text_fail(tmp_path, suffix):
    rows = [("007", "HTN"), ("8", None), ("9", "NULL"), (None, "Record date: 2021-03-25")]
    first, empty, null, last = read_notes([save(tmp_path, suffix, ["Note ID", "text"], *rows)])
    assert first == Note("007", "HTN")
    assert empty.id.endswith("(note 8)") and empty.cause == null.cause == "has no text"
    assert (last.id, last.date) == ("notes-row4", DAY)


@pytest.mark.parametrize("suffix", FORMATS)
def test_other_names_take_a_flag(tmp_path, suffix):
    path = save(tmp_path, suffix, ["Key", "Prose", "Who", "When"], ["k", "HTN", "p", "25/3/21"])
    with pytest.raises(InputError, match="--text-column.*the columns are Key, Prose, Who, When"):
        list(read_notes([path]))
    columns = Columns("prose", "Key", "Who", "When")
    assert list(read_notes([path], columns)) == [Note("k", "HTN", "p", DAY, date_order="dmy")]


@pytest.mark.parametrize(
    ("content", "columns", "message"),
    [
        ("text,note_text\na,b\n", {}, "could be text or note_text"),
        ("text,text\na,b\n", {}, "could be text or text"),
        ("text,person_id,patient_id\na,1,2\n", {}, "--patient-column"),
        ("text\na\n", {"date": "seen"}, "no date column named seen"),
        ("1,Secret HTN\n2,Secret DM\n", {}, "no row of column names"),
        ("Notes\nKey,Prose\n1,Secret\n", {}, "the columns are Key, Prose"),
        ("Key,Type,Prose\n1,Report,Secret\n2,Note,Secret\n", {}, "are Key, Type, Prose"),
        ("", {}, "no row of column names"),
    ],
)
def test_a_doubt_about_the_header_stops(tmp_path, content, columns, message):
    with pytest.raises(InputError, match=message) as error:
        read(tmp_path, content, **columns)
    assert "Secret" not in str(error.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("above", ["", "Notes\r\n\r\n", "sep=;\r\n", 'An "export, of 2021\r\n'])
def test_tables_as_spreadsheets_save_them(tmp_path, encoding, delimiter, above):
    long = "HTN, DM. " * 25_000
    rows = [[" Note_ID ", "TEXT", ""], ["1", long, ""], [], ["", "", ""], ["2", TEXT, ""]]
    content = above + delimited(rows, delimiter=delimiter) + "\r\n(2 rows affected)\r\n"
    assert brief(read(tmp_path, content.encode(encoding))) == [("1", long), ("2", TEXT)]


def test_excels_unicode_text_is_a_table(tmp_path):
    content = "Export\r\n\r\nnote_id\ttext\r\n1\tHTN\r\n".encode("utf-16")
    assert brief(read(tmp_path, content, "notes.txt")) == [("1", "HTN")]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ('2,"open\n3,DM\n', "line 3 has an unbalanced quote"),
        ('2,"open\n3,"DM"\n', "line 3 has an unbalanced quote"),
        ('2,"open\n3,DM\n4,is 70"\n', "line 3 has an unbalanced quote"),
        ('2,"says "no" to\nSecret, more"\n', "line 3 has an unbalanced quote"),
        ("2,Secret,b\n", "line 3 does not have the header's 2 fields, but 3"),
        ('2,"a\nb",Secret\n', "line 3 does not have"),
        ('2,"a\nb"\nSecret\n', "line 5 does not have"),
        ("2,unquoted\nSecret, more\n", "line 4 seems to go on with the note above"),
    ],
)
def test_a_broken_row_refuses_its_table(tmp_path, rows, cause):
    with pytest.raises(InputError, match=cause) as error:
        read(tmp_path, f"id,text\n1,HTN\n{rows}9,MI\n")
    assert "Secret" not in str(error.value)


def test_a_table_is_refused_before_its_first_note_and_alone_in_a_folder(tmp_path):
    (tmp_path / "a.csv").write_text("id,text\n" + "1,HTN\n" * 200 + '2,"cut')
    (tmp_path / "b.txt").write_text("DM")
    with pytest.raises(InputError, match="line 202"):
        next(read_notes([tmp_path / "a.csv"]))
    failure, note = read_notes([tmp_path])
    assert failure.cause.startswith("line 202") and note.text == "DM"


def test_joined_files_repeat_their_header(tmp_path):
    items = read(tmp_path, "\ufeffid,text\n1,HTN\n\ufeffid,text\n3,DM\n")
    assert brief(items) == [("1", "HTN"), ("3", "DM")]


@pytest.mark.parametrize("name", ["text", "Note"])
def test_a_table_of_one_column(tmp_path, name):
    items = read(tmp_path, f'{name}\nHTN, DM\n"MI\nCAD; CABG"\n')
    assert brief(items) == [("notes-row1", "HTN, DM"), ("notes-row2", "MI\nCAD; CABG")]


def test_unquoted_tsv_may_start_a_cell_with_a_quotation(tmp_path):
    items = read(tmp_path, 'id\ttext\n1\t"Fine" he says\n2\tDM\n', "notes.tsv")
    assert brief(items) == [("1", '"Fine" he says'), ("2", "DM")]


@pytest.mark.parametrize("seed", range(30))
def test_any_well_formed_table_reads_back_exactly(tmp_path, seed):
    rng = random.Random(seed)
    pieces = ["HTN", " ", ",", ", ", ";", "\t", '"', "\n", "\r\n", "é", "😊", "12", "\u2028", "\\"]
    rows = [
        {"id": rng.choice(["0", "n ", "a-"]) + str(n), "other": rng.choice(["", "a, b", " c"])}
        | {"text": "".join(rng.sample([*rng.choices(pieces, k=rng.randrange(12)), "DM"] * 2, 2))}
        for n in range(60)
    ]
    rows = [row | {"text": row["text"] + "".join(rng.choices(pieces, k=6)) + "x"} for row in rows]
    header = rng.sample(list(rows[0]), 3)
    content = delimited(
        [header, *([row[name] for name in header] for row in rows)],
        delimiter=rng.choice(",;\t"),
        quoting=rng.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
    )
    items = read(tmp_path, content.encode(rng.choice(["utf-8", "utf-16"])))
    assert brief(items) == [(row["id"], row["text"]) for row in rows]


def test_json_lines_fail_one_at_a_time(tmp_path):
    lines = [
        '{"id": 1}',
        '{"text": "cut',
        "",
        "[" * 9000,
        '{"text": ["a"]}',
        '{"TEXT": "a\\ud800"}',
    ]
    assert brief(read(tmp_path, "\n".join(lines), "n.jsonl")) == [
        "line 1", "line 2", "line 4", "line 5", ("n-row5", "a\ufffd"),
    ]  # fmt: skip


def test_a_workbook_as_people_keep_it(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    book.active.append(["Exported for the study"])
    for title in ("2020", "2021", "hidden"):
        sheet = book.create_sheet(title)
        for row in (["Clinic notes"], [], [None, "note_id", "text"], [None, 7, title]):
            sheet.append(row)
    book["hidden"].sheet_state = "hidden"
    book["2020"]["B4"].number_format = "000"
    book["2021"].append([None, 8, "#REF!"])
    book["2021"].append([None, 9, "x" * 40_000])
    book.save(tmp_path / "a.xlsx")
    items = list(read_notes([tmp_path / "a.xlsx"]))
    assert brief(items) == [("007", "2020"), ("7", "2021"), "row 5 (note 8)", "row 6"]
    assert "cut at Excel's limit" in items[-1].cause


def test_a_damaged_parquet_row_group_fails_alone(tmp_path):
    path = save(tmp_path, "parquet", ["id", "text"], *((n, b"HTN %d" % n) for n in range(6)))
    start = pyarrow.parquet.read_metadata(path).row_group(1).column(1).dictionary_page_offset
    data = path.read_bytes()
    items = read(tmp_path, data[:start] + b"\xff" * 20 + data[start + 20 :], path.name)
    assert brief(items)[1:4] == [("1", "HTN 1"), "rows 3 to 4", ("4", "HTN 4")]


SPELLINGS = """2021-03-25|2021/3/25|2021.03.25|20210325|202103251430|20210325143000-0500
2021-03-25T23:30:00-05:00|2021-03-25 00:00:00.000|3/25/2021|03/25/21 2:30 PM|25.03.2021 14:30
25-03-21|25 March 2021|25th of March, 2021|Mar. 25, 2021|Thursday, March 25, 2021 at 2:30 pm
25-MAR-21|25MAR2021:14:30:00|25-MAR-21 02.30.00.000000 PM|2021-Mar-25|Mar 25 2021  2:30PM
Thu Mar 25 14:30:00 EDT 2021|Thu, 25 Mar 2021 14:30:00 +0100|44280|44280.6|1616682600
1616682600000"""


@pytest.mark.parametrize("spelling", SPELLINGS.replace("\n", "|").split("|"))
def test_every_usual_spelling_of_a_date(spelling):
    row = {"text": "Record date: 1999-01-01", "date": spelling}
    assert note_from_row(row, Columns("text", date="date"), "n").date == DAY


@pytest.mark.parametrize(
    "value", ["soon", "2021", "March 2021", "2021-02-30", "13/13/2021", "0", "10:05:12"]
)
def test_what_is_no_day_fails_its_row(tmp_path, value):
    failure, note = read(tmp_path, f"date,text\n{value},HTN\n,DM\n")
    assert (failure.cause, note.date) == ("its date is not a date", None)


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize(("last", "month"), [("25/03/2021", 4), ("03/25/2021", 3)])
def test_the_whole_column_settles_day_and_month(tmp_path, suffix, last, month):
    rows = [("03/04/2021", "HTN")] * 70 + [(last, "DM")]
    notes = list(read_notes([save(tmp_path, suffix, ["date", "text"], *rows)]))
    assert [note.date.month for note in notes] == [month] * 70 + [3]


@pytest.mark.parametrize("others", ["", "25/03/2021,a\n03/25/2021,b\n"])
def test_dates_in_doubt_stop_and_name_the_fix(tmp_path, others):
    content = f"date,text\n03/04/2021,HTN\n{others}"
    with pytest.raises(InputError, match="2021-04-03 or 2021-03-04.*--date-order dmy"):
        read(tmp_path, content)
    assert read(tmp_path, content, date_order="dmy")[0].date == datetime.date(2021, 4, 3)


def test_rows_of_a_data_frame():
    frame = pandas.DataFrame(
        {"ID": [7, None], "Text": ["HTN", "DM"], "Date": [pandas.Timestamp(DAY), pandas.NaT]}
    )
    columns = settle_date_order(frame["Date"], resolve_columns(frame.columns, Columns()))
    notes = [note_from_row(row, columns, "spare") for row in frame.to_dict("records")]
    assert notes == [Note("7", "HTN", date=DAY), Note("spare", "DM")]


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_memory_does_not_grow_with_the_table(tmp_path, short_head, suffix):
    path = save(tmp_path, suffix, ["id", "text"], *((n, "HTN " * 1000) for n in range(2000)))
    tracemalloc.start()
    count = sum(isinstance(note, Note) for note in read_notes([path]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 2000 and peak < path.stat().st_size / 3
