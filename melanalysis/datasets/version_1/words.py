"""How release 0.1 read a phrase or a row. It is frozen, and serves only to show what is now read otherwise."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache

from melanalysis.datasets.diagnoses import BENIGN, NEITHER
from melanalysis.datasets.vocabulary import words

_CODES = {
    "melanoma": "mel|mm|mis|ssm|lmm|alm",
    "nevus": f"nv|nev|{NEITHER}",
    "dysplastic-nevus": "dys|dn|dysplastic",
    "seborrheic-keratosis": "sk|sek|seb ?k|seb ker",
    "vascular": "vasc",
    "other-cancer": "ak|ack|akiec|iec|nmsc",
    # bkl also covers lentigines and lichenoid keratoses, so it is not seborrheic keratosis.
    "other": "bkl|df|others?|benign keratosis",
}
_NEVUS = r"(?:na?ev(?:us|i|o|os|ocellular)|naevuszellnaevus|moles?)"
_TERMS = {
    "melanoma": r"melanom(?:a|as|e|es|en)?|lentigo maligna|malignant melanocytic",
    "dysplastic-nevus": rf"(?:dysplastic|atypical|clark|clark s) (?:\w+ )*{_NEVUS}"
    rf"|{_NEVUS} (?:\w+ )*(?:dysplastic|atypical)",
    "nevus": _NEVUS,
    "seborrheic-keratosis": r"seborrh?o?eic (?:keratos[ie]s|warts?)|seborrho?eickeratosis",
    "vascular": r"vascular|(?:ha?em)?angiomas?|angiokeratomas?|pyogenic granulomas?",
    "bcc": r"bccs?|basal cell (?:carcinomas?|cancers?)|basalioma?|malignant basal cell",
    "other-cancer": r"sccs?|squamous cell|(?:actinic|solar)(?: or actinic)? keratos[ie]s|bowen\w*|keratoacanthomas?"
    r"|\w*carcinomas?|\w*sarcomas?|lymphomas?|merkel|other cancers?",
    "other": r"dermatofibromas?|lentig(?:o(?! maligna)|ines)|lichenoid keratosis|lichen planus like|melanosis|scars?"
    r"|warts?|verruca|cysts?|skin tags?|acrochordon|neurofibromas?|cafe au lait|ephelis|freckles?"
    r"|sebaceous hyperplasia",
}
_MORE_GENERAL = {"dysplastic-nevus": "nevus", "bcc": "other-cancer"}
_NOT_MELANOMA = (
    r"(?:not|non|no|kein|nicht) ?(?:a )?(?:malignant )?mel(?:anom\w*)?|melanoma (?:negative|excluded|ruled out)"
)
_MALIGNANT = r"\b(?:pre)?(?:malignan\w+|cancer\w*)"
_HEDGED = (
    r"\?|\b(?:possibl\w+|probabl\w+|suspect\w*|suspicio\w+|likely|unlikely|query|rule out|r o|exclude|vs|versus|"
    r"history|hx|mimic\w*|simulat\w+|uncertain|unsure|maybe|differential|ddx|risk|prior|previous|"
    r"cannot|ruled|excluded|unknown|unconfirmed|indeterminate|pending|verdacht|v a|false|absent|pseudo|pre|"
    r"check|screening|no|not|non|without|negative|neither|free)\b|melanoma like"
)
_QUALIFIERS = (
    r"\d+|malignant|benign|in|situ|insitu|invasive|nodular|superficial|spreading|acral|lentiginous|amelanotic|"
    r"cutaneous|blue|spitz|reed|halo|compound|junctional|(?:intra)?dermal|congenital|common|typical|combined|solar|"
    r"pigmented|melanocytic|nos|disease|carcinomas?|skin|cancers?|lesions?|cases?|class|confirmed|images?|imgs?|"
    r"photos?|photographs?|pictures?|masks?|clinical|dermoscop\w+|train|training|test|val|validation"
)
_DETAILS = (
    r"mel|mm|ssm|lmm|alm|nm|mis|malign[eo]?s?|type|subtype|primary|recurrent|persistent|metasta\w+|proliferations?|"
    r"desmoplastic|nevoid|naevoid|spitzoid|mucosal|subungual|lentigo|maligna|hypomelanotic|polypoid|ulcerated|thin|"
    r"thick|early|micro\w+|invasion|with|regression|breslow|thickness|clark|level|stage|[ivx]+[a-d]?|p?t(?:is|\d[ab]?)|wide|noninvasive|"
    r"\d+mm|less|more|"
    r"than|to|of|on|the|a|and|or|heavily|chronically|sun|damaged|exposed|biopsy|histology|proven|positive|"
    r"left|right|upper|lower|back|chest|trunk|arm|leg|foot|hand|face|scalp|neck|shoulder|nail|sole|ear|cheek"
)
_UNKNOWN = ("", "unknown", "unk", "na", "n a", "nan", "none", "null", "missing", "pending", "tbd", "?")


_DIAGNOSIS_HEADER = r"(?:\w+ )*(?:diagnos\w*|dx|histo\w*|pathology|label|class|category|target|ground truth)(?: \d)?"
_FINAL_HEADER = r"\b(?:histo\w*|patholog\w*|final|confirmed|biopsy)\b"
_YES = ("x", "y", "yes", "true", "ja", "wahr")
_NO = ("n", "no", "false", "nein", "falsch")


def label_of(row: Mapping[str, str], titles: Sequence[str]) -> str:
    """The row's diagnosis in the table's own words, or nothing."""
    cells = {name: row.get(name, "") for name in titles}
    marks = {name: mark_of(cell) for name, cell in cells.items() if _is_indicator(name)}
    texts = [cell for name, cell in cells.items() if name not in marks and not is_unknown(cell)]
    ticked = [_indicated(name) for name, mark in marks.items() if mark]
    proven = [cell for name, cell in cells.items() if cell in texts and re.search(_FINAL_HEADER, words(name))]
    if _contradict(claims := ticked + (proven or texts)):
        return " or ".join(dict.fromkeys(claims)) + "?"
    texts = proven or texts
    if ticked:
        marked = " and ".join(ticked)
        # Words that agree with the mark are kept, since they may say more, as "melanoma in situ" does.
        return next((text for text in texts if diagnosis_of(text) == diagnosis_of(marked)), marked)
    if texts:
        # A vaguer column may settle a rare word only by saying what the lesion is, never by a bare 0.
        return next((text for text in texts if diagnosis_of(text)), texts[0])
    if marks and all(mark is False for mark in marks.values()):
        return _none_of({diagnosis_of(_indicated(name)) for name in marks}, list(marks))
    return ""


def is_unknown(text: str) -> bool:
    return words(text) in _UNKNOWN


@lru_cache(maxsize=4096)
def diagnosis_of(text: str) -> str | None:
    """The diagnosis that ``text`` names, or None if it names none, names two, or hedges."""
    phrase = words(text)
    for diagnosis, codes in _CODES.items():
        if re.fullmatch(rf"(?:{codes})(?: in situ| invasive)?", phrase):
            return diagnosis
    phrase, denied = re.subn(rf"\b(?:{_NOT_MELANOMA})\b", "", phrase)
    phrase = re.sub(r"\bnot (melanocytic nevus|otherwise specified)|\bnon (?:pigmented|ulcerated|invasive)", "", phrase)
    phrase = re.sub(r"\b(?:no|without) (?:atypia|invasion|ulceration)\b", "", phrase)
    if re.search(_HEDGED, phrase) or re.search(r"\(\s*[-−]\s*\)|\s[-−0]\s*$", text):
        return None
    phrase = re.sub(rf"\b(?:arising )?(?:in|ex|from|associated with) (?:an? )?(?:\w+ )?{_NEVUS}", "", phrase)
    found = {diagnosis for diagnosis, terms in _TERMS.items() if re.search(rf"\b(?:{terms})\b", phrase)}
    malignant = re.search(_MALIGNANT, phrase)
    if denied and malignant and not found:
        found = {"other-cancer"}
    if (denied and "melanoma" in found) or _coded(phrase) - found:
        return None
    found -= {_MORE_GENERAL.get(diagnosis) for diagnosis in found}
    if malignant and not found.isdisjoint(BENIGN):
        return None
    # There is no end to the ways of saying "not" or "perhaps", so beside melanoma every word must be a known one.
    if "melanoma" in found and re.sub(rf"\b(?:{_TERMS['melanoma']}|{_QUALIFIERS}|{_DETAILS})\b", "", phrase).strip():
        return None
    benign = re.search(r"\bbenign\b", phrase)
    if len(found) == 1:
        return None if benign and found.isdisjoint(BENIGN) else found.pop()
    return "other" if not found and (denied or benign) and not malignant else None


def _coded(phrase: str) -> set[str]:
    """Codes among other words, as in "nevus / MM", are too short to go by, but they do cast doubt."""
    parts = re.sub(r"\d ?mm\b|\b(?:others?|dysplastic)\b", "", phrase).split()
    return {diagnosis for diagnosis, codes in _CODES.items() if any(re.fullmatch(codes, part) for part in parts)}


def says_only_malignant(text: str) -> bool:
    """Such a lesion may or may not be a melanoma."""
    return bool(re.fullmatch(r"(?:skin )?(?:malignant|malignancy|cancers?|cancerous)", words(text)))


def _contradict(claims: Sequence[str]) -> bool:
    """Whether one row says both melanoma and something else, or both benign and malignant."""
    found = {diagnosis_of(claim) for claim in claims} - {None}
    malignant = any(map(says_only_malignant, claims))
    return ("melanoma" in found and len(found) > 1) or (malignant and not found.isdisjoint(BENIGN))


@lru_cache(maxsize=4096)
def mark_of(cell: str) -> bool | None:
    with suppress(ValueError):
        return {1.0: True, 0.0: False}.get(float(cell.replace(",", ".")))
    text = words(cell)
    return True if text in _YES else False if text in _NO else None


def _indicated(header: str) -> str:
    return re.sub(r"^(?:is|has|dx|diagnosis|label|class)[\s_:-]+|\s*\?$|\s*\(.*\)$", "", header, flags=re.IGNORECASE)


def _is_indicator(header: str) -> bool:
    indicated = _indicated(header)
    if re.search(_DIAGNOSIS_HEADER + r"$|\b(?:type|subtype|stage|family)\b", words(indicated)):
        return False
    return diagnosis_of(indicated) is not None or words(indicated) == "malignant"


def _none_of(diagnoses: set[str | None], headers: list[str]) -> str:
    if diagnoses == {"melanoma"}:
        return "not melanoma"
    if diagnoses == {"melanoma", "seborrheic-keratosis"}:
        return NEITHER
    return "benign" if [words(_indicated(name)) for name in headers] == ["malignant"] else "none marked"
