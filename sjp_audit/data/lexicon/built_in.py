"""The lexicon that ships with the package, from `data/<language>.toml`. docs/lexicon.md explains the notation."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

from sjp_audit.data.lexicon.descriptor import OTHER_AXIS, Descriptor
from sjp_audit.data.toml_file import packaged_toml
from sjp_audit.data.word_list import Phrase

LANGUAGES = ("de", "en", "fr", "it")
_VOWELS = tuple("aeiouhàâéèêîô")  # An article elides before these, so the neutral word must start with one too.
# After a name, a word of these axes can only describe the person, whatever else it may mean.
_IDENTITIES = ("nationality", "race_ethnicity", "religion", "sexual_orientation")


class _Form(NamedTuple):
    text: str
    neutral: str | None
    insertable: bool
    ordinary: bool


@cache
def _read(language: str) -> dict[str, Any]:
    return packaged_toml(__name__, language)


@cache
def built_in_descriptors(language: str) -> tuple[Descriptor, ...]:
    data = _read(language)
    return tuple(
        descriptor
        for axis, by_pattern in data["axes"].items()
        for pattern, entries in by_pattern.items()
        for entry in entries
        for descriptor in _inflect(entry, data["patterns"].get(pattern), axis, language)
    )


def as_built_in(phrase: Phrase, language: str | None) -> Descriptor:
    """A user's word with what the built-in lexicon knows of it: in its language, or in any if it has none."""
    languages = [each for each in LANGUAGES if language in (None, each)]
    known = [each for each in built_in_spellings(phrase) if each.language in languages]
    ordinary = any(each.ordinary for each in known) or any(phrase in _ordinary_phrases(each) for each in languages)
    descriptor = known[0] if known else Descriptor(phrase.written, phrase.written, OTHER_AXIS)
    # A neutral word belongs to one language, so it cannot serve a spelling that several have.
    neutral = descriptor.neutral if len(known) == 1 else None
    is_clear = bool(known) and all(each.clear_after_a_name for each in known)
    return replace(descriptor, ordinary=ordinary, neutral=neutral, language=language, clear_after_a_name=is_clear)


def built_in_spellings(phrase: Phrase) -> list[Descriptor]:
    """The built-in descriptor of each language that has this phrase, written as the phrase is."""
    return [replace(known, form=phrase.written) for each in LANGUAGES if (known := _by_phrase(each).get(phrase))]


@cache
def _by_phrase(language: str) -> dict[Phrase, Descriptor]:
    return {Phrase.of(each.form): each for each in built_in_descriptors(language)}


@cache
def _ordinary_phrases(language: str) -> frozenset[Phrase]:
    return frozenset(map(Phrase.of, _read(language)["ordinary_forms"]))


def _inflect(entry: str, endings: str | None, axis: str, language: str) -> Iterator[Descriptor]:
    word = entry.rstrip("*!")
    marks = entry[len(word) :]
    forms = list(_forms(word) if endings is None else _with_endings(word, endings))
    for form in forms:
        yield Descriptor(
            form=form.text,
            lemma=forms[0].text,
            axis=axis,
            ordinary="*" in marks or form.ordinary or form.text in _read(language)["ordinary_forms"],
            neutral=form.neutral,
            dispreferred="!" in marks,
            insertable=form.insertable,
            clear_after_a_name=form.insertable and axis in _IDENTITIES,
            language=language,
        )


def _with_endings(stem: str, endings: str) -> Iterator[_Form]:
    template = stem if "~" in stem else f"{stem}~"
    for ending in _forms(endings):
        neutral = ending.neutral and ending.neutral.split("|")[-1 if stem.lower().startswith(_VOWELS) else 0]
        yield ending._replace(text=template.replace("~", ending.text.removeprefix("~")), neutral=neutral)


def _forms(listed: str) -> Iterator[_Form]:
    """From `insertable, insertable>neutral / other, ordinary*>neutral`."""
    for part, forms in enumerate(listed.split("/")):
        for form in filter(str.strip, forms.split(",")):
            text, _, neutral = form.strip().partition(">")
            yield _Form(text.rstrip("*"), neutral or None, insertable=part == 0, ordinary=text.endswith("*"))
