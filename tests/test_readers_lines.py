"""Notes that are split over rows."""

import datetime
import os
import random
import stat
import sys
import textwrap
import tracemalloc
from contextlib import suppress
from pathlib import Path

import pandas
import pytest
from reading import FORMATS, brief, read, save

from cardiorisk.commands.train import FICTIONAL_NOTES
from cardiorisk.records import read_records
from noteio.errors import InputError
from noteio.readers.columns import Columns, resolve_columns
from noteio.readers.corpus import read_corpus
from noteio.readers.sources import read_notes

HEADER = ["NOTE_ID", "LINE", "NOTE_TEXT"]


@pytest.fixture(scope="module")
def texts():
    return [note.text.strip() for note in read_corpus([FICTIONAL_NOTES]).notes[:25]]


def rejoined(folder, notes, suffix="csv"):
    rows = [
        (n, line, text) for n, pieces in enumerate(notes) for line, text in enumerate(pieces, 1)
    ]
    random.Random(0).shuffle(rows)
    found = {note.id: note.text for note in read_notes([save(folder, suffix, HEADER, *rows)])}
    return [found[str(n)] for n in range(len(notes))]


def cut(text, places):
    return [text[a:b] for a, b in zip([0, *places], [*places, len(text)], strict=True)]


@pytest.mark.parametrize("suffix", FORMATS)
def test_each_format_is_joined(tmp_path, texts, suffix):
    notes = [cut(text, range(300, len(text), 300)) for text in texts[:4]]
    assert rejoined(tmp_path, notes, suffix) == texts[:4]


@pytest.mark.parametrize("seed", range(12))
def test_any_order_and_any_cut(tmp_path, texts, seed):
    rng = random.Random(seed)
    texts = [text.replace("\n", "  ") for text in texts] if seed % 2 else texts
    count = rng.choice([2, 5, 40])
    notes = [cut(text, sorted(rng.sample(range(1, len(text)), count))) for text in texts]
    assert rejoined(tmp_path, notes) == texts


def test_a_row_for_each_line(tmp_path, texts):
    notes = [text.split("\n") for text in texts]
    joined = rejoined(tmp_path, notes)
    assert [text.split() for text in joined] == [text.split() for text in texts]
    assert sum(text.count("\n") for text in joined) > 0.95 * sum(len(n) - 1 for n in notes)


def test_cuts_of_one_length_whose_ends_were_trimmed(tmp_path, texts):
    notes = [[piece.rstrip(" ") for piece in cut(t, range(200, len(t), 200))] for t in texts]
    assert [text.split() for text in rejoined(tmp_path, notes)] == [t.split() for t in texts]


def test_cuts_at_words_that_lost_their_space(tmp_path, texts):
    notes = [textwrap.wrap(text, 250, break_on_hyphens=False) for text in texts]
    assert [text.split() for text in rejoined(tmp_path, notes)] == [t.split() for t in texts]


@pytest.mark.parametrize(
    ("pieces", "text"),
    [
        (["Has diab", "etes."], "Has diabetes."),
        (["Takes as", "pirin"], "Takes aspirin"),
        (["A1c 8.", "1 today"], "A1c 8.1 today"),
        (["BP 1", "50/90"], "BP 150/90"),
        (["Has HTN.", "Has diabetes."], "Has HTN.\nHas diabetes."),
        (["PMH: HTN", "diabetes"], "PMH: HTN\ndiabetes"),
        (["No history of", "diabetes"], "No history of diabetes"),
        (["No history of ", None, "diabetes"], "No history of diabetes"),
        ([r"{\rtf1 HTN\p", r"ar DM}"], "HTN\nDM"),
        (["No&nb", "sp;diabetes"], "No\xa0diabetes"),
    ],
)
def test_a_table_too_small_to_learn_from(tmp_path, pieces, text):
    assert rejoined(tmp_path, [pieces]) == [text]


def test_spaces_around_every_cell_are_no_part_of_the_text(tmp_path):
    items = read(tmp_path, "id,line,text\n 1 , 1 , Has diab \n 1 , 2 , etes \n")
    assert brief(items) == [("1", "Has diabetes")]


def test_lines_may_lie_in_several_files_and_repeat(tmp_path):
    header = "PAT_MRN_ID,NOTE_ID,LINE,NOTE_DTTM,NOTE_TEXT\n"
    (tmp_path / "a.csv").write_text(header + ",7,2,,and DM\n,7,2,,and DM\n")
    (tmp_path / "b.csv").write_text(header + "p1,7,1,25/03/2021,Has HTN \n")
    (note,) = read_notes([tmp_path])
    assert (note.text, note.patient_id) == ("Has HTN and DM", "p1")
    assert (note.date, note.date_order) == (datetime.date(2021, 3, 25), "dmy")


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("5,1,1,Zqx\n5,1,3,Zqx\n", "lacks its line 2"),
        ("5,1,2,Zqx\n", "lacks its line 1"),
        ("5,1,1,Zqx\n5,1,1,Zqx Zqx\n", "two different texts for its line 1"),
        ("5,1,1,Zqx\n6,1,2,Zqx\n", "different patients"),
        ("5,,2,Zqx\n", "its id is empty"),
        ("5,1,1,Zqx\n5,1,Zqx,Zqx\n", "line number"),
    ],
)
def test_a_note_that_cannot_be_whole_fails(tmp_path, rows, cause):
    failure, note = read(tmp_path, f"mrn,note_id,line,text\n{rows}9,2,1,DM\n")
    assert cause in failure.cause and "Zqx" not in repr(failure) and note.text == "DM"


def test_a_column_that_may_number_lines_stops(tmp_path):
    content = "note_id,chunk,text\n1,1,Has HTN \n1,2,and DM\n"
    with pytest.raises(InputError, match="chunk may be its line column.*--line-column"):
        read(tmp_path, content)
    assert brief(read(tmp_path, content, line="chunk")) == [("1", "Has HTN and DM")]
    with pytest.raises(InputError, match="no id column.*--line-column none"):
        read(tmp_path, "line,text\n1,HTN\n2,DM\n")
    assert len(read(tmp_path, "line,text\n1,HTN\n2,DM\n", line="none")) == 2


def test_frames_and_dictionaries_are_joined_and_spark_is_refused():
    frame = pandas.DataFrame([(7, 2, "etes"), (8, 2, "x"), (7, 1, "Has diab")], columns=HEADER)
    for notes in (frame, frame.to_dict("records")):
        whole, broken = read_records(notes, Columns())
        assert (whole.note.id, whole.note.text, whole.cause) == ("7", "Has diabetes", None)
        assert (broken.note.id, broken.note.text) == ("8", "") and "lacks" in broken.cause
    with pytest.raises(InputError, match='not joined here.*line="none"'):
        resolve_columns(HEADER, Columns())
    assert resolve_columns(HEADER, Columns(line="none")).line is None


def open_files():
    found = {}
    for link in Path("/proc/self/fd").iterdir():
        with suppress(OSError):
            status = os.stat(link)
            found[status.st_ino] = status
    return found


@pytest.mark.skipif(sys.platform != "linux", reason="looks in /proc")
def test_joining_takes_flat_memory_and_leaves_no_file_to_find(tmp_path, short_head):
    rows = [(n, line, "Has HTN. " * 500) for line in (2, 1) for n in range(1500)]
    path = save(tmp_path, "csv", HEADER, *rows)
    before = open_files()
    tracemalloc.start()
    notes = read_notes([path])
    next(notes)
    (store,) = (s for inode, s in open_files().items() if inode not in before and s.st_size > 1e6)
    assert store.st_nlink == 0 and stat.S_IMODE(store.st_mode) == 0o600
    count = 1 + sum(1 for _ in notes)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 1500 and peak < path.stat().st_size / 3
    assert store.st_ino not in open_files()
