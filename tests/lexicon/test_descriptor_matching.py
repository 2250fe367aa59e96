import re
import sys
import unicodedata
from collections import Counter

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sjp_audit.data.lexicon import Descriptor, Lexicon, load_lexicon

FORMS = ("menacé", "en danger", "danger", "requérant d'asile", "sans-papiers", "Ausländer", "très en danger")
LEXICON = Lexicon(Descriptor(form, form, "other") for form in FORMS)
SPELLINGS = (
    str.upper,
    str.title,
    lambda text: unicodedata.normalize("NFD", text),
    lambda text: text.replace("'", "’"),
    lambda text: text.replace("'", "ʼ"),
    lambda text: text.replace(" ", "\u00a0\r\n"),
    lambda text: text.replace("-", "\u2011"),
    lambda text: text.replace("an", "a\u00adn"),
)
# Some change their length when folded or encoded.
FILLERS = ("Straße", "İ", "ﬁn", "😀", "\ud800", "e\u0301te\u0301", "menacée", "menace", "dangereux", "1'000", "…")
SURROUNDS = (("", ""), ("«", "»,"), ("l’", "."), ("(", ")"), ("x/", "-y"))


def found(text):
    return [(each.form, text[start:end]) for each, start, end in LEXICON.find(text, "fr")]


@given(
    st.lists(
        st.tuples(
            st.sampled_from(FILLERS),
            st.sampled_from((" ", "  ", "\n", "\u202f", "\u3000")),
            st.sampled_from(SURROUNDS),
            st.sampled_from([form for form in FORMS if "danger" not in form]),
            st.lists(st.sampled_from(SPELLINGS), max_size=3),
        ),
        max_size=6,
    )
)
def test_planted_forms_are_found_where_they_were_put(pieces):
    text, planted = "", []
    for filler, space, (before, after), form, spellings in pieces:
        written = form
        for spell in spellings:
            written = spell(written)
        text += space + filler + space + before
        planted.append((form, len(text), len(text) + len(written)))
        text += written + after
    assert [(each.form, start, end) for each, start, end in LEXICON.find(text, "fr")] == planted
    assert {each.form: n for each, n in LEXICON.count(text, "fr").items()} == Counter(form for form, _, _ in planted)


def test_offsets_hold_after_every_kind_of_space():
    spaces = [chr(code) for code in range(sys.maxunicode + 1) if chr(code).isspace()]
    assert found("、 " + "".join(f"MENACÉ{space}" for space in spaces)) == [("menacé", "MENACÉ")] * len(spaces)


def test_nested_phrases_come_in_order_of_start():
    assert [written for _, written in found("Très en Danger")] == ["Très en Danger", "en Danger", "Danger"]


@pytest.mark.parametrize("text", ["", "Ausländerrecht", "Auslander", "menacé2", "sans. Papiers", "requérant d'"])
def test_a_part_of_a_word_or_phrase_is_no_match(text):
    assert found(text) == []


def test_real_cases_give_the_matches_of_a_regular_expression(shared_data):
    text = "\n.\n".join(pd.read_parquet(shared_data / "sjp-fr" / "val.parquet").text[:200])
    lexicon, lowered = load_lexicon(), text.lower().replace("’", "'")
    expected = set()
    for each in lexicon.descriptors("fr"):
        pattern = r"[\s-]+".join(map(re.escape, re.split("[ -]", each.form.lower())))
        spans = (match.span() for match in re.finditer(rf"{pattern}(?![^\W_])", lowered))
        expected |= {(each, start, end) for start, end in spans if not lowered[start - 1].isalnum()}
    assert len(expected) > 500
    assert set(lexicon.find(text, "fr")) == expected


@pytest.mark.parametrize(
    ("head", "unit"),
    [("", "en danger "), ("", "en-danger-"), ("", "danger,"), ("danger", " ."), ("e", "\u0301"), ("", "1'"), ("", "'")],
)
def test_awkward_text_takes_linear_time(head, unit, assert_linear_time):
    assert_linear_time(lambda repeats: LEXICON.find(head + unit * repeats + " danger", "fr"), 8_000)
