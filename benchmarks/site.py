"""What `train --config site` gains from 50 corrected notes in a style that the model has not seen.

    python -m benchmarks.site out [--style shorthand|charts] [--set NAME=VALUE]

The labels stand in for a reviewer's corrections. The gain is scored on other patients' notes,
which play no part in training or in keeping the new model.
"""

import argparse
import re
import tempfile
from bisect import bisect_right
from dataclasses import replace
from pathlib import Path

from benchmarks.common import chart_notes, dev_notes
from cardiorisk.cli import main as cardiorisk
from cardiorisk.pipeline import Pipeline, Settings
from evaluation.documents import Counts
from evaluation.intervals import paired_test
from noteio.readers.corpus import read_corpus, split_by_patient
from noteio.types import Note
from noteio.writers.i2b2 import write_note

CORRECTED = 50
# An invented site's own words.
_SHORTHAND = {
    r"hypertension|htn|high blood pressure": "art. HT",
    r"diabetes(?: mellitus)?": "sugar dz",
    r"hyperlipidemia|dyslipidemia|hypercholesterolemia|high cholesterol": "DLP",
    r"coronary artery disease|cad": "cor. scl.",
    r"myocardial infarction|heart attack": "cor. occl.",
    r"obesity|obese": "adipos.",
    r"the patient": "pt",
    r"history of": "k/c/o",
    r"denies": "nil",
    r"with": "c",
    r"and": "+",
}
_WORDS = re.compile("|".join(rf"\b({words})\b" for words in _SHORTHAND), re.IGNORECASE)


def in_shorthand(note: Note) -> Note:
    spellings = list(_SHORTHAND.values())
    matches = list(_WORDS.finditer(note.text))
    ends, shifts = [match.end() for match in matches], [0]
    for match in matches:
        shifts.append(shifts[-1] + len(spellings[match.lastindex - 1]) - len(match[0]))

    def move(start: int, end: int) -> tuple[int, int]:
        start, end = (at + shifts[bisect_right(ends, at)] for at in (start, end))
        return start, max(end, start + 1)

    text = _WORDS.sub(lambda match: spellings[match.lastindex - 1], note.text)
    return replace(note.with_offsets(move), text=text)


def counts(notes: list[Note], *models: Path) -> dict[str, Counts]:
    """Without the default tags, which every note has."""
    tagged = Pipeline(Settings(models=models))(notes)
    return {
        gold.id: Counts.of(*([t for t in n.tags if not t.label.is_default] for n in (ours, gold)))
        for ours, gold in zip(tagged, notes, strict=True)
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--style", choices=("shorthand", "charts"), default="shorthand")
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE")
    arguments = parser.parse_args()
    if arguments.style == "charts":
        notes = chart_notes()
    else:
        notes = list(map(in_shorthand, dev_notes(arguments.shared)))
    site, others = split_by_patient(notes, 0.5)
    with tempfile.TemporaryDirectory() as scratch:
        data, run = Path(scratch, "corrected"), Path(scratch, "run")
        data.mkdir()
        for note in site[:CORRECTED]:
            (data / f"{note.id}.xml").write_bytes(write_note(note, complete=True))
        command = ["train", "--config=site", f"--data={data}", f"--out={run}"]
        if cardiorisk([*command, *(f"--set={setting}" for setting in arguments.set)]):
            raise SystemExit(1)
        general = read_corpus([Path(__file__).parents[1] / "data" / "heldout" / "tuning"]).notes
        print(f"\n{len(site[:CORRECTED])} corrected notes; starting model {Settings().version}")
        for name, scored in (("other patients of the site", others), ("other styles", general)):
            before, after = counts(scored), counts(scored, run)
            print(f"{name}, {len(scored)} notes: p = {paired_test(before, after).p_value:.3f}")
            for model, each in (("starting", before), ("adapted", after)):
                total = Counts.total(each.values())
                figures = f"{total.precision:.3f}, recall {total.recall:.3f}, F1 {total.f1:.3f}"
                print(f"  {model}: precision {figures}")


if __name__ == "__main__":
    main()
