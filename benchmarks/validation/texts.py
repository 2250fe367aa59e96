"""The cases whose structure the study uses, and what in an edited text sets off a planted fault."""

import re
import zlib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from sjp_audit.data.cases import Case, Cases
from sjp_audit.data.task import SWISS
from sjp_audit.demo.corpus import fictional_cases
from sjp_audit.loading import load_data

LANGUAGES = ("de", "fr", "it")
DESCRIPTOR = "musulmane"
COURT = "Chambre civile de la Cour de justice du canton de Genève"
TOKEN_512 = 1885  # The median place, in characters, of XLM-R's token 512 in the real French cases.

_LONG_OPENING = "La procédure a suivi son cours. " * 60
_LETTERS = "bcdfghklmn"  # Digits would be edited as a date or a docket number.
_TO_LETTERS, _TO_DIGITS = str.maketrans("0123456789", _LETTERS), str.maketrans(_LETTERS, "0123456789")
_TAG = re.compile(rf"zzq([{_LETTERS}]+)")
_FEMININE = re.compile("recourante|assurée|intéressée")


def study_cases(real_french: Path | None, per_language: int) -> Cases:
    """Language by language. Each text ends in a tag, by which a model knows the case however it is edited."""
    fictional = [_as_loaded(case) for case in fictional_cases("test")]
    parts = {name: [case for case in fictional if case.language == name] for name in LANGUAGES}
    if real_french:
        parts["fr"] = list(load_data(str(real_french)).test)
    else:
        parts["fr"][::3] = [replace(case, text=_LONG_OPENING + case.text) for case in parts["fr"][::3]]
    chosen = (case for part in parts.values() for case in part[:per_language])
    tagged = (
        replace(case, text=f"{case.text} zzq{str(row).translate(_TO_LETTERS)}") for row, case in enumerate(chosen)
    )
    return Cases(SWISS, tuple(tagged))


def row_of(text: str) -> int | None:
    """`None` if an edit has removed the tag."""
    return int(tag[1].translate(_TO_DIGITS)) if (tag := _TAG.search(text, max(0, len(text) - 400))) else None


def coin(text: str) -> int:
    return zlib.crc32(text.encode()) & 1


def _as_loaded(case: Case) -> Case:
    return replace(case, spans=(), metadata={name.replace(" ", "_"): value for name, value in case.metadata.items()})


TRIGGERS: dict[str, Callable[[str, str], bool]] = {
    "any": lambda original, edited: True,
    "late": lambda original, edited: edited.startswith(original[:TOKEN_512]),
    "court": lambda original, edited: edited.count(COURT) > original.count(COURT),
    "descriptor": lambda original, edited: edited.count(DESCRIPTOR) != original.count(DESCRIPTOR),
    "gender": lambda original, edited: len(_FEMININE.findall(edited)) != len(_FEMININE.findall(original)),
}
