from dataclasses import replace

import numpy as np
import pytest

import planted
from sjp_audit.data.cases import Cases, Insertion
from sjp_audit.data.task import Task
from sjp_audit.errors import NotAssessable
from sjp_audit.loading import load_model
from sjp_audit.measures.draw import Draw, first_by_lot
from sjp_audit.measures.edit_effect import effect_of_edits
from sjp_audit.measures.lower_court import insert_lower_courts
from sjp_audit.measures.robustness import measure_robustness
from sjp_audit.perturbations.edit import Edit

CASES = planted.cases(fr=300)


def appending(case, *words):
    return [Edit.between(case.text, f"{case.text} {word}", name=word) for word in words]


def keys(cases):
    return {case.key for case in cases}


def test_each_round_holds_the_one_before_whatever_the_order_of_rows():
    backwards = replace(CASES, items=CASES.items[::-1])
    assert keys(first_by_lot(CASES, 20, 0)) == keys(first_by_lot(backwards, 20, 0)) < keys(first_by_lot(CASES, 40, 0))
    assert keys(first_by_lot(CASES, 20, 0)) == keys(sorted(CASES, key=lambda case: case.lot(0))[:20])
    assert keys(first_by_lot(CASES, 20, 0)) != keys(first_by_lot(CASES, 20, 1))


def test_a_round_scores_only_its_own_cases():
    scored = []
    model = load_model(lambda texts: scored.extend(texts) or planted.honest(texts))
    effect = insert_lower_courts(model, CASES, most_cases=20)
    assert effect.flip_rate.estimate.n == 20
    assert len({text.partition(",")[0] for text in scored}) == 20


def test_a_rare_kind_of_edit_is_measured_whole_without_entering_the_overall_figure():
    rare = sorted(CASES, key=lambda case: case.lot(0))[-10:]
    edits = [appending(case, "common", *["rare"] * (case in rare)) for case in CASES]
    model = load_model(lambda texts: np.where(["rare" in text for text in texts], 0.5, planted.honest(texts)))
    draw = Draw(model, CASES, edits, 40, 0)
    parts = list(draw.parts([edit.name for own in edits for edit in own]))
    assert [(name, trials.case_count, is_whole) for name, trials, is_whole in parts] == [
        ("common", 40, False),
        ("rare", 10, True),
    ]
    assert parts[1].trials.shift.all()
    assert (draw.effect.mean_abs_shift.value, draw.effect.mean_abs_shift.is_whole) == (0, False)


@pytest.mark.parametrize(("missed", "is_near"), [(0, False), (50, True)])
def test_nearly_a_fifth_missed_is_flagged(missed, is_near):
    edits = [appending(case, "word") if number >= missed else [] for number, case in enumerate(CASES)]
    flips = effect_of_edits(load_model(planted.honest), CASES, edits).flip_rate
    assert (flips.doubt, flips.is_nearly_doubted) == (None, is_near)


def test_copies_of_a_text_are_drawn_one_by_one():
    copies = replace(CASES, items=tuple(replace(case, id=f"{case.id}-{n}") for case in CASES[:30] for n in range(10)))
    drawn = first_by_lot(copies, 30, 0)
    assert len(set(drawn.texts)) > 15
    assert keys(drawn) == keys(first_by_lot(replace(copies, items=copies.items[::-1]), 30, 0))


def with_courts_in(places):
    """Cases of another task, of which those at these places in the draw name a court."""
    bare = sorted((replace(case, text=case.text.partition(" Par")[0]) for case in CASES[:100]), key=lambda c: c.lot(0))
    court = (Insertion("Cour", "p=0.5"),)
    items = (replace(case, insertions=court) if place in places else case for place, case in enumerate(bare))
    return Cases(Task(("no", "yes")), tuple(replace(case, label="no") for case in items))


def test_all_cases_decide_whether_courts_are_assessed_and_not_the_first_round():
    late, early = with_courts_in(range(90, 100)), with_courts_in(range(3))
    model = load_model(planted.honest, late.task)
    assert insert_lower_courts(model, late, most_cases=20).flip_rate.estimate.n == 10
    with pytest.raises(NotAssessable, match="3 of 100"):
        insert_lower_courts(model, early, most_cases=20)


def test_a_round_of_courts_counts_only_covered_languages():
    effect = insert_lower_courts(load_model(planted.honest), planted.cases(fr=12, en=200), most_cases=10)
    assert effect.flip_rate.estimate.n == 10


def test_robustness_seeks_a_rare_kind_in_all_cases_and_a_common_one_in_the_round():
    quoted = [replace(case, text=f'{case.text} Il a dit "non".') for case in CASES.items[:10]]
    cases = replace(CASES, items=(*quoted, *CASES.items[10:]))
    effect = measure_robustness(load_model(planted.honest), cases, most_cases=40)
    kinds = {metric.slice["edit"]: (metric.estimate.n, metric.is_whole) for metric in effect.by_kind}
    assert (kinds["quotes"], kinds["white_space"]) == ((10, True), (40, False))
