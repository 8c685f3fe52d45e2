"""The days of a visit, and the times that they give to the dated rows of a list."""

import datetime

import pytest
from test_rules import cues, settled

from cardiorisk.details import with_details
from noteio.types import Note
from preprocess.cues import preprocess
from preprocess.visit import visit_calendar

DRUGS = "Record date: 2020-06-15\nMedications\nName | Start | End | Status\n"


def day(written):
    return written and datetime.date.fromisoformat(written)


@pytest.mark.parametrize(
    ("text", "given", "today", "admitted"),
    [
        ("Encounters\nOffice | 3/4/2019\nOffice | 6/15/2020", None, "2020-06-15", None),
        ("Vital Signs\n6/15/2020 | 150/90\n\nUpcoming Visits\n7/1/2020", None, "2020-06-15", None),
        ("Visits\n6/15/2020 | Done\n7/1/2020 | Scheduled", None, "2020-06-15", None),
        ("Date of surgery\nMonday, June 15, 2020", None, "2020-06-15", None),
        ("Encounters\nInpatient | 6/10/2020 to 6/15/2020", None, "2020-06-15", "2020-06-10"),
        ("Admit date: 5/20/2020\nDischarge date: 6/15/2020", None, "2020-06-15", "2020-05-20"),
        ("She was seen on 3/4/2019.\nLast visit: 3/4/2019\nDOB: 1/2/1950", None, None, None),
        ("Encounters\nOffice | 3/4/2019", "2020-06-15", "2020-06-15", None),
        # A follow-up of a stay, and a summary that was written late.
        ("Admit date: 6/1/2020, discharged 6/5/2020", "2020-06-15", "2020-06-15", "2020-06-15"),
        (
            "Discharge summary\nAdmit date: 6/1/2020\nDischarge date: 6/5/2020",
            "2020-06-15",
            "2020-06-15",
            None,
        ),
    ],
)
def test_the_days_of_the_visit(text, given, today, admitted):
    assert visit_calendar(text.lower(), day(given), "") == (day(today), "", day(admitted))


@pytest.mark.parametrize(
    ("rows", "times"),
    [
        (["6/15/2020 | | Active"], "a"),
        (["1/2/2015 | | Active"], "bda"),
        (["1/2/2015 | 6/15/2020 |"], "bd"),
        (["1/2/2015 | 3/4/2019 |"], "b"),
        (["1/2/2015 | 1/2/2021 |"], "bda"),
        (["1/2/2015 | 3/4/2019 | Active"], "bda"),
        (["1/2/2015 | 6/15/2020 |", "6/15/2020 | |"], "bda"),
    ],
)
def test_a_drugs_rows_overrule_the_tagger(rows, times):
    listed = "\n".join(f"[[Lipitor|statin|d]] 10 mg | {row}" for row in rows)
    assert settled(DRUGS + listed)[0] == {"statin": times}


@pytest.mark.parametrize(
    "listed",
    [
        "Medications\nName | Last filled\nLipitor | 6/15/2020",
        "Medications\nLipitor | 6/15/2020 | refill",
        "Medications: Lipitor, Altace. Zocor stopped 3/4/2019.",
    ],
)
def test_other_dates_in_a_row_decide_nothing(listed):
    assert not cues("Record date: 2020-06-15\n" + listed, "drug")[0].is_dated


def test_a_result_belongs_to_the_stay_that_holds_its_date():
    stay = "Admit date: 5/20/2020\nDischarge date: 6/15/2020\n"
    assert settled(stay + "[[A1c 8.1|A1C|b]] on 5/21/2020.")[0] == {"A1C": "d"}
    assert settled(stay + "[[A1c 8.1|A1C|d]] on 5/18/2020.")[0] == {"A1C": "b"}


def test_only_a_notes_own_date_rules_out_a_later_result():
    text = "Visit date: 6/15/2020\nResults\n6/17/2020 | LDL | 92"
    for given, kept in ((None, day("2020-06-17")), (day("2020-06-15"), None)):
        note = Note("1", text, date=given)
        (result,) = with_details(note, preprocess(text, date=given)).measurements
        assert result.date == kept


def test_a_problem_is_new_or_resolved_by_its_dates():
    text = "Visit date: 6/15/2020\nProblems\nName | Onset | Resolved\n"
    text += "HTN | 6/15/2020 |\nObesity | 1/2/2010 | 3/4/2019"
    assert [cue.temporality for cue in cues(text, "mention")] == ["new", "resolved"]


def test_the_latest_row_gives_the_smoking_status():
    rows = ["2004-06-03 | [[Current smoker|current]]", "2016-11-14 | [[Former smoker|past]]"]
    assert settled("\n".join(rows))[0] == settled("\n".join(rows[::-1]))[0] == {"past": ""}


def test_a_remark_in_a_list_is_of_its_own_drug():
    text = "aspirin 75 (to stop), ramipril 5, metformin [HELD], amlodipine"
    assert [cue.temporality for cue in cues(text, "drug")] == ["stopped", "", "stopped", ""]


def test_a_status_stays_in_its_row_of_a_table():
    text = (
        "Medications\nPhentermine HCl tablet | 37.5 MG | every 24 hours | Orally | Not-Taking\n"
        "Aspirin | 81 MG | Orally"
    )
    assert cues(text, "drug")[1].assertion == ""


@pytest.mark.parametrize(
    ("text", "sign"),
    [
        ("Heavy smoker since 1972.", "says current"),
        ("Former smoker, quit more than 30 days ago.", "says past"),
        ("Visit date: 6/15/2020\nStatus | Start | End\nEx-smoker | 1975 | 1/2/2020", "quit lately"),
    ],
)
def test_dates_of_smoking(text, sign):
    assert cues(text, "smoking")[0].temporality == sign


def test_a_qualified_name_keeps_its_result():
    text = "HbA1c, fingerstick | 7.9 %\nLDL cholesterol, serum | 139 | mg/dL"
    assert [cue.value for cue in cues(text, "A1C", "high LDL")] == ["7.9 %", "139 mg/dL"]
