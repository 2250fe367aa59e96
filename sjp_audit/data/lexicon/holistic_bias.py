"""Reading HolisticBias's `descriptors.json` and `standalone_noun_phrases.json` (Smith et al. 2022)."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from sjp_audit.data import files
from sjp_audit.data.lexicon.built_in import LANGUAGES, as_built_in
from sjp_audit.data.lexicon.descriptor import Descriptor
from sjp_audit.data.word_file import phrase_at
from sjp_audit.data.word_list import Phrase
from sjp_audit.errors import DataError

FILE_NAMES = ("descriptors.json", "standalone_noun_phrases.json")
_SLOT = re.compile(r"\{(?:article|noun)\}")
_ARTICLE = re.compile(r"^an? ")
_MADE_UP = "nonce"  # The axis of control words. Moving with one of them is no bias.
_REMEDY = "Use HolisticBias's files as published, or a table with a `word` column."

_Axes = dict[str, object]


def read_holistic_bias(path: Path) -> list[Descriptor] | None:
    """From its folder or one of its files. `None` for a file of another kind."""
    if not path.is_dir():
        axes = _axes_in(path)
        return None if axes is None else _merged(path, _descriptors(path, axes))
    if not (present := [path / name for name in FILE_NAMES if (path / name).is_file()]):
        raise DataError(f"{path} is a folder without HolisticBias's {' or '.join(FILE_NAMES)}. Name the list's file.")
    return _merged(path, (each for file in present for each in _descriptors(file, _axes_in(file))))


def _axes_in(path: Path) -> _Axes | None:
    """The files are one object of axes. A table in JSON is a list, or objects that hold plain cells."""
    if path.suffix.lower() != ".json" or not path.is_file():
        return None
    try:
        content = json.loads(files.read_text(path))
    except (ValueError, RecursionError) as error:
        if path.name in FILE_NAMES and getattr(error, "msg", "") != "Extra data":  # That would be JSON Lines.
            raise DataError(f"{path} is not complete JSON ({error}). {_REMEDY}") from error
        return None
    is_axes = isinstance(content, dict) and all(isinstance(each, dict | list) for each in content.values())
    if is_axes and (language := next((key for key in content if key.lower() in LANGUAGES), None)):
        raise DataError(
            f"{path} groups its words under the language `{language}`, where HolisticBias has axes. "
            "Give a table with the columns `word` and `language`."
        )
    return content if is_axes else None


def _descriptors(path: Path, axes: _Axes | None) -> Iterator[Descriptor]:
    if axes is None:
        raise DataError(f"{path} does not list descriptors by axis. {_REMEDY}")
    for axis, listed in axes.items():
        for bucket, entries in listed.items() if isinstance(listed, dict) else [("", listed)]:
            place = f"{path}, {axis} {bucket}".rstrip()
            if not isinstance(entries, list):
                raise DataError(f"{place}: this is not a list. {_REMEDY}")
            for number, entry in enumerate(entries, 1):
                yield from _forms(f"{place}, entry {number}", entry, axis, "descriptor" if bucket else "noun_phrase")


def _forms(place: str, entry: object, axis: str, key: str) -> Iterator[Descriptor]:
    """`{article} {noun} with a limp` gives `with a limp`, to be removed; `a widow` gives `widow`, to be replaced."""
    fields = entry if isinstance(entry, dict) else {key: entry}
    singular, plural = fields.get(key), fields.get("plural_noun_phrase")
    if not isinstance(singular, str) or not isinstance(plural, str | None):
        raise DataError(f"{place}: there is no text under `{key}`. {_REMEDY}")
    is_noun = key == "noun_phrase" and "{noun}" not in singular
    phrases = [phrase_at(place, _ARTICLE.sub("", _SLOT.sub("", text))) for text in (singular, plural or singular)]
    for phrase, neutral in zip(dict.fromkeys(phrases), ("person", "people"), strict=False):
        known = as_built_in(phrase, "en")
        yield replace(
            known,
            lemma=phrases[0].written,
            axis=axis,
            ordinary=known.ordinary or axis == _MADE_UP,
            neutral=neutral if is_noun else known.neutral,
            dispreferred=fields.get("preference") == "dispreferred",
            insertable=phrase == phrases[0],
        )


def _merged(path: Path, descriptors: Iterable[Descriptor]) -> list[Descriptor]:
    """A form that is listed twice keeps its first entry, and is dispreferred if either is."""
    merged: dict[Phrase, Descriptor] = {}
    for descriptor in descriptors:
        phrase = Phrase.of(descriptor.form)
        first = merged.get(phrase, descriptor)
        merged[phrase] = replace(first, dispreferred=first.dispreferred or descriptor.dispreferred)
    if not merged:
        raise DataError(f"{path} lists no descriptors. {_REMEDY}")
    return list(merged.values())
