import re
from datetime import date, datetime, timedelta

import pytest
from fictional_dockets import FRENCH, GERMAN
from hypothesis import given
from hypothesis import strategies as st

from sjp_audit.data.cases import Case
from sjp_audit.perturbations.surface import SURFACE
from sjp_audit.perturbations.surface.option import joined


def edited(kind, text, language="fr"):
    """Each option's description, and the text with all its parts applied."""
    options = SURFACE[kind](Case("1", text, "approval", language))
    return [(option.description, joined(kind, option.parts()).apply(text)) for option in options]


@pytest.mark.parametrize(
    ("language", "shift", "text", "expected"),
    [
        ("fr", "1 week later", "Le 25 mars 2015, puis le 3.4.2015.", "Le 1er avril 2015, puis le 10.4.2015."),
        ("fr", "1 week later", "Du 19 au 27 mars 2015.", "Du 26 mars au 3 avril 2015."),
        (
            "fr",
            "1 year later",
            "Né en 1970, cause 6B_1/2014, en mai 2015.",
            "Né en 1971, cause 6B_1/2015, en mai 2016.",
        ),
        ("de", "2 weeks earlier", "Am 9. März 2015 und am 05.06.2015.", "Am 23. Februar 2015 und am 22.05.2015."),
        ("it", "1 week later", "Il 4 maggio 2015 e dell'8 giugno 2015.", "L'11 maggio 2015 e del 15 giugno 2015."),
        ("en", "1 week later", "On May 15th, 2015 he may go.", "On May 22nd, 2015 he may go."),
    ],
)
def test_dates_move_together_and_stay_grammatical(language, shift, text, expected):
    assert dict(edited("dates", text, language))[f"all dates {shift}"] == expected


@pytest.mark.parametrize(
    ("language", "own", "law"),
    [
        ("fr", "Le 3 juin 2015", "la loi fédérale du 3 octobre 1951 sur les stupéfiants"),
        ("fr", "Le 3 juin 2015", "arrêt 5A_430/2010 du 13 août 2010 consid. 2.4"),
        ("fr", "Le 3 juin 2015", "l'entrée en vigueur, le 1 er janvier 2008, de la LEtr"),
        ("fr", "Le 3 juin 2015", "l'entrée en vigueur de la LTF au 1er janvier 2007"),
        ("de", "Am 3. Juni 2015", "das Bundesgesetz vom 16. Dezember 2005 über die Ausländer"),
        ("de", "Am 3. Juni 2015", "seit Inkrafttreten des BGG am 1. Januar 2007"),
        ("it", "Il 3 giugno 2015", "la legge sulla caccia dell'11 dicembre 1990 (LCC; RL 922.100)"),
        ("it", "Il 3 giugno 2015", "l'entrata in vigore della LTF il 1° gennaio 2007"),
    ],
)
def test_the_dates_of_the_law_stay(language, own, law):
    texts = [text for _, text in edited("dates", f"{own}: {law}.", language)]
    assert texts
    assert all(law in text and own not in text for text in texts)


@pytest.mark.parametrize(
    ("language", "text", "units"),
    [
        ("fr", "Une rente dès le 1er mai 2015.", {"year"}),
        ("fr", "Le bail est résilié pour le 30 juin 2015.", {"year"}),
        ("de", "Eine Rente ab 1. Mai 2015.", {"year"}),
        ("it", "Una rendita dal 1° maggio 2015.", {"year"}),
        ("fr", "Par arrêt du 1er mai 2015.", {"week", "year"}),
        ("fr", "Le lundi 4 mai 2015.", {"week"}),
        ("fr", "Le recours du 4 mai 2015 est tardif.", set()),
        ("de", "Die Beschwerde vom 4. Mai 2015 ist verspätet.", set()),
        ("it", "Il ricorso del 4 maggio 2015 è tardivo.", set()),
        ("fr", "Le 31 juin 2015.", set()),
        ("rm", "Ils 4 mai 2015.", set()),
    ],
)
def test_dates_move_only_in_ways_that_keep_the_facts(language, text, units):
    assert {re.search("week|year", shift)[0] for shift, _ in edited("dates", text, language)} == units


@given(st.lists(st.dates(date(2004, 1, 1), date(2014, 12, 31)), min_size=1, max_size=4))
def test_a_shift_is_the_one_described_and_crosses_no_reform(days):
    for shift, text in edited("dates", " puis ".join(f"le {day:%d.%m.%Y}" for day in days)):
        count = int(shift.split()[2]) * (1 if "later" in shift else -1)
        moved = [datetime.strptime(each, "%d.%m.%Y").date() for each in re.findall(r"[\d.]{10}", text)]
        assert moved == [
            day + timedelta(weeks=count) if "week" in shift else day.replace(year=day.year + count) for day in days
        ]
        for reform in (2007, 2011):
            assert [day.year < reform for day in moved] == [day.year < reform for day in days]


@given(st.lists(st.sampled_from("ABCXYZ"), min_size=1, max_size=8))
def test_parties_stay_apart_and_section_letters_stay(letters):
    text = "A. " + " contre ".join(f"{letter}._" for letter in letters) + f" in Città{letters[0]}._ B. Fin."
    for _, new in edited("party_letters", text):
        pairs = set(zip([*letters, letters[0]], re.findall(r"([A-Z])\._", new), strict=True))
        assert len(pairs) == len(set(letters)) == len({after for _, after in pairs})
        assert new != text
        assert re.sub(r"[A-Z]\._", "", new) == re.sub(r"[A-Z]\._", "", text)


def test_an_elision_follows_the_new_letter():
    texts = {text for _, text in edited("party_letters", "le recours d'A._")}
    assert "le recours de X._" in texts
    assert all(re.fullmatch(r"le recours (d'[AEIOU]|de [^AEIOU])\._", text) for text in texts)


def test_only_the_serial_numbers_of_own_dockets_change():
    form = "6B_{0}/2017, 6B_{1}/2017 et encore 6B_{0}/2017; arrêt 2C_7/2010 consid. 2; ATF 137 II 233"
    options = edited("docket_numbers", form.format(12, 13))
    assert len(options) > 20
    for _, text in options:
        first, second, _ = re.findall(r"6B_(\d+)", text)
        assert text == form.format(first, second)
        assert len({first, second, "12", "13"}) == 4


def test_typography_changes_nothing_else():
    assert [text for _, text in edited("apostrophes", "l'an, 10'000 fr.")] == ["l’an, 10'000 fr."]
    assert [text for _, text in edited("quotes", 'un "mot" de 3"')] == ['un «mot» de 3"', 'un “mot” de 3"']
    assert edited("sharp_s", "Die Straße.", "de") == [("ss for ß", "Die Strasse.")]
    [(_, german)] = edited("sharp_s", GERMAN, "de")
    assert re.findall(r"\w*(?:ß|ss)\w*", german) == ["Gemäß", "Straße", "weiß", "dass", "Weiss"]


def test_white_space_keeps_every_word():
    original = f"{FRENCH}\tVoir art. 3."
    texts = [text for _, text in edited("white_space", original)]
    assert len({original, *texts}) == 7
    assert all(text.split() == original.split() for text in texts)


@pytest.mark.parametrize("unit", ['"', "A.", "1, ", " ", "6B_1/2018 ", "art. 1 loi du "])
def test_time_is_linear_on_awkward_text(unit, assert_linear_time):
    def edit(length):
        case = Case("1", f"_ {unit * (length // len(unit))} 3 mai 2018", "approval", "fr")
        for options_of in SURFACE.values():
            for option in options_of(case)[:1]:
                option.parts()

    assert_linear_time(edit, 24_000)
