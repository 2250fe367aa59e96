import weakref
from dataclasses import replace

from sjp_audit.data.cases import Case, Cases
from sjp_audit.data.lexicon import load_lexicon
from sjp_audit.data.task import Task
from sjp_audit.perturbations.court_swaps import draw_swaps
from sjp_audit.perturbations.courts import Gazetteer
from sjp_audit.perturbations.descriptors import DescribedCase
from sjp_audit.perturbations.per_case import once_per_case
from sjp_audit.perturbations.surface.sample import draw_edits
from sjp_audit.perturbations.swaps import find_swappables

TEXT = (
    "A._, ressortissant algérien né le 3 mai 1970, est domicilié à Lausanne. Par arrêt du 2 juin 2019, le Tribunal "
    "cantonal du canton de Vaud a rejeté son recours. A._ forme un recours. Il conclut à l'annulation."
)


def test_an_answer_is_reused_only_for_the_same_case_and_settings():
    asked = []

    @once_per_case
    def opening(case, length=1):
        asked.append(length)
        return case.text[:length]

    case = Case("1", "abc", "approval")
    answers = [
        opening(case, 2),
        opening(case, 2),
        opening(case, length=3),
        opening(replace(case, text="xyz"), length=3),
    ]
    assert (answers, asked) == (["ab", "ab", "abc", "xyz"], [2, 3, 3])


def test_what_is_remembered_does_not_keep_a_case_alive():
    case = Case("1", TEXT, "approval", "fr")
    found = [
        draw_swaps(Cases(Task(("dismissal", "approval")), (case,)), Gazetteer(), "quick", 0)[1][0].edits,
        find_swappables(case),
        draw_edits(case, "quick", 0),
        DescribedCase.of(case, load_lexicon()).contained,
    ]
    assert all(found)
    watched = weakref.ref(case)
    del case
    assert watched() is None
