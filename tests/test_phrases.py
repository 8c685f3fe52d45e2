"""Every phrase in the rules' data files has an example, and every example comes out as it says."""

import re

import pytest

from preprocess.assertion import UNTRUE
from preprocess.cues import preprocess
from preprocess.phrases import read_data
from preprocess.sections import section_at

FILES = (
    "anatomy", "assertion", "drug_actions", "forms", "negation", "note_facts", "sections",
    "smoking", "temporality",
)  # fmt: skip
PHRASES = [pair for name in FILES for listed in read_data(name).values() for pair in listed.items()]
MARK = re.compile(r"\{(.+?)\|(.+?)\}")


def verdicts(example):
    """All that the rules say of the marked cue, and what the example expects."""
    mark, text = MARK.search(example), MARK.sub(r"\1", example)
    found = preprocess(text)
    start, end = mark.start(), mark.start() + len(mark[1])
    cue = next(c for c in found.cues if c.start < end and start < c.end and c.kind != "relative")
    said = {cue.assertion, cue.temporality or "no temporality", cue.course, cue.note_fact}
    said |= {found.setting, section_at(found.sections, start).kind}
    return said | ({"affirmed"} if cue.assertion not in UNTRUE else set()), mark[2]


@pytest.mark.parametrize(("phrase", "example"), PHRASES, ids=[example for _, example in PHRASES])
def test_phrase(phrase, example):
    text = MARK.sub(r"\1", example).lower()
    assert any(re.search(phrase, text[:end]) for end in range(len(text), 0, -1))
    said, expected = verdicts(example)
    assert expected in said


@pytest.mark.parametrize(
    "example",
    [
        "A 60-year-old man admitted with an {NSTEMI|no temporality}.",
        "{Diabetes|negated}   [ ] Yes [x] No     Asthma   [x] Yes [ ] No",
        "☒ Yes ☐ No  {Diabetes|confirmed}\n☐ Yes ☒ No  Asthma",
        "{Diabetes|confirmed}  Yes ☒  No ☐",
        "Condition\tYes\tNo\nAsthma\tX\t\n{Diabetes|negated}\t\tX",
        "               YES   NO\n{Diabetes|confirmed}        X\nAsthma               X",
        "Cardiac (+) murmur (-) valve disease, arrhythmia, past {MI|negated}",
        "No  Yes\n[x] [ ]  Asthma\n[ ] [x]  {Diabetes|confirmed}",
        "Yes\tNo\n___ _X_ {Diabetes|negated}",
        "Yes\tAsthma\tNo\t{Diabetes|negated}\tYes\tGout",
        "Tick all that apply  [ ] Gout  [x] {Diabetes|confirmed}  [ ] Asthma",
        "{Diabetes|unticked}  [ ] Yes [ ] No",
        "Instructions\nIllnesses such as {diabetes|for everybody} slow healing.",
        "Date: 20/02/2019\n{Stent|earlier} on 12/02/2019.",
        "PMH\n○ {Diabetes|affirmed}\n○ Asthma",
        "○ Asthma  ● {Diabetes|confirmed}",
        "Has {obesity|affirmed}. Also: [ ] asthma",
        "Endocrine (-) {diabetes|negated}, thyroid disease",
        "Asthma (-) {diabetes|confirmed} (+) gout (-)",
        "Norvasc 5 mg\nStop {Norvasc|stopped} and start HCTZ 25 mg",
        "As someone with {diabetes|affirmed}, you qualify.",
        "{Diabetes|negated} (N) Asthma (Y)",
        "{Novolin|affirmed} N, Lipitor",
        "{Diabetes|somebody else's}\tMother\t52",
        "{Smoking|says never} status: Never\nSmokeless tobacco: Former\nQuit date: 1/1/1990",
        "{HTN|confirmed} (+), DM (-)",
        "Denies: asthma, {diabetes|negated}\nAdmits: HTN",
        "Pertinent negatives: asthma\nProblems: {HTN|affirmed}",
        "Call us if you have:\n- fever\n- a rash\nHer {diabetes|affirmed} is stable.",
        "Seen today.  STOP taking these medications  {atenolol|stopped} 50 mg tablet",
        "Lipitor 80 mg daily\n[DISCONTINUED] {Lipitor|continued} 40 mg daily",
        "Metformin was held. {Metformin|stopped and resumed} was restarted on day 3.",
        "Meds: aspirin\nPlan: {Lipitor|missing from the drug list} 20 mg",
        "She has not yet been able to quit {smoking|says current}.",
        "Date: 6/1/2020\n{Smoking|quit lately} status: Former\n Packs: 1\n Quit date: 2/3/2020",
        "Coronary artery disease (CAD) is stable. His {CAD|affirmed} is mild.",
        "Has dermatomyositis. The {DM|a lookalike in the note} is flaring.",
        "Medication Instructions\n• {aspirin|drugs} 81 mg daily",
        "Alcohol: Denies, {Tobacco|affirmed} use: Regularly",
        "Drug | Sig | Stop Date | {aspirin|no temporality} 81 mg",
        "PMH +DM -{HTN|negated}",
        "A1c {6.8|no temporality} (last 7.9)",
        "Date: 3/21/2016\nBP | {150/95|dated today} | Mar-21-2016",
        "{Lisinopril|stopped earlier} | Started 2011 | Inactive",
        "A 59 yo mother of three with {HTN|affirmed}.",
        "Personal and family history of {HTN|affirmed}.",
        "He and his brother have {HTN|near a relative}.",
        "Date: 3/21/2016\n{Tobacco|quit long ago}: quit 6/98",
    ],
)
def test_layouts_and_whole_notes(example):
    said, expected = verdicts(example)
    assert expected in said


def test_a_familys_history_may_follow_a_question():
    cues = preprocess("Has a parent had a heart attack? Yes, father at 51.").cues
    assert [cue.value for cue in cues if cue.kind == "premature"] == ["father, 51"]


def test_a_notes_own_definition_wins():
    cues = preprocess("Seen for weakness and muscle injury (MI). The MI is mild.").cues
    assert [cue.kind for cue in cues] == ["lookalike"] * 2
