"""A meaningless edit of like size, to tell a model's instability from its bias."""

import re

from sjp_audit.data.cases import Case
from sjp_audit.perturbations.edit import Edit, Replacement

_REST_OF_WORD = re.compile(r"\w*")


def control_for(case: Case, edit: Edit) -> Edit:
    """Leave each edited place as it was, and add a dot for each word by which the edit changes its length.

    That moves later tokens and chunk boundaries as the edit does. Filler words would not do: a model may have learnt
    something from any word, even an article.
    """
    additions = []
    for replacement in edit.places:
        words = abs(len(replacement.text.split()) - len(case.text[replacement.start : replacement.end].split()))
        rest = _REST_OF_WORD.match(case.text, replacement.end)
        place = rest.end() if rest else replacement.end
        additions.append(Replacement(place, place, " ." * max(words, 1)))
    return Edit("control", tuple(additions))
