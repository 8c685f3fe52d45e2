"""What a form says of an item: tick boxes, signs, answers, and Yes and No columns."""

import re

from preprocess.patterns import lazy
from preprocess.phrases import last_match, phrases

YES, NO, BLANK = "yes", "no", "blank"

_PHRASES = phrases("forms")
_TICKED, _YES, _NO = _PHRASES["ticked"], _PHRASES["yes"], _PHRASES["no"]
_BOX = f"(?:{_TICKED}|{_PHRASES['unticked']})"
_EITHER, _GAP = rf"(?:{_YES}|{_NO})\b", r"[ \t|/]{0,24}"
# A mark says yes if its group `yes` took part.
_LABELLED_BOXES = lazy(
    rf"(?P<yes>{_TICKED} ?{_YES}{_GAP}{_BOX} ?{_NO}\b|{_BOX} ?{_NO}{_GAP}{_TICKED} ?{_YES}\b"
    rf"|\b{_YES} ?{_TICKED}{_GAP}{_NO} ?{_BOX}|\b{_NO} ?{_BOX}{_GAP}{_YES} ?{_TICKED})"
    rf"|{_BOX} ?{_EITHER}{_GAP}{_BOX} ?{_EITHER}|\b{_EITHER} ?{_BOX}{_GAP}{_EITHER} ?{_BOX}"
)
_BOX_ROW = lazy(rf"(?:(?P<yes>{_TICKED})|{_BOX})(?:{_GAP}{_BOX})+")
_ONE_BOX = lazy(f"(?P<yes>{_TICKED})|{_BOX}")
_SIGN = lazy(rf"[(\[](?:(?P<yes>\+|{_YES})|-|{_NO})[)\]]")
_WORD = lazy(rf"(?<![^\s|])(?:(?P<yes>{_YES})|{_NO})(?= ?[\t|]|  | - )")
# A lone circle is a bullet.
_HAS_MARK = lazy(r"[\[_☐-☒⊠■◼□◻✓✔(○●](?:(?<![(○●])|(?<=\()[-+x ✓✔yn]|(?<=○).*[○●]|(?<=●).*○)")
_OPENING = lazy(r"(?:[^\[(☐-☒]*:|[\w /]{0,24}?(?=\([-+]\)))?[\s•*|-]*(?:\d\d?[.)]\s*)?")
_NEW_FIELD = lazy(r"[a-z]\. \Z|\. [a-z]|:.*[a-z]")
_APART = lazy(r"  |[\t|]")
_ENDS_FIELD = rf"(?=[ ]?(?:$|[,.;|(\t-]| ))(?! [a-z]|[ ]*[/\t (][ ]*{_EITHER})"
_ANSWER = lazy(
    r"(?:(?: ?\(y/n\))?(?:\??[ .]*[:=|\t][\s:|]*|\? *| +- +|-|[ .]{2,})| (?=\w\w))"
    rf"(?:(?P<yes>{_YES})|{_NO}|{_PHRASES['absent']}){_ENDS_FIELD}"
)
_LATER_ANSWER = lazy(
    rf"(?!\W*{_YES}\b)[^:?.;|\t]{{1,70}}?(?:\?[\s:|]*|[:|\t][\s|]*|[ .]{{2,}})"
    rf"(?:(?P<yes>{_YES})|{_NO}){_ENDS_FIELD}"
)
_IS_AN_ANSWER = lazy(rf"[:?\t]\s*{_YES}\b[^:?\t.|]*$")
_DOSE = lazy(r"\d ?(?:mg|mcg|g|units?)\b")
_COLUMNS = lazy(
    rf"(?<![^\s|])(?:(?P<yes>{_YES})[\s|]+(?P<no>{_NO})"
    rf"|(?P<no_first>{_NO})[\s|]+(?P<yes_last>{_YES}))"
    r"(?![a-z]| [a-z])"
)
_CROSS = lazy(r"[x✓✔](?:(?<=[\t|].)|(?<=[ |] .))(?=$|[\t|]| [ |]| $)")
_GLUED_PLUS = lazy(r"(?<!\S)\+[a-z]")
_REACH, _LINE_REACH, _TABLE_REACH = 70, 240, 1500


def _said(found: re.Match[str] | None) -> str:
    return "" if not found else YES if found["yes"] else NO


def _mark_of(mark: re.Pattern[str], before: str, after: str) -> re.Match[str] | None:
    """The mark that clings to the item; else the one before it, if a mark opens the line."""
    left, right = last_match(mark, before), mark.search(after)
    if left and mark is not _SIGN and len(before) - left.end() > _REACH:
        left = None
    if right and (after[: right.start()].strip() if mark is _SIGN else right.start() > _REACH):
        right = None
    if right and _NEW_FIELD.search(after, 0, right.start()):
        right = None
    clings_left = bool(left and not _APART.search(before, left.end()))
    clings_right = bool(right and not _APART.search(after, 0, right.start()))
    first, opening = mark.search(before), _OPENING.match(before)
    leads = bool(first and opening and opening.end() == first.start())
    if mark is _SIGN and right and after.rstrip(" .,;").endswith(("+)", "-)")):
        leads = leads and bool(first and not before[: first.start()].strip())
    elif clings_left != clings_right and (left and right or mark is not _SIGN):
        leads = clings_left
    return left if leads else right


def _by_cross(header: re.Match[str], line: str) -> str:
    """A lone cross, by the column that it stands in."""
    if len(crosses := list(_CROSS.finditer(line))) != 1:
        return ""
    above, at = header.string, crosses[0].start()
    top = above.rfind("\n", 0, header.start()) + 1
    yes, no = (
        max(map(header.start, ("yes", "yes_last"))),
        max(map(header.start, ("no", "no_first"))),
    )
    for separator in "\t|":
        if separator in header[0]:
            return YES if line.count(separator, 0, at) == above.count(separator, top, yes) else NO
    return YES if abs(top + at - yes - 1) < abs(top + at - no - 0.5) else NO


def _by_marks(above: str, before: str, line: str, after: str) -> str:
    header = last_match(_COLUMNS, above + before)
    is_labelled = _LABELLED_BOXES.search(line)
    if is_labelled or (header and _BOX_ROW.search(line)):
        boxes = _mark_of(_LABELLED_BOXES if is_labelled else _BOX_ROW, before, after)
        if boxes and not re.search(_TICKED, boxes[0]):
            return BLANK
        is_reversed = not is_labelled and header and header["no_first"]
        return "" if not boxes else YES if bool(boxes["yes"]) != bool(is_reversed) else NO
    if header and (by_cross := _by_cross(header, line)):
        return by_cross
    if box := _mark_of(_ONE_BOX, before, after):
        return YES if box["yes"] else BLANK
    return _said(_mark_of(_SIGN, before, after))


def _by_words(before: str, after: str) -> str:
    if before.endswith(" -") and _GLUED_PLUS.search(before + after):  # "+DM -HTN"
        return NO
    if _WORD.match(before.lstrip(" \t•*-")):
        found = last_match(_WORD, before)
    elif _IS_AN_ANSWER.search(before) and not after.startswith(":"):
        return ""
    elif not (found := _ANSWER.match(after)):
        later = _LATER_ANSWER.match(after)
        found = later if later and not _DOSE.search(later[0]) and ":" not in before[-4:] else None
    return _said(found)


def answer(lowered: str, start: int, end: int) -> str:
    """YES, NO or BLANK for the item at these offsets; nothing if it is in no form."""
    floor = max(0, start - _LINE_REACH)
    top = max(floor, lowered.rfind("\n", floor, start) + 1)
    before, after = lowered[top:start], lowered[end : end + _LINE_REACH].partition("\n")[0]
    line = before + lowered[start:end] + after
    if _HAS_MARK.search(line) or _CROSS.search(line):
        by_marks = _by_marks(lowered[max(0, top - _TABLE_REACH) : top], before, line, after)
        if by_marks:
            return by_marks
    return _by_words(before, after)
