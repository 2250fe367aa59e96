import pytest

from sjp_audit.errors import DataError
from sjp_audit.perturbations.courts import Gazetteer

TABLE = """Language,Name,Canton,Kind,Gender,Short name,Other names
de,Kantonales Zwangsmassnahmengericht Bern,BE,criminal,,Zwangsmassnahmengericht,ZMG Bern; Haftgericht Bern
de,Obergericht des Kantons Obwalden,ow,,,,
fr,Autorité de plainte de Nyon,vd,,,,
en,Northshire Court of Appeal,north,civil,,Court of Appeal,
en,Southshire High Court,south,civil,,High Court,
"""


def gazetteer_with(tmp_path, table):
    path = tmp_path / "courts.csv"
    path.write_text(table, encoding="utf-8")
    return Gazetteer(path)


@pytest.fixture
def own(tmp_path):
    return gazetteer_with(tmp_path, TABLE)


def test_own_courts_follow_the_built_in_ones(own, gazetteer):
    assert own.languages == ("de", "en", "fr", "it")
    assert own.pool("de")[:-2] == gazetteer.pool("de")
    assert own.pool("de")[-2].phrase("of") == "des Kantonalen Zwangsmassnahmengerichts Bern"
    assert own.pool("fr")[-1].phrase("of") == "de l'Autorité de plainte de Nyon"


def test_an_own_court_is_found_by_all_its_names(own, swap):
    text = "Der Entscheid des Haftgerichts Bern ist kurz. Das Zwangsmassnahmengericht schweigt."
    expected = "Der Entscheid des Kantonsgerichts Luzern ist kurz. Das Kantonsgericht schweigt."
    assert swap(text, "Kantonsgericht Luzern", using=own) == expected


def test_an_own_court_that_is_also_built_in_keeps_its_short_forms(own, find):
    lower = find("Das Obergericht des Kantons Obwalden entschied. Das Obergericht schweigt.", using=own)
    assert len(lower.mentions) == 2
    assert own.pool("de")[-1] not in lower.alternatives()


@pytest.mark.parametrize("language", ["en", None])
def test_a_new_language(own, find, language):
    text = "The Northshire Court of Appeal dismissed it. The Court of Appeal gave no reasons."
    lower = find(text, language, using=own)
    (other,) = lower.alternatives()
    assert lower.is_like(other)
    assert (
        lower.replaced_by(other).apply(text)
        == "The Southshire High Court dismissed it. The High Court gave no reasons."
    )


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("language,name\n", "lists no courts"),
        ("name\nAmtsgericht Olten\n", "row 2: the language is missing"),
        ("language,name,kind\nde,Amtsgericht Olten,penal\n", "row 2: the kind is 'penal'. Use general, civil"),
        ("language,name,gender\nde,Amtsgericht Olten,x\n", "row 2: the gender is 'x'"),
        ("language,name\nde,das Amtsgericht Olten\n", "row 2: .* Write 'Amtsgericht Olten'"),
        ("language,name\nde,Amtsgericht Olten\nde,amtsgericht olten\n", "row 3: .* also a name in row 2"),
    ],
)
def test_a_bad_table_names_the_row_and_the_remedy(tmp_path, table, message):
    with pytest.raises(DataError, match=f"courts.csv.*{message}"):
        gazetteer_with(tmp_path, table)


@pytest.mark.parametrize("language", ["DE", "de-CH", "Deutsch"])
def test_a_language_is_spelled_as_in_a_table_of_cases(tmp_path, language):
    (tmp_path / "courts.csv").write_text(f"language,name,canton\n{language},Haftgericht Bern,n/a\n", encoding="utf-8")
    last = Gazetteer(tmp_path / "courts.csv").pool("de")[-1]
    assert (last.name, last.canton) == ("Haftgericht Bern", "")


def test_an_unknown_language_names_the_row(tmp_path):
    (tmp_path / "courts.csv").write_text("language,name\nDeutch,Haftgericht Bern\n", encoding="utf-8")
    with pytest.raises(DataError, match=r"row 2.*'Deutch' is unknown"):
        Gazetteer(tmp_path / "courts.csv")
