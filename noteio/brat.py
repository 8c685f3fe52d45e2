"""brat standoff: `NAME.txt` holds the note, `NAME.ann` its evidence, with times as attributes."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from noteio.errors import InputError
from noteio.files import File
from noteio.i2b2 import patient_of
from noteio.plain import decode, make_note
from noteio.schema import LABELS, TIMES, VALUES, Label, ordered_times
from noteio.types import Evidence, Note, group_into_tags

FORMAT_VERSION = 1
SUFFIX = ".ann"
_SECOND = "type2"


def _name(words: str) -> str:
    return "_".join(re.findall(r"\w+", words))


_LABELS = {_name(str(label)): label for label in LABELS}
_TIMES = {_name(time): time for time in TIMES}
_CLASSES = {_name(value): value for value in VALUES["MEDICATION"]}
_TIMED = [name for name, label in _LABELS.items() if label.has_time]
_DRUGS = [name for name, label in _LABELS.items() if label.tag == "MEDICATION"]

CONFIGURATION = "\n".join(
    [
        f"# cardiorisk brat format {FORMAT_VERSION}",
        "[entities]",
        *_LABELS,
        "[relations]",
        "<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>",
        "[events]",
        "[attributes]",
        *(f"{time}\tArg:{'|'.join(_TIMED)}" for time in _TIMES),
        f"{_SECOND}\tArg:{'|'.join(_DRUGS)}, Value:{'|'.join(_CLASSES)}",
        "",
    ]
)

_PIECE = re.compile(r"\S(?:[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]*\S)?")  # brat's spans: one a line
_ENTITY = re.compile(r"(T\S+)\t(\S+) (\d{1,9} \d{1,9}(?:;\d{1,9} \d{1,9})*)\t(.*)", re.DOTALL)
_ATTRIBUTE = re.compile(r"[AM]\S+\t(\S+) (\S+)(?: (\S+))?\s*")
_OTHER = re.compile(r"[REN#*]\S*\t|\s*$")  # relations, events, normalisations, comments


def write_annotations(note: Note) -> str:
    """The `.ann` file for `note.text`, which must be saved as UTF-8 with its line ends kept."""
    times_of: dict[tuple[int, int, Label], set[str]] = defaultdict(set)
    for tag in note.tags:
        for span in tag.evidence:
            times_of[span.start, span.end, tag.label].add(tag.time)
    entities: list[str] = []
    attributes = []
    for (start, end, label), times in sorted(times_of.items()):
        if pieces := list(_PIECE.finditer(note.text, start, end)):
            entity = f"T{len(entities) + 1}"
            kind = _name(str(label._replace(second="")))
            offsets = ";".join(f"{piece.start()} {piece.end()}" for piece in pieces)
            entities.append(f"{entity}\t{kind} {offsets}\t{' '.join(p[0] for p in pieces)}\n")
            attributes += [f"{_name(time)} {entity}" for time in ordered_times(times)]
            attributes += [f"{_SECOND} {entity} {_name(label.second)}"] * bool(label.second)
    return "".join(entities + [f"A{n}\t{line}\n" for n, line in enumerate(attributes, 1)])


class _Entity(NamedTuple):
    line: int
    kind: str
    pieces: list[tuple[int, int]]
    text: str


def _parse(annotations: str, source: str) -> Iterator[tuple[_Entity, dict[str, str | None]]]:
    entities = {}
    attributes: dict[str, dict[str, str | None]] = defaultdict(dict)
    for number, line in enumerate(re.split(r"\r\n?|\n", annotations), 1):
        if (match := _ENTITY.fullmatch(line)) and match[1] not in entities:
            pieces = [(int(a), int(b)) for a, b in map(str.split, match[3].split(";"))]
            entities[match[1]] = _Entity(number, match[2], pieces, match[4])
        elif match := _ATTRIBUTE.fullmatch(line):
            attributes[match[2]][match[1]] = match[3]
        elif not _OTHER.match(line):
            raise InputError(f"{source}: line {number} is not a brat annotation, or repeats an id")
    return ((entity, attributes[name]) for name, entity in entities.items())


def _countings(text: str) -> Iterator[Callable[[int], int]]:
    """From a tool's offsets to the text's: as they are, with a BOM counted, with CRLF as one."""
    yield lambda offset: offset
    yield lambda offset: offset - 1
    starts = [match.start() for match in re.finditer(r"\r\n|.|\Z", text, re.DOTALL)]
    yield lambda offset: starts[offset] if offset < len(starts) else len(text) + 1


def _places(entities: list[_Entity], text: str, source: str) -> list[tuple[int, int]]:
    def agrees(entity: _Entity, pieces: list[tuple[int, int]]) -> bool:
        inside = all(0 <= start < end <= len(text) for start, end in pieces)
        if not inside or sum(end - start for start, end in pieces) > 2 * len(entity.text) + 99:
            return False
        return "".join("".join(text[a:b] for a, b in pieces).split()) == "".join(
            entity.text.split()
        )

    first_wrong = []
    for move in _countings(text):
        moved = [[(move(start), move(end)) for start, end in entity.pieces] for entity in entities]
        wrong = [e.line for e, pieces in zip(entities, moved, strict=True) if not agrees(e, pieces)]
        if not wrong:
            return [(min(pieces)[0], max(end for _, end in pieces)) for pieces in moved]
        first_wrong.append(wrong[0])
    raise InputError(f"{source}: line {max(first_wrong)} does not match the text at its offsets")


def read_annotations(
    note: Note, annotations: str, source: str, skipped: Counter[str] | None = None
) -> Note:
    """`note` with the tags of its `.ann` file. Other entity types are counted in `skipped`."""
    skipped = Counter() if skipped is None else skipped
    parsed = list(_parse(annotations, source))
    places = _places([entity for entity, _ in parsed], note.text, source)
    evidence = []
    for (entity, attributes), place in zip(parsed, places, strict=True):
        if not (label := _LABELS.get(entity.kind)):
            skipped["unknown label"] += 1
            continue
        if second := attributes.get(_SECOND):
            label = Label.of(label.tag, label.value, _CLASSES.get(second, second))
        if not label.is_known:
            raise InputError(f"{source}: line {entity.line} has a {_SECOND} that does not fit it")
        # Some tools write a ticked or unticked box as a value.
        ticked = (t for name, t in _TIMES.items() if attributes.get(name, "false") != "false")
        times = tuple(ticked) if label.has_time else ()
        if label.has_time and not times:
            raise InputError(f"{source}: line {entity.line} needs one of {', '.join(_TIMES)}")
        if not label.is_default:
            evidence.append(Evidence(*place, label, times))
    return replace(note, tags=group_into_tags(evidence))


def read_pair(text: File, annotations: File, skipped: Counter[str] | None = None) -> Note:
    name = text.path.stem
    note = make_note(name, decode(text.read()), patient_of(name))
    return read_annotations(note, decode(annotations.read()), str(annotations.path), skipped)
