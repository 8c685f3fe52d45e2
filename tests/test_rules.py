"""The vocabulary, the parsers and the post-processor, with spans given in place of a tagger's."""

import datetime

import pytest

from evaluation.documents import keys
from noteio.dates import record_date, whole_days
from noteio.readers import markup
from postprocess.collapse import collapse
from preprocess.cues import preprocess
from preprocess.vocabulary import terms


def cues(text, *kinds, **options):
    return [cue for cue in preprocess(text, **options).cues if cue.kind in kinds]


def settled(marked, **options):
    """The tags that a fairly sure tagger's spans become, in short form."""
    note = markup.read_note(marked)
    spans = [span._replace(confidence=0.92) for span in note.evidence]
    tagged = collapse(note, preprocess(note.text), spans, **options)
    times = {}
    for label, time in sorted(keys(tagged.tags), key=lambda key: "bda ".index(f"{key[1]} "[0])):
        if not label.is_default:
            name = label.tag if label.value == "mention" else "+".join(filter(None, label[1:]))
            times[name] = times.get(name, "") + time[:1]
    return times, [span.reason for span in tagged.rejected]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Cardicor, Diabex", ["beta blocker", "metformin"]),
        ("simvastaten, amlodopine", ["statin", "calcium channel blocker"]),
        ("Exforge HCT", ["ARB+calcium channel blocker", "diuretic"]),
        ("an advisor, Enetrol, the Creator, Lipotor", ["statin"]),
        ("fimasartan", ["ARB"]),
        ("losartan potassium/HCTZ, Diovan HCT", ["ARB+diuretic"] * 2),
        ("HCTZ 25/LISINOPRIL 20", ["ACE inhibitor+diuretic"]),
        ("ASA/Plavix, ACE/ARB", ["aspirin", "thienopyridine", "ACE inhibitor", "ARB"]),
        ("nystatin, silver nitrate, insulin-dependent, Hct 41, in April, stating so", []),
    ],
)
def test_drug_names(text, expected):
    assert [str(cue.label).partition(":")[2] for cue in cues(text, "drug")] == expected


def test_every_listed_drug_is_found_as_its_class():
    for term in terms():
        if term.kind == "drug" and term.name != "HCT":
            found = [cue.label for cue in cues(f"on {term.name} daily", "drug")]
            assert found == list(filter(None, (term.label, term.third))), term.name


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Brother had a stent at 54.", ""),
        ("Brother had a stent at 55.", "not young enough"),
        ("MI in her mother at sixty-four.", ""),
        ("Dad: CABG in his early 50s.", ""),
        ("Dad: CABG in his 50s.", "not young enough"),
        ("Mother had an MI, died at 50 of cancer.", "no age given"),
        ("Uncle had an MI at 40.", "not a parent, sibling or child"),
        ("FH: premature CAD.", ""),
        ("Premature IHD is common in her family.", ""),
        ("Family history of early CAD: No", "negated"),
        ("Denies family history of premature CAD.", "negated"),
    ],
)
def test_family_history(text, reason):
    assert [cue.reason for cue in cues(text, "premature", "relative")] == [reason]


@pytest.mark.parametrize(
    ("marked", "tags", "reasons"),
    [
        ("On [[Zocor|ARB|bda]].", {"statin": "bda"}, []),
        ("[[Portal hypertension|HYPERTENSION|bda]].", {}, ["a lookalike, not the thing itself"]),
        ("[[Zocor|statin|b]] 40 mg\nStop [[Zocor|statin|b]] 20 mg", {"statin": "bda"}, []),
        ("Prediabetes, on Lasix.", {}, ["a lookalike, not the thing itself"]),
        ("[ ] [[HTN|HYPERTENSION|bda]]", {}, ["an unticked box"]),
        ("[[Quit smoking 9 years ago|past]]. [[Back on cigars|past]].", {"current": ""}, []),
        ("He [[still uses cigarettes|never]].", {"current": ""}, []),
        ("Not a [[daily smoker|never]].", {"never": ""}, []),
        ("[[A1c 6.1|A1C|d]]", {}, ["not above the limit"]),
        ("[[Fasting glucose 150|glucose|d]]", {}, ["only one high value"]),
        (
            "No known [[CAD|CAD|bda]], but has [[HTN|HYPERTENSION|bda]].",
            {"HYPERTENSION": "bda"},
            ["negated"],
        ),
        (
            "Allergies: [[Altace|ACE inhibitor|bda]]\n[[Lopid|fibrate|bda]] 600",
            {"fibrate": "bda"},
            ["an allergy or intolerance"],
        ),
        ("His wife has [[diabetes|DIABETES|bda]].", {}, ["about somebody else"]),
        (
            "On [[Actos|thiazolidinedione|bda]]\nStop [[pioglitazone|thiazolidinedione|bd]].",
            {"thiazolidinedione": "bd"},
            [],
        ),
        ("Record date: 2070-05-01\n[[LDL 01/02/70 150|high LDL|d]]", {"high LDL": "b"}, []),
        ("Record date: 2070-05-01\n[[Quit smoking in December 2069|past]]", {"current": ""}, []),
        (
            "[[Does not smoke|never]]. [[Stopped cigarettes 14 months ago|current]].",
            {"past": ""},
            [],
        ),
    ],
)
def test_rules_overrule_the_tagger_and_say_why(marked, tags, reasons):
    assert settled(marked) == (tags, reasons)


@pytest.mark.parametrize(
    ("lead", "is_found"),
    [
        ("Her medical history is notable for gout, a broken wrist in 1990 and", True),
        ("Her family medical history is notable for gout and", False),
        ("Her medical history includes gout. We spoke of diet and", False),
    ],
)
def test_a_past_history_in_prose_backs_a_doubtful_tagger(lead, is_found):
    note = markup.read_note(f"{lead} [[hypertension|HYPERTENSION|bda]].")
    spans = [span._replace(confidence=0.3) for span in note.evidence]
    assert bool(collapse(note, preprocess(note.text), spans).evidence) == is_found


def test_without_rules_spans_are_only_merged():
    marked = "[[HTN|HYPERTENSION|bd]], no [[HTN|HYPERTENSION|a]]. "
    marked += "[[Smokes|current]], [[cigs|current]], [[ex|past]]"
    tags = {"HYPERTENSION": "bda", "current": ""}
    assert settled(marked, rules=()) == (tags, ["outweighed by other smoking evidence"])


@pytest.mark.parametrize(
    "written", ["2024-03-15", "3/15/2024", "15/03/24", "March 15, 2024", "15 Mar 2024"]
)
def test_record_dates(written):
    assert record_date(f"\n\nRECORD DATE: {written}\n") == datetime.date(2024, 3, 15)


@pytest.mark.parametrize(
    "written", ["03/25/2021 1430", "MAR 25, 2021@10:00", "3/25/21 10:00:00:000"]
)
def test_a_warehouses_time_of_day_is_passed_over(written):
    assert set(whole_days(written).values()) == {datetime.date(2021, 3, 25)}


@pytest.mark.parametrize(
    ("marked", "times"),
    [
        ("Discontinued\n[[Lipitor|statin|bda]] 10 mg", "bd"),
        ("Medications\n[[Lipitor|statin|ba]] 10 mg, Oral, Daily, Not taking", "b"),
        ("Discontinued\nNexium 40 mg\nUnchanged\n[[Lipitor|statin|bda]] 10 mg", "bda"),
        ("Meds: [[Lipitor|statin|bda]], Coumadin (held)", "bda"),
    ],
)
def test_a_list_that_stops_a_drug_overrules_the_tagger(marked, times):
    assert settled(marked)[0] == {"statin": times}


def test_a_filled_row_of_a_family_table_is_not_denied_by_its_last_column():
    assert cues("Family History\nBrother   N   Heart attack   48   N", "premature")


def test_a_class_name_shares_the_times_of_its_combination_drug():
    marked = "[[ARB|ARB|bda]] side effects. Stop [[Hyzaar|ARB+diuretic|bd]]."
    assert settled(marked)[0] == {"ARB": "bd", "ARB+diuretic": "bd"}
