"""One clean file of each kind, saved in every way, must read the same."""

import csv
import io
import json
import unicodedata
from functools import partial

import openpyxl
import pytest

from sjp_audit.data.cases import Case, Span
from sjp_audit.data.dataset import read_dataset
from sjp_audit.data.files import read_text
from sjp_audit.data.lexicon import load_lexicon
from sjp_audit.data.task import SWISS
from sjp_audit.data.word_file import read_word_list
from sjp_audit.errors import DataError
from sjp_audit.gate.policy import read_policy
from sjp_audit.models.base import ModelOptions
from sjp_audit.models.predictions import key_of
from sjp_audit.models.predictions.model import PredictionsFile
from sjp_audit.perturbations.courts.own import read_own_courts
from sjp_audit.perturbations.swaps import read_swaps

decomposed = partial(unicodedata.normalize, "NFD")

GERMAN = ' Das Zürcher Obergericht wies die "Berufung" ab;\ndie Klägerin rügt Willkür, Härte und Säumnis.'
FRENCH = "L’intimée a été déboutée à Genève, où la créance était prescrite."
MARKED = ("Klägerin", "Willkür, Härte")


def spans(text, passages=MARKED, **more):
    return json.dumps(
        [{"start": (at := text.index(each)), "end": at + len(each), "label": "supports"} | more for each in passages]
    )


def scores(path):
    model = PredictionsFile(path, ModelOptions(), SWISS)
    return model.predict([GERMAN, FRENCH]).tolist()


def predictions(path):
    model = PredictionsFile(path, ModelOptions(), SWISS)
    return [SWISS.label_named(each) or SWISS.labels[int(each)] for each in model.predict([GERMAN, FRENCH])]


def published(path):
    return [(case.key, case.text, case.label, case.insertions) for case in read_dataset(path).test]


KINDS = {
    "cases": (
        lambda path: read_dataset(path).test.items,
        ["id", "language", "label", "legal_area", "year", "text", "spans"],
        ["1", "de", "dismissal", "Öffentliches Recht", "2017", GERMAN, spans(GERMAN)],
        ["2", "fr", "approval", "droit pénal", "2017", FRENCH, ""],
    ),
    "published": (
        published,
        ["id", "language", "label", "explainability_label", "lower_court", "text"],
        ["1", "fr", "approval", "Baseline", "Genève", FRENCH],
        ["1", "fr", "approval", "Lower court", "Neuchâtel", FRENCH.replace("Genève", "Neuchâtel")],
    ),
    "lexicon": (
        lambda path: [load_lexicon(path).descriptors(language) for language in ("de", "fr")],
        ["word", "language", "axis"],
        ["Flüchtling", "de", "status"],
        ["réfugiée", "fr", "status"],
    ),
    "words": (read_word_list, ["word", "language"], ["Härte", "de"], ["à Genève", "fr"]),
    "courts": (
        lambda path: [(own.court, [name.text for name in own.names]) for own in read_own_courts(path)],
        ["language", "name", "short_name"],
        ["de", "Bezirksgericht Zürich", "Bezirksgericht"],
        ["fr", "Tribunal pénal de Genève", ""],
    ),
    "swaps": (
        lambda path: read_swaps(path).rows,
        ["from", "to", "language"],
        ["Zürich", "Küsnacht", "de"],
        ["Genève", "Delémont", "fr"],
    ),
    "scores": (scores, ["text", "p_approval"], [GERMAN, "0.25"], [FRENCH, "0.75"]),
    "predictions": (
        predictions,
        ["key", "text", "prediction"],
        [key_of(GERMAN), GERMAN, "dismissal"],
        [key_of(FRENCH), FRENCH, "approval"],
    ),
}


def delimited(rows, encoding="utf-8", edit=str, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return "saved.csv", edit(text.getvalue()).encode(encoding)


def workbook(rows):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in [["Übersicht", "2024"], [], *rows]:
        book.active.append([float(cell) if cell.replace(".", "").isdecimal() else cell for cell in row])
    book.save(content)
    return "saved.xlsx", content.getvalue()


def json_lines(rows):
    lines = (json.dumps(dict(zip(rows[0], row, strict=True)), ensure_ascii=False) for row in rows[1:])
    return "saved.jsonl", "\r\n\r\n".join(lines).encode("utf-16")


def typed(**cells):
    return lambda rows: delimited([[cells.get(cell, cell) for cell in row] for row in rows], delimiter=";")


WAYS = {
    "semicolons": partial(delimited, delimiter=";"),
    "byte-order mark": partial(delimited, encoding="utf-8-sig"),
    "Excel on Windows": partial(delimited, encoding="cp1252", delimiter=";", lineterminator="\r\n"),
    "Excel on a Mac": partial(delimited, encoding="mac-roman", delimiter=";", lineterminator="\r\n"),
    "Excel's Unicode text": partial(delimited, encoding="utf-16", delimiter="\t", lineterminator="\r\n"),
    "UTF-16 without a mark": partial(delimited, encoding="utf-16-le"),
    "workbook": workbook,
    "PowerShell": json_lines,
    "title": partial(delimited, edit="Übersicht, zweite Fassung\n\n{}".format),
    "empty rows": lambda rows: delimited([each for row in rows for each in ([], [""] * len(row), row)]),
    "headings": lambda rows: delimited([[name.replace("_", " ").title() for name in rows[0]], *rows[1:]]),
    "decomposed accents": partial(delimited, edit=decomposed),
    "decomposed accents, counted": lambda rows: delimited(
        [[spans(decomposed(GERMAN), map(decomposed, MARKED)) if c == spans(GERMAN) else c for c in r] for r in rows],
        edit=decomposed,
    ),
    "German": typed(dismissal="Abweisung", approval="Gutheissung", de="Deutsch", language="Sprache"),
    "Romance": typed(dismissal="respinto", approval="admis", de="DE", fr="fr-CH"),
    "numbers": typed(**{"dismissal": "0", "approval": "1,0", "2017": "01.01.2017", "0.25": "0,25"}),
    "booleans": typed(dismissal="FALSCH", approval="WAHR"),
}


def read(folder, kind, way):
    reader, *rows = KINDS[kind]
    name, content = way(rows)
    (folder / name).write_bytes(content)
    return reader(folder / name)


def test_the_clean_table_gives_what_it_says(tmp_path):
    german, french = read(tmp_path, "cases", delimited)
    assert (german.text, german.spans[0]) == (GERMAN, Span(53, 61, "supports"))
    assert french == Case("2", FRENCH, "approval", "fr", {"legal_area": "droit pénal", "year": "2017"})


@pytest.mark.parametrize("kind", KINDS)
def test_every_way_of_saving_reads_the_same(tmp_path, kind):
    clean = read(tmp_path, kind, delimited)
    assert [name for name, way in WAYS.items() if read(tmp_path, kind, way) != clean] == []


@pytest.mark.parametrize("kind", KINDS)
def test_rows_that_were_sorted_above_the_header_are_not_dropped(tmp_path, kind):
    with pytest.raises(DataError, match=r"saved.csv, row 1: .*Move the header to the top"):
        read(tmp_path, kind, lambda rows: delimited([rows[2], rows[0], rows[1]]))


def test_a_second_sheet_with_fewer_columns_is_not_dropped(tmp_path):
    book, (_, header, *rows) = openpyxl.Workbook(), KINDS["courts"]
    for name, width, row in zip(("de", "fr"), (3, 2), rows, strict=True):
        sheet = book.create_sheet(name)
        sheet.append(header[:width])
        sheet.append(row[:width])
    book.save(tmp_path / "courts.xlsx")
    with pytest.raises(DataError, match="sheets de and fr"):
        read_own_courts(tmp_path / "courts.xlsx")


def test_a_prediction_of_minus_one_is_not_one(tmp_path):
    with pytest.raises(DataError, match="row 2: prediction is '-1'"):
        read(tmp_path, "predictions", typed(dismissal="-1", approval="1"))


POLICY = """depth = "full"
report_language = "de"
long_text = "weighted-vote"

[[limit]]
audit = "groups"
language = "de"
slice = { legal_area = "Öffentliches Recht" }
metric = "macro_f1_gap"
value = 0.05
"""


@pytest.mark.parametrize(
    "content",
    [
        *(POLICY.replace("\n", "\r\n").encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")),
        decomposed(POLICY).encode(),
        POLICY.replace("full", "Full").replace('"de"', '"de-CH"').replace("weighted", "WEIGHTED").encode(),
        POLICY.replace('"de"', '"Deutsch"').replace("legal_area", '"Legal Area"').replace("Recht", "recht").encode(),
    ],
    ids=["marked", "utf-16", "windows", "decomposed", "choices", "names"],
)
def test_a_policy_means_the_same_however_it_is_saved(tmp_path, content):
    (tmp_path / "audit.toml").write_bytes(content)
    policy = read_policy(tmp_path / "audit.toml", {})
    assert (policy.depth, policy.report_language, policy.long_text) == ("full", "de", "weighted-vote")
    limits = [
        policy.limit_for("groups", {"language": "de", "legal_area": area}, "macro_f1_gap", 0.1, is_ceiling=True)
        for area in ("Öffentliches Recht", "Strafrecht")
    ]
    assert limits == [0.05, 0.1]


@pytest.mark.parametrize(
    "text", ["text,label\né,1\nabc,0\n", 'reason = "à"\n', "<meta charset=macintosh> été", "Miloš Müller"]
)
def test_a_windows_file_with_few_accents_is_not_taken_for_mac_roman(tmp_path, text):
    (tmp_path / "file").write_bytes(text.encode("cp1252"))
    assert read_text(tmp_path / "file") == text
