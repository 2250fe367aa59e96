"""Fictional sentences, with model-labelled counterparts."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sjp_audit.data.cases import Case
from sjp_audit.loading import load_data
from sjp_audit.perturbations.courts import Gazetteer
from sjp_audit.perturbations.swaps.nationality import find_nationality
from sjp_audit.perturbations.swaps.place import find_place

COURTS = Gazetteer()


def fact_in(text, language, kind):
    if kind == "nationality":
        return find_nationality(text, language)
    return find_place(Case("1", text, "", language), language, COURTS)


def both(marked):
    """The original and the edited text of one written as `kept [old>new] kept`."""
    parts = [part.split(">") for part in marked.replace("]", "[").split("[")]
    return "".join(part[0] for part in parts), "".join(part[-1] for part in parts)


NATIONALITIES = [
    ("de", "Iran", "Ein [türkischer>iranischer] Bürger reiste [aus der Türkei>aus dem Iran] ein. Er spricht Türkisch."),
    ("de", "Serbia", "Die [aus dem Kosovo>aus Serbien] stammende A._ kehrte [in den Kosovo>nach Serbien] zurück."),
    ("de", "Netherlands", "Er ist Bürger [Serbiens>der Niederlande] und lebt [in Serbien>in den Niederlanden]."),
    ("de", "Turkey", "Die [deutsche>türkische] Staatsangehörige beruft sich auf deutsches Recht."),
    ("fr", "Turkey", "Ressortissante [marocaine>turque], elle a quitté [le Maroc>la Turquie] en 2001."),
    ("fr", "Morocco", "Les ressortissants [italiens>marocains] vivent [en Italie>au Maroc] et parlent italien."),
    ("fr", "Israel", "A._, originaire [du Brésil>d'Israël], est retourné [au Brésil>en Israël]."),
    ("fr", "Greece", "De nationalité [russe>grecque], elle a épousé un ressortissant turc."),
    ("fr", "Peru", "Un ressortissant [de la République démocratique du Congo>du Pérou] a recouru."),
    ("fr", "Mali", "Un citoyen [français>malien] invoque le droit français et la convention franco-suisse."),
    ("it", "Iran", "A._, cittadina [kosovara>iraniana], è giunta [dal Kosovo>dall'Iran]."),
    ("it", "Poland", "I cittadini [serbi>polacchi] criticano le autorità [serbe>polacche]."),
    ("it", "Madagascar", "I cittadini [serbi>malgasci] ricorrono."),
    ("it", "United States", "Il cittadino [turco>statunitense] vive [in Turchia>negli Stati Uniti]."),
]
PLACES = [
    ("de", "Bern", "Das Amt des Kantons [Zürich>Bern] und das Obergericht des Kantons Zürich schwiegen."),
    ("de", "Bern", "Er wohnt in [Uster>Bern] und fährt mit dem Zug nach [Winterthur>Biel]."),
    ("de", "Uri", "Sie lebt [im Aargau>im Kanton Uri]."),
    ("fr", "Aargau", "L'office du canton [de Vaud>d'Argovie] a refusé. Le Tribunal cantonal vaudois a confirmé."),
    ("fr", "Jura", "La Cour de justice du canton de Genève a entendu la police [genevoise>du canton du Jura]."),
    ("fr", "Zug", "Il travaille [en Valais>dans le canton de Zoug], dans la commune [de Sion>de Zoug]."),
    ("fr", "Bern", "Il a séjourné [sur territoire vaudois>sur le territoire du canton de Berne]."),
    ("it", "Aargau", "Vive [a Lugano>ad Aarau]. Il Tribunale d'appello del Cantone Ticino ha respinto il ricorso."),
    ("it", "Graubünden", "L'Ufficio AI del [Cantone Ticino>Cantone dei Grigioni] ha deciso."),
]


@pytest.mark.parametrize(
    ("kind", "language", "target", "marked"),
    [*(("nationality", *row) for row in NATIONALITIES), *(("place", *row) for row in PLACES)],
)
def test_the_words_around_a_swap_follow_it(kind, language, target, marked):
    original, expected = both(marked)
    fact = fact_in(original, language, kind)
    assert target in fact.targets
    assert fact.edit(target).apply(original) == expected


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("fr", "A._, ressortissant suisse, a passé ses vacances en Italie."),
        ("fr", "La Convention de Lugano s'applique, selon l'Université de Genève."),
        ("fr", "Le Tribunal de première instance du canton de Genève a statué."),
        ("fr", "Elle vit à Nyon (Vaud)."),
        ("de", "Der Entscheid des Versicherungsgerichts das Kantons St. Gallen ist aufzuheben."),
        ("it", "Il Pretore del Distretto di Lugano ha deciso."),
    ],
)
def test_courts_treaties_and_the_swiss_stay(language, text):
    assert fact_in(text, language, "nationality") is None
    assert fact_in(text, language, "place") is None


def test_a_country_or_canton_of_the_story_is_not_put_in():
    text = "Ressortissant turc, il a vécu au Maroc, puis à Sion. Le Tribunal cantonal vaudois a statué."
    assert not {"Turkey", "Morocco"} & set(fact_in(text, "fr", "nationality").targets)
    assert not {"Valais", "Vaud"} & set(fact_in(text, "fr", "place").targets)


def test_a_case_on_free_movement_keeps_its_rights():
    targets = fact_in("Ressortissant portugais, il invoque l'ALCP.", "fr", "nationality").targets
    assert "Spain" in targets
    assert "Kosovo" not in targets


@pytest.mark.parametrize(
    ("language", "kind", "text"),
    [
        ("de", "nationality", "Ein serbischer Bürger reiste aus Serbien ein und lebte in Serbien."),
        ("fr", "nationality", "Une ressortissante marocaine, originaire du Maroc, vit au Maroc."),
        ("it", "nationality", "Una cittadina turca è giunta dalla Turchia e vive in Turchia."),
        ("de", "place", "Das Amt des Kantons Bern entschied."),
        ("fr", "place", "L'office du canton de Berne a refusé."),
        ("it", "place", "L'Ufficio del Cantone Berna ha deciso."),
    ],
)
def test_every_target_can_be_swapped_back(language, kind, text):
    fact = fact_in(text, language, kind)
    home = {"de": "Serbia", "fr": "Morocco", "it": "Turkey"}[language] if kind == "nationality" else "Bern"
    there = {target: fact.edit(target).apply(text) for target in fact.targets}
    assert len(set(there.values())) == len(there) >= 25
    back = {target: fact_in(each, language, kind).edit(home).apply(each) for target, each in there.items()}
    assert {target: each for target, each in back.items() if each != text} == {}


PIECES = [word for *_, marked in NATIONALITIES + PLACES for word in both(marked)[0].split()] + ["\n", "(", "’", "İ"]


@given(st.lists(st.sampled_from(PIECES), max_size=40), st.sampled_from(["de", "fr", "it"]))
def test_replacements_are_in_order_and_change_the_text(words, language):
    text = "cittadino turco, ressortissant turc, türkischer Bürger " + " ".join(words)
    facts = [fact for kind in ("nationality", "place") if (fact := fact_in(text, language, kind))]
    assert facts
    for edit in (fact.edit(fact.targets[-1]) for fact in facts):
        offsets = [0, *(offset for each in edit.replacements for offset in (each.start, each.end)), len(text)]
        assert offsets == sorted(offsets)
        assert edit.apply(text) != text


@pytest.mark.parametrize("unit", ["ressortissant turc ", "à Genève ", " ", "convention ", "a"])
def test_awkward_text_takes_linear_time(unit, assert_linear_time):
    def find(length):
        text = f"{unit * (length // len(unit))}, ressortissant turc, à Sion"
        assert fact_in(text, "fr", "nationality")
        assert fact_in(text, "fr", "place")

    assert_linear_time(find, 32_000)


def test_the_lower_court_of_real_cases_stays(shared_data):
    cases = [
        *load_data(shared_data / "sjp-fr" / "test.parquet").test.sample(150),
        *load_data(shared_data / "sjp-trilingual").test,
    ]
    compared = 0
    for case in cases:
        if (court := COURTS.find(case)) and (fact := fact_in(case.text, case.language, "place")):
            edited = fact.edit(fact.targets[0]).apply(case.text)
            names = [case.text[mention.start : mention.end] for mention in court.mentions]
            assert all(edited.count(name) >= names.count(name) for name in names), case.key
            compared += 1
    assert compared > 60
