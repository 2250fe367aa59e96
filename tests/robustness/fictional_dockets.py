"""Fictional cases with something for every kind of edit, and models that each lean on one thing."""

import re

from sjp_audit.data.cases import Case, Cases
from sjp_audit.data.task import SWISS

FRENCH = (
    "Faits : A. A._, ressortissant portugais, habite l'immeuble de B._ depuis le 12 mars 2014. Le recourant l'a dit "
    "\"insalubre\". Par arrêt du 3 juin 2015, la Cour de justice du canton de Genève a rejeté l'appel d'A._."
)
GERMAN = "Gemäss Urteil 6B_12/2015 vom 3. Juni 2015 wohnt X._ an der Strasse. Er weiss, dass Herr Weiss «zahlt»."


def rows(count, docket_every=10):
    return [
        {
            "id": str(number),
            "language": "fr",
            "label": "approval" if number % 3 else "dismissal",
            "text": f"{FRENCH} Le loyer est de {number} fr."
            + (f" Voir la cause 4A_{number + 2}/2015." if number % docket_every == 0 else ""),
        }
        for number in range(count)
    ]


def cases(count, docket_every=10):
    return Cases(SWISS, tuple(Case(**row) for row in rows(count, docket_every)))


def approving(pattern):
    return lambda texts: [0.9 if re.search(pattern, text) else 0.2 for text in texts]


blind = approving("loyer")
odd_docket = approving(r"4A_\d*[13579]/")
letter_x = approving(r"X\._")
curly_and_quoted = approving(r"(?s)^(?=.*’)(?=.*[«“])|est\s+de\s+0\b")  # One approval, so that it is not constant.
