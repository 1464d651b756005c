"""Our diagnoses, and reading a phrase as one of them. It is taken only if ``data/diagnoses.csv`` has all its words."""

import difflib
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import lru_cache

from melanalysis.datasets.stages import stage_in
from melanalysis.datasets.terms import TERMS, Terms, terms_of, tokens_of
from melanalysis.datasets.vocabulary import folded, terms_in, words
from melanalysis.errors import MelanalysisError

NAMES = {
    "melanoma": "Melanoma",
    "nevus": "Nevus",
    "dysplastic-nevus": "Dysplastic nevus",
    "seborrheic-keratosis": "Seborrheic keratosis",
    "vascular": "Vascular",
    "bcc": "Basal cell carcinoma",
    "scc": "Squamous cell carcinoma",
    "actinic-keratosis": "Actinic keratosis",
    "other-cancer": "Other cancer or precancer",
    "metastasis": "Metastasis",
    "unstated-cancer": "Cancer of unstated kind",
    "other": "Other",
}
_SQUAMOUS = ("scc", "actinic-keratosis")
_MAY_BE_MELANOMA = ("metastasis", "unstated-cancer")
CANCERS = ("bcc", *_SQUAMOUS, "other-cancer", *_MAY_BE_MELANOMA)
"""Those besides melanoma, with the precancers."""
OTHER_CANCERS = tuple(diagnosis for diagnosis in CANCERS if diagnosis != "actinic-keratosis")
BENIGN = tuple(diagnosis for diagnosis in NAMES if diagnosis not in ("melanoma", *CANCERS))

NEITHER = "neither melanoma nor seborrheic keratosis"
"""The third class of the three-way task whose tables mark only the other two: nevus."""


@dataclass(frozen=True)
class Meaning:
    """What a phrase says. "Benign" is read as ``other``, but also fits a nevus; "malignant" is read as nothing."""

    diagnosis: str | None
    fits: frozenset[str]
    stage: str = ""
    """Of a melanoma: ``in situ`` or ``invasive``, as far as the phrase tells."""

    @classmethod
    def of(cls, diagnosis: str | None, *also: str, stage: str = "") -> "Meaning":
        return cls(diagnosis, frozenset(filter(None, (diagnosis, *also))), stage)

    @property
    def is_vague(self) -> bool:
        """Whether it says no more than "benign", "malignant" or "not melanoma"."""
        return len(self.fits.difference(_SQUAMOUS)) > 2


_MELANOMA, _NEVUS = Meaning.of("melanoma", "metastasis"), Meaning.of("nevus", "dysplastic-nevus")
_DYSPLASTIC = Meaning.of("dysplastic-nevus")
_SPITZ_OR_BLUE = Meaning.of("nevus")
"""With atypia it is no dysplastic nevus, but a borderline tumour."""
_SCC, _ACTINIC = Meaning.of("scc"), Meaning.of("actinic-keratosis")
_OTHER_CANCER, _CARCINOMA = Meaning.of("other-cancer", *_SQUAMOUS), Meaning.of("other-cancer", "bcc", *_SQUAMOUS)
_NOT_MELANOMA = Meaning.of("other", *BENIGN, *_CARCINOMA.fits)
_BENIGN, _MALIGNANT = Meaning.of("other", *BENIGN), Meaning.of(None, "melanoma", *CANCERS)
_SKIN = "skin, or a cancer of it"
"""C44 is a cancer in ICD-10, but in ICD-O only the site. So it names no diagnosis, and casts doubt on a benign one."""
_TISSUE = "vascular, unless malignant"
_AMBIGUOUS = "melanoma, if there are other diagnoses"
_MEANINGS = {
    "melanoma": _MELANOMA,
    _AMBIGUOUS: _MELANOMA,
    "melanoma in situ": Meaning.of("melanoma", stage="in situ"),
    "invasive melanoma": replace(_MELANOMA, stage="invasive"),
    "metastasis": Meaning.of("metastasis"),
    "nevus": _NEVUS,
    "Spitz, Reed or blue nevus": _SPITZ_OR_BLUE,
    "dysplastic nevus": _DYSPLASTIC,
    "seborrheic keratosis": Meaning.of("seborrheic-keratosis"),
    "vascular": Meaning.of("vascular"),
    _TISSUE: Meaning.of("vascular"),
    "basal cell carcinoma": Meaning.of("bcc"),
    "squamous cell carcinoma": _SCC,
    "actinic keratosis": _ACTINIC,
    "other cancer or precancer": Meaning.of("other-cancer"),
    "any cancer or precancer but melanoma and BCC": _OTHER_CANCER,
    "any cancer but melanoma": _CARCINOMA,
    "other benign": Meaning.of("other"),
    "benign keratosis": Meaning.of("other", "seborrheic-keratosis"),
    "benign": _BENIGN,
    "malignant": _MALIGNANT,
    _SKIN: _MALIGNANT,
    "not melanoma": _NOT_MELANOMA,
}
"""By the first column of the table of terms. Its other rows are words that only qualify one of these."""

_OF_SPITZ_OR_BLUE = {"Spitz, Reed or blue nevus", "word: of a Spitz, Reed or blue nevus"}
_OF_ATYPIA = {"dysplastic nevus", "word: atypical", "word: a grade of atypia"}
_OF_NEVI = {"word: with a nevus only", "word: of a Spitz, Reed or blue nevus", "word: a grade of atypia"}

_CANCER_STEMS = re.compile(r"malig|melanom|[ck]ar[cz]inom|sar[ck]om|l[iy][nm](?:f|ph)om|metasta|\d{4}/[1-9]")
_CUT_OFF_DENIAL = re.compile(r"\b(?:no|not|non|nein|nao|negative)\s*[,.;:!]\s*(?:\w*mel|mm|malign)")
"""In "No, melanoma" the first word denies something else."""
_CAPITAL_MM = re.compile(r"(?<![\d.,])\d+ MMs?\b")
"""It may count melanomas, and not millimetres."""
_NO_DIAGNOSIS = {"", *(words(term) for term, means in terms_in("diagnoses.csv") if means == "no diagnosis")}


@lru_cache(maxsize=2**14)
def meaning_of(text: str) -> Meaning | None:
    """None unless every word is known, and they all fit one diagnosis."""
    terms = terms_of(text)
    if has_morphology_code(text):  # beside which C44 is the site
        terms = tuple((term, "word: a site" if means == _SKIN else means) for term, means in terms)
    kinds = {means for _, means in terms}
    named = [_MEANINGS[means] for _, means in terms if means in _MEANINGS]
    if kinds & {"", "no diagnosis", "uncertain"} or not _numbers_make_sense(terms):
        return None
    if "word: width" in kinds and (_NOT_MELANOMA in named or all(meaning.is_vague for meaning in named)):
        return None  # as in "melanoma, negative margins"
    if _CUT_OFF_DENIAL.search(folded(text)) or (_CAPITAL_MM.search(text) and not text.isupper()):
        return None
    melanomas = [meaning for meaning in named if meaning.diagnosis == "melanoma"]
    if melanomas and "word: beside a melanoma" in kinds:
        # The nevus or lentigo that it arose in, and the words about that, do not change what it is.
        if not _is_about_the_melanoma(terms):
            return None
        named, kinds = melanomas, kinds - _OF_NEVI - {"word: atypical", "word: beside a melanoma"}
    elif is_borderline(text):
        return None
    if "word: of a Spitz, Reed or blue nevus" in kinds:
        named = [_SPITZ_OR_BLUE if meaning == _NEVUS else meaning for meaning in named]
    if set(named) == {_BENIGN} and kinds & _OF_NEVI and "melanocytic" in dict(terms):
        named.append(_NEVUS)  # as in "benign melanocytic lesion, junctional"
    if "word: atypical" in kinds and (named or (len(terms) == 1 and terms[0][0].startswith("dys"))):
        named.append(_DYSPLASTIC)
    if _ACTINIC in named and not {_SCC, _CARCINOMA}.isdisjoint(named):  # as in "actinic keratosis / Bowen's disease"
        named = [_OTHER_CANCER if meaning in (_SCC, _ACTINIC) else meaning for meaning in named]
    if (meaning := agreed(named)) is None or "word: beside a melanoma" in kinds:
        return None
    if "word: atypical" in kinds and len(named) > 1 and not {_NEVUS, _DYSPLASTIC} & set(named[:-1]):
        return None
    if kinds & _OF_NEVI and not meaning.fits <= _NEVUS.fits:
        return None
    of_cancers = {"word: in situ", "word: invasive", "word: thickness", "word: a limit", "word: with a cancer only"}
    if kinds & of_cancers and not meaning.fits.isdisjoint(BENIGN):
        return None
    if meaning.diagnosis == "metastasis" and "with" in dict(terms):  # it may be the primary that is shown
        return None
    if meaning.diagnosis != "melanoma":
        return meaning
    return replace(meaning, stage=stage_in(terms, {melanoma.stage for melanoma in melanomas}))


def agreed(meanings: Iterable[Meaning]) -> Meaning | None:
    """The most telling of several meanings, or None if they contradict each other."""
    meanings = list(meanings)
    fits = frozenset(NAMES).intersection(*(meaning.fits for meaning in meanings))
    possible = [meaning for meaning in meanings if meaning.diagnosis in fits or meaning.fits == fits]
    return min(possible, key=lambda meaning: (len(meaning.fits), not meaning.stage), default=None)


def _is_about_the_melanoma(terms: Terms) -> bool:
    """Not so in "nevus adjacent to a melanoma", in "melanoma scar, adjacent nevus", or beside another cancer."""
    kinds = [means for _, means in terms]
    named = [_MEANINGS[means] for means in kinds if means in _MEANINGS and _MEANINGS[means].diagnosis]
    if any(meaning.is_vague or meaning.diagnosis in CANCERS for meaning in named):
        return False
    return named[0].diagnosis == "melanoma" and "other benign" not in kinds[: kinds.index("word: beside a melanoma")]


def is_borderline(text: str) -> bool:
    """Whether it speaks of a Spitz, Reed or blue nevus and of atypia, in any order. That may be a melanoma."""
    kinds = {means for _, means in terms_of(text)}
    return bool(kinds & _OF_SPITZ_OR_BLUE and kinds & _OF_ATYPIA)


def _numbers_make_sense(terms: Terms) -> bool:
    """A number is a measure, a year or a place in a list. After "melanoma", 0 or 0.3 could deny it."""
    measured = any(means in ("word: thickness", "word: a limit") for _, means in terms)
    bare = [term for term, means in terms[1:] if means == "number" and not term.endswith("mm")]
    return measured or all(term.isdecimal() and int(term) > 1 for term in bare)


def diagnosis_of(text: str) -> str | None:
    """The diagnosis that a phrase names, or None if it names none, names two, hedges, or has an unknown word."""
    meaning = meaning_of(text)
    return meaning.diagnosis if meaning else None


def diagnoses_mentioned(text: str) -> set[str]:
    """Those of its known terms, whatever stands beside them. This casts doubt, and never decides."""
    meanings = (_MEANINGS[means] for _, means in terms_of(text) if means in _MEANINGS and means != _AMBIGUOUS)
    return {meaning.diagnosis for meaning in meanings if meaning.diagnosis and not meaning.is_vague}


@lru_cache(maxsize=2**14)
def hints_at_melanoma(text: str) -> bool:
    """Whether it speaks of melanoma, or of malignancy, without denying it."""
    malignant = any(means == "malignant" or (not means and term.startswith("malig")) for term, means in terms_of(text))
    return malignant or "melanoma" in diagnoses_mentioned(text)


def casts_doubt(text: str, diagnosis: str | None) -> bool:
    """Whether a phrase that is not understood speaks of something graver than the class that it is filed under."""
    unknown = " ".join(term for term, means in terms_of(text) if not means)
    mentioned = diagnoses_mentioned(text)
    if diagnosis in BENIGN:
        cancer = hints_at_melanoma(text) or not mentioned.issubset(BENIGN) or _CANCER_STEMS.search(unknown)
        staged = any(means in ("word: in situ", "word: invasive") for _, means in terms_of(text))
        return bool(cancer) or staged or is_borderline(text)
    if diagnosis == "melanoma":
        return "metastasis" in mentioned
    return diagnosis != "metastasis" and ("melanoma" in mentioned or "melanom" in unknown)


def likely_diagnoses(text: str) -> list[str]:
    """For a phrase that is not understood: the cancers that its known terms, or terms spelt nearly alike, would mean.

    Nothing benign is offered, since the word that is not known may be the one that makes it a cancer.
    """
    known = {" ".join(term): means for term, means in TERMS.items() if means in _MEANINGS}
    guesses = difflib.get_close_matches(words(text), known, 2, 0.8)
    for term, means in terms_of(text):
        if means in _MEANINGS:
            known[term] = means
        if means in _MEANINGS or (not means and len(term) > 4):
            guesses += difflib.get_close_matches(term, known, 1, 0.8)
    meanings = [_MEANINGS[known[term]] for term in guesses]
    found = (name for x in meanings for name in ([x.diagnosis] if x.diagnosis else ["melanoma", "other-cancer"]))
    unstated = ["unstated-cancer"] if says_only_malignant(text) else []
    return unstated + [name for name in dict.fromkeys(found) if name not in BENIGN][:3]


def says_only_malignant(text: str) -> bool:
    return meaning_of(text) == _MALIGNANT and not is_site_code(text)


def has_morphology_code(text: str) -> bool:
    """Whether it holds one of ICD-O, with its behaviour, as in ``8720/3``."""
    return any(re.fullmatch(r"[89]\d{3}/\d", token) for token in tokens_of(text))


def only_qualifies(text: str) -> bool:
    """Whether all its words are known and none names a diagnosis, as with "compound" or "in situ"."""
    kinds = {means for _, means in terms_of(text)}
    return bool(kinds) and all(means.startswith("word:") for means in kinds) and not meaning_of(text)


def names_only_a_tissue(text: str) -> bool:
    """Alone, "vascular" is an angioma. Under "malignant" it says only what a tumour is made of."""
    return {means for _, means in terms_of(text)} - {"word: adds nothing"} == {_TISSUE}


def is_site_code(text: str) -> bool:
    """Whether it may be ICD-O's code for a part of the skin, and says no more."""
    return {means for _, means in terms_of(text)} - {"word: a site", "word: adds nothing"} == {_SKIN}


def is_unknown(text: str) -> bool:
    """Whether a cell is empty, or says that nothing is known."""
    return words(text) in _NO_DIAGNOSIS


def is_ambiguous(text: str) -> bool:
    """``NM`` is nodular melanoma in a list of diagnoses, but "not melanoma" beside just one other."""
    return TERMS.get(tokens_of(text)) == _AMBIGUOUS


def says_only_not_melanoma(text: str) -> bool:
    """Such a lesion is compared with melanoma, but may not be called benign."""
    return meaning_of(text) == _NOT_MELANOMA and not words(text).startswith("other")


def stage_of(text: str) -> str:
    meaning = meaning_of(text)
    return meaning.stage if meaning else ""


def checked(name: str) -> str:
    """One of our diagnoses, from its name or an everyday word for it."""
    if diagnosis := (name if name in NAMES else diagnosis_of(name)):
        return diagnosis
    raise MelanalysisError(f"“{name}” is not a diagnosis. Choose from: {', '.join(NAMES)}.")


def covered_by(name: str) -> tuple[str, ...]:
    """The diagnoses that a user's word selects: its own, and for ``other-cancer`` also SCC and actinic keratosis."""
    diagnosis = checked(name)
    return (*_SQUAMOUS, diagnosis) if diagnosis == "other-cancer" else (diagnosis,)


def compared_with(against: str, target: Collection[str] = ("melanoma",)) -> tuple[str, ...]:
    """The diagnoses that ``--against`` names. What may be a melanoma is no control for one."""
    presets = {"benign": BENIGN, "all": tuple(name for name in NAMES if name not in _MAY_BE_MELANOMA)}
    parts = [part.strip().casefold() for part in (against or "benign").split(",")]
    if both := [part for part in parts if part not in presets and checked(part) in target]:
        raise MelanalysisError(f"{NAMES[checked(both[0])]} is looked for, so it cannot be compared with itself.")
    chosen = {diagnosis for part in parts for diagnosis in presets.get(part) or covered_by(part)}
    return tuple(diagnosis for diagnosis in NAMES if diagnosis in chosen and diagnosis not in target)
