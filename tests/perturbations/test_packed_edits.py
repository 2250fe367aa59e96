import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sjp_audit.data.words import folded, folded_words, split_words
from sjp_audit.perturbations.courts.names import names_in
from sjp_audit.perturbations.courts.patterns import initials_ahead, read_data
from sjp_audit.perturbations.edit import Edit, Replacement

WORDS = st.text("ab é\0😀", max_size=3)


@given(st.lists(st.tuples(WORDS, WORDS, WORDS, st.booleans()), max_size=6), WORDS)
def test_an_edit_gives_back_its_replacements_and_changes_only_their_places(pieces, end):
    original, edited, replacements = "", "", []
    for kept, old, new, is_grammar in pieces:
        replacements.append(Replacement(len(original + kept), len(original + kept + old), new, is_grammar))
        original, edited = original + kept + old, edited + kept + new
    edit = Edit("name", replacements)
    content = [
        each for each, (_, old, new, grammar) in zip(replacements, pieces, strict=True) if old != new and not grammar
    ]

    assert edit.replacements == tuple(replacements)
    assert edit.apply(original + end) == Edit("", edit.places).apply(original + end) == edited + end
    assert edit.first_change(original + end) == (content[0].start if content else None)
    assert len({edit, Edit("name", iter(replacements)), Edit("other", replacements)}) == 2


@given(st.text("aZ19.,;:)'é-", max_size=6))
def test_the_short_cut_for_plain_tokens_gives_the_same_words(token):
    assert folded_words(token) == [folded(word.text) for word in split_words(token)]


@pytest.mark.parametrize("language", ["de", "fr", "it"])
@given(data=st.data())
def test_looking_at_initials_first_loses_no_canton(language, data):
    spellings = [pattern for names in read_data("cantons").values() for pattern in names[language]]
    pattern = data.draw(st.sampled_from(spellings))
    name = data.draw(st.from_regex(re.compile(pattern.replace("~", "-"), re.ASCII), fullmatch=True))
    assert re.match(initials_ahead([pattern]), name)
    assert names_in(language).canton.search(f"x {name}")
