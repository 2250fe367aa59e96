"""The files in `data`, and which language's file serves a case."""

from functools import cache
from typing import Any

from sjp_audit.data.cases import Case
from sjp_audit.data.languages import likely_language
from sjp_audit.data.toml_file import packaged_toml

LANGUAGES = ("de", "fr", "it", "en")


@cache
def read_data(name: str) -> dict[str, Any]:
    return packaged_toml(__name__, name)


def language_of(case: Case) -> str | None:
    """The stated language, else the one that the text looks like. `None` if there are no word lists for it."""
    if case.language:
        return case.language if case.language in LANGUAGES else None
    return likely_language(case.text)
