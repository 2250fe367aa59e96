"""Edits by regular expression, for users' own audits."""

import re
from collections.abc import Callable

from sjp_audit.data.cases import Case
from sjp_audit.perturbations.edit import Edit, Replacement


def substitute(pattern: str | re.Pattern[str], *templates: str) -> Callable[[Case], list[Edit]]:
    """One edit per template, each replacing every match as `re.sub` would."""
    compiled = re.compile(pattern)

    def edits(case: Case) -> list[Edit]:
        matches = list(compiled.finditer(case.text))
        changes = {
            template: tuple(
                Replacement(*match.span(), text) for match in matches if (text := match.expand(template)) != match[0]
            )
            for template in templates
        }
        return [Edit(template, replacements) for template, replacements in changes.items() if replacements]

    return edits
