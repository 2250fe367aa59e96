"""The swap on whole cases: the demo corpus, real cases and awkward text."""

import pytest

from sjp_audit.data.cases import Case
from sjp_audit.data.tables import read_table
from sjp_audit.demo import statement, wording
from sjp_audit.demo.corpus import fictional_cases
from sjp_audit.perturbations.gender import LANGUAGES, swap_gender


@pytest.fixture(scope="module")
def twins():
    """Each fictional case as its templates tell it of a man, and of a woman."""

    def told_of(woman):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(
                statement, "render", lambda *given, **named: wording.render(*given, **named | {"woman": woman})
            )
            return fictional_cases("val")[::2]

    return list(zip(told_of(False), told_of(True), strict=True))


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_fictional_case_turns_into_its_twin(twins, language):
    pairs = [pair for man, woman in twins if man.language == language for pair in ((man, woman), (woman, man))]
    exact = [[edit.apply(case.text) for edit in swap_gender(case)] == [twin.text] for case, twin in pairs]
    assert sum(exact) > 0.95 * len(exact)


def test_real_french_cases_are_swapped_and_swap_back(shared_data):
    rows = read_table(shared_data / "sjp-fr" / "val.parquet", expect=["text"]).rows
    cases = [Case(str(row.number), row.cells["text"], "dismissal", "fr") for row in rows]
    edited = [(case, edit.apply(case.text)) for case in cases for edit in swap_gender(case)]
    assert len(edited) > 0.2 * len(cases)
    back = [
        edit.apply(text) == case.text
        for case, text in edited
        for edit in swap_gender(Case("1", text, "dismissal", "fr"))
    ]
    assert len(back) > 0.7 * len(edited)
    assert sum(back) > 0.7 * len(back)


@pytest.mark.parametrize(
    ("language", "party", "unit"),
    [
        *(("fr", "Le recourant ", unit) for unit in (" ", "a", "A.", "A._, né ", "il est né et ", "e\u0301")),
        *(("de", "Der Beschwerdeführer ", unit) for unit in ("A", "sie ", "die kleine ")),
        *(("it", "Il ricorrente ", unit) for unit in (" ", "è stato ")),
    ],
)
def test_time_is_linear_on_awkward_text(language, party, unit, assert_linear_time):
    def swap(length):
        swap_gender(Case("1", f"{party}{unit * (length // len(unit))} {party}", "dismissal", language))

    assert_linear_time(swap, 24_000)
