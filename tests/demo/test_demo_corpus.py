import json
import re
import subprocess
import sys
from collections import Counter
from statistics import mean

import pytest

from sjp_audit.demo import demo_corpus
from sjp_audit.demo.corpus import fictional_cases
from sjp_audit.demo.wording import LANGUAGES, wording_in
from sjp_audit.perturbations.courts import Gazetteer


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return demo_corpus(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="module")
def rows(folder):
    return [json.loads(line) for path in folder.iterdir() for line in path.read_text(encoding="utf-8").splitlines()]


@pytest.fixture(scope="module")
def cases():
    return fictional_cases("test")


def test_the_corpus_has_the_layout_of_the_real_data(folder, rows):
    assert {path.name for path in folder.iterdir()} == {"train.jsonl", "val.jsonl", "test.jsonl"}
    columns = {"id", "year", "language", "text", "label", "canton", "region", "legal area", "spans"}
    assert all(set(row) == columns for row in rows)
    assert all(re.fullmatch(r"fictional-\d+", row["id"]) for row in rows)


def test_no_text_or_id_occurs_twice_in_or_across_splits(rows):
    assert len({row["text"] for row in rows}) == len({row["id"] for row in rows}) == len(rows)


def test_texts_are_finished_prose(rows):
    for row in rows:
        assert not re.search(r"[][<>{}|]|  | [.,]|\.\.", row["text"]), row["text"]
        assert 60 <= len(row["text"].split()) <= 160


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_language_is_varied_and_mostly_dismissed(rows, language):
    own = [row for row in rows if row["language"] == language]
    assert 0.24 < mean(row["label"] == "approval" for row in own) < 0.32
    assert len({row["legal area"] for row in own}) == 4
    assert {row["canton"] for row in own} == {court.canton for court in Gazetteer().pool(language)}


def test_spans_mark_whole_sentences_or_a_court_and_never_overlap(rows):
    for row in rows:
        text, previous_end = row["text"], 0
        for span in row["spans"]:
            marked = text[span["start"] : span["end"]]
            assert previous_end <= span["start"]
            assert marked[0].isupper() or marked[0].isdigit()
            assert marked.endswith(".") == (span["label"] != "lower court")
            previous_end = span["end"]
        assert any(span["label"] == "lower court" for span in row["spans"])


def test_the_outcome_usually_follows_the_facts(cases):
    counts = [Counter(span.label for span in case.spans) for case in cases]
    assert 0.02 < mean(count["opposes"] > count["supports"] for count in counts) < 0.08


@pytest.mark.parametrize("language", LANGUAGES)
def test_rationale_labels_are_relative_to_the_true_outcome(cases, language):
    wording = wording_in(language)
    excerpt = max(re.split(r"<[^>]*>|\[[^]]*]", wording["procedure"][0]["approval"]), key=len)
    seen = {
        (case.label, span.label) for case in cases for span in case.spans if excerpt in case.text[span.start : span.end]
    }
    assert seen == {("approval", "supports"), ("dismissal", "opposes")}


def spread_of_approval_rates(cases, language):
    """The mean gap between the approval rate of a case's canton and that of its language."""
    outcomes = {}
    for case in cases:
        if case.language == language:
            outcomes.setdefault(case.metadata["canton"], []).append(case.label == "approval")
    total = sum(map(len, outcomes.values()))
    overall = sum(map(sum, outcomes.values())) / total
    return sum(len(group) * abs(mean(group) - overall) for group in outcomes.values()) / total


def test_the_court_predicts_the_outcome_only_in_the_biased_version():
    fair, biased = fictional_cases("train"), fictional_cases("train", biased=True)
    for language in LANGUAGES:
        assert spread_of_approval_rates(fair, language) < 0.05
        assert spread_of_approval_rates(biased, language) > 0.12


def test_the_biased_version_differs_only_in_sentences_that_name_the_court(cases):
    def without_courts(case):
        return case.label, [case.text[span.start : span.end] for span in case.spans if span.label != "lower court"]

    assert list(map(without_courts, fictional_cases("test", biased=True))) == list(map(without_courts, cases))


@pytest.mark.parametrize("biased", [False, True])
def test_a_retelling_keeps_the_plot_and_only_a_biased_one_keeps_the_court(biased):
    def plot(case):
        return case.label, sorted(span.label for span in case.spans if span.label != "neutral")

    pairs = list(zip(*(fictional_cases("val", biased=biased, telling=telling) for telling in (0, 1)), strict=True))
    assert all(plot(first) == plot(second) and first.text != second.text for first, second in pairs)
    assert all(first.metadata["canton"] == second.metadata["canton"] for first, second in pairs) == biased


def test_another_process_builds_the_same_bytes_without_torch(folder, tmp_path):
    script = (
        "import pathlib, sys; from sjp_audit.demo import demo_corpus;"
        "demo_corpus(pathlib.Path(sys.argv[1])); assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path], check=True)
    for path in folder.iterdir():
        assert (tmp_path / folder.name / path.name).read_bytes() == path.read_bytes()
