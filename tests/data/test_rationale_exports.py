import csv
import json
from contextlib import suppress

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from sjp_audit.data.cases import Span
from sjp_audit.data.dataset import read_dataset
from sjp_audit.errors import DataError

TEXT = "Die Rüge ist verspätet,\ndie Frist lief ab."
FLAT = ["min.json", "export.csv", "export.tsv"]
EXPORTS = ["full.json", *FLAT]


def region(start, end, *labels, text=TEXT, control="label", **more):
    own = text[start:end].replace("\n", "\\n")
    value = {"start": start, "end": end, "text": own, "labels": list(labels or ["Supports judgment"])} | more
    return {"from_name": control, "to_name": "text", "type": "labels", "value": value}


def choice(name, control="sentiment"):
    return {"from_name": control, "to_name": "text", "type": "choices", "value": {"choices": [name]}}


def annotation(user, *results, day=1, **more):
    return {"id": 9, "completed_by": user, "result": list(results), "updated_at": f"2024-01-0{day}T10:00:00Z"} | more


def task(id, *annotations, **data):
    data = {"text": TEXT, "judgment": "dismissal", "language": "de"} | data
    return {"id": id, "data": {name: cell for name, cell in data.items() if cell}, "annotations": list(annotations)}


def flat_rows(tasks):
    for each in tasks:
        for done in each["annotations"] or [{}]:
            row = each["data"] | {"id": each["id"]}
            results = {}
            for result in done.get("result", []):
                if result["type"] == "choices":
                    results[result["from_name"]] = result["value"]["choices"][0]
                else:
                    results.setdefault(result["from_name"], []).append(result["value"])
            books = {"annotator": "completed_by", "annotation_id": "id", "updated_at": "updated_at", "lead_time": "id"}
            if not done.get("was_cancelled"):
                yield row | results | {name: done.get(key) for name, key in books.items()}


def save(path, rows):
    if path.suffix == ".json":
        path.write_text(json.dumps(rows, indent=2))
    elif path.suffix == ".jsonl":
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    else:
        with path.open("w", newline="", encoding="utf-8") as file:
            names, delimiter = sorted({name for row in rows for name in row}), "," if path.suffix == ".csv" else "\t"
            writer = csv.DictWriter(file, names, delimiter=delimiter, quoting=csv.QUOTE_NONNUMERIC)
            writer.writeheader()
            for row in rows:
                writer.writerow({name: json.dumps(c) if isinstance(c, list) else c for name, c in row.items()})
    return path


def export(folder, name, *tasks, **options):
    return read_dataset(save(folder / name, list(tasks if name == "full.json" else flat_rows(tasks))), **options)


def span(start, end, label="supports", **more):
    return {"start": start, "end": end, "label": label} | more


def row(**cells):
    return {"id": 7, "text": TEXT, "label": "dismissal", "language": "de"} | cells


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_equals_the_clean_table(tmp_path, name):
    first = annotation(1, region(13, 27), region(0, 3, "Neutral", "Lower court"))
    skipped = annotation(3, region(0, 3), was_cancelled=True)
    guessed = {"predictions": [annotation(4, region(0, 3))], "drafts": [annotation(5, region(0, 3))]}
    data = export(tmp_path, name, task(7, first, annotation(2), skipped, year=2017) | guessed, task(8) | guessed)
    marks = [span(0, 3, "neutral"), span(0, 3, "lower court"), span(13, 27)]
    clean = [row(annotator=1, spans=marks, year=2017), row(annotator=2, year=2017), row(id=8)]
    assert data.test == read_dataset(save(tmp_path / "clean.jsonl", clean)).test
    assert [case.annotators for case in data.test] == [("1", "2"), ()]
    assert data.test[0].spans_by_annotator["2"] == []
    assert "nobody annotated" in data.notes[-1]


def test_a_folder_of_exports(tmp_path):
    users = [{"id": 1, "email": "eva@example.org"}, {"id": 2}]
    for name, text in [("test.json", TEXT), ("val.json", "Anders"), ("train.json", "Noch anders")]:
        save(tmp_path / name, [task(1, *(annotation(user) for user in users), text=text, id_scrc=55)])
    data = read_dataset(tmp_path)
    assert [(cases[0].id, cases[0].annotators) for cases in (data.test, data.validation, data.train)] == [
        ("55", ("2", "eva@example.org"))
    ] * 3


def test_a_task_that_everyone_skipped_is_left_out_with_a_note(tmp_path):
    data = export(tmp_path, "full.json", task(1, annotation(1)), task(2, annotation(1, was_cancelled=True)))
    assert (len(data.test), data.notes) == (1, ("Skipped annotations were left out of these rows of full.json: 2.",))


@pytest.mark.parametrize("name", EXPORTS)
def test_a_choice_is_the_label_where_the_data_has_none(tmp_path, name):
    tasks = [task(1, annotation(1, region(0, 3), choice("approval")), judgment=None), task(2, judgment=None)]
    data = export(tmp_path, name, *tasks)
    assert [(case.label, case.metadata, len(case.spans)) for case in data.test] == [("approval", {}, 1)]
    assert "no annotation and no label were left out" in data.notes[-1]


@pytest.mark.parametrize("control", ["label", "judgment", "guess"])
def test_the_data_s_label_goes_before_a_choice(tmp_path, control):
    assert (
        export(tmp_path, "full.json", task(1, annotation(1, choice("approval", control)))).test[0].label == "dismissal"
    )


@pytest.mark.parametrize("name", EXPORTS)
def test_columns_and_controls_can_be_mapped(tmp_path, name):
    results = [region(0, 3, control="why"), region(4, 8, "PER"), choice("approval", "outcome"), choice("high", "trust")]
    only = task(1, annotation(1, *results), text=None, judgment=None, facts=TEXT)
    with pytest.raises(DataError, match=r"cases' labels, only .*outcome, trust.*label = "):
        export(tmp_path, name, only, columns={"text": "facts"})
    (case,) = export(tmp_path, name, only, columns={"text": "facts", "spans": "why", "label": "outcome"}).test
    assert (case.label, case.spans) == ("approval", (Span(0, 3, "supports", "1"),))


@pytest.mark.parametrize("name", EXPORTS)
def test_annotators_who_choose_different_labels_are_named(tmp_path, name):
    readings = [annotation(1, region(0, 3), choice("approval")), annotation(2, choice("dismissal"))]
    with pytest.raises(DataError, match=r"case de/1 differs in its label .*read by 1 and 2"):
        export(tmp_path, name, task(1, *readings, judgment=None))


def test_spans_that_replaced_the_labels_are_an_error(tmp_path):
    tasks = [task(1, annotation(1, region(0, 3)), annotation(2), judgment=None, label="approval")]
    assert export(tmp_path, "full.json", *tasks).test[0].label == "approval"
    with pytest.raises(DataError, match=r"row 1 \(case 1\).*export as JSON"):
        export(tmp_path, "min.json", *tasks)


def test_a_flat_export_without_spans_gets_a_note(tmp_path):
    assert "without spans" in export(tmp_path, "export.csv", task(1, annotation(1))).notes[0]


@pytest.mark.parametrize("name", EXPORTS)
def test_an_annotator_s_later_annotation_stands(tmp_path, name):
    data = export(tmp_path, name, task(1, annotation(1, region(4, 8), day=2), annotation(1, region(0, 3))))
    assert data.test[0].spans == (Span(4, 8, "supports", "1"),)
    assert "gave again later" in data.notes[-1]


@pytest.mark.parametrize("name", EXPORTS)
@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (region(30, 99), "does not fit"),
        (region(1, 4, text=" " + TEXT), "instead of its own text"),
        (region(0, 3, "Maybe"), "'Maybe' is unknown"),
        (region(0, 3, labels=[]), "is unknown"),
    ],
)
def test_a_bad_region_names_file_row_and_case(tmp_path, name, bad, cause):
    with pytest.raises(DataError, match=rf"{name}, row [23] \(case 8\).*{cause}"):
        export(tmp_path, name, task(7, annotation(1, region(0, 3))), task(8, annotation(1, bad)))


def test_a_bad_span_names_its_case_without_an_id_column(tmp_path):
    rows = [{"text": "Kurz", "label": 0}, {"text": "Knapp", "label": 1, "spans": [span(2, 9)]}]
    with pytest.raises(DataError, match=r"test.csv, row 3 \(case 2\).*does not fit"):
        read_dataset(save(tmp_path / "test.csv", rows))


fill = st.lists(st.sampled_from(["😀", "\r\n", "\n", "ü", " ", "x"]), max_size=8).map("".join)
COUNTS = [len, lambda text: len(text.encode("utf-16-le")) // 2, lambda text: len(text.replace("\r\n", "\n"))]


@given(fill, fill, fill, st.sampled_from(COUNTS), st.sampled_from(EXPORTS))
@example(before="", inside="😀", after="\r\n", count=COUNTS[1], name="full.json")
def test_offsets_are_read_as_the_browser_counted_them(tmp_path_factory, before, inside, after, count, name):
    before, marked = f"Am {before}", f"<{inside}>"
    shown = marked.replace("\r\n", "\n")
    mark = region(count(before), count(before + marked))
    mark["value"]["text"] = shown.replace("\n", "\\n")
    only = task(1, annotation(1, mark), text=before + marked + after)
    (case,) = export(tmp_path_factory.getbasetemp(), name, only).test
    assert case.text[case.spans[0].start : case.spans[0].end] == shown


KEYS = ["data", "annotations", "result", "value", "labels", "choices", "start", "end", "text", "completed_by", "id"]
anything = st.recursive(
    st.none() | st.integers(-1, 5) | st.text(max_size=2),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=3),
    max_leaves=4,
)


@given(st.integers(0, 4), st.sampled_from(KEYS), anything)
def test_a_damaged_export_gives_cases_or_a_message(tmp_path_factory, level, key, value):
    mark = region(0, 3)
    done = annotation(1, mark, choice("approval"))
    only = task(1, done)
    [only, only["data"], done, mark, mark["value"]][level][key] = value
    with suppress(DataError):
        assert export(tmp_path_factory.getbasetemp(), "full.json", only).test.label_numbers


def answer(who, *spans, at=1, **cells):
    marked = {"spans": list(spans)} if spans else {}
    return row(_annotator_id=who, _session_id=who, _timestamp=at, _task_hash=3, answer="accept", **marked) | cells


ANSWERS = [
    answer("eva", span(0, 3)),
    answer("eva", span(9, 12), span(4, 8, answer="accept"), span(0, 2, answer="reject"), at=2),
    answer("eva", at=3, answer="ignore"),
    answer("ben"),
    answer("ben"),
    answer(None, span(0, 3, "Opposes verdict"), _session_id="old"),
    answer("ida", span(0, 3), answer="reject"),
]


@given(st.permutations(ANSWERS), st.sampled_from(["answers.jsonl", "answers.csv"]))
def test_prodigy_answers_in_any_order(tmp_path_factory, rows, name):
    data = read_dataset(save(tmp_path_factory.getbasetemp() / name, rows))
    (case,) = data.test
    assert case.annotators == ("ben", "eva", "old")
    assert case.spans == (Span(4, 8, "supports", "eva"), Span(9, 12, "supports", "eva"), Span(0, 3, "opposes", "old"))
    assert [note.split()[0] for note in data.notes] == ["Rows", "Spans", "Rows", "Answers"]


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        (answer("eva", span(4, 8)), "differs in its spans"),
        (answer("eva", span(4, 8), at=None), "differs in its spans"),
        (answer("eva", at=2, text="Anders"), "differs in its text"),
        (answer("ben", answer="rejected"), "'rejected' is unknown"),
        (answer("ben", span(0, 3, answer="no")), "'no' is unknown"),
        (answer("ben", span(30, 99)), r"\(case 7\).*does not fit"),
    ],
)
def test_a_bad_prodigy_row_is_named(tmp_path, second, cause):
    with pytest.raises(DataError, match=f"(?=.*test.jsonl, row 2).*{cause}"):
        read_dataset(save(tmp_path / "test.jsonl", [answer("eva", span(0, 3)), second]))


def test_unnamed_answers_never_replace_each_other(tmp_path):
    with pytest.raises(DataError, match="differs in its spans"):
        read_dataset(save(tmp_path / "test.jsonl", [answer(None, span(0, 3)), answer(None, at=2)]))


def test_a_span_s_own_annotator_is_a_reader(tmp_path):
    marks = [span(0, 3, annotator="eva"), span(0, 3, annotator="ben")]
    assert read_dataset(save(tmp_path / "test.jsonl", [row(spans=marks)])).test[0].annotators == ("ben", "eva")


def test_real_annotators(shared_data):
    assert {len(case.annotators) for case in read_dataset(shared_data / "dynasent-annotators").test} == {6}


def test_a_span_label_that_names_an_outcome_is_refused(tmp_path):
    row = {"text": "Die Frist lief ab.", "label": "dismissal"}
    (path := tmp_path / "cases.jsonl").write_text(
        json.dumps(row | {"spans": [{"start": 0, "end": 9, "label": "Supports approval"}]})
    )
    with pytest.raises(DataError, match="'Supports approval' may mean a fixed outcome"):
        read_dataset(path)
