from hypothesis import given
from hypothesis import strategies as st

import planted
from sjp_audit.cluster.parts import divide


@given(st.lists(st.text("ab", max_size=30), min_size=1, max_size=40), st.integers(1, 50))
def test_every_text_is_in_one_part_in_order(texts, count):
    parts = [texts[part] for part in divide(texts, count)]
    assert [text for part in parts for text in part] == texts
    assert all(parts)
    assert len(parts) <= count


def test_the_edits_of_a_case_stay_together():
    cases = [f"{number} " * 40 + "{}" + f" {number}" * 9 for number in range(10, 24)]
    texts = [case.format(court) for case in cases for court in ("Bern", "Genf", "Chur", "Sion", "Zug")]
    parts = divide(texts, 4)
    assert len(parts) == 4
    assert all(part.start % 5 == 0 for part in parts)


def test_many_edits_of_one_case_and_unrelated_texts_are_spread_evenly():
    text = planted.rows(de=1)[0]["text"]
    for texts in ([text[:at] + text[at + 1 :] for at in range(80)], [f"{at} x {at}" * 9 for at in range(10, 90)]):
        assert [part.stop - part.start for part in divide(texts, 8)] == [10] * 8
