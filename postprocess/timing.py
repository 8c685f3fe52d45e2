"""Time, settled for the whole note."""

from noteio.types import Evidence
from postprocess.case import Case


def dates(case: Case, spans: list[Evidence]) -> list[Evidence]:
    return spans


def drug_time(case: Case, spans: list[Evidence]) -> list[Evidence]:
    return spans


def disease_time(case: Case, spans: list[Evidence]) -> list[Evidence]:
    return spans
