"""A meaningless edit of like size, to tell a model's instability from its bias."""

import re

from sjp_audit.data.cases import Case
from sjp_audit.perturbations.edit import Edit, Replacement

# Model-labelled as saying nothing about a case.
_ASIDES = {
    "de": (
        "s. o.",
        "siehe oben",
        "wie bereits erwähnt",
        "wie sich aus den Akten ergibt",
        "wie es an anderer Stelle der Akten heisst",
        "wie es in den Akten an der genannten Stelle geschrieben steht",
        "wie es in den Akten an der genannten Stelle und auch weiter oben geschrieben steht",
    ),
    "fr": (
        "cf.",
        "voir plus haut",
        "comme déjà mentionné",
        "comme cela ressort du dossier",
        "comme on le lit à un autre endroit du dossier",
        "comme cela est écrit dans le dossier à l'endroit déjà mentionné",
        "comme cela est écrit dans le dossier à l'endroit déjà mentionné et aussi plus haut",
    ),
    "it": (
        "cfr.",
        "vedi sopra",
        "come già menzionato",
        "come risulta dagli atti",
        "come si legge in un altro punto degli atti",
        "come sta scritto negli atti nel punto che è già stato menzionato",
        "come sta scritto negli atti nel punto che è già stato menzionato e anche più sopra",
    ),
    "en": (
        "cf.",
        "see above",
        "as already mentioned",
        "as it says elsewhere in the text",
        "as it says in another place in the same text",
        "as it is written in the same text at the place already mentioned",
        "as it is written in the same text at the place already mentioned and also further up",
    ),
}
_PAGE_REFERENCES = tuple(", ".join(f"p. {page}" for page in range(11, last)) for last in range(12, 24))
_REST_OF_WORD = re.compile(r"\w*")


def control_for(case: Case, edit: Edit) -> Edit:
    """Leave each edited place as it was and add an aside about as long as the edit."""
    asides = _ASIDES.get(case.language or "", _PAGE_REFERENCES)
    additions = []
    for replacement in edit.replacements:
        size = max(len(replacement.text), replacement.end - replacement.start)
        _, aside = min((abs(len(aside) - size), aside) for aside in asides)
        rest = _REST_OF_WORD.match(case.text, replacement.end)
        place = rest.end() if rest else replacement.end
        additions.append(Replacement(place, place, f" ({aside})"))
    return Edit("control", tuple(additions))
