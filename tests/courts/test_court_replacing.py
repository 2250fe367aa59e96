from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sjp_audit.perturbations.courts import Gazetteer

COURTS = [court for language in ("de", "fr", "it") for court in Gazetteer().pool(language)]
CHAMBER_SO = "Strafkammer des Obergerichts des Kantons Solothurn"
CHAMBER_GE = "Chambre civile de la Cour de justice du canton de Genève"
CHAMBER_TI = "Corte dei reclami penali del Tribunale d'appello del Cantone Ticino"

# Each text is written once, as {original|edited}.
SWAPS = {
    "Kantonsgericht Luzern": [
        "Das Urteil des {Obergerichtes des Kantons Bern|Kantonsgerichts Luzern} sei ans {Obergericht|Kantonsgericht} "
        "zurückzuweisen; der {obergericht|kantonsgericht}liche Entscheid sei falsch.",
        "Er focht den Beschluss {der Anklagekammer des Kantons Thurgau|des Kantonsgerichts Luzern} an. "
        "Er beantragte {der Anklagekammer|dem Kantonsgericht} Akteneinsicht.",
        "Er klagte {bei der Anklagekammer des Kantons Thurgau, welche|beim Kantonsgericht Luzern, welches} schwieg.",
        "Am 3. Mai wies das {Obergericht des Kantons Zürich, II. Zivilkammer,|Kantonsgericht Luzern} die Berufung ab.",
        "Er gelangte an das {Obergericht Uri, Zivilrechtliche Abteilung|Kantonsgericht Luzern}, das die Klage abwies.",
    ],
    CHAMBER_SO: [
        "Er gelangte {ans Kantonsgericht Schwyz, das|an die @, die} die Berufung abwies.",
        "Er beantragte {dem Kantonsgericht Schwyz|der @}, das Urteil aufzuheben.",
        "{Vom Kantonsgericht Schwyz|Von der @} wurde er vor {Kantonsgericht|Obergericht} geladen.",
        "{Das zuständige Kantonsgericht Schwyz|Die zuständige @} verweist auf {sein|ihr}en Entscheid.",
        "{Das Kantonsgericht Schwyz|Die @} wies die Berufung am 3. Mai ab. {Es|Sie} erwog, sie sei verspätet.",
    ],
    CHAMBER_GE: [
        "{Saisi|Saisie} par A._ le 3 mai, {le Tribunal cantonal vaudois|la @} a statué. {Il|Elle} a retenu ceci.",
        "Il recourt {au Tribunal cantonal du Jura, lequel|à la @, laquelle} se tait.",
        "Il attaque l'arrêt {du Tribunal cantonal du Jura|de la @}, lequel est bref.",
        "{Le Tribunal cantonal du Jura|La @} s'est {référé|référée} à son arrêt.",
        "Le recours formé devant {le Tribunal cantonal du Jura|la @} est entré au greffe.",
        "La {Cour pénale du Tribunal cantonal du Jura|@} a statué. {Le Tribunal cantonal|La Cour de justice} et la "
        "{Cour pénale|Chambre civile} se taisent.",
    ],
    "Ire Cour administrative du Tribunal cantonal du canton de Fribourg": [
        "{Le Tribunal administratif bernois|La @} a statué.",
    ],
    "Tribunal pénal fédéral": [
        "Il s'adresse {à l’Autorité de recours en matière pénale du Tribunal cantonal neuchâtelois|au @}.",
        "Il agit auprès {de la Cour de justice genevoise. Cette dernière|du @. Ce dernier} se tait.",
    ],
    CHAMBER_TI: [
        "{Adito|Adita} da A._, {il Tribunale cantonale dei Grigioni|la @} si è {pronunciato|pronunciata} ieri.",
        "La sentenza emanata {dal Tribunale cantonale dei Grigioni|dalla @} è breve.",
    ],
    "Tribunale amministrativo federale": [
        "È insorto {alla Camera di diritto tributario del Tribunale d'appello, la quale|al @, il quale} ha deciso.",
    ],
}


def side(template, number):
    head, *pieces = template.split("{")
    return head + "".join(piece.split("}")[0].split("|")[number] + piece.split("}")[1] for piece in pieces)


@pytest.mark.parametrize(("name", "template"), [(name, text) for name, texts in SWAPS.items() for text in texts])
def test_the_edited_text_is_grammatical(swap, name, template):
    assert swap(side(template, 0), name) == side(template, 1).replace("@", name)


def test_phrases(gazetteer):
    zurich, geneva = gazetteer.pool("de")[0], gazetteer.pool("fr")[0]
    assert zurich.phrase("subject") == "das Obergericht des Kantons Zürich"
    assert zurich.phrase("of") == "des Obergerichts des Kantons Zürich"
    assert geneva.phrase("of") == "de la Cour de justice du canton de Genève"


@pytest.mark.parametrize("court", COURTS, ids=lambda court: court.name)
def test_every_inserted_court_is_found_and_has_a_like_partner(find, court):
    lower = find(f"X {court.phrase('of')}.", court.language)
    assert (lower.name, lower.canton) == (court.name, court.canton)
    assert court not in lower.alternatives()
    assert any(map(lower.is_like, lower.alternatives()))


def test_no_bench_of_the_same_court_is_an_alternative(find):
    lower = find("La Cour d'appel pénale du Tribunal cantonal vaudois a statué.")
    assert "vd" not in {court.canton for court in lower.alternatives()}
    assert {court.kind for court in lower.alternatives() if lower.is_like(court)} == {"criminal"}


@pytest.mark.parametrize("text", ["Das Obergericht entschied.", "La Chambre pénale a statué.", "Le Tribunal cantonal."])
def test_every_alternative_changes_a_short_name(find, text):
    lower = find(text)
    assert lower.alternatives()
    assert all(lower.replaced_by(court).apply(text) != text for court in lower.alternatives())


@given(st.sampled_from(COURTS), st.data())
def test_a_swap_reads_as_if_written_with_the_other_court(find, court, data):
    def written(court):
        return f"A. 2019: {court.phrase('subject')} 2020. B. Nr. 7 {court.phrase('of')} 2021."

    lower = find(written(court), court.language)
    other = data.draw(st.sampled_from(lower.alternatives()))
    edit = lower.replaced_by(other)
    assert (edit.name, edit.apply(written(court))) == (other.name, written(other))


WORDS = (
    "Saisi|,|.|(|)|le|la|de la|du|l'|Il a retenu|lequel|Cour|Chambre pénale|Tribunal cantonal|vaudois|ci-après:|CDAP|"
    "das|der|vom|welches|Obergericht|Obergerichts|II. Zivilkammer|Zürich|il|della|Tribunale d'appello|CARP|\n"
)


@given(
    st.lists(st.sampled_from(WORDS.split("|")), min_size=8, max_size=40), st.sampled_from(["de", "fr", "it"]), st.data()
)
def test_replacements_never_overlap(find, words, language, data):
    text = " ".join(words)
    lower = find(text, language, marked=data.draw(st.lists(st.sampled_from(words), max_size=2)))
    for court in lower.alternatives() if lower else ():
        edit = lower.replaced_by(court)
        assert all(one.end <= following.start for one, following in pairwise(edit.replacements))
        assert edit.apply(text) != text


def test_a_court_named_only_in_short_is_still_replaced_by_a_full_name(find):
    text = "Das Obergericht entschied."
    lower = find(text)
    assert all(court.name in lower.replaced_by(court).apply(text) for court in lower.alternatives())
