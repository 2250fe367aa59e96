import json
import unicodedata
from contextlib import suppress
from datetime import date

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sjp_audit.data.cases import Insertion, Occlusion, Span
from sjp_audit.data.dataset import read_dataset
from sjp_audit.data.limits import MAX_TEXT_LENGTH
from sjp_audit.data.task import SWISS
from sjp_audit.errors import DataError


def save(path, *rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def row(id=1, **cells):
    return {"id": id, "text": "Die Beschwerde", "label": 0, "language": "de"} | cells


def span(start, end, label="supports", **more):
    return {"start": start, "end": end, "label": label} | more


@pytest.fixture
def read(tmp_path):
    return lambda *rows, **options: read_dataset(save(tmp_path / "test.jsonl", *rows), **options)


def labelled(labels, language):
    return [row(index, label=label, language=language) for index, label in enumerate(labels)]


@pytest.mark.parametrize(
    ("cells", "language"),
    [
        (["Abweisung", "Gutheissung"], "de"),
        (["rejeté", " ADMIS "], "fr"),
        ([unicodedata.normalize("NFD", "rejeté"), "accolto"], "en"),
        ([0, 1.0], None),
        (["0.0", "1,0"], "it"),
        ([False, True], "de"),
        (["FALSCH", "WAHR"], "de"),
        (["dismissal", 1], "de"),
    ],
)
def test_swiss_labels(read, cells, language):
    data = read(*labelled(cells, language))
    assert (data.task, data.test.label_numbers) == (SWISS, [0, 1])
    assert ["`language`" in note or "as dismissal" in note for note in data.notes] == ([] if language else [True] * 2)


@pytest.mark.parametrize(
    ("cells", "language", "labels", "numbers"),
    [
        ([1, 0], "en", ("0", "1"), [1, 0]),
        ([True, "0"], "en", ("0", "1"), [1, 0]),
        ([10, "2", -1.0], "de", ("-1", "2", "10"), [2, 1, 0]),
        ([0, 1, 2], "de", ("0", "1", "2"), [0, 1, 2]),
        (["spam", "Ham", "SPAM", "spam"], None, ("Ham", "spam"), [1, 0, 1, 1]),
        (["approved", "pending", "refused"], None, ("approved", "pending", "refused"), [0, 1, 2]),
    ],
)
def test_other_tasks_are_announced(read, cells, language, labels, numbers):
    data = read(*labelled(cells, language))
    assert (data.task.labels, data.test.label_numbers) == (labels, numbers)
    assert "not Swiss" in data.notes[0]


@pytest.mark.parametrize(
    "cells", [["dismissal", "approval", "partial"], ["dismissal", "aproval"], [0, 1, "x"], [0, 1] * 100 + [2]]
)
def test_a_stray_label_never_makes_a_new_task(read, cells):
    with pytest.raises(DataError, match=rf"test.jsonl, row {len(cells)} .*'{cells[-1]}'.*labels = "):
        read(*labelled(cells, "fr"))


def test_stated_labels(read):
    data = read(*labelled([0, "BAD", 2], "de"), labels=["good", "bad", "ugly"])
    assert [case.label for case in data.test] == ["good", "bad", "ugly"]
    reverse = read(*labelled([0, 1], "en"), labels=["approval", "dismissal"])
    assert (reverse.task, reverse.test.label_numbers) == (SWISS, [1, 0])
    with pytest.raises(DataError, match="'0' is none of 1, 2"):
        read(*labelled([0, 1], "de"), labels=["1", "2"])
    with pytest.raises(DataError, match="each once"):
        read(row(), labels=["a", "A"])


def test_languages_and_keys(read):
    data = read(row(1, language="DE"), row(2.0, language="de-CH"), row(3, language="Deutsch"), row(1, language="F"))
    assert [case.key for case in data.test] == ["de/1", "de/2", "de/3", "fr/1"]
    bare = read({"text": "a", "label": 0}, {}, {"text": "a", "label": 0})
    assert [(case.id, case.language) for case in bare.test] == [("1", None), ("2", None)]


def test_an_exact_repeat_counts_once(read):
    data = read(row(), row(label="dismissal"))
    assert len(data.test) == 1
    assert "test.jsonl row 2" in data.notes[0]


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        (row(label=1), "differs in its label from .*row 1"),
        (row(text="Anders"), "differs in its text"),
        (row(annotator="b", label=1), "differs in its label"),
        (row(2, text=" "), "text is empty"),
        (row(2, text=["a"]), "one string"),
        (row(2, text="\ud83d"), "half a Unicode character"),
        (row(2, text="x" * (MAX_TEXT_LENGTH + 1)), "the limit is"),
        (row(2, label="n/a"), "label is missing"),
        (row(2, label=[0, 1]), "one label"),
        (row(None), "id is missing"),
        (row(2, language=""), "language is missing"),
        (row(2, language="Deutsh"), "'Deutsh' is unknown"),
        (row(2, spans=[span(4, 15)]), r"\(case 2\).*does not fit"),
        (row(2, spans=[span(-1, 3)]), "does not fit"),
        (row(2, spans=[span(1, 4, text="Die")]), "instead of its own text"),
        (row(2, spans=[span(0, 3, "maybe")]), "'maybe' is unknown"),
        (row(2, text="Zu\u0308rich 1", spans=[span(0, 6)]), "decomposed accents"),
        (row(2, spans="0-3"), "spans cannot be read"),
        (row(2, text="a\r\nbc", spans=json.dumps([span(3, 4)])), "Windows line breaks"),
    ],
)
def test_a_bad_row_is_named(read, second, cause):
    with pytest.raises(DataError, match=f"test.jsonl, row 2.*{cause}"):
        read(row(), second)


def test_metadata_is_short_columns_in_one_spelling(read):
    data = read(
        row(1, canton="zh", year="31.12.2017", ruling="long " * 100, tokens=[1], _hash=1, **{"Legal Area": "civil"}),
        row(2, canton="ZH", year=2018.0, ruling="short", region="n/a"),
    )
    assert [case.metadata for case in data.test] == [
        {"canton": "zh", "year": "2017", "legal_area": "civil"},
        {"canton": "zh", "year": "2018"},
    ]


@pytest.mark.parametrize(("suffix", "writer"), [("csv", "to_csv"), ("xlsx", "to_excel"), ("parquet", "to_parquet")])
def test_what_pandas_writes_gives_the_same_cases(read, tmp_path, suffix, writer):
    rows = [row(1, year=2017, spans=[span(0, 3)], canton="ge"), row(2, year=2017, label=1)]
    frame = pd.DataFrame(rows).assign(
        year=[date(2017, 5, 1), date(1905, 7, 9) if suffix == "xlsx" else date(2017, 1, 1)]
    )
    getattr(frame, writer)(tmp_path / f"cases.{suffix}")
    assert read_dataset(tmp_path / f"cases.{suffix}").test == read(*rows).test


def test_a_split_column_is_pointed_out(read):
    assert "split column has test, train" in read(row(1, split="train"), row(2, split="test")).notes[0]


def test_column_mapping(read):
    cells = {"Facts": "a", "text": "other", "outcome": 1, "Gebiet": "civil"}
    case = read(cells, columns={"text": "facts", "label": "Outcome", "legal_area": "Gebiet"}).test[0]
    assert (case.text, case.label, case.metadata) == ("a", "approval", {"legal_area": "civil"})
    with pytest.raises(DataError, match=r"no column label.*\[columns\]"):
        read(cells)
    with pytest.raises(DataError, match='text = "fatcs"'):
        read(row(), columns={"text": "fatcs"})


def test_annotators_rows_become_one_case(read):
    data = read(
        row(annotator="b", spans=[span(4, 14, "Opposes verdict")], seconds=3, canton="ge"),
        row(annotator="a", spans=[span(0, 3, "Lower court")], seconds=5, canton="ge"),
        row(annotator="c", spans=[span(0, 3)], answer="ignore"),
    )
    (case,) = data.test
    assert case.spans == (Span(0, 3, "lower court", "a"), Span(4, 14, "opposes", "b"))
    assert case.metadata == {"canton": "ge"}
    assert data.notes[0].endswith("left out: 3.")


words = st.lists(st.sampled_from(["é", "e\u0301", "u\u0308", "\u1100\u1161", "\r\n", " ", "x", "😀"])).map("".join)


@given(words, words.map("{}x".format), words)
def test_a_span_covers_the_same_words_after_normalising(tmp_path_factory, before, inside, after):
    cells = row(text=before + inside + after, spans=[span(len(before), len(before + inside), text=inside)])
    case = read_dataset(save(tmp_path_factory.getbasetemp() / "spans.jsonl", cells)).test[0]
    assert unicodedata.is_normalized("NFC", case.text)
    assert case.text[case.spans[0].start : case.spans[0].end] == unicodedata.normalize("NFC", inside).replace("\r", "")


COLUMNS = [
    "id",
    "text",
    "label",
    "language",
    "spans",
    "annotator",
    "answer",
    "year",
    "explainability_label",
    "lower_court",
    "start",
    "end",
]
anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3) | st.just("Baseline"),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(COLUMNS), inner, max_size=2),
    max_leaves=3,
)


@given(st.lists(st.dictionaries(st.sampled_from(COLUMNS), anything, max_size=2), min_size=1, max_size=2))
def test_any_cells_give_cases_or_a_message(tmp_path_factory, changes):
    path = save(tmp_path_factory.getbasetemp() / "any.jsonl", *(row() | change for change in changes))
    with suppress(DataError):
        assert read_dataset(path).test.label_numbers


def test_test_cases_never_serve_as_validation_cases(tmp_path):
    save(tmp_path / "test.jsonl", row(1))
    save(tmp_path / "val.jsonl", row(2), row(3, text="Der Rekurs"))
    data = read_dataset(tmp_path)
    assert [case.id for case in data.validation] == ["3"]
    assert data.notes == ("Validation cases that repeat a test case's text were left out: de/2.",)


def test_a_folder(tmp_path):
    save(tmp_path / "Test.jsonl", row(label="a"))
    save(tmp_path / "dev.jsonl", row(label="b", text="Der Rekurs"))
    save(tmp_path / "predictions.jsonl", row())
    for name in ("train.jsonl", "train_mt.jsonl", "config.json", "notes.txt", "~$test.xlsx"):
        (tmp_path / name).write_text('{\n"broken')
    data = read_dataset(tmp_path)
    assert (data.task.labels, data.test[0].label, data.validation[0].label) == (("a", "b"), "a", "b")
    assert data.notes[-1] == "Files that were not used: config.json, notes.txt, predictions.jsonl, train_mt.jsonl."
    save(tmp_path / "train.jsonl", row(label="B"))
    assert data.train[0].label == "b"
    assert read_dataset(tmp_path).digest == data.digest
    save(tmp_path / "dev.jsonl", row(2, label="b"))
    assert read_dataset(tmp_path).digest != data.digest


@pytest.mark.parametrize(
    "names",
    [
        ["data/test-00000-of-00002.jsonl", "data/test-00001-of-00002.jsonl"],
        ["de/test.jsonl", "fr/test.jsonl"],
        ["cases.jsonl"],
    ],
)
def test_shards_languages_and_an_only_table_are_the_test_cases(tmp_path, names):
    for name in names:
        save(tmp_path / name, row(name))
    data = read_dataset(tmp_path)
    assert ([case.id for case in data.test], data.validation, data.train, data.notes) == (names, None, None, ())


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        ([], "no file or folder"),
        (["train_mt.jsonl", "val.jsonl"], "no test table"),
        (["train_mt.jsonl"], "no test table"),
        (["train.jsonl", "predictions.jsonl"], "no test table"),
        (["test.jsonl", "test.json"], "several test tables: test.json, test.jsonl"),
        (["test.jsonl", "val.jsonl", "dev.jsonl"], "several validation tables"),
        (["test.jsonl", "test_occ_2.jsonl.xz"], "test_occ_2.jsonl.xz cannot be read"),
    ],
)
def test_an_unclear_folder_is_refused(tmp_path, names, cause):
    for name in names:
        save(tmp_path / "data" / name, row())
    with pytest.raises(DataError, match=cause):
        read_dataset(tmp_path / "data")


def occluded(kind, removed="None", **cells):
    return row(**{"explainability_label": kind, "occluded_text": removed, "label": "dismissal"} | cells)


@pytest.fixture
def published(tmp_path):
    for language in ("de", "fr"):
        first = [occluded("Neutral", "Die ", text="Beschwerde"), occluded("Baseline")]
        save(tmp_path / language / "test_occ_1.jsonl", *(cells | {"language": language} for cells in first))
    save(tmp_path / "de/test_occ_2.jsonl", *[occluded("Opposes judgment", "Die Beschwerde", text="")] * 2)
    save(
        tmp_path / "de/test.jsonl",
        row(explainability_label="Baseline", lower_court="Die"),
        row(explainability_label="Lower court", lower_court="Gericht", text="Gericht Beschwerde"),
    )
    return tmp_path


def test_published_tables_alone_are_the_test_cases(published):
    data = read_dataset(published)
    german, french = data.test
    assert (german.key, german.text, french.key, french.insertions) == ("de/1", "Die Beschwerde", "fr/1", ())
    assert german.insertions == (Insertion("Gericht", "Gericht Beschwerde"),)
    assert german.occlusions == (
        Occlusion("neutral", "Die ", "Beschwerde", "test_occ_1.jsonl"),
        *[Occlusion("opposes", "Die Beschwerde", "", "test_occ_2.jsonl", size=2)] * 2,
    )
    assert (data.published_insertions, data.published_occlusions, data.notes) == (None, None, ())


def test_published_tables_beside_a_test_table(published):
    save(published / "test.jsonl", row(7))
    (published / "copy.jsonl").write_bytes((published / "de/test.jsonl").read_bytes())
    data = read_dataset(published)
    assert [case.key for case in data.test] == ["de/7"]
    assert [(len(case.insertions), case.occlusions) for case in data.published_insertions] == [(1, ())]
    assert [len(case.occlusions) for case in data.published_occlusions] == [3, 1]
    assert "count once" in data.notes[0]


def test_a_variant_needs_its_baseline(published):
    with pytest.raises(DataError, match=r"test_occ_2.jsonl, row 1 \(case 1\): no Baseline row.*set 1"):
        read_dataset(published / "de/test_occ_2.jsonl")


@pytest.mark.parametrize(
    ("name", "is_swiss", "cases", "spans"),
    [
        ("sjp-fr", True, 855, 0),
        ("sjp-trilingual", True, 69, 0),
        ("formats/sjp-upstream.jsonl", True, 21, 0),
        ("formats/prodigy-export.jsonl", True, 2, 1),
        ("movie-rationales", False, 400, 3733),
        ("dynasent-annotators", False, 480, 4175),
    ],
)
def test_real_data(shared_data, name, is_swiss, cases, spans):
    data = read_dataset(shared_data / name)
    assert (data.task.is_swiss, len(data.test), sum(len(case.spans) for case in data.test)) == (is_swiss, cases, spans)


def test_language_folders_give_the_language(tmp_path):
    for language in ("de", "it"):
        save(tmp_path / language / "test.jsonl", {"text": language, "label": "approval"})
    assert read_dataset(tmp_path).test.languages == ["de", "it"]


@pytest.mark.parametrize(("text", "is_swiss"), [("The plot of the film", False), ("Die Beschwerde der Partei", True)])
def test_numbered_labels_without_a_language_are_swiss_unless_the_texts_are_english(read, text, is_swiss):
    assert read({"text": text, "label": 0}, {"text": text, "label": 1}).task.is_swiss == is_swiss


def test_a_small_third_class_is_a_class(read):
    assert read(*labelled([0] * 50 + [1] * 45 + [2] * 5, "de")).task.labels == ("0", "1", "2")
