"""A patient's row, from notes whose findings are known."""

import datetime
import random
from dataclasses import replace
from pathlib import Path

import pytest
from test_report import DEMO

from benchmarks.patients import VALUE, judged, read_rows
from cardiorisk.cohort.charts import patient_rows
from cardiorisk.cohort.columns import COHORT_COLUMNS, PATIENT_COLUMNS
from cardiorisk.cohort.facts import facts_of, note_rows
from cardiorisk.cohort.patient import patient_row
from cardiorisk.cohort.study import Study, Subject
from noteio.readers.sources import read_notes
from noteio.schema import AFTER, ALLERGY_REASON, BEFORE, DURING, TIMES, Label
from noteio.types import Evidence, Measurement, Note, SmokingHistory, group_into_tags

CHARTS = Path(__file__).with_name("charts")  # the demo's, model-written and model-labelled
START = datetime.date(2020, 1, 1)
STOPPED = (BEFORE, DURING)


def day(number):
    return None if number is None else START + datetime.timedelta(number)


def said(label, confidence=0.98, times=TIMES, **fields):
    return Evidence(0, 1, Label.parse(label), times, confidence, **fields)


def denied(label):
    return said(label, 0.01, (), reason="negated")


def result(test, number, date, *, start=0, high=False, is_current=True):
    return Measurement(start, start + 1, test, number, day(date), high, is_current)


def note(date, *spans, text=None, results=(), smoking=()):
    tags = group_into_tags(span for span in spans if not span.reason)
    rejected = tuple(span for span in spans if span.reason)
    text = text or f"What was written on day {date} and on no other day."
    history = SmokingHistory(*smoking)
    return Note(f"n{date}", text, "p", day(date), tags, rejected, tuple(results), history)


def silent(count):
    return [note(1000 + number) for number in range(count)]


def row(*notes, **options):
    return patient_row("p", [facts_of(each, "m") for each in notes], **options)


def cells(found, *names):
    return tuple(found[name] for name in names)


@pytest.mark.parametrize(
    ("finding", "column", "is_disease"),
    [
        (said("high bp"), "hypertension", False),
        (said("high LDL"), "hyperlipidemia", False),
        (said("A1C"), "diabetes", False),
        (said("symptom"), "cad", False),
        (said("event", times=(AFTER,)), "cad", False),
        (said("waist circum."), "obese", False),
        (said("event", times=(BEFORE,)), "cad", True),
        (said("test"), "cad", True),
        (said("BMI"), "obese", True),
        (said("HYPERTENSION"), "hypertension", True),
        (said("present", times=()), "family_history", True),
    ],
)
def test_what_makes_a_disease_in_a_note_and_in_a_patient(finding, column, is_disease):
    visit = note(0, finding)
    assert note_rows(visit, "m")[0][column] is row(visit)[column] is is_disease


def test_a_high_reading_keeps_its_own_column_beside_a_documented_no():
    found = row(note(0, said("high bp"), denied("HYPERTENSION")), note(1))
    assert cells(found, "hypertension_high_bp", "hypertension_status") == (True, "no")
    assert cells(found, "hypertension_note_id", "diabetes_status") == ("n0", "not documented")
    assert list(found) == list(PATIENT_COLUMNS)


def test_one_note_alone_gives_its_own_confidence():
    found = row(note(0, said("DIABETES", 0.7), said("DIABETES", 0.6)))
    assert cells(found, "diabetes", "diabetes_probability", "diabetes_dates") == (True, 0.7, 1)


def test_in_a_long_chart_a_weak_finding_falls_and_a_clear_one_stands():
    weak = row(note(0, said("DIABETES", 0.9)), *silent(199))
    assert cells(weak, "diabetes", "diabetes_status", "diabetes_note_id") == (
        False,
        "uncertain",
        "n0",
    )
    assert row(note(0, said("DIABETES", 0.95)), *silent(2000))["diabetes"]
    repeated = [note(date, said("DIABETES", 0.9)) for date in range(3)]
    assert cells(row(*repeated, *silent(199)), "diabetes", "diabetes_dates") == (True, 3)


def test_copied_text_counts_once():
    line = "Handout: living with diabetes and its treatment"
    copies = [
        note(n, said("DIABETES", 0.7), text=f"{line.upper() if n else line}\nDay {n}")
        for n in range(40)
    ]
    many, one = row(*copies, *silent(20)), row(copies[0], *silent(20))
    assert cells(many, "diabetes", "diabetes_dates") == (False, 1)
    assert many["diabetes_probability"] == one["diabetes_probability"]


def test_a_later_denial_weighs_more_than_one_from_before_the_onset():
    stated, denials = note(5, said("DIABETES", 0.95)), [denied("DIABETES")]
    onset = row(note(1, *denials), note(2, *denials), stated)
    refuted = row(stated, note(6, *denials), note(7, *denials))
    assert (onset["diabetes_status"], refuted["diabetes_status"]) == ("yes", "no")


def test_a_new_allergy_to_the_drug_ends_it():
    def allergy(drug):
        return said("statin", 0.0, (), value=drug, reason=ALLERGY_REASON)

    taken = said("statin", value="simvastatin")
    assert row(note(1, taken), note(2, allergy("simvastatin")))["on_statin_status"] == "no"
    assert row(note(1, taken), note(2, allergy("atorvastatin")))["on_statin"]
    assert row(note(1, taken, allergy("")), note(2, allergy("")))["on_statin"]


def test_what_does_not_deny_a_disease():
    eye = Evidence(3, 11, Label.parse("DIABETES"), reason="negated")
    found = row(note(0, eye, denied("event"), text="No diabetic retinopathy."))
    assert found["diabetes_status"] == found["cad_status"] == "not documented"


def test_a_least_number_of_dates():
    visits = [note(0, said("CAD")), note(0, said("event"), text="Again that day."), note(9)]
    assert cells(row(*visits, min_dates=2), "cad", "cad_status") == (False, "uncertain")
    found = row(*visits, note(3, said("CAD")), min_dates=2)
    assert cells(found, "cad", "cad_first_date", "cad_last_date") == (
        True,
        "2020-01-01",
        "2020-01-04",
    )


def test_a_normal_bmi_is_a_documented_no_and_undoes_no_earlier_obesity():
    high, normal = note(0, said("BMI")), note(9, results=[result("bmi", 26, 9)])
    assert (row(high, normal)["obese_status"], row(normal)["obese_status"]) == ("yes", "no")


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        ([], (True, "yes", "2020-01-01")),
        ([said("statin", times=(DURING,))], (True, "yes", "2020-01-01")),
        ([denied("statin")], (True, "yes", "2020-01-01")),
        ([said("statin", times=STOPPED)], (False, "no", "2020-01-02")),
        ([said("statin", times=(BEFORE,))], (False, "no", "2020-01-02")),
        (
            [said("statin", times=STOPPED), said("statin", times=(AFTER,))],
            (True, "yes", "2020-01-02"),
        ),
    ],
)
def test_the_last_note_that_speaks_of_a_class_decides(later, expected):
    found = row(note(2), note(1, *later), note(0, said("statin")))
    assert cells(found, "on_statin", "on_statin_status", "on_statin_last_date") == expected


def test_a_doubtful_finding_neither_starts_nor_restarts_a_drug_in_a_long_chart():
    doubtful, stop = note(5, said("aspirin", 0.6)), note(1, said("aspirin", times=STOPPED))
    assert row(doubtful)["on_aspirin"]
    assert row(doubtful, *silent(30))["on_aspirin_status"] == "uncertain"
    assert row(note(0, said("aspirin")), stop, doubtful, *silent(30))["on_aspirin_status"] == "no"
    assert row(note(0, said("aspirin", times=(DURING,))))["on_aspirin_status"] == "not documented"


def test_statin_intensity_lasts_until_the_drug_changes():
    visits = [
        note(0, said("statin", value="atorvastatin", daily_dose=80.0)),
        note(1, said("statin", value="atorvastatin")),
        note(2, said("statin")),
        note(3, said("statin", value="pravastatin")),
    ]
    assert (row(*visits[:3])["statin_intensity"], row(*visits)["statin_intensity"]) == (
        "high",
        None,
    )


@pytest.mark.parametrize(
    ("statuses", "expected", "is_conflict"),
    [
        ("", "unknown", False),
        ("never never", "never", False),
        ("current never", "past", True),
        ("ever never never never", "past", True),
        ("past ever", "past", False),
        ("current ever", "current", False),
        ("never ever", "ever", True),
        ("never current past", "past", False),
        ("past current", "current", False),
    ],
)
def test_smoking_is_read_with_the_earlier_notes(statuses, expected, is_conflict):
    visits = [note(n, said(status, times=())) for n, status in enumerate(statuses.split())]
    found = row(*visits, note(99))
    assert cells(found, "smoking", "smoking_conflict") == (expected, is_conflict)


def test_a_doubtful_finding_does_not_make_a_never_smoker_a_past_one():
    visits = [note(0, said("current", 0.6, ()), smoking=[5.0]), note(1, said("never", times=()))]
    found = row(*visits, *silent(10))
    assert cells(found, "smoking", "smoking_conflict", "pack_years") == ("never", True, None)


def test_the_latest_smoking_figures_stand_and_a_relapse_ends_the_quit_date():
    visits = [
        note(0, said("current", times=()), smoking=[20.0, 1.0]),
        note(500, said("past", times=()), smoking=[22.0, None, day(30)]),
        note(900, said("current", times=())),
    ]
    figures = ("pack_years", "packs_per_day", "quit_date")
    assert cells(row(*visits[:2]), *figures) == (22, 1, "2020-01-31")
    assert cells(row(*visits), *figures) == (22, 1, None)


def test_the_latest_value_goes_by_its_own_date_and_then_by_its_place():
    found = row(
        note(10, results=[result("ldl", 95, 10, start=9), result("ldl", 90, 10)]),
        note(20, results=[result("ldl", 160, 2), result("a1c", 9, 20, is_current=False)]),
        note(None, results=[result("ldl", 50, None), result("hdl", 40, None)]),
    )
    assert cells(found, "latest_ldl", "latest_ldl_date") == (95, "2020-01-11")
    assert cells(found, "latest_a1c", "latest_hdl", "latest_hdl_date") == (None, 40, None)


def random_note(rng):
    date = rng.choice([None, *range(30)])
    labels = ["DIABETES", "event", "statin", "current", "never", "past", "present", "BMI"]
    spans = [
        said(
            label,
            rng.uniform(0.5, 1),
            TIMES[: rng.randint(1, 3)],
            reason=rng.choice(["", "negated"]),
        )
        for label in rng.sample(labels, 3)
    ]
    results = [result("ldl", rng.randint(40, 200), rng.randrange(30))]
    return note(date, *spans, results=results, smoking=[rng.random(), None, day(rng.randrange(30))])


def test_nothing_outside_the_window_changes_a_study_s_row():
    study, subject = Study(lookback_days=10), Subject("p", "2020-01-21")
    for seed in range(100):
        rng = random.Random(seed)
        notes = [random_note(rng) for _ in range(12)]
        inside = [each for each in notes if each.date and day(10) <= each.date <= day(20)]
        whole, part = (study.row(subject, [facts_of(n, "m") for n in c]) for c in (notes, inside))
        assert whole == part | {"undated_notes_left_out": sum(not n.date for n in notes)}
        assert whole["notes"] == len(inside) and list(whole) == list(COHORT_COLUMNS)
        dates = [whole[name] for name, kind in COHORT_COLUMNS.items() if kind is datetime.date]
        assert max(filter(None, dates)) == "2020-01-21"
        assert (whole["latest_ldl_date"] or "9") >= "2020-01-11"


def test_the_labels_of_the_demo_s_notes_give_the_known_patients():
    dates = {each.id: each.date for each in read_notes([DEMO])}
    notes = [replace(each, date=dates[each.id]) for each in read_notes([CHARTS / "labelled.tgz"])]
    rows = patient_rows(facts_of(each, "") for each in notes)
    judgements = [cell for _, cell in judged(read_rows(CHARTS / "truth.csv"), rows)]
    right = [cell.is_right for cell in judgements if cell.group != VALUE]
    assert right == [True] * (36 + 44 + 16 + 16)
