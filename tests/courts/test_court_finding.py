import re

import pytest

from sjp_audit.data.tables import read_table

CANTONS = """
zh Zürich Zurich Zurigo; be Bern Berne Berna; lu Luzern Lucerne Lucerna; ur Uri Uri Uri; sz Schwyz Schwytz Svitto;
ow Obwalden Obwald Obvaldo; nw Nidwalden Nidwald Nidvaldo; gl Glarus Glaris Glarona; zg Zug Zoug Zugo;
fr Freiburg Fribourg Friburgo; so Solothurn Soleure Soletta; bs Basel-Stadt Bâle-Ville Basilea_Città;
bl Basel-Landschaft Bâle-Campagne Basilea_Campagna; sh Schaffhausen Schaffhouse Sciaffusa;
ar Appenzell_A.Rh. Appenzell_Rhodes-Extérieures Appenzello_Esterno; sg St._Gallen Saint-Gall San_Gallo;
ai Appenzell_Innerrhoden Appenzell_Rhodes-Intérieures Appenzello_Interno; gr Graubünden Grisons Grigioni;
ag Aargau Argovie Argovia; tg Thurgau Thurgovie Turgovia; ti Tessin Tessin Ticino; vd Waadt Vaud Vaud;
vs Wallis Valais Vallese; ne Neuenburg Neuchâtel Neuchâtel; ge Genf Genève Ginevra; ju Jura Jura Giura
"""


def bracketed(text, lower):
    for mention in reversed(lower.mentions if lower else ()):
        text = f"{text[: mention.start]}[{text[mention.start : mention.end]}]{text[mention.end :]}"
    return text


@pytest.mark.parametrize("row", CANTONS.split(";"), ids=lambda row: row.split()[0])
def test_every_canton_is_known_in_every_language(find, row):
    canton, de, fr, it = (word.replace("_", " ") for word in row.split())
    for language, name in [
        ("de", f"Verwaltungsgericht des Kantons {de}"),
        ("fr", f"Tribunal administratif du canton de {fr}"),
        ("it", f"Tribunale amministrativo del Cantone di {it}"),
    ]:
        lower = find(f"1. {name} 2020", language)
        assert (lower.name, lower.canton, lower.kind) == (name, canton, "administrative")


GERMAN = [
    "Das Bezirksgericht Horgen büsste A. Das [Obergericht des Kantons Zürich, II. Strafkammer,] bestätigte dies.",
    "Er ficht das Urteil des [Kantonsgerichts von Graubünden] an. Das [Kantonsgericht] schweigt.",
    "Das Kantonsgericht Zug wies die Klage ab, das [Obergericht des Kantons Zug] die Berufung.",
    "Das Kantonsgericht urteilte, dann das [Obergericht]. Vor Kantonsgericht sei er nicht gehört worden.",
    "Das [Zürcher Obergericht] trat nicht ein. Das [obergericht]liche Urteil ist kurz.",
    "Das [Appellationsgericht des Kantons Basel-Stadt als Verwaltungsgericht] wies den Rekurs ab.",
    "Das [Kantonsgericht Basel-Landschaft, Abteilung Verfassungs- und Verwaltungsrecht,] wies sie ab.",
    "Das [Kantonsgericht Basel-Landschaft, Abteilung Sozialversicherungsrecht,] wies sie ab.",
    "Das [Verwaltungsgericht des Kantons Bern, Sozialversicherungsrechtliche Abteilung,] wies sie ab.",
    "Das [Obergericht des Kantons Aargau, Zivilgericht, 3. Kammer,] wies sie ab.",
    "Das [Obergericht des Kantons Aargau, Beschwerdekammer in Strafsachen,] wies sie ab.",
    "Das [Kantonsgericht Luzern (4. Abteilung)] wies die Verwaltungsgerichtsbeschwerde ab.",
    "Die [III. Strafkammer des Obergerichts des Kantons Zürich] wies sie ab. Die [III. Strafkammer] schweigt.",
    "Die [Anklagekammer des Kantons St. Gallen] wies sie ab. Die [Anklagekammer] schweigt.",
    "Die [Beschwerdekammer des Bundesstrafgerichts] wies sie ab, ebenso das Bundesgericht.",
    "Das [Bundesverwaltungsgericht, Abteilung III,] wies sie ab. Das [BVGer] schweigt.",
    "Das [Versicherungsgericht des Kantons Aargau] wies sie ab. Das Eidgenössische Versicherungsgericht lud vor.",
    "Das [Verwaltungsgericht des Kantons Thurgau] wies sie ab, anders als das Verwaltungsgericht Stuttgart.",
    "Das [Obergericht des Kantons Bern] entschied (anders das Obergericht des Kantons Uri im Jahr 2003).",
    "Das [Obergericht Nidwalden] entschied. Die II. zivilrechtliche Abteilung lud zur Antwort ein.",
    "Die [AHV/IV-Rekurskommission des Kantons Thurgau] wies sie ab.",
    "Die Steuerrekurskommission wies sie ab, das [Verwaltungsgericht] auch. Die Steuerrekurskommission schweigt.",
    "Das [Obergericht des Kantons Bern, Aufsichtsbehörde in Schuldbetreibungs- und Konkurssachen,] wies sie ab.",
    "Das Kantonsgericht St. Gallen leitete sie weiter, das [Versicherungsgericht des Kantons St. Gallen] entschied.",
    "Die Strafkammer des Bezirksgerichts Baden und das Landgericht München urteilten.",
    "Der Kassationshof des Bundesgerichts und die Anklagekammer des Bundesgerichts urteilten.",
]
FRENCH = [
    "Le Tribunal de police l'a condamné. La [Chambre pénale de recours de la Cour de justice genevoise] a statué. "
    "La [Chambre pénale de recours] et la [cour de justice] se taisent, comme le Tribunal fédéral.",
    "Le [Tribunal cantonal vaudois, Cour d'appel civile,] a rejeté l'appel.",
    "La [Cour de droit administratif et public du Tribunal cantonal du canton de Vaud] (ci-après: la [CDAP]) a statué. "
    "La [CDAP] se tait (CDAP/12/2019).",
    "La [Cour de droit public du Tribunal cantonal neuchâtelois] a statué. "
    "Le Président de la IIe Cour de droit public a refusé l'effet suspensif. La [Cour de droit public] se tait.",
    "La Cour civile du Tribunal cantonal vaudois a statué, puis la [Cour d'appel civile du Tribunal cantonal].",
    "Le [Tribunal administratif du canton de Vaud] (aujourd'hui: [Tribunal cantonal]) a statué.",
    "Le [Tribunal cantonal genevois des assurances sociales] a statué, puis le Tribunal fédéral des assurances.",
    "Le Tribunal administratif de première instance a statué, puis la [Chambre administrative de la Cour de justice].",
    "Le [Tribunal administratif fédéral] a statué. La Cour de justice de l'Union européenne pense autrement.",
    "La [Chambre d’accusation du\ncanton  de\xa0Genève] a statué après la Cour d'appel de Lyon.",
    "La [Cour suprême du canton de Berne] a statué. Il demande le renvoi au Tribunal administratif bernois.",
    "La [Commission cantonale genevoise de recours en matière d'AVS/AI] a statué.",
    "La Cour de cassation pénale du Tribunal fédéral et la Cour de cassation française ont statué.",
    "Le [Tribunal cantonal des assurances du Valais] a statué. Le [Tribunal cantonal] se tait.",
    "L'Autorité de protection de l'adulte du canton de Berne a statué.",
    "La Chambre civile du Tribunal de première instance a statué, puis la Ire Cour de droit civil.",
]
ITALIAN = [
    "Il Pretore ha accolto l'istanza. La [II Camera civile del Tribunale di appello del Cantone Ticino] l'ha respinta.",
    "La Corte delle assise criminali lo ha condannato, la [Corte di appello e di revisione penale] ([CARP]) pure.",
    "Il [Tribunale cantonale amministrativo] ha deciso. Il [TRAM] tace, come il Tribunale federale.",
    "La [Camera di esecuzione e fallimenti del Tribunale d’appello, quale autorità di vigilanza,] ha deciso.",
    "Il [Tribunale cantonale dei Grigioni] ha deciso dopo la Corte di appello di Milano.",
    "La [Corte dei reclami penali del Tribunale penale federale] ha deciso. Il [TPF] tace.",
    "Il [Tribunale delle assicurazioni del Cantone Ticino] ha deciso, poi il Tribunale federale delle assicurazioni.",
    "La Corte suprema di cassazione italiana e la II Corte di diritto civile hanno deciso.",
]


@pytest.mark.parametrize("stated", [True, False], ids=["stated", "unstated"])
@pytest.mark.parametrize(
    ("language", "expected"),
    [(language, text) for language, texts in [("de", GERMAN), ("fr", FRENCH), ("it", ITALIAN)] for text in texts],
)
def test_the_mentions_are_those_in_brackets(find, language, expected, stated):
    text = re.sub(r"[][]", "", expected)
    assert bracketed(text, find(text, language if stated else None)) == expected


@pytest.mark.parametrize(
    ("text", "canton", "kind"),
    [
        ("das Obergericht des Kantons Zürich, II. Zivilkammer, entschied", "zh", "civil"),
        ("das Verwaltungsgericht Bern, Sozialversicherungsrechtliche Abteilung, entschied", "be", "insurance"),
        ("la Cour de justice a statué; la Chambre des baux et loyers se tait", "ge", "civil"),
        ("le Tribunal cantonal a débouté le Valais et le fisc valaisan", "vs", "general"),
        ("la Corte di appello e di revisione penale ha deciso", "ti", "criminal"),
        ("le Tribunal cantonal vaudois, Cour des assurances sociales a statué", "vd", "insurance"),
        ("le Tribunal cantonal a statué", "", "general"),
        ("la Corte dei reclami penali del Tribunale penale federale ha deciso", "ch", "criminal"),
    ],
)
def test_canton_and_kind(find, text, canton, kind):
    lower = find(text)
    assert (lower.canton, lower.kind) == (canton, kind)


def test_a_language_without_a_list_never_borrows_another(find):
    text = "Das Obergericht des Kantons Bern wies die Berufung ab."
    assert find(text, "rm") is None
    assert find(text, "rm", marked=["Obergericht des Kantons Bern"]) is None
    assert find(text, "fr") is None
    assert find("Die Klägerin zitiert in der Replik das Tribunal cantonal vaudois und die Lehre.") is None


@pytest.mark.parametrize(
    "piece",
    [" ", "a", "Cour ", "Cour civile de la ", "Tribunal cantonal" + " " * 500, "Obergericht, I. Kammer, ", "(", "I. "],
)
@pytest.mark.parametrize("language", ["de", "fr", "it"])
def test_awkward_text_is_read_quickly(find, language, piece, assert_linear_time):
    def replace_court(length):
        lower = find("Obergericht Cour de justice Tribunale d'appello " + piece * (length // len(piece)), language)
        lower.replaced_by(lower.alternatives()[0])

    assert_linear_time(replace_court, 24_000)


@pytest.mark.parametrize(("table", "share"), [("sjp-fr/test.parquet", 0.95), ("sjp-trilingual/test.jsonl", 0.8)])
def test_real_cases(find, shared_data, table, share):
    rows = [row.cells for row in read_table(shared_data / table, expect=["text"]).rows]
    found = [(row, lower) for row in rows if (lower := find(row["text"], row["language"]))]
    agree = [row["canton"] == lower.canton for row, lower in found if lower.canton and len(row.get("canton", "")) == 2]
    assert len(found) >= share * len(rows)
    assert sum(agree) >= 0.98 * len(agree)
