"""What the whole note says, for an encoder that reads only a few of its sentences."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from noteio.schema import Label
from noteio.types import Cue, Section
from preprocess import anatomy, smoking, temporality
from preprocess import drug_actions as actions
from preprocess.assertion import FOR_EVERYBODY, GENERAL, NO_HEART, OTHERS, UNTICKED, UNTRUE
from preprocess.patterns import lazy
from preprocess.phrases import phrases, whole_words
from preprocess.sections import section_at

SETTINGS = tuple(phrases("note_facts"))
ON_LIST, OFF_LIST = "on the drug list", "missing from the drug list"
BESIDE_LOOKALIKE = "a lookalike in the note"  # which "her diabetes" or "DM" may then mean
NOTE_FACTS = (
    ON_LIST, OFF_LIST, BESIDE_LOOKALIKE, anatomy.HEART_IN_NOTE, anatomy.OTHER_ORGAN_IN_NOTE,
)  # fmt: skip
COURSES = {
    "drug": (
        actions.STOPPED, actions.STOPPED_EARLIER, "stopped and resumed", "listed",
        "listed and prescribed", "given", "given and prescribed", "prescribed",
    ),
    "mention": (temporality.RESOLVED, temporality.NEW, "known", "found"),
    "smoking": smoking.SIGNS,
}  # fmt: skip

_SETTINGS = {name: whole_words(pattern) for name, pattern in phrases("note_facts").items()}
_ACTION_OF_SECTION = {"drugs": actions.CONTINUED, "discharge drugs": actions.DISCHARGED_ON}
_SILENT_ON_SMOKING = (OTHERS, UNTICKED, GENERAL, FOR_EVERYBODY)
_STOPS = (actions.STOPPED, actions.STOPPED_EARLIER)
_STRENGTH = lazy(r"(?:(?!\b(?:and|or|to|with|for)\b)[^\d\n.;,]){1,32}(\d+(?:\.\d+)?) ?mg")
_CAD = Label("CAD", "mention")
_OF_THE_HEART = ("event", "test", "symptom")


def setting(lowered: str, cues: list[Cue]) -> str:
    """It bears on time, so a note with nothing to time is not searched."""
    if all(cue.reason or cue.kind == "smoking" for cue in cues):
        return ""
    return next((name for name, words in _SETTINGS.items() if words.search(lowered)), "")


def _with_dose_changes(lowered: str, cues: list[Cue]) -> list[Cue]:
    """One strength that is stopped, beside another that is not, is a change of dose."""
    if not any(cue.temporality in _STOPS for cue in cues):
        return cues
    drugs = (cue for cue in cues if cue.kind == "drug" and cue.value)
    strengths = {cue: m[1] for cue in drugs if (m := _STRENGTH.match(lowered, cue.end))}
    taken = defaultdict(set)
    for cue, strength in strengths.items():
        if cue.temporality not in (*_STOPS, actions.GIVEN) and cue.assertion not in UNTRUE:
            taken[cue.value].add(strength)
    changed = {
        cue
        for cue, strength in strengths.items()
        if cue.temporality in _STOPS and taken[cue.value] - {strength}
    }
    return [
        c._replace(temporality=actions.CONTINUED, is_old_strength=True) if c in changed else c
        for c in cues
    ]


def _drug_course(done: Sequence[str]) -> str:
    """A summary of everything that a note does with one drug, in the order of the text."""
    if stops := [at for at, action in enumerate(done) if action in _STOPS]:
        if {actions.RESUMED, actions.DISCHARGED_ON} & set(done[stops[-1] :]):
            return "stopped and resumed"
        return actions.STOPPED_EARLIER if actions.STOPPED_EARLIER in done else actions.STOPPED
    is_new = {actions.STARTED, actions.BEGUN_HERE, actions.DISCHARGED_ON} & set(done)
    if {actions.CONTINUED, actions.RESUMED} & set(done):
        return "listed and prescribed" if is_new else "listed"
    if actions.GIVEN in done:
        return "given and prescribed" if is_new else "given"
    return "prescribed" if is_new else ""


def _disease_course(said: Collection[str], is_tested: bool) -> str:
    if changes := {temporality.RESOLVED, temporality.NEW} & set(said):
        return max(changes)
    if temporality.EARLIER in said or "past" in said:
        return "known"
    return "found" if is_tested else ""


def _with_courses(cues: list[Cue], sections: list[Section]) -> list[Cue]:
    """Tell the cues of each drug and disease, and of smoking, what all of them say."""
    said: dict[Label | None, list[tuple[str, str]]] = defaultdict(list)
    listed, signs = set(), set()
    for cue in cues:
        if cue.kind in ("drug", "mention") and cue.assertion not in UNTRUE:
            section = section_at(sections, cue.start).kind
            action = cue.temporality or _ACTION_OF_SECTION.get(section, section)
            said[cue.label].append((cue.value, action))
            listed |= {cue.label} if section == "drugs" else set()
        elif cue.kind == "smoking" and cue.assertion not in _SILENT_ON_SMOKING:
            signs.add(cue.temporality)
    has_test = any(
        c.kind == "test" and not (c.reason or c.assertion or c.temporality) for c in cues
    )
    has_list = any(section.kind == "drugs" for section in sections)
    courses: dict[tuple[Label | None, str], str] = {}
    for label, name in {(c.label, c.value) for c in cues if c.kind in ("drug", "mention")}:
        # A class name, as in "stop the statin", speaks of each drug of its class.
        own = [action for other, action in said[label] if other == name or not (other and name)]
        is_drug = label and label.tag == "MEDICATION"
        courses[label, name] = (
            _drug_course(own) if is_drug else _disease_course(own, has_test and label == _CAD)
        )
    smoking_course = next(filter(signs.__contains__, smoking.SIGNS), "")
    resembled = {Label(cue.value, "mention") for cue in cues if cue.kind == "lookalike"}

    def told(cue: Cue) -> Cue:
        if cue.kind == "smoking":
            return cue._replace(course=smoking_course)
        on_list = ON_LIST if cue.label in listed else OFF_LIST
        fact = on_list if has_list and cue.kind == "drug" else ""
        fact = BESIDE_LOOKALIKE if cue.label in resembled else fact
        return cue._replace(course=courses[cue.label, cue.value], note_fact=fact)

    return [told(cue) if cue.kind in COURSES else cue for cue in cues]


def _with_organs(lowered: str, cues: list[Cue]) -> list[Cue]:
    """A stent or an infarct is of some other organ in a note that never speaks of the heart."""
    if not any(cue.kind in _OF_THE_HEART and not cue.reason for cue in cues):
        return cues
    subject = anatomy.subject(lowered)

    def told(cue: Cue) -> Cue:
        is_vague = subject != anatomy.HEART_IN_NOTE and anatomy.ANY_ORGAN.match(lowered, cue.start)
        verdict = cue.assertion or (NO_HEART if is_vague else "")
        return cue._replace(note_fact=subject, assertion=verdict)

    return [told(cue) if cue.kind in _OF_THE_HEART else cue for cue in cues]


def with_note_facts(lowered: str, cues: list[Cue], sections: list[Section]) -> list[Cue]:
    return _with_organs(lowered, _with_courses(_with_dose_changes(lowered, cues), sections))
