"""A patient's row, from what their notes say. Every table, interface and page calls this."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

from cardiorisk.cohort.columns import (
    DISEASES,
    DRUGS,
    FAMILY_HISTORY,
    INDICATORS,
    NO,
    NOT_DOCUMENTED,
    PATIENT_COLUMNS,
    SMOKING,
    UNCERTAIN,
    YES,
)
from cardiorisk.cohort.facts import ALLERGIC, NORMAL, STOPPED, Facts
from cardiorisk.cohort.weighing import (
    OFTEN_REPEATED,
    SELDOM_REPEATED,
    Said,
    first_hand,
    probability,
    saying,
)
from noteio.schema import DEFAULTS
from noteio.writers.findings import Row, versions

_HAS_SMOKED = ("current", "past", "ever")


def date_order(note: Facts) -> str:
    """For a stable sort: undated notes come first, and those of one day keep their order."""
    return note.date or ""


def _disease(name: str, said: list[Said], notes: Sequence[Facts], min_dates: int) -> Row:
    support, denials, normal = (saying(said, [value]) for value in (YES, NO, NORMAL))
    most_silence = SELDOM_REPEATED if name == FAMILY_HISTORY else OFTEN_REPEATED
    chance = probability(support, len(notes), most_silence, denials=denials, doubts=normal)
    dates = len({each.date for each in first_hand(support)})
    if chance >= 0.5:
        status = YES if dates >= min_dates else UNCERTAIN
    else:
        status = NO if denials or normal else UNCERTAIN if support else NOT_DOCUMENTED
    surest = max(support, key=lambda each: each.statement.confidence, default=None)
    telling = surest or next(reversed(denials or normal), None)
    days = [each.date for each in support if each.date and status == YES]
    return {
        name: status == YES if notes else None,
        f"{name}_status": status,
        f"{name}_probability": round(chance, 3) if notes else None,
        f"{name}_dates": dates,
        f"{name}_first_date": min(days, default=None),
        f"{name}_last_date": max(days, default=None),
        f"{name}_note_id": notes[telling.note].note_id if telling else None,
    }


def _credible_use(said: list[Said], notes: int) -> list[Said]:
    """Without the last run of notes that have the drug taken, if it is too weak to believe."""
    use = saying(said, (YES, STOPPED))
    taking = {each.note for each in saying(use, [YES])}
    stop = max((each.note for each in use if each.note not in taking), default=-1)
    since = saying((each for each in use if each.note > stop), [YES])
    if probability(since, notes, SELDOM_REPEATED) >= 0.5:
        return use
    return [each for each in use if each.note <= stop]


def _new_allergy(said: list[Said], taken: list[Said]) -> Said | None:
    """An allergy to the drug last taken, or to its class, that only a later note has."""
    drugs = {each.statement.drug for each in taken} - {""}
    allergies = (
        a for a in saying(said, [ALLERGIC]) if drugs <= {a.statement.drug} or not a.statement.drug
    )
    first = next(allergies, None)
    return first if first and taken and first.note > taken[0].note else None


def _drug(name: str, said: list[Said], notes: Sequence[Facts]) -> Row:
    """A denial stops nothing, since "do not take aspirin that morning" is one."""
    use = _credible_use(said, len(notes))
    last = [each for each in use if each.note == use[-1].note]
    if allergy := _new_allergy(said, saying(last, [YES])):
        last = [allergy]
    if saying(last, [YES]):
        status = YES
    elif last or saying(said, [NO]):
        status = NO
    else:
        status = UNCERTAIN if saying(said, [YES]) else NOT_DOCUMENTED
    return {
        name: status == YES if notes else None,
        f"{name}_status": status,
        f"{name}_last_date": last[0].date if last else None,
    }


def _statin_intensity(said: list[Said]) -> str | None:
    """The last dose that is stated holds until that statin is stopped or another is taken."""
    drug, intensity = "", None
    for each in sorted(said, key=lambda each: (each.note, each.statement.says == YES)):
        now = each.statement
        if now.says == STOPPED and now.drug in (drug, ""):
            drug, intensity = "", None
        elif now.says == YES and now.drug:
            drug, intensity = now.drug, now.intensity or (intensity if now.drug == drug else None)
    return intensity


def _is_conflicting(said: list[Said]) -> bool:
    """Never smoking can only lead to smoking, and nothing leads back. One day has one status."""
    for before, after in pairwise(said):
        statuses = (before.statement.says, after.statement.says)
        is_one_day = before.date is not None and before.date == after.date
        if len(set(statuses)) == 2 and (
            ("never" in statuses and statuses != ("never", "current"))
            or (is_one_day and "ever" not in statuses)
        ):
            return True
    return False


def _smoking(said: list[Said], notes: Sequence[Facts]) -> Row:
    smoked, never = saying(said, _HAS_SMOKED), saying(said, ["never"])
    has_smoked = probability(smoked, len(notes), SELDOM_REPEATED, doubts=never) >= 0.5
    status, date = DEFAULTS["SMOKER"], None
    for each in said if has_smoked else never:
        says = each.statement.says
        if says != "ever" or status not in ("current", "past"):
            status = "past" if says == "never" and status in _HAS_SMOKED else says
            date = each.date
    row: Row = {SMOKING: status, "smoking_date": date, "smoking_conflict": _is_conflicting(said)}
    smoking_notes = {each.note for each in saying(said, ["current"])}
    for number, note in enumerate(notes if has_smoked else ()):
        if number in smoking_notes:
            row["quit_date"] = None  # they started again
        for name in ("pack_years", "packs_per_day", "quit_date"):
            if (figure := getattr(note, name)) is not None:
                row[name] = figure
    return row


def _latest_values(notes: Sequence[Facts]) -> Row:
    row: Row = {}
    for value in sorted((v for note in notes for v in note.values), key=lambda v: v.date or ""):
        row[f"latest_{value.test}"], row[f"latest_{value.test}_date"] = value.number, value.date
    return row


def patient_row(patient_id: str, facts: Iterable[Facts], min_dates: int = 1) -> Row:
    """`facts` are those of all the notes that count, in the order of the input, or of none."""
    notes = sorted(facts, key=date_order)
    said: dict[str, list[Said]] = defaultdict(list)
    for number, note in enumerate(notes):
        for statement in note.statements:
            said[statement.column].append(Said(number, note.date, statement))
    row = dict.fromkeys(PATIENT_COLUMNS) | {"patient_id": patient_id or None, "notes": len(notes)}
    for name in DISEASES:
        row |= _disease(name, said[name], notes, min_dates)
    for name in DRUGS.values():
        row |= _drug(name, said[name], notes)
    row |= _smoking(said[SMOKING], notes) | _latest_values(notes)
    if row["on_statin"]:
        row["statin_intensity"] = _statin_intensity(said["on_statin"])
    if notes:
        found = {name for note in notes for name in note.indicators}
        row |= {name: name in found for name in INDICATORS.values()}
        row["first_note_date"] = next((note.date for note in notes if note.date), None)
        row["last_note_date"], row["last_note_id"] = notes[-1].date, notes[-1].note_id
    return row | versions(notes[-1].model_version if notes else None)
