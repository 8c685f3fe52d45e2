"""Files, folders, archives and standard input."""

import datetime
import gzip
import io
import random
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from noteio.errors import InputError
from noteio.readers import files, markup
from noteio.readers.plain import MAX_NOTE_CHARACTERS
from noteio.readers.sources import Failure, read_notes
from noteio.writers.i2b2 import write_note

TEXT = "Record date: 2021-03-04\r\n\r\nCafé owner’s BP\xa0168/98 – 37 °C.\r\n"
LABELLED = markup.read_note("On [[Hyzaar|ARB+diuretic|bd]].")
XML = write_note(LABELLED, complete=True)


def write(folder, contents):
    for name, data in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def archive(path, contents):
    with tarfile.open(path, "w:gz") as tar:
        for name, data in contents.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    return path


def read(*paths):
    """Each note's text by id, and each failure's cause by file name."""
    items = list(read_notes(paths))
    return (
        {item.id: item.text for item in items if not isinstance(item, Failure)},
        {Path(item.id).name: item.cause for item in items if isinstance(item, Failure)},
    )


def pipe(monkeypatch, data):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
    return Path("-")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_text_is_the_users_own_in_any_encoding(tmp_path, encoding):
    (note,) = read_notes([write(tmp_path, {"220-05.TXT": TEXT.encode(encoding)})])
    assert (note.id, note.patient_id, note.text) == ("220-05", "220", TEXT)
    assert note.date == datetime.date(2021, 3, 4)


def test_ids_are_paths_below_the_input_in_a_fixed_order(tmp_path):
    names = ["b/a.txt", "a.txt", "c/a.txt", "1.2.txt", "c/plain"]
    write(tmp_path, dict.fromkeys(names, b"HTN") | {"220-05.xml": XML, "b/220-05.xml": XML})
    notes = list(read_notes([tmp_path]))
    assert [n.id for n in notes] == ["1.2", "220-05", "a", "b/220-05", "b/a", "c/a", "c/plain"]
    assert notes[3].patient_id == "220"
    assert read(tmp_path / "b" / "a.txt") == ({"a": "HTN"}, {})


def test_labelled_inputs_keep_their_tags(tmp_path):
    marked = b"On [[Hyzaar|ARB+diuretic|bd]].\r\n=====\r\n[[x|nonsense]]\r=====\rWell."
    from_xml, first, broken, third = read_notes(
        [write(tmp_path, {"a.xml": XML, "b.marked": marked})]
    )
    assert from_xml.tags == first.tags == LABELLED.tags
    assert (first.id, third.id, third.text) == ("b-1", "b-3", "Well.")
    assert broken.id.endswith("(note b-2)") and broken.cause == "unknown label at character 4"


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("b.txt", b"", "has no text"),
        ("b.txt", b"\xef\xbb\xbf \r\n\xc2\xa0", "has no text"),
        ("b.txt", random.Random(0).randbytes(5000), "binary"),
        ("b.txt", b"%PDF-1.7 secret", "binary"),
        ("b.txt", "secret HTN".encode("utf-16-le"), "binary"),
        ("b.txt", b"x" * (MAX_NOTE_CHARACTERS + 1), "limit of 5,000,000 characters"),
        ("b.txt.gz", gzip.compress(b"secret HTN")[:-9], "cut short"),
        ("b.xml", b"<root><TEXT>secret</root>", "not well-formed XML"),
        ("b.xml", b"<root><TEXT/><TAGS/></root>", "has no text"),
        ("b.doc", b"secret", "type that is not read"),
        ("b.docx", b"secret", ".docx document"),
        ("b.zip", b"secret", "not a complete .zip"),
        ("b.hl7", b"MSH|^~\\&|secret\rPID|1||7\r", "HL7 v2"),
        ("b.note", b"secret", "type that is not read"),
        ("b.csv", b"file,size\n1,2\n", "has no text column"),
        ("b.csv", b"note_id,text\n", "has no rows"),
        ("b.xlsx", b"secret", ".xlsx workbook"),
        ("b.parquet", b"secret", "Parquet"),
        ("b.tar.gz", b"secret", "not a complete .tar.gz"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_file_fails_alone(tmp_path, name, data, cause):
    notes, failures = read(write(tmp_path, {"a.txt": b"HTN", name: data, "c.txt": b"DM"}))
    assert notes == {"a": "HTN", "c": "DM"}
    assert list(failures) == [name]
    assert cause in failures[name] and "secret" not in failures[name]
    assert str(tmp_path) not in failures[name]


def test_stray_control_characters_are_text(tmp_path):
    text = "HTN\x00 and\x0c DM\x1a ]]>"
    assert read(write(tmp_path, {"a.txt": text.encode()})) == ({"a": text}, {})


def test_only_files_that_are_never_notes_pass_unmentioned(tmp_path):
    names = [".DS_Store", "Thumbs.db", "~$a.xlsx", "annotation.conf", "README.md", "_SUCCESS"]
    write(tmp_path, dict.fromkeys([*names, "__MACOSX/a.txt", "a.txt"], b"HTN"))
    assert read(tmp_path) == ({"a": "HTN"}, {})


def test_a_file_named_outright_is_read_whatever_its_suffix(tmp_path):
    assert read(write(tmp_path, {"a.note": b"HTN"}) / "a.note") == ({"a": "HTN"}, {})


def test_links_that_loop_or_dangle(tmp_path):
    write(tmp_path, {"sub/a.txt": b"HTN"})
    (tmp_path / "sub" / "loop").symlink_to(tmp_path)
    (tmp_path / "gone.txt").symlink_to(tmp_path / "nowhere")
    assert read(tmp_path) == ({"sub/a": "HTN"}, {"gone.txt": "no such file or folder"})


def test_a_missing_path_stops_before_any_note(tmp_path):
    with pytest.raises(InputError, match="nowhere: no such file"):
        next(read_notes([write(tmp_path, {"a.txt": b"HTN"}), tmp_path / "nowhere"]))


def test_an_empty_folder_is_a_failure(tmp_path):
    assert read(tmp_path) == ({}, {tmp_path.name: "holds no notes"})


def test_an_archive_reads_as_its_folder(tmp_path):
    members = {
        "set/220-05.xml": XML,
        "set/sub/a.txt": b"HTN",
        "set/t.csv": b"id,text\n7,DM\n",
        "../../out.txt": b"CAD",
        "/abs.txt": b"MI",
    }
    notes, failures = read(archive(tmp_path / "set.tar.gz", members))
    assert (list(notes), failures) == (["220-05", "sub/a", "7", "out", "abs"], {})
    assert list(read(tmp_path)[0])[:2] == ["set/220-05", "set/sub/a"]


@pytest.mark.parametrize("kept", [0.5, 0.999])
def test_a_cut_archive_gives_its_first_notes_and_a_failure(tmp_path, kept):
    members = {
        f"{n}.txt": b"HTN. " + random.Random(n).randbytes(30_000).hex(" ", 3).encode() + b"."
        for n in range(20)
    }
    path = archive(tmp_path / "a.tgz", members)
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * kept)])
    notes, failures = read(path)
    assert "0" in notes and all(text.encode() == members[f"{n}.txt"] for n, text in notes.items())
    assert failures == {"a.tgz": "not a complete .tar.gz archive"}


def test_limits_on_files_and_archives(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 2000)
    contents = {"a.txt": b"HTN " * 900, "b.txt.gz": gzip.compress(b"x" * 9000), "c.txt": b"DM"}
    packed = archive(tmp_path / "a.tgz", contents)
    for path in (write(tmp_path / "folder", contents), packed):
        notes, failures = read(path)
        assert notes == {"c": "DM"} and list(failures) == ["a.txt", "b.txt.gz"]
        assert all("larger than the limit" in cause for cause in failures.values())
    monkeypatch.setattr(files, "MAX_ARCHIVE_BYTES", 1000)
    assert "unpacks to over" in read(packed)[1]["a.tgz"]


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (TEXT.encode("utf-16"), {"stdin": TEXT}),
        (b"Note, patient\nhas HTN", {"stdin": "Note, patient\nhas HTN"}),
        (b"Date\tNotes\n3/4\tHTN", {"stdin": "Date\tNotes\n3/4\tHTN"}),
        (b"[Draft]\nHTN", {"stdin": "[Draft]\nHTN"}),
        (b'[\n {\n  "text": "HTN"\n }\n]', {"stdin-row1": "HTN"}),
        (XML, {"stdin": "On Hyzaar."}),
        (b"note_id,text\n007,HTN\n", {"007": "HTN"}),
        (b'{"text": "HTN"}\n{"text": "DM"}\n', {"stdin-row1": "HTN", "stdin-row2": "DM"}),
    ],
)
def test_standard_input_is_known_by_its_content(monkeypatch, data, expected):
    assert read(pipe(monkeypatch, data)) == (expected, {})


def test_a_piped_table_streams_on_past_what_is_held(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 2000)
    data = b"id,text\n" + b"".join(b'%d,"HTN\nDM"\n' % n for n in range(3000))
    expected = ({str(n): "HTN\nDM" for n in range(3000)}, {})
    assert read(pipe(monkeypatch, data)) == expected
    assert read(archive(tmp_path / "a.tgz", {"a.csv": data})) == expected


def test_a_table_that_breaks_after_a_part_was_read_stops_the_run(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 2000)
    rows = b"1,HTN\n" * 3000 + b"has DM\n"
    with pytest.raises(InputError, match="line 3002"):
        read(archive(tmp_path / "a.tgz", {"a.csv": b"id,text\n" + rows}))
    _, failures = read(archive(tmp_path / "b.tgz", {"a.csv": b"id,code\n" + rows}))
    assert "no text column" in failures["a.csv"]


def test_plain_inputs_import_nothing_heavy(tmp_path):
    write(tmp_path, {"a.txt": b"HTN", "b.csv": b"id,text\n1,DM\n"})
    code = (
        "import sys, pathlib, noteio.readers.sources as s;"
        "print(len(list(s.read_notes([pathlib.Path(sys.argv[1])]))),"
        "{'striprtf', 'openpyxl', 'pandas', 'pyarrow'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, tmp_path]).split() == [
        b"2",
        b"set()",
    ]
