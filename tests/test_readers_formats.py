"""HTML, RTF, Word, C-CDA, FHIR and zip, and text that is no note."""

import base64
import datetime
import gzip
import io
import json
import random
import sys
import zipfile
import zlib
from pathlib import Path

import pytest
from reading import brief, read, save

from noteio.readers import files
from noteio.readers.columns import Columns
from noteio.readers.sources import Failure, read_notes

DAY = datetime.date(2021, 3, 25)
PLAIN = "No history of diabetes.\nA1c\t8.1\nLDL\t<70\nCafé"
HTML = """<html><head><title>Zqx</title><style>p {color: red}</style></head><body>
<p>No&nbsp;history&nbsp;of
  <b>dia</b>betes.</p><!-- Zqx --><table>
<tr> <th>A1c</th> <td><p>8.1</p></td> </tr><tr><td>LDL<td>&lt;70</table>Caf&eacute;</body></html>"""
RTF = (
    r"{\rtf1\ansi{\fonttbl{\f0\fcharset0 Zqx;}}No history of {\b dia}betes.\par"
    r"\trowd\cellx9\cellx99\intbl A1c\cell 8.1\par\cell\row\trowd LDL\cell <70\cell\row Caf\'e9}"
)
CDA = """<?xml version="1.0"?><?xml-stylesheet href="cda.xsl"?>
<ClinicalDocument xmlns="urn:hl7-org:v3"><code displayName="Progress note"/>
<effectiveTime value="202103251430-0500"/><recordTarget><patientRole>
<id root="2.16.840.1.113883.4.1" extension="Zqx"/><id root="1.2" extension="007"/>
</patientRole></recordTarget><component>{}</component></ClinicalDocument>"""
SECTIONS = """<structuredBody><component><section><title>Problems</title><text>
<paragraph>No history of <content>dia</content>betes.<content revised="delete">Zqx</content>
</paragraph><table><tbody><tr><td>A1c</td><td>8.1</td></tr><tr><td>LDL</td><td>&lt;70</td></tr>
</tbody></table><list><item>Café</item></list></text><entry><text>Zqx</text></entry>
</section></component></structuredBody>"""


def zipped(contents):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in contents.items():
            archive.writestr(name, content)
    return data.getvalue()


def word(body):
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    return zipped(
        {"word/document.xml": f'<document xmlns="{space}"><body>{body}</body></document>'}
    )


def word_row(*cells):
    return "<tr>" + "".join(f"<tc><p><r><t>{cell}</t></r></p></tc>" for cell in cells) + "</tr>"


WORD = word(
    "<p><pPr><tabs><tab/></tabs></pPr><r><t>No history of </t></r><ins><r><t>dia</t></r></ins>"
    "<del><r><delText>Zqx</delText></r></del><r><instrText>Zqx</instrText><t>betes.</t></r></p>"
    f"<tbl>{word_row('A1c', '8.1')}{word_row('LDL', '&lt;70')}</tbl><p><r><t>Café</t></r></p>"
)
FORMS = {"html": HTML.encode(), "rtf": RTF.encode(), "docx": WORD}


def cell(folder, text, **columns):
    (item,) = read_notes([save(folder, "parquet", ["text"], [text])], Columns(**columns))
    return item.cause if isinstance(item, Failure) else item.text


@pytest.mark.parametrize("suffix", FORMS)
def test_a_formatted_file_gives_its_text_with_rows_as_lines(tmp_path, monkeypatch, suffix):
    assert brief(read(tmp_path, FORMS[suffix], f"a.{suffix}")) == [("a", PLAIN)]
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(FORMS[suffix])))
    assert brief(read_notes([Path("-")])) == [("stdin", PLAIN)]


@pytest.mark.parametrize(
    ("stored", "text"),
    [
        (HTML, PLAIN),
        (RTF, PLAIN),
        (CDA.format(SECTIONS), f"Problems:\n{PLAIN}"),
        (r"{\rtf1 HTN}" + "\n" + r"{\rtf1 Addendum: DM}", "HTN\nAddendum: DM"),
        ("No&nbsp;history&#32;of DM &amp; CAD", "No\xa0history of DM & CAD"),
        ("&lt;p&gt;HTN&lt;/p&gt;&lt;p&gt;DM&lt;/p&gt;", "HTN\nDM"),
        ("<b>PMH:</b>\nHTN<br>\nLDL <goal, on statin>", "PMH:\nHTN\nLDL <goal, on statin>"),
        ("<html><p>HTN</p></html>Addendum: DM", "HTN\nAddendum: DM"),
        ("<div><pre>HTN\nDM</pre><s>CAD</s></div><div><br></div><div>MI</div>", "HTN\nDM\n\nMI"),
        ("<p><input type=checkbox>DM <input type=checkbox checked>HTN</p>", "[ ] DM [x] HTN"),
        ("<table><tr><td>Mother<td>HTN<br>DM<tr><td>a<br>b</table>", "Mother\tHTN; DM\na\nb"),
        ("<p>BP&nbsp;&nbsp;150/90  <b> now</b></p><pre>A1c  8</pre>", "BP  150/90 now\nA1c  8"),
        ("<div>" * 400 + "HTN", "HTN"),
        (r"PMH:\nHTN\r\nCAD\t2019\ndiabetes", "PMH:\nHTN\nCAD\t2019\ndiabetes"),
        (r"HTN\.br\DM_x000D_CAD", "HTN\nDM\nCAD"),
    ],
    ids=lambda value: value[:20],
)
def test_formatted_cells(tmp_path, stored, text):
    assert cell(tmp_path, stored) == text


@pytest.mark.parametrize(
    "text",
    [
        "LDL <70 and A1c >7; H&P done; <BP 140> <b>",
        "See C:\\notes\\report\nHTN",
        "Hyperlipidemia",
        "alprazolam",
        "s/p roux-en-y",
        "HTN/DM2/CAD/CKD3/HLD/COPD",
        "José García, LA dilated, LE edema, DES x2",
        "The patient has HTN and was seen today with his son. He denies pain, but has had gout.\n"
        + "Tome sus pastillas con agua y llame para una cita, por favor. " * 40,
    ],
    ids=lambda value: value[:20],
)
def test_plain_text_is_left_as_it_is(tmp_path, text):
    assert cell(tmp_path, text) == text


NOTE = b"Patient has type 2 diabetes and hypertension, and takes metformin and lisinopril."


@pytest.mark.parametrize(
    ("stored", "cause"),
    [
        (base64.b64encode(b"Has diabetes"), "base64"),
        (base64.encodebytes(NOTE * 30), "base64"),
        (base64.b64encode(gzip.compress(NOTE, mtime=0)), "base64"),
        (base64.b64encode(NOTE.decode().encode("utf-16")), "base64"),
        (NOTE.hex(), "hex"),
        ("0x" + (NOTE * 30).hex().upper(), "hex"),
        ("\\x" + NOTE.hex(), "hex"),
        (str(gzip.compress(NOTE, mtime=0)), "hex"),
        (gzip.compress(b"DM", mtime=0), "binary"),
        (zlib.compress(NOTE), "binary"),
        *((text, "placeholder") for text in ("(CLOB)", "(HUGECLOB)", "[BLOB - 2.1 KiB]", "#NAME?")),
        *((text, "placeholder") for text in ("oracle.sql.CLOB@1a2b3c", "System.Byte[]", "#####")),
        (RTF[:-9], "cut short"),
        (RTF.replace("\\", "\\\\"), "doubled"),
        ("<p> </p>", "has no text"),
        ("<div>" * 5000 + "HTN", "nested too deeply"),
        ("Paciente con diabetes e hipertensión.", "not in English"),
        ("PACIENTE CON DIABETES EN TRATAMIENTO", "not in English"),
        ("Der Patient hat Diabetes und Bluthochdruck.", "not in English"),
        ("Patient diabétique, suivi pour une HTA.", "not in English"),
        ("Pacjent z cukrzycą i nadciśnieniem.", "not in English"),
        ("Пациент страдает диабетом.", "not in English"),
        ("患者有糖尿病和高血压。", "not in English"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_what_is_no_english_note_fails(tmp_path, stored, cause):
    assert cause in cell(tmp_path, stored)


def test_any_language_can_be_asked_for(tmp_path):
    assert cell(tmp_path, "Paciente con diabetes", language="any") == "Paciente con diabetes"


def test_mojibake_in_an_export_is_mended(tmp_path):
    text = "She doesn’t smoke. BMI 31 kg/m². On a β-blocker."
    assert cell(tmp_path, text.encode().decode("cp1252")) == text
    assert cell(tmp_path, "Seen with Renée Château.") == "Seen with Renée Château."


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_table_that_starts_in_ascii_may_go_on_in_either_encoding(tmp_path, short_head, encoding):
    data = "id,text\n1,HTN\n2,doesn’t smoke\n".encode(encoding)
    assert brief(read(tmp_path, data)) == [("1", "HTN"), ("2", "doesn’t smoke")]


def test_a_stray_byte_spoils_nothing_and_other_encodings_take_a_flag(tmp_path):
    data = "BMI 31 kg/m² – café".encode() + b" owner\x92s"
    assert read(tmp_path, data, "a.txt")[0].text == "BMI 31 kg/m² – café owner’s"
    assert read(tmp_path, b"id,text\n1," + data)[0].text == "BMI 31 kg/m² – café owner’s"
    boxes = "☐ Diabetes ☒ HTN".encode()
    assert read(tmp_path, boxes + b"\x92", "a.txt")[0].text.startswith(boxes.decode())
    assert "--encoding" in read(tmp_path, b"id,text\n1," + boxes + b"\x92")[0].cause
    for encoding in ("utf-16-le", "cp850", "cp037"):
        data = "id,text\n1,café\n".encode(encoding)
        assert brief(read(tmp_path, data, "a.txt", encoding=encoding)) == [("1", "café")]
    assert "--encoding" in read(tmp_path, b"id,text\n1,a\n", encoding="utf-16")[0].cause


def encoded(data):
    return base64.b64encode(data).decode()


def test_a_cda_document(tmp_path):
    (note,) = read(tmp_path, CDA.format(SECTIONS), "a.xml")
    assert (note.id, note.patient_id, note.date) == ("a", "007", DAY)
    assert (note.text, note.note_type) == (f"Problems:\n{PLAIN}", "Progress note")
    body = '<nonXMLBody><text mediaType="text/rtf" representation="B64">{}</text></nonXMLBody>'
    assert read(tmp_path, CDA.format(body.format(encoded(FORMS["rtf"]))), "a.xml")[0].text == PLAIN
    linked = CDA.format(body.format('<reference value="a.pdf"/>'))
    assert "never fetched" in read(tmp_path, linked, "a.xml")[0].cause


def test_two_people_with_one_id_are_not_merged(tmp_path):
    born = '<patient><birthTime value="{}"/></patient></patientRole>'
    for name, day in (("a", "19500102"), ("b", "195001021200"), ("c", "19610304")):
        document = CDA.format(SECTIONS).replace("</patientRole>", born.format(day))
        (tmp_path / f"{name}.xml").write_text(document, encoding="utf-8")
    first, second, other = read_notes([tmp_path])
    assert first.patient_id == second.patient_id == "007" and "date of birth" in other.cause


def test_a_first_cell_that_spans_rows_stands_in_each(tmp_path):
    rows = '<tr><td rowspan="2">3/4/21</td><td>SBP</td></tr><tr><td>DBP</td></tr><tr><td>End</td>'
    assert cell(tmp_path, f"<table>{rows}</table>") == "3/4/21\tSBP\n3/4/21\tDBP\nEnd"


def test_the_narrative_of_a_fhir_report_or_composition(tmp_path):
    def narrative(text):
        return {"text": {"div": f'<div xmlns="http://www.w3.org/1999/xhtml"><p>{text}</p></div>'}}

    resources = [
        {"resourceType": "DiagnosticReport", "conclusion": "Core lab"} | narrative("LDL 160"),
        {"resourceType": "DiagnosticReport"} | narrative("Generated Narrative: id 7"),
        {"resourceType": "Composition", "section": [{"title": "Problems"} | narrative("HTN")]},
    ]
    notes = read(tmp_path, "\n".join(map(json.dumps, resources)), "a.ndjson")
    assert [note.text for note in notes] == ["LDL 160\n\nCore lab", "Problems:\nHTN"]


def test_a_cda_document_after_any_prolog(tmp_path):
    document = "<!-- A <sample>\n-->" + CDA.format(SECTIONS).partition("?>")[2]
    assert cell(tmp_path, document) == f"Problems:\n{PLAIN}"
    for name in ("a.cda", "a.xml", "a.txt"):
        assert read(tmp_path, document, name)[0].patient_id == "007"


@pytest.mark.parametrize("name", ["a.xml", "a.txt"])
def test_fhir_as_xml_is_named(tmp_path, name):
    (failure,) = read(
        tmp_path, '<Bundle xmlns="http://hl7.org/fhir"><id value="1"/></Bundle>', name
    )
    assert "export it as JSON" in failure.cause


def reference(name, *attachments, **fields):
    return {
        "resourceType": "DocumentReference", "id": name, "status": "current",
        "subject": {"reference": "Patient/p1"}, "date": "2021-03-25T23:30:00-05:00",
        "type": {"coding": [{"display": "Consult"}]},
        "content": [{"attachment": attachment} for attachment in attachments],
    } | fields  # fmt: skip


def attached(media, data):
    return {"contentType": media, "data": encoded(data)}


@pytest.mark.parametrize("shape", ["ndjson", "bundle", "indented bundle"])
def test_fhir(tmp_path, shape):
    pdf, html = attached("application/pdf", b"%PDF-1.4"), attached("text/html", FORMS["html"])
    resources = [
        {"resourceType": "Patient", "id": "p1", "text": {"div": "Zqx"}},
        reference("1", pdf, html),
        reference("2", attached("text/plain; charset=utf-16le", PLAIN.encode("utf-16-le"))),
        reference("3", html, status="entered-in-error"),
        reference("4", html, docStatus="entered-in-error"),
        reference("5", {"contentType": "text/plain", "url": "Binary/elsewhere"}),
        reference("6", pdf),
        reference("7", {"data": "Zqx!"}),
        {"resourceType": "DiagnosticReport", "id": "1", "subject": {"reference": "Patient/p1"}}
        | {
            "effectiveDateTime": "2021-03-25",
            "presentedForm": [attached("text/rtf", FORMS["rtf"])],
        },
        {"resourceType": "DiagnosticReport", "id": "labs", "result": []},
    ]
    bundle = {"resourceType": "Bundle", "entry": [{"resource": r} for r in resources]}
    path = tmp_path / "a.json"
    if shape == "ndjson":
        path.write_text("\n".join(map(json.dumps, resources)))
    else:
        path.write_text(json.dumps(bundle, indent=2 if "indented" in shape else None))
    notices = []
    first, second, url, unread, broken, report = read_notes([path], on_notice=notices.append)
    assert [n.id for n in (first, second, report)] == ["1", "2", "DiagnosticReport/1"]
    assert {(n.patient_id, n.date, n.text) for n in (first, second, report)} == {("p1", DAY, PLAIN)}
    assert first.note_type == "Consult"
    assert url.id.endswith("(DocumentReference/5)") and "never fetched" in url.cause
    assert "no attachment of text" in unread.cause and "not base64" in broken.cause
    assert [notice.partition(", as ")[2] for notice in notices] == [
        "they hold no note: 2",
        "entered in error: 2",
    ]


def test_one_page_of_a_search_is_told(tmp_path):
    entries = [{"resource": reference("1", attached("text/plain", b"HTN"))}]
    bundle = {"resourceType": "Bundle", "link": [{"relation": "next"}], "entry": entries}
    (tmp_path / "a.json").write_text(json.dumps(bundle))
    notices = []
    assert brief(read_notes([tmp_path], on_notice=notices.append)) == [("1", "HTN")]
    assert "next page" in notices[0]


@pytest.mark.parametrize("url", ["Binary/b", "/Binary/b", "Binary/b/_history/1"])
def test_references_within_a_bundle(tmp_path, url):
    document = reference("1", {"url": url}, subject={"reference": "urn:uuid:abc"})
    entries = [
        {"fullUrl": "urn:uuid:abc", "resource": {"resourceType": "Patient", "id": "p1"}},
        {"resource": document},
        {"resource": {"resourceType": "Binary", "id": "b"} | attached("text/plain", b"HTN")},
    ]
    (note,) = read(tmp_path, json.dumps({"resourceType": "Bundle", "entry": entries}), "a.json")
    assert (note.patient_id, note.text) == ("p1", "HTN")


def test_a_zip_reads_as_its_folder(tmp_path):
    members = {
        "set/b.csv": "id,text\n7,DM\n", "set/a.docx": WORD, "set/sub/": "", "../up.txt": "MI",
        "__MACOSX/a.txt": "x", "set/inner.zip": zipped({"a.txt": "HTN"}),
    }  # fmt: skip
    *notes, inner = read(tmp_path, zipped(members), "set.zip")
    assert brief(notes) == [("up", "MI"), ("a", PLAIN), ("7", "DM")]
    assert "archive within an archive" in inner.cause


def test_a_damaged_or_large_zip(tmp_path, monkeypatch):
    noise = random.Random(0).randbytes(3000).hex(" ", 3)
    data = zipped({"a.txt": f"HTN. {noise}", "b.txt": "DM"})
    damaged, note = read(tmp_path, data[:200] + b"\0" * 9 + data[209:], "a.zip")
    assert (damaged.cause, note.text) == ("is damaged or cut short", "DM")
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 2000)
    assert "larger than the limit" in read(tmp_path, data, "a.zip")[0].cause
    monkeypatch.setattr(files, "MAX_ARCHIVE_BYTES", 1000)
    assert ["unpacks to over" in item.cause for item in read(tmp_path, data, "a.zip")] == [True]
