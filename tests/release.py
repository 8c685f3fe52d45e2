"""Invented files in the shape of the licensed release."""

import tarfile

TEXT = """


Record date: 2074-03-05

Known CAD s/p CABG. Takes Hyzaar and
aspirin.  BP   150/92 today, A1c >7.  Quit
smoking in 2050.
"""


def evidence(tag, words, attributes, **changes):
    start = TEXT.index(words)
    place = {"start": start, "end": start + len(words), "text": " ".join(words.split())} | changes
    written = " ".join(f'{name}="{value}"' for name, value in place.items() if value is not None)
    return f"<{tag} {written} {attributes}/>"


def document_tag(tag, attributes, *marked, complete):
    inner = "".join(evidence(tag, words, attributes, **changes) for words, changes in marked)
    return f"<{tag} {attributes}>{inner if complete else ''}</{tag}>"


def record(*, complete=True, root="root"):
    """Three annotators' evidence: repeated, nested, ragged at the edges, and partly unusable."""
    tags = [
        (
            "CAD",
            'time="continuing" indicator="mention"',
            ("CAD", {}),
            (" CAD ", {}),
            ("Known CAD s/p CABG.", {}),
        ),
        ("CAD", 'time="before DCT" indicator="event"', ("s/p CABG", {}), ("CABG. ", {"text": ""})),
        (
            "MEDICATION",
            'time="before DCT" type1="diuretic" type2="ARB"',
            ("Hyzaar", {"start": -1, "end": -1}),
        ),
        (
            "MEDICATION",
            'time="during DCT" type1="ARB" type2="diuretic"',
            ("Hyzaar", {"start": None, "end": None}),
        ),
        (
            "MEDICATION",
            'time="during DCT" type1="aspirin" type2=""',
            ("Hyzaar and\naspirin", {}),
            ("aspirin", {"start": -1, "end": -1, "text": ""}),
        ),
        ("HYPERTENSION", 'time="during DCT" indicator="high bp"', ("BP   150/92", {})),
        ("DIABETES", 'time="before DCT" indicator="A1C"', ("A1c >7", {"text": "A1c &amp;gt;7"})),
        ("OBESE", 'time="not mentioned" indicator="mention"', ("Known", {})),
        ("SMOKER", 'status="past"', ("Quit\nsmoking", {}), ("smoking in 2050.", {})),
        ("FAMILY_HIST", 'indicator="not present"'),
    ]
    body = "\n".join(document_tag(*tag, complete=complete) for tag in tags)
    phi = evidence("PHI", "2074-03-05", 'TYPE="DATE"') if complete else ""
    return f"<{root}><TEXT><![CDATA[{TEXT}]]></TEXT><TAGS>{body}{phi}</TAGS></{root}>"


def write_release(folder, *, archives=False):
    parts = {
        "training-RiskFactors-{}-Set1": range(100, 108),
        "training-RiskFactors-{}-Set2": range(200, 204),
        "testing-RiskFactors-{}": range(300, 303),
    }
    for part, patients in parts.items():
        for version in ("Complete", "Gold"):
            place = folder / ("unpacked" if archives else "release") / part.format(version)
            place.mkdir(parents=True)
            (place / "README").write_text("not XML")
            (place / "._100-01.xml").write_bytes(b"\x00\x05\x16")
            for name in (f"{patient}-0{visit}" for patient in patients for visit in (1, 2)):
                root = "CardiacRiskTask" if "Set2" in part else "root"
                (place / f"{name}.xml").write_text(
                    record(complete=version == "Complete", root=root)
                )
            if archives:
                (folder / "release").mkdir(exist_ok=True)
                with tarfile.open(folder / "release" / f"{place.name}.tar.gz", "w:gz") as archive:
                    archive.add(place, place.name)
    return folder / "release"
