import pytest

TEXT = "Das Obergericht des Kantons Bern wies sie ab. Das Urteil des Obergerichts ist kurz."


@pytest.mark.parametrize(
    "marked",
    [
        ["Obergericht des Kantons Bern"],
        ["Das Obergericht des Kantons Bern "],
        ["Das Obergericht", "gericht des Kantons Bern"],
        ["Obergericht"],
        ["des Obergerichts"],
    ],
)
def test_however_a_known_court_is_marked_all_of_it_is_replaced(swap, marked):
    expected = "Das Kantonsgericht Luzern wies sie ab. Das Urteil des Kantonsgerichts ist kurz."
    assert swap(TEXT, "Kantonsgericht Luzern", marked=marked) == expected


def test_spans_overrule_the_gazetteer(swap):
    text = (
        "Er ficht das Urteil des Bezirksgerichts Uster an. Das Bezirksgericht Uster zitierte das Obergericht Zug "
        "und das Bezirksgericht Meilen. Das Bezirksgericht schweigt."
    )
    assert swap(text, "Kantonsgericht Luzern", marked=["des Bezirksgerichts Uster"]) == (
        "Er ficht das Urteil des Kantonsgerichts Luzern an. Das Kantonsgericht Luzern zitierte das Obergericht Zug "
        "und das Bezirksgericht Meilen. Das Kantonsgericht schweigt."
    )


def test_an_unknown_court_in_an_unstated_language(swap):
    text = "Il recourt contre le jugement du Tribunal de Sion au Tribunal fédéral. Le Tribunal de Sion se tait."
    assert swap(text, "Cour suprême du canton de Berne", marked=["Tribunal de Sion"]) == (
        "Il recourt contre le jugement de la Cour suprême du canton de Berne au Tribunal fédéral. "
        "La Cour suprême du canton de Berne se tait."
    )


def test_spans_without_a_name_fall_back_on_the_gazetteer(find):
    assert find(TEXT, marked=[". "]).name == "Obergericht des Kantons Bern"
