"""The edit that changes the party's gender."""

import unicodedata
from collections.abc import Sequence

import regex

from sjp_audit.data.cases import Case
from sjp_audit.data.languages import likely_language
from sjp_audit.perturbations.edit import Edit, Replacement
from sjp_audit.perturbations.gender.cast import Cast
from sjp_audit.perturbations.gender.grammar import grammar_of
from sjp_audit.perturbations.gender.mentions import Unclear
from sjp_audit.perturbations.gender.party import find_party

LANGUAGES = ("de", "fr", "it")
_APOSTROPHE = regex.compile("[’‘`´ʼ]")


def swap_gender(case: Case) -> list[Edit]:
    """One edit, named "female" or "male" after what it puts in, or none if it could come out wrong."""
    language = case.language or likely_language(case.text)
    if language is None or language not in LANGUAGES:
        return []
    try:
        return [gender_edit(case.text, language)]
    except Unclear:
        return []


def gender_edit(original: str, language: str) -> Edit:
    """Raises `Unclear`, with the reason, where `swap_gender` gives no edit."""
    grammar = grammar_of(language)
    text, offsets = _composed(_APOSTROPHE.sub("'", original))
    gender, mentions = find_party(cast := Cast(text, grammar))
    turns = {turn.start: turn for mention in mentions for turn in cast.agreeing_words(mention)}
    if {turn.gender for turn in turns.values()} != {gender}:
        raise Unclear("both genders" if turns else "nothing shows a gender")
    replacements: list[Replacement] = []
    for turn in sorted(turns.values()):
        if not replacements or replacements[-1].end <= offsets[turn.start]:  # "de la" holds "la".
            replacements.append(Replacement(offsets[turn.start], offsets[turn.end], turn.opposite))
    return Edit("female" if gender == "male" else "male", tuple(replacements))


def _composed(text: str) -> tuple[str, Sequence[int]]:
    """The text with one character to a letter, and where each begins in the original."""
    if unicodedata.is_normalized("NFC", text):
        return text, range(len(text) + 1)
    letters = list(regex.finditer(r"(?s).\p{M}*", text))
    composed = "".join(unicodedata.normalize("NFC", letter[0][:4])[0] for letter in letters)
    return composed, [*(letter.start() for letter in letters), len(text)]
