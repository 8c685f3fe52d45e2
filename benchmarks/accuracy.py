"""The bundled model's scores beside medspaCy rules', and how well its confidence is calibrated."""

import argparse
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.common import (
    PEER,
    chart_notes,
    dev_notes,
    ordinary_notes,
    reliability_table,
    seconds,
    test_sets,
    write_xml,
)
from cardiorisk.pipeline import Pipeline, Settings
from evaluation.breakdown import markdown_table
from evaluation.intervals import f1_interval
from evaluation.official import Comparison, read_documents
from noteio.schema import VALUES
from noteio.types import Note, Tag

_BANDS = (0.0, 0.8, 0.95, 0.99)


def peer(notes: Sequence[Note]) -> Comparison:
    with TemporaryDirectory() as scratch:
        out = Path(scratch, "out")
        seconds([*PEER, write_xml(notes, Path(scratch, "in")), out])
        found = read_documents(out)
    return Comparison.of_notes(notes, [found[f"{number}-01"].tags for number in range(len(notes))])


def _stated(comparison: Comparison, factor: str = "") -> Comparison:
    return comparison.only(lambda tag: not tag.label.is_default and factor in ("", tag.label.tag))


def _diseases(tags: Iterable[Tag]) -> set[str]:
    return {tag.label.tag for tag in tags if tag.label.is_diagnosis}


def _invented(comparison: Comparison) -> int:
    """Notes that were given a disease which they lack."""
    return sum(bool(_diseases(a) - _diseases(b)) for a, b in comparison.documents.values())


def _reliability(tagged: Sequence[Note], gold: Sequence[Note]) -> str:
    """Each label that a note was given, at its best confidence."""
    pairs = [
        (confidence, any(tag.label == label for tag in note.tags))
        for found, note in zip(tagged, gold, strict=True)
        for label, confidence in found.confidences.items()
    ]
    return reliability_table(pairs, _BANDS)


def _report(sets: dict[str, list[Note]], models: tuple[Path, ...]) -> None:
    notes = [note for own in sets.values() for note in own]
    tagged = Pipeline(Settings(models=models))(notes)
    unaided = Pipeline(Settings(models=models, rules=False))(notes)
    systems = [
        peer(notes),
        *(Comparison.of_notes(notes, (n.tags for n in t)) for t in (unaided, tagged)),
    ]
    rows = []
    for name, own in (sets | {"All": notes}).items():
        theirs, alone, ours = (
            Comparison("", {n.id: s.documents[n.id] for n in own}) for s in systems
        )
        interval = "{:.3f} to {:.3f}".format(*f1_interval(_stated(ours).counts))
        stated = [_stated(each).micro.f1 for each in (theirs, alone, ours)]
        official = theirs.micro.f1, ours.micro.f1
        rows.append(
            [name, len(own), *stated, interval, *official, _invented(theirs), _invented(ours)]
        )
    headings = ["Notes", "Count", "medspaCy", "No rules", "cardiorisk", "95% interval"]
    headings += [
        f"{what}: {who}" for what in ("Official", "Invented") for who in ("medspaCy", "ours")
    ]
    print(markdown_table(headings, rows), end="\n\n")
    by_factor = [[f, *(_stated(s, f).micro.f1 for s in systems[::2])] for f in VALUES]
    print(markdown_table(["Factor", "medspaCy", "cardiorisk"], by_factor), end="\n\n")
    print(_reliability(tagged, notes), end="\n\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--model", action="append", default=[], type=Path)
    arguments = parser.parse_args()
    shared, models = arguments.shared, tuple(arguments.model)
    print("Development sets\n")
    development = {
        "rich": dev_notes(shared),
        "ordinary": ordinary_notes(shared),
        "charts": chart_notes(),
    }
    _report(development, models)
    print("The test set\n")
    _report(test_sets(shared), models)


if __name__ == "__main__":
    main()
