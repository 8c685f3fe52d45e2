"""Measured values in prose and tables."""

import datetime
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from noteio.errors import InputError
from noteio.schema import TESTS
from preprocess.patterns import lazy
from preprocess.temporality import DATED_EARLIER, DATED_TODAY, EARLIER, Calendar
from preprocess.values import TASK_LIMITS, Limits, find_values
from preprocess.vocabulary import find_terms

TODAY = datetime.date(2022, 6, 15)


def read(text, limits=TASK_LIMITS, today=TODAY, order=""):
    return find_values(text, find_terms(text), limits, Calendar(today, order))


def high(text, **options):
    return [cue.value for cue in read(text, **options)[0] if not cue.reason]


def results(text, **options):
    """Each measurement as "ldl 90 2022-01-05", with "?" for an earlier one that has no date."""
    return "; ".join(
        f"{m.test} {round(m.number, 1):g} {m.date or ('' if m.is_current else '?')}".strip()
        for m in read(text, **options)[1]
        if m.test != "diastolic" or "iastolic" in text
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("BP 140/90, then 141/80, then 120 over 92", ["141/80 mmHg", "120/92 mmHg"]),
        ("BP 128/70, goal <150/90. Seen 10/12/2019. Hyzaar 100/25 mg", []),
        ("A1c 6.5, then 53 mmol/mol; Hgb 9.8", ["7 %"]),
        ("A1c on 03/05/2021 was 7,4", ["7.4 %"]),
        ("LDL 3.1 mmol/L, HDL 120, on 40 mg", ["119.9 mg/dL"]),
        ("HDL cholesterol 250", []),
        ("fasting sugars 120-180", ["180 mg/dL"]),
        ("FBS this week 150/118/132", ["150 mg/dL", "132 mg/dL"]),
        ("Morning glucose readings of 140 to 190 mg/dL", ["140 mg/dL", "190 mg/dL"]),
        ("On insulin\n152/84, then from 160/90 to 130/70", ["152/84 mmHg", "160/90 mmHg"]),
        ("Her sugars run in the 200s", ["200 mg/dL"]),
        ("The pressure was 160 systolic", ["160 mmHg"]),
        ("EXAM: BP152/84 HR 70", ["152/84 mmHg"]),
        ("An hour later she was 164/96.", ["164/96 mmHg"]),
        ("Her LDL has been over 100", [">100 mg/dL"]),
        ("BMI is >30", [">30 kg/m²"]),
        ("LDL above goal at 130", ["130 mg/dL"]),
        ("She has a waist of 92 cm", ["36.2 in"]),
        ("He has a waist of 92 cm", []),
        ("He has a 44-inch waist", ["44 in"]),
        ("G3P2, postmenopausal. Waist 37 in", ["37 in"]),
        ("Girth 118 cm / pulse 70", ["46.5 in"]),
        ("BMI 33 (>97%)", ["33 kg/m²"]),
        ("37.1 - 72 - 18 - 164/88 - 96%", ["164/88 mmHg"]),
        ("Vitals 164/78-96%", ["164/78 mmHg"]),
        ("He runs 150 to 160 range over 85", ["160/85 mmHg"]),
        ("BP swung between 190/80 and 90/50", ["190/80 mmHg"]),
        ("Her BP is systolically in the 170s", ["170 mmHg"]),
        ("Sugars, past 3 days: 140 / 99 / 171", ["140 mg/dL", "171 mg/dL"]),
        ("Glucose fine, lipids 210/150/40", []),
        ("Overnight he was hypertensive to the 190s", ["190 mmHg"]),
        ("BP one-fifty over eighty pulse sixty", ["150/80 mmHg"]),
        ("Checks sugars two-three a day", []),
        ("LDL target <70. Now 112.", ["112 mg/dL"]),
        ("Blood pressure is one sixty over one hundred and two.", ["160/102 mmHg"]),
        ("LDL is one oh nine, and A1c eight point two", ["109 mg/dL", "8.2 %"]),
        ("Goal LDL one thirty. Sugars for two hundred days. BMI in forty.", []),
    ],
)
def test_high_values(text, expected):
    assert high(text) == expected


@pytest.mark.parametrize(
    "text", ["Aortic pressure was 170/80", "Goal BP 150/90", "Urine glucose 250", "LDL under 130"]
)
def test_the_words_before_a_number_count_in_any_case(text):
    assert high(text.upper()) == high(text.lower()) == high(f"İİİ. {text}") == []


def test_every_lazy_pattern_compiles():
    modules = [module for name, module in sys.modules.items() if name.startswith("preprocess.")]
    patterns = [p for m in modules for p in vars(m).values() if type(p) is type(lazy(""))]
    assert patterns
    assert all(pattern.pattern for pattern in patterns)


@pytest.mark.parametrize(
    "text",
    [
        "FHR 168 with good variability",
        "Peak systolic velocity 208.5 cm/s, end diastolic 95",
        "PA systolic pressure 62. Aortic pressure was 170/80, LV 172/18.",
        "Right ankle systolic pressure 168",
        "Visual acuity 20/200. Advair 250/50 twice daily. AST/ALT 160/95.",
        "Hold for SBP > 160. Call if BP is over 170/100 or sugar above 300.",
        "Target HbA1c 58. Goal blood pressure is 150/95. LDL goal 130.",
        "A1c: Normal <5.7, Prediabetes 5.7-6.4, Diabetes: >=6.5",
        "LDL Optimal <100   130-159 borderline   160-189 high",
        "BMI over 35? No",
        "Cholesterol is down by 250. BMI 97th percentile. Chol/HDL ratio 7.1",
        "Non-HDL cholesterol 260, VLDL cholesterol 110, estimated average glucose 180",
        "Urine glucose 500. CSF: protein 40, glucose 130. Glucose, urine 250",
        "Glucose 15 g tablets. A1c in 12 weeks. Check LDL 10/14 at 11:30.",
        "Sliding scale: glucose 150-199 give 2 units; BG 251-300: 6 units",
        "Glucose [Mass/volume] in Urine 250 mg/dL",
        "A1c pending\n7. Back pain",
        "LDL ordered. Ferritin 150",
        "Blood pressure is fine on losartan 100",
    ],
)
def test_numbers_that_are_not_results(text):
    assert (high(text), results(text)) == ([], "")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("LDL 18.4 mg/dL", "ldl 18.4"),
        ("LDL Calc\t0 - 99 mg/dL\t14.5", "ldl 14.5"),
        ("LDL  9.5  L  <100  mg/dL", "ldl 9.5"),
        ("HDL\t>40 mg/dL\t52", "hdl 52"),
        ("Glucose 98 (70-99), anion gap 12", "glucose 98"),
        ("A1c 5.6 % eAG 114", "a1c 5.6"),
        ("HbA1c 53 mmol/mol (7.0%)", "a1c 7"),
        ("HbA1c level - IFCC standardised (XaPbt) 48 mmol/mol (20 - 41)", "a1c 6.5"),
        ("Serum triglycerides 2.0 mmol/L", "triglycerides 177.1"),
        ("Cholesterol, LDL 120  Cholesterol, Total 200", "ldl 120; cholesterol 200"),
        ("TC/HDL/LDL 210/45/130", "cholesterol 210; hdl 45; ldl 130"),
        ("LDL fell from 160 to 90", "ldl 160 ?; ldl 90"),
        ("A1c 9.1 -> 7.4", "a1c 9.1 ?; a1c 7.4"),
        ("A1c 7.1 on 3/2/22, down from 8.0 in 11/2021", "a1c 7.1 2022-03-02; a1c 8 2021-11-01"),
        ("LDL 88 (JAN 25), A1c 6.1 (12/14)", "ldl 88 2022-01-25; a1c 6.1 2021-12-14"),
        ("A1c 7.1, next due 9/2/22. CABG 2015, LDL 70", "a1c 7.1; ldl 70"),
        (
            "Labs on 3/2/22 showed LDL 90 and HDL 40. BP 120/70",
            "ldl 90 2022-03-02; hdl 40 2022-03-02; systolic 120",
        ),
        ("Labs 3/2/22: LDL 90\nBP 120/70", "ldl 90 2022-03-02; systolic 120"),
        ("FLP 3/2/22: HDL 40", "hdl 40 2022-03-02"),
        ("TC 200, LDL 90 on 3/2/22", "cholesterol 200 2022-03-02; ldl 90 2022-03-02"),
        ("Worried about cholesterol\nBP 120/70 HR 76", "systolic 120"),
        ("Body mass index (22K..) 31 kg/m2", "bmi 31"),
        ("Cholesterol in LDL [Mass/volume] in Serum | 13457-7 | 112 mg/dL", "ldl 112"),
        ("BP 130/80 at last visit, 142/88 today", "systolic 130; systolic 142"),
        ("Systolic (24hrs), Avg:138, Min:110, Max:162", ""),
        (
            "Component 1/4/2021 9/8/2021 3/2/2022  LDL <100 mg/dL 98  116 (H)  eGFR >60 88 84 81",
            "ldl 98 2021-01-04; ldl 116 2022-03-02",
        ),
        (
            "Hemoglobin A1C   Date Value Ref Range Status   03/02/2022 7.4 (H) 4.0 - 5.6 % Final"
            "   Comment: Normal <5.7%   09/08/2021 8.0 (H) 4.0 - 5.6 % Final   Magnesium"
            "   Date Value Ref Range Status   09/08/2021 4.1 1.6 - 2.6 Final",
            "a1c 7.4 2022-03-02; a1c 8 2021-09-08",
        ),
        ("LDL Chol Calc (NIH)\t0 - 99 mg/dL\t92", "ldl 92"),
        ("DOB: 3/2/1960\nBP 120/70", "systolic 120"),
        ("BP: (118-152)/(60-84) 132/74", "systolic 132"),
        ("(02-Mar-2022) Serum cholesterol 5.0 mmol/L", "cholesterol 193.3 2022-03-02"),
        (
            "Values used to calculate the score:\n Systolic Blood Pressure: 150 mmHg\n"
            " Is BP treated: No\n HDL Cholesterol: 40 mg/dL\n Total Cholesterol: 200 mg/dL",
            "systolic 150 ?; hdl 40 ?; cholesterol 200 ?",
        ),
    ],
)
def test_results_and_their_dates(text, expected):
    assert results(text) == expected


def tabbed(rows):
    return "\n".join("\t".join(row) for row in rows)


def barred(rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def aligned(rows):
    return "\n".join("".join(f"{cell:20}" for cell in row).rstrip() for row in rows)


def flattened(rows):
    return "   ".join("  ".join(row) for row in rows)


@pytest.mark.parametrize("layout", [tabbed, barred, aligned, flattened])
@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (
            "Component,Ref Range,3/2/2022,9/8/2021;Hemoglobin A1C,4.0 - 5.6 %,7.2 (H),8.1 (H);"
            "Creatinine,0.5 - 1.1 mg/dL,0.9,1.0;LDL,<100 mg/dL,--,131 (H)",
            "a1c 7.2 2022-03-02; a1c 8.1 2021-09-08; ldl 131 2021-09-08",
        ),
        (
            "Date,A1c,LDL,Weight;3/2/22,7.2,90,201;9/8/21,8.1,131,210",
            "a1c 7.2 2022-03-02; ldl 90 2022-03-02; a1c 8.1 2021-09-08; ldl 131 2021-09-08",
        ),
        (
            "Lab Results;Component,Value,Date;CREATININE,0.9,05/05/2022;HGBA1C,7.2 (H),03/02/2022;"
            "LDLCALC,90,09/08/2021",
            "a1c 7.2 2022-03-02; ldl 90 2021-09-08",
        ),
        (
            "BP Readings from Last 3 Encounters:;03/02/22,(!) 150/88;09/08/21,128/70;"
            "Wt Readings from Last 3 Encounters:;03/02/22,190 lb",
            "systolic 150 2022-03-02; systolic 128 2021-09-08",
        ),
        (
            "Collection Time: 03/02/22 7:48 AM;Result,Value,Ref Range;Cholesterol,190,<200 mg/dL;"
            "HDL,45,>=40 mg/dL;VLDL,30,5 - 40 mg/dL",
            "cholesterol 190 2022-03-02; hdl 45 2022-03-02",
        ),
        (
            "Test,Code,Value,Date;BP Systolic,8480-6,150 mm[Hg],2022-03-02;"
            "BP Diastolic,8462-4,80 mm[Hg],2022-03-02;Hemoglobin A1c,4548-4,6.1 %,2021-09-08",
            "systolic 150 2022-03-02; diastolic 80 2022-03-02; a1c 6.1 2021-09-08",
        ),
        (
            "Date,Test,Result;03/02/2022,LDL,90;09/08/2021,HDL,41;01/04/2021,BMI,28.2",
            "ldl 90 2022-03-02; hdl 41 2021-09-08; bmi 28.2 2021-01-04",
        ),
        ("Weight (kg),Height (m),BMI;96.0,1.70,33.2", "bmi 33.2"),
        ("Temp,Pulse,BP,BMI;98.1,104,128/77,24.0", "systolic 128; bmi 24"),
    ],
)
def test_a_table_reads_the_same_in_every_layout(table, expected, layout):
    assert results(layout([row.split(",") for row in table.split(";")])) == expected


@pytest.mark.parametrize("layout", [tabbed, barred, aligned])
def test_an_empty_cell_keeps_the_others_under_their_dates(layout):
    rows = [["Test", "3/2/22", "9/8/21", "1/4/21"], ["LDL", "", "131", "150"]]
    assert results(layout(rows)) == "ldl 131 2021-09-08; ldl 150 2021-01-04"


@pytest.mark.parametrize("layout", [tabbed, barred, aligned])
def test_words_over_a_column_say_what_it_holds(layout):
    rows = [["Test", "Baseline", "1/4/22", "Today", "Goal"], ["LDL", "170", "150", "120", "70"]]
    assert results(layout(rows)) == "ldl 170 ?; ldl 150 2022-01-04; ldl 120"


def test_a_results_own_date_gives_its_time():
    text = "Test  6/15/22  6/10/22  1/4/22\nLDL   120      130      140\n\nA1c 7.5"
    times = [cue.temporality for cue in read(text)[0]]
    assert times == [DATED_TODAY, EARLIER, DATED_EARLIER, ""]
    assert [cue.temporality for cue in read(text, today=None)[0]] == [EARLIER] * 3 + [""]
    assert results("LDL 90 on 03/02/2022", order="dmy") == "ldl 90 2022-02-03"


def test_limits_are_settings():
    assert high("BP 134/78", limits=Limits(systolic=130)) == ["134/78 mmHg"]
    with pytest.raises(InputError, match="bmi"):
        Limits(bmi=float("nan"))


def test_the_clinical_preset_includes_the_boundary():
    text = "A1c 6.5, BMI 30, BP 130/70, LDL 159, HDL 90"
    assert high(text, limits=Limits.preset("task")) == ["159 mg/dL"]
    above = {m.test: m.is_above_limit for m in read(text, Limits.preset("clinical"))[1]}
    assert above == {
        "a1c": True, "bmi": True, "systolic": True, "diastolic": False, "ldl": False, "hdl": None
    }  # fmt: skip
    with pytest.raises(InputError, match="task or clinical"):
        Limits.preset("modern")


PIECES = [
    "LDL", "A1c", "BP", "glucose", "waist", "total", "systolic", "Date", "150/95", "7.2", "131",
    "0", "2/29", "3/2/22", "Feb 30", "12:30", "-", "--", "/", ">", "%", "(", ")", ".", ",", " ",
    "  ", "\t", "|", "\n", "from", "mmol/L", "\x01",
]  # fmt: skip


@given(st.lists(st.sampled_from(PIECES), max_size=40), st.sampled_from(["", " ", "  "]))
def test_every_value_stands_on_a_number(pieces, joint):
    text = joint.join(pieces)
    cues, measurements = read(text)
    for found in (*cues, *measurements):
        assert text[found.start].isdigit()
        assert text[found.end - 1].isdigit()
    assert all(m.test in TESTS and m.number > 0 for m in measurements)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "SERUM     Mar 02    Apr 09\n          2022      2019\nLDL       61        93",
            "ldl 61 2022-03-02; ldl 93 2019-04-09",
        ),
        (
            "DATE        PULSE   WEIGHT LB(KG)[BMI]\n06/01/2022  71      170(77.1)[24]",
            "bmi 24 2022-06-01",
        ),
        ("COLL: 06/02/22-0810\n LDL CALC    91    <100 mg/dL", "ldl 91 2022-06-02"),
        (
            "Collected: 06/02/2022   Reported: 06/03/2022\nLDL\n91\nReference range: <100\n\n"
            "Lower is better for people who have heart disease or any two risk factors.\n"
            "A1c\n5.2\nAssessment\nLDL 88",
            "ldl 91 2022-06-02; a1c 5.2 2022-06-02; ldl 88",
        ),
        ("Labs\n\t02Jun2022\t04Oct2020\nLDL\t91\t120", "ldl 91 2022-06-02; ldl 120 2020-10-04"),
        ("Says his A1c last month was 7.1", "a1c 7.1 ?"),
        ("Healthy numbers\nBMI: 18.5 to 24.9", ""),
        (
            "Component 6/2/2022 1/4/2021  LDL 61 93    BMI 26",
            "ldl 61 2022-06-02; ldl 93 2021-01-04; bmi 26",
        ),
        ("Billed: A1C LEVEL LT 7.0%", ""),
        ("LDL 0 - 99 mg/dL 81    1. CAD is stable", "ldl 81"),
    ],
)
def test_hospital_systems_reports(text, expected):
    assert results(text) == expected
