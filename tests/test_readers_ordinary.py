"""Ordinary notes and exports are not refused, and what they hide or leave empty is not read."""

import base64
import datetime
import json

import pytest
from reading import brief, read
from test_readers_formats import cell, word, zipped

from noteio.errors import InputError

DAY = datetime.date(2021, 3, 25)
WORD_SPACE = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


@pytest.mark.parametrize(
    "text",
    [
        "Echo: la dilated, le edema, ef 55%",
        "s/p en bloc resection, de novo CAD",
        "+ve trop, av block, og tube",
        "TSH 2 µIU/mL, β-blocker, α-blocker",
        "Pt seen, doing well\nHTN, stable\nDM, stable\n",
        "Patient called, no answer\nLeft message, will retry\n",
        "Patient Name\tJo Roe\nMRN\t12345\nDOB\t1/2/50\nPMH\tDM, HTN\n",
        "ID\tAfebrile\nCV\tHTN on metoprolol\nEndo\tDM2 on insulin\n",
        "Year\tA1c\n2019\t7.2\n2020\t8.1\n",
        "WBC,RBC,HGB\n5.1,4.5,13.2\n5.5,4.4,13.0\n",
        "Visit\nMedication\tDose\tNotes\nmetformin\t500 mg\twith food\nASA\t81 mg\tdaily\n",
    ],
    ids=lambda text: text[:20],
)
def test_a_terse_note_is_neither_foreign_nor_a_table(tmp_path, text):
    assert brief(read(tmp_path, text, "a.txt")) == [("a", text)]


def test_a_table_whose_patients_have_no_numbers_is_never_one_note(tmp_path):
    rows = "".join(f"{name}\t{'Has diabetes. ' * 9}\n" for name in ("Roe", "Doe"))
    assert len(read(tmp_path, f"Name\tNotes\n{rows}", "a.txt")) == 2
    with pytest.raises(InputError, match="--text-column"):
        read(tmp_path, f"Patient\tDictation\n{rows}", "a.txt")


@pytest.mark.parametrize(
    ("stored", "text"),
    [
        (r"{\rtf1 {\v DM\'e9}{\strike CAD {\b MI}}HTN{\deleted \u233?}}", "HTN"),
        (r"{\rtf1 \strike CAD\strike0 HTN \v DM\plain gout{\v{\*\x y}}}", "HTN gout"),
        (
            r"{\rtf1{\fonttbl{\f0 Arial;}{\f2\fnil{\*\panose 05}Wingdings;}}"
            r"{\f2\'a8}DM {\f2\u-3842\'fe}HTN {\f2 o}CAD {\f0 o}}",
            "[ ] DM [x] HTN [ ] CAD o",
        ),
        (
            r"{\rtf1{\field{\*\fldinst FORMCHECKBOX{\*\formfield{\fftype1\ffres25\ffdefres0}}}}DM "
            r"{\field{\*\fldinst FORMCHECKBOX{\*\formfield{\fftype1\ffres1}}}}HTN}",
            "[ ] DM [x] HTN",
        ),
        ("<table border><tr><td><abbr>HTN</abbr></table><p hidden>DM</p>", "HTN"),
        ("No&amp;nbsp;diabetes", "No\xa0diabetes"),
    ],
    ids=lambda value: value[:20],
)
def test_only_what_is_shown_is_read(tmp_path, stored, text):
    assert cell(tmp_path, stored) == text


def test_word_symbols_and_a_numbered_body(tmp_path):
    runs = (
        f'<r><sym xmlns:w="{WORD_SPACE}" w:font="Wingdings" w:char="F0A8"/><t>DM</t></r>'
        "<r><rPr><dstrike/></rPr><t>CAD</t></r>"
    )
    body = f'<document xmlns="{WORD_SPACE}"><body><p>{runs}</p></body></document>'
    for content in (word(f"<p>{runs}</p>"), zipped({"word/document2.xml": body})):
        assert brief(read(tmp_path, content, "a.docx")) == [("a", "[ ] DM")]


@pytest.mark.parametrize(
    ("font", "letter", "text"),
    [
        ("Wingdings", "o", "[ ] DM"),
        ("Wingdings", "\uf0fe", "[x] DM"),
        ("Wingdings 2", "R", "[x] DM"),
        ("Arial", "o", "oDM"),
    ],
)
def test_a_word_run_in_a_symbol_font(tmp_path, font, letter, text):
    fonts = f'<rPr><rFonts xmlns:w="{WORD_SPACE}" w:ascii="{font}"/></rPr>'
    content = word(f"<p><r>{fonts}<t>{letter}</t></r><r><t>DM</t></r></p>")
    assert brief(read(tmp_path, content, "a.docx")) == [("a", text)]


def test_long_runs_of_rtf_text_keep_their_place(tmp_path):
    stored = r"{\rtf1\uc2 Owns a caf\u233 ?? and has diabetes{\*\x never shown at all} since 2009}"
    assert cell(tmp_path, stored) == "Owns a café and has diabetes since 2009"


def test_births_and_authors_do_not_stop_a_run(tmp_path):
    header = "text,PATDOB,bday,attending_id,cosigner_id,facility_id,inpatient_flag"
    assert len(read(tmp_path, f"{header}\nHTN,1950-01-02,1950-01-02,1,2,3,1\n")) == 1


@pytest.mark.parametrize("name", ["MedRecNo", "chart_number", "SITE_MRN", "facility_patient_id"])
def test_other_names_of_a_patients_number_stop_it(tmp_path, name):
    with pytest.raises(InputError, match=f"{name} may be its patient column"):
        read(tmp_path, f"{name},text\n7,HTN\n")


def test_a_patients_number_wins_over_their_name(tmp_path):
    (note,) = read(tmp_path, 'Patient,PAT_MRN_ID,text\nJo Roe,="007",HTN\n')
    assert note.patient_id == "007"


@pytest.mark.parametrize(
    ("empty", "filled", "role"), [("note_date", "NOTE_DTTM", "date"), ("pat_id", "mrn", "patient")]
)
def test_an_empty_column_does_not_hide_a_filled_one(tmp_path, empty, filled, role):
    content = f"{empty},{filled},text\n" + "NULL,20210325,HTN\n" * 2
    with pytest.raises(InputError, match=f"{filled} may be its {role} column"):
        read(tmp_path, content)
    assert len(read(tmp_path, content, **{role: empty})) == 2


def test_a_note_seq_that_numbers_lines_stops(tmp_path):
    with pytest.raises(InputError, match="note_seq may be its line column"):
        read(tmp_path, "note_id,note_seq,text\n1,1,No history of\n1,2,diabetes\n")


def test_a_later_line_never_takes_an_earlier_date(tmp_path):
    content = "note_id,date,line,text\n1,2021-03-25,1,HTN\n1,2023-01-01,1,HTN\n"
    assert [note.date for note in read(tmp_path, content)] == [DAY]
    (failure,) = read(tmp_path, content + "1,2023-01-01,2,CAD\n")
    assert "different dates" in failure.cause


def test_a_placeholder_day_is_no_date(tmp_path):
    notes = read(tmp_path, "date,text\n1900-01-01 00:00:00.000,HTN\n1840-12-31,DM\n")
    assert [note.date for note in notes] == [None, None]


def test_a_record_date_follows_the_order_that_its_note_shows(tmp_path):
    (note,) = read(tmp_path, "Record date: 03/04/2021\nA1c 7 on 25/02/2021", "a.txt")
    assert note.date == datetime.date(2021, 4, 3)


def test_a_fhir_date_that_is_only_a_year_yields_to_a_day(tmp_path):
    attachment = {"creation": "2021", "data": base64.b64encode(b"HTN").decode()}
    resource = {"resourceType": "DocumentReference", "date": "2021-03-25T10:00:00Z"}
    content = json.dumps(resource | {"content": [{"attachment": attachment}]})
    assert [note.date for note in read(tmp_path, content, "a.ndjson")] == [DAY]


def test_a_first_row_of_short_notes_is_not_shown_as_the_columns(cli, tmp_path):
    (tmp_path / "a.csv").write_text("Smith,He has diabetes\nJones,Well today\n")
    status, _, error = cli("extract", tmp_path / "a.csv")
    assert status == 1 and "Smith" not in error and "diabetes" not in error
