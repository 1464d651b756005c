"""Our diagnoses, and the everyday words and codes that mean them."""

import re
import unicodedata
from functools import lru_cache

from melanalysis.errors import MelanalysisError

NAMES = {
    "melanoma": "Melanoma",
    "nevus": "Nevus",
    "dysplastic-nevus": "Dysplastic nevus",
    "seborrheic-keratosis": "Seborrheic keratosis",
    "vascular": "Vascular",
    "bcc": "Basal cell carcinoma",
    "other-cancer": "Other cancer or precancer",
    "other": "Other",
}
CANCERS = ("bcc", "other-cancer")
BENIGN = tuple(diagnosis for diagnosis in NAMES if diagnosis not in ("melanoma", *CANCERS))

NEITHER = "neither melanoma nor seborrheic keratosis"
"""The third class of the three-way task whose tables mark only the other two: nevus."""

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


def words(text: str) -> str:
    """Lower-case words without accents, parted by single spaces."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", unicodedata.normalize("NFKD", text))
    plain = "".join(letter for letter in spaced.casefold().replace("æ", "ae") if not unicodedata.combining(letter))
    return " ".join(re.findall(r"[^\W_]+|\?", plain))


def is_unknown(text: str) -> bool:
    return words(text) in _UNKNOWN


def says_only_not_melanoma(text: str) -> bool:
    """Such a lesion is compared with melanoma, but may not be called benign."""
    return bool(re.search(rf"\b(?:{_NOT_MELANOMA})\b", words(text))) and diagnosis_of(text) == "other"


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


@lru_cache(maxsize=4096)
def says_only_diagnosis(text: str) -> bool:
    """True of "nodular melanoma" and "nevus images", but not of "melanoma study"."""
    known = "|".join([_NOT_MELANOMA, *_TERMS.values(), *_CODES.values(), _QUALIFIERS])
    return diagnosis_of(text) is not None and not re.sub(rf"\b(?:{known})\b", "", words(text)).strip()


def says_only_malignant(text: str) -> bool:
    """Such a lesion may or may not be a melanoma."""
    return bool(re.fullmatch(r"(?:skin )?(?:malignant|malignancy|cancers?|cancerous)", words(text)))


def stage_of(text: str) -> str:
    """``in situ``, ``invasive`` or nothing, as far as the words for a melanoma tell."""
    phrase = re.sub(r"\b(?:no|without) invasion", "", words(text))
    if re.search(r"(?<!non )\b(?:micro)?invasi(?:ve|on)\b", phrase):
        return "invasive"
    if re.search(r"\bin ?situ\b|\bp?tis\b|^mis$|lentigo maligna$|non ?invasive", phrase):
        return "in situ"
    # Only an invasive melanoma has a thickness.
    return "invasive" if re.search(r"\b(?:less|more) than \d|\d to \d[\d ]*mm|breslow \d|\bp?t[1-4]", phrase) else ""


def checked(name: str) -> str:
    """One of our diagnoses, from its name or an everyday word for it."""
    if diagnosis := (name if name in NAMES else diagnosis_of(name)):
        return diagnosis
    raise MelanalysisError(f"“{name}” is not a diagnosis. Choose from: {', '.join(NAMES)}.")


def compared_with(against: str) -> tuple[str, ...]:
    """The diagnoses that ``--against`` names."""
    presets = {"benign": BENIGN, "all": (*BENIGN, *CANCERS)}
    parts = [part.strip().casefold() for part in (against or "benign").split(",")]
    chosen = {diagnosis for part in parts for diagnosis in presets.get(part) or (checked(part),)}
    if "melanoma" in chosen:
        raise MelanalysisError("Melanoma cannot be compared with itself: leave it out of the comparison.")
    return tuple(diagnosis for diagnosis in NAMES if diagnosis in chosen)
