"""People other than the patient. The groups of a match say how they are related."""

import re

from preprocess.patterns import WORD_START, lazy

_MEN = r"father|dad|fa|brothers?|bro|sons?|male relative"
_WOMEN = r"mother|mom|mum|sisters?|sis|daughters?|female relative"
_DISTANT = (
    r"(?:grand|step|half|god)[- ]?(?:father|mother|parent|pa|ma|dad|son|daughter|brother|sister)s?"
    r"|(?:father|mother|brother|sister|son|daughter)[- ]in[- ]law|[mp]g[fm]|uncles?|aunts?|cousins?"
    r"|(?:adoptive|foster) \w+|roommate|donor|nephews?|nieces?|husband|wife|spouse|partner|friend"
    r"|neighbou?r|co-?worker"
    rf"|(?:father|mother|dad|mom|mum|wife|husband|brother|sister|son|daughter)"
    rf"'s (?:{_MEN}|{_WOMEN})"
)
_NAMED = (
    rf"{WORD_START}(?:(?P<distant>{_DISTANT})|(?P<man>{_MEN})|(?P<woman>{_WOMEN})"
    r"|(?P<either>parents?|siblings?|twin|child|first[- ]degree relatives?))\b"
    r"(?! of (?:\d\d?\b(?! ?-?y)|(?:one|two|three|four|five|six|twins)\b))"  # the patient's role
)
RELATIVE = lazy(
    rf"{_NAMED}|(?-i:\b(?P<initial>[FMB])(?=[:-]| (?:-|d\.|died|had|MI|CABG|CAD|IHD|w/)))",
    re.IGNORECASE,
)
LOWER_RELATIVE = lazy(_NAMED)  # several times faster, for text in lower case
