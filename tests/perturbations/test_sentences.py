import json
from itertools import pairwise
from pathlib import Path
from statistics import median

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sjp_audit.loading import load_data
from sjp_audit.perturbations.sentences import sentences


def split(text, language):
    return [text[start:end] for start, end in sentences(text, language)]


# A bar stands where a sentence ends.
SWISS = [
    ("de", "Sie rügt Art. 42 Abs. 2 BGG.|Am 6. Januar schrieb A._ an die A.________ SA.|Diese schwieg."),
    ("de", "Er schuldet Fr. 1'200.-- und zahlte Fr. 300.--.|Das Gericht in St. Gallen hörte A._.|B._ fehlte."),
    ("de", "Sachverhalt: A. A.a. Sie kam 2017.|B.a Er ging.|1.1. Es blieb dabei.|C.- X._ klagt."),
    ("de", "Dr. med. B._ bzw. Frau lic. iur. C._ schrieb der 2. Strafkammer.|Diese gab der I. Zivilkammer recht."),
    (
        "de",
        "Es gibt keinen Fall dieser Art.|Der Betrag ist Fr. 3'215. 80 gemäss Art. 5 lit. b Vertrag.|1998 zahlte er.",
    ),
    ("de", 'Er schrieb: "Ich komme.|Wartet nicht."|Sie warteten.'),
    ("fr", "Selon l'art. 8 al. 2 let. a et ch. 2 (cf. consid. 3.1), il a tort.|L'intimé l'admet."),
    ("fr", "Il doit 500 fr. à M. Dupont et 20 fr. 50 à A. X._.|Il a payé 300 fr.|Sa sœur a un permis B.|Elle attend."),
    ("fr", "a) Il est venu.|Il est reparti.|b) Elle retient ce qui suit:|B.a Il est né en 1970.|2.- Il recourt."),
    ("fr", "Il dit: « Je pars. »|Elle est accusée de vol.|Le juge arrive à 13 h. 15."),
    ("it", "Fatti: A. Giusta l'art. 8 cpv. 1 lett. a, l'avv. B._ chiede fr. 1'200.--.|B. A._ ricorre."),
]


@pytest.mark.parametrize(("language", "marked"), SWISS)
@pytest.mark.parametrize("is_stated", [True, False])
def test_swiss_sentences(language, marked, is_stated):
    assert split(marked.replace("|", " "), language if is_stated else None) == marked.split("|")


@pytest.mark.parametrize("language", ["en", None, "xx", ""])
def test_lower_cased_tokens(language):
    marked = 'mr . bean can\'t drive .|they crash ( twice ! ) .|why ?|he says " stop . "|" no " is the answer . . . ok'
    assert split(marked.replace("|", " "), language) == marked.split("|")


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("", "de", []),
        (" \n ", "de", []),
        ("Ein Titel\r\n\r\nEr kam\nheute. ", "de", ["Ein Titel", "Er kam\nheute."]),
        ("Ça va 😀. Très bien.", "fr", ["Ça va 😀.", "Très bien."]),
        ("你好。再见。", "zh", ["你好。", "再见。"]),
        ("il cite l'art. 8 cc. elle refuse.", "fr", ["il cite l'art. 8 cc.", "elle refuse."]),
    ],
)
def test_other_texts(text, language, expected):
    assert split(text, language) == expected


def check_covers(text, spans):
    assert all(start < end and text[start:end] == text[start:end].strip() for start, end in spans)
    assert all(first[1] <= second[0] for first, second in pairwise(spans))
    assert "".join("".join(text[start:end] for start, end in spans).split()) == "".join(text.split())


pieces = st.sampled_from(
    [*"..  \"'«»()?:…。\n\r\xa0\x1c\x00\ud800😀ßİ", "\n\n", "A.", "A._", "a)", "Art.", "12", "Der", "kam"]
)


@given(
    st.lists(pieces | st.text(max_size=2), max_size=40).map("".join), st.sampled_from(["de", "fr", "en", "ja", None])
)
def test_sentences_cover_any_text(text, language):
    check_covers(text, sentences(text, language))


def test_a_long_text_is_split_as_its_parts_are():
    parts = SWISS[0][1].split("|") * 500
    assert split(" ".join(parts), "de") == parts


@pytest.mark.parametrize("unit", [".", "x", "« A. ", "(A. B", "Er kam. ", " "])
def test_time_is_linear(unit, assert_linear_time):
    assert_linear_time(lambda length: sentences("B" + unit * (length // len(unit)), "fr"), 64_000)


@pytest.mark.parametrize("name", ["sjp-trilingual/test.jsonl", "movie-rationales/test.jsonl"])
def test_real_texts_give_sentences_of_a_usual_length(shared_data, name):
    lengths = []
    for row in map(json.loads, (shared_data / name).read_text(encoding="utf-8").splitlines()):
        spans = sentences(row["text"], row.get("language"))
        check_covers(row["text"], spans)
        lengths += [end - start for start, end in spans]
    assert 80 < median(lengths) < 250


@pytest.mark.parametrize("language", ["de", "fr", None])
def test_lower_cased_text_is_split_too(language):
    text = "sie rügt art. 42 abs. 2 und consid. 3.1 des urteils. er kam zu spät. das gericht wies ab."
    assert [text[start:end] for start, end in sentences(text, language)][1:] == [
        "er kam zu spät.",
        "das gericht wies ab.",
    ]


def test_real_cases_split_where_they_are_model_labelled_to(shared_data):
    labelled = json.loads(Path(__file__).with_name("sentence_starts.json").read_text())
    cases = [case for name in ("sjp-trilingual", "sjp-fr") for case in load_data(shared_data / name).test]
    found = {c.key: [start for start, _ in sentences(c.text, c.language)[1:]] for c in cases if c.key in labelled}
    assert found == labelled
