"""The task's tags and values. Label sets, validation and reports all derive from here."""

import tomllib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

BEFORE, DURING, AFTER = TIMES = ("before DCT", "during DCT", "after DCT")
CONTINUING = "continuing"

DRUGS = tomllib.loads(Path(__file__).with_name("drugs.toml").read_text(encoding="utf-8"))
VALUES: dict[str, tuple[str, ...]] = {
    "DIABETES": ("mention", "A1C", "glucose"),
    "CAD": ("mention", "event", "test", "symptom"),
    "HYPERTENSION": ("mention", "high bp"),
    "HYPERLIPIDEMIA": ("mention", "high chol.", "high LDL"),
    "OBESE": ("mention", "BMI", "waist circum."),
    "MEDICATION": tuple(name for name in DRUGS["drugs"] if "+" not in name),
    "SMOKER": ("current", "past", "ever", "never", "unknown"),
    "FAMILY_HIST": ("present", "not present"),
}  # fmt: skip

# The measured tests, with their standard units.
TESTS = {
    "systolic": "mmHg", "diastolic": "mmHg", "a1c": "%", "glucose": "mg/dL",
    "cholesterol": "mg/dL", "ldl": "mg/dL", "hdl": "mg/dL", "triglycerides": "mg/dL",
    "bmi": "kg/m²", "waist": "in",
}  # fmt: skip
# The indicator that a result above its limit is evidence for.
INDICATORS = {
    "a1c": "A1C", "glucose": "glucose", "cholesterol": "high chol.", "ldl": "high LDL",
    "bmi": "BMI", "waist": "waist circum.", "systolic": "high bp", "diastolic": "high bp",
}  # fmt: skip
MEASURED = tuple(dict.fromkeys(INDICATORS.values()))

# The least mg a day of moderate and of high intensity, by the 2018 ACC/AHA cholesterol guideline.
_STATINS: dict[str, tuple[float, float | None]] = {
    "atorvastatin": (10, 40), "rosuvastatin": (5, 20), "simvastatin": (20, None),
    "pravastatin": (40, None), "lovastatin": (40, None), "fluvastatin": (80, None),
    "pitavastatin": (1, None),
}  # fmt: skip

# The post-processor's rules, in the order that they run. A run names the ones that suit its corpus.
RULES = (
    "drug_names", "lookalikes", "anchors", "values", "family_history", "context", "dates",
    "drug_time", "disease_time", "smoking",
)  # fmt: skip
ALLERGY_REASON = "an allergy or intolerance"  # for rejecting a drug; the patient table reads it

# A note has exactly one of each of these tags, with no time. This is its value without evidence.
DEFAULTS = {"SMOKER": "unknown", "FAMILY_HIST": "not present"}

_VALUE_ATTRIBUTES = {"MEDICATION": ("type1", "type2"), "SMOKER": ("status",)}
_SPELLINGS = {value.lower(): value for values in (*VALUES.values(), TIMES) for value in values}
_TAG_OF_VALUE = {value: tag for tag, values in VALUES.items() for value in values}


def canonical(value: str) -> str:
    """The schema's spelling of an attribute value; an unknown one in lower case."""
    lowered = value.strip().lower()
    return _SPELLINGS.get(lowered, lowered)


def ordered_times(times: Iterable[str]) -> tuple[str, ...]:
    """The known times among `times`, once each, in the order before, during, after."""
    present = set(times)
    return tuple(time for time in TIMES if time in present)


def likely_times(scores: Sequence[float]) -> tuple[str, ...]:
    """The times whose probability is a half or more, or failing that the likeliest."""
    cut = min(0.5, max(scores))
    return tuple(time for time, score in zip(TIMES, scores, strict=True) if score >= cut)


def statin_intensity(generic: str, mg: float | None) -> str:
    """Whether a daily dose is "low", "moderate" or "high"; empty if it is no statin's."""
    if generic not in _STATINS or not mg:
        return ""
    moderate, high = _STATINS[generic]
    return "high" if high and mg >= high else "moderate" if mg >= moderate else "low"


class Label(NamedTuple):
    """What a tag says, apart from its time. `second` is a combination drug's other class."""

    tag: str
    value: str
    second: str = ""

    @classmethod
    def of(cls, tag: str, *values: str) -> "Label":
        """A label in normal form: the schema's spelling, drug classes in a fixed order."""
        spelt = sorted(filter(None, map(canonical, values)), key=str.lower)
        return cls(tag, *(spelt or [""]))

    @classmethod
    def from_attributes(cls, tag: str, attributes: Mapping[str, str]) -> "Label":
        names = _VALUE_ATTRIBUTES.get(tag, ("indicator",))
        return cls.of(tag, *(attributes.get(name, "") for name in names))

    @classmethod
    def parse(cls, name: str) -> "Label":
        """Read `CAD:event` or its short form `event`. A bare `CAD` is a mention."""
        if "mention" in VALUES.get(name, ()):
            return cls(name, "mention")
        tag, _, values = name.rpartition(":")
        parts = values.split("+")
        if len(parts) <= 2 and (tag or canonical(parts[0]) != "mention"):
            label = cls.of(tag or _TAG_OF_VALUE.get(canonical(parts[0]), ""), *parts)
            if label.is_known:
                return label
        raise ValueError(f"{name!r} is not a label of the task")

    def __str__(self) -> str:
        return f"{self.tag}:{self.value}" + (f"+{self.second}" if self.second else "")

    @property
    def attributes(self) -> dict[str, str]:
        names = _VALUE_ATTRIBUTES.get(self.tag, ("indicator",))
        return dict(zip(names, (self.value, self.second), strict=False))

    @property
    def is_known(self) -> bool:
        values = VALUES.get(self.tag, ())
        pairs = self.tag == "MEDICATION" and self.second in values
        return self.value in values and (not self.second or pairs)

    @property
    def has_time(self) -> bool:
        return self.tag not in DEFAULTS

    @property
    def is_diagnosis(self) -> bool:
        return self.value in ("mention", "event", "test")

    @property
    def is_default(self) -> bool:
        return DEFAULTS.get(self.tag) == self.value

    @property
    def family(self) -> str:
        """Labels of one family compete for a span: all drug classes, all smoking statuses."""
        return self.tag if self.tag in _VALUE_ATTRIBUTES else f"{self.tag}:{self.value}"


LABELS = tuple(Label(tag, value) for tag, values in VALUES.items() for value in values)
