"""Rebuilding the open notes, from a local stand-in for their repositories."""

import csv
import gzip
import hashlib
import json
import subprocess

import pytest

from data.open_notes.rebuild import HERE, read_labels, rebuild, texts_in
from noteio.readers.corpus import read_corpus

TEXT = "A café owner.\nTakes Hyzaar."


@pytest.fixture
def rebuilt(tmp_path):
    repository = tmp_path / "host/owner/name"
    repository.mkdir(parents=True)
    (repository / "q.jsonl").write_text(
        '{"question": "Another."}\n' + json.dumps({"question": TEXT.replace("\n", "\r\n")})
    )
    git = ["git", "-C", repository, "-c", "user.name=a", "-c", "user.email=a@example.org"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "a"]):
        subprocess.run([*git, *command], check=True)
    (tmp_path / "labels.csv").write_text("id,start,end,label,times\n1-01,20,26,ARB+diuretic,bd\n")

    def run(expected, **options):
        (tmp_path / "manifest.csv").write_text(
            "id,split,source,repo,commit,path,sha256\n1-01,ordinary/dev,medqa,owner/name,"
            f"HEAD,q.jsonl,{hashlib.sha256(expected.encode()).hexdigest()}\n"
        )
        rebuild(
            tmp_path / "clones",
            tmp_path / "out",
            host=tmp_path / "host",
            tables=tmp_path,
            **options,
        )
        return read_corpus([tmp_path / "out/ordinary/dev"]).notes

    return run


def test_texts_and_labels_meet(rebuilt):
    ((span,),) = (note.evidence for note in rebuilt(TEXT))
    assert (TEXT[span.start : span.end], span.times) == ("Hyzaar", ("before DCT", "during DCT"))


def test_a_text_at_hand_needs_no_clone(rebuilt, tmp_path):
    text = TEXT.replace("owner", "baker")
    assert [note.text for note in rebuilt(text, at_hand=[text])] == [text]
    assert not (tmp_path / "clones").exists()


def test_a_copy_keeps_the_faults_of_its_text(tmp_path):
    text = "Crohnâ€™s disease &amp; gout."
    (tmp_path / "a.jsonl.gz").write_bytes(gzip.compress(json.dumps({"text": text}).encode()))
    assert list(texts_in(tmp_path)) == [text]


def test_a_changed_text_is_refused(rebuilt):
    with pytest.raises(SystemExit, match="1-01: the upstream text has changed"):
        rebuilt("Another text.")


def test_every_label_belongs_to_a_note_of_the_manifest():
    with (HERE / "manifest.csv").open() as file:
        ids = {row["id"] for row in csv.DictReader(file)}
    assert set(read_labels(HERE / "labels.csv")) < ids
