"""The names that warehouses give to columns, and the names that only look like one of them."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

# An earlier name wins. Two names with a `/` between them are a doubt.
_USUAL = {
    "text": """note_text/text
        report_text/note_txt/note_body/note_content/document_text/clinical_note
        note/notes/report/body/content/narrative
        full_text note_full_text doc_text clinical_note_text blob_contents long_text""",
    "id": """note_id document_id/doc_id/report_id/note_csn_id id row_id record_id
        clinical_note_key clinical_note_epic_id clinical_note_text_key note_key tiu_document_sid
        event_id clinical_event_id""",
    "patient": """person_id/patient_id subject_id/pat_id mrn/patient_mrn
        pat_mrn_id pat_mrn patient_durable_key patient_epic_id primary_mrn patient_key
        patient_icn patient_sid patient_num patient_number pt_id medical_record_number empi
        patient""",
    "date": """note_date note_datetime date/record_date/report_date/document_date/chart_date
        date_of_service/service_date/visit_date/encounter_date/contact_date
        datetime/chart_time/note_time
        note_dttm note_dt date_of_servic_dttm spec_note_time_dttm service_instant service_dttm
        reference_date_time event_end_dt_tm performed_dt_tm episode_begin_date_time
        entry_instant_dttm ent_inst_local_dttm create_instant_dttm crt_inst_local_dttm
        creation_instant entry_date_time""",
    "type": """note_type note_type_name document_type doc_type report_type ip_note_type
        tiu_standard_title tiu_document_definition category type note_title event_title_text
        ip_note_type_c_name note_type_c_name note_type_noadd_c_name
        ip_note_type_c note_type_c note_type_noadd_c""",
    "line": """line line_number line_num line_no line_nbr line_seq note_line note_line_number
        note_line_num blob_seq_num""",
}
ROLES = tuple(_USUAL)
# A title or a value may be one of these too.
_PLAIN = "note notes report body content narrative patient date type category line"
_NAME = re.compile(r"(?:[^\W\d][\w#()./-]{0,60}(?: [\w#()./-]{1,20}){0,3}|Unnamed: \d+)?(?<!\.)")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
# Whatever other words stand beside them, as in `SITE_MRN`.
_PATIENT_NUMBER = (
    r"\w*(?:mrn|(?<!in)(?<!out)(?:patient|person|subject|member)(?:s?id|key))"
    r"|(?:chart|clinic|hosp|hospital|unit|medrec|medicalrecord)(?:no|num|nr|nbr|number)"
)
# For each role, a word that suggests it and a word that speaks against it.
_LOOKS = {
    "date": (
        r"\w*(?<!up)(?<!candi)(?<!vali)date|\w*(?:datetime|dttm|timestamp|instant)|dt|dtm|dts|ts"
        r"|(?:chart|store|start|event|entry)?time|dos|datum|fecha",
        r"\w*(?:birth|death)\w*|\w*dob\w*|dod|bday|bdate|brthdt\w*|born|died",
    ),
    "patient": (
        r"(?:patient|person|subject|subj|participant|member|client|pat|pt|study|case|research|de)"
        r"(?:id|no|num|nr)|patient\w*|person|subject|participant|member|pat|pt|\w*mrn|e?mpi|pid"
        r"|icn|ssn|nhs|urn?|ids?|key|sid|identifier",
        r"age|sex|gender|race|dob|birth\w*|class|type|status|date|weight|height|zip|enc\w*|csn"
        r"|visit|h?adm\w*|stay|prov\w*|author\w*|user|staff|concept|row|note|doc\w*|report|order"
        r"|dep\w*|site|event|cg|file|text|line|instructions?"
        r"|attending|physician|doctor|clinician|\w*signer|prsnl|facility|clinic|loc|location"
        r"|service|specialty|template",
    ),
    "line": (
        r"line|seq\w*|part|chunk|segment|piece|fragment|page",
        r"text|service|body|business|count|pat\w*|enc\w*|visit",
    ),
}


@lru_cache(maxsize=4096)
def key(name: str) -> str:
    """A name less its case and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name)).lower()


_RANKS = {
    key(name): (role, rank)
    for role, groups in _USUAL.items()
    for rank, group in enumerate(groups.split())
    for name in group.split("/")
}


def usual_names(role: str) -> list[str]:
    """The names that a column of this role is known by, the best first."""
    return _USUAL[role].replace("/", " ").split()


def role_and_rank(name: str) -> tuple[str, int] | None:
    return _RANKS.get(key(unnumbered(name))) if len(name) < 200 else None


def spelled(name: str, header: Iterable[str]) -> str | None:
    """`name` as `header` spells it."""
    fits = [cell for cell in header if len(cell) < 200 and key(cell) == key(name)]
    return name if name in fits else next(iter(fits), None)


def numbered(header: Iterable[str]) -> list[str]:
    """The second column of one name becomes `NAME#2`."""
    counts: dict[str, int] = {}
    names = []
    for name in header:
        counts[name] = counts.get(name, 0) + 1
        names.append(f"{name}#{counts[name]}" if name and counts[name] > 1 else name)
    return names


def unnumbered(name: str) -> str:
    return re.sub(r"#\d+$", "", name)


def is_name(cell: str) -> bool:
    return bool(_NAME.fullmatch(cell.strip()))


def is_plain_word(name: str) -> bool:
    return key(name) in _PLAIN.split()


def _has(name: str, pattern: str) -> bool:
    return any(re.fullmatch(pattern, word.lower()) for word in _WORD.findall(name))


def could_be(role: str, name: str) -> bool:
    """Whether nothing in a name speaks against a role, as `birth` does against the note's date."""
    return is_name(name) and bool(name) and not _has(name, _LOOKS[role][1])


def looks_like(role: str, name: str) -> bool:
    if role == "patient" and is_name(name) and re.fullmatch(_PATIENT_NUMBER, key(name)):
        return True
    return could_be(role, name) and _has(name, _LOOKS[role][0])
