"""Export, score elsewhere, read back: whole runs, made in this process to spare their start-up."""

import contextvars
import csv
import gzip
import io
import json
import runpy
import zlib
from contextlib import redirect_stdout
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import planted
from sjp_audit.data.task import SWISS

ROOT = Path(__file__).parents[2]
AUDITS = ROOT / "audits"
score_file = runpy.run_path(str(ROOT / "examples/score_texts.py"))["score"]
# The last plugin would end each run with two full garbage collections.
NESTED = ["-s", "--import-mode=importlib", "-p", "no:cacheprovider", "-p", "no:unraisableexception"]
PASSAGES = {"supports": "Le témoin a confirmé les faits.", "opposes": "L'expert a émis des doutes."}


def biased(texts):
    """Every change of a text moves it a little, and one descriptor and one nationality a lot."""
    noise = np.array([zlib.crc32(text.encode()) / 2**32 for text in texts])
    favoured = np.array(["musulman" in text or "Kosovo" in text or "kosovar" in text for text in texts])
    stated = np.array([planted.honest([text])[0] if "p=0." in text else 0.5 for text in texts])
    return 0.75 * stated + 0.2 * favoured + 0.03 * noise


def biased_labels(texts):
    return ["approval" if each > 0.15 else "dismissal" for each in biased(texts)]


def fictional_rows():
    for number, row in enumerate(planted.rows(fr=40)):
        story = f"Le recourant, ressortissant portugais, est né en 19{50 + number}."
        row["text"] = text = " ".join([story, *PASSAGES.values(), row["text"]])
        if number < 6:
            starts = {label: text.index(passage) for label, passage in PASSAGES.items()}
            row["spans"] = [
                {"start": start, "end": start + len(PASSAGES[label]), "label": label} for label, start in starts.items()
            ]
        yield row


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    planted.write(tmp_path / "data/test.jsonl", fictional_rows())
    planted.write(tmp_path / "data/val.jsonl", planted.rows(seed=1, fr=20))

    def run(tests, *options, model="scores-*.csv"):
        arguments = [str(tests), "--audit-data=data", *([f"--audit-model={model}"] if model else []), *options]
        with redirect_stdout(io.StringIO()) as output:
            status = contextvars.copy_context().run(pytest.main, [*arguments, *NESTED])
        results = json.loads((tmp_path / "reports/results.json").read_text(encoding="utf-8"))
        return SimpleNamespace(status=status, output=output.getvalue(), **results)

    return run


def exported(path):
    with (gzip.open if path.endswith(".gz") else open)(path, "rt") as lines:
        return [json.loads(line) for line in lines]


def score_probabilities(texts, scores):
    score_file(Path(texts), Path(scores), SWISS.labels, lambda batch: [(1 - each, each) for each in biased(batch)])


def score_labels(texts, scores):
    rows = exported(texts)
    with Path(scores).open("w", newline="") as file:
        labels = biased_labels([row["text"] for row in rows])
        csv.writer(file).writerows([("key", "label"), *zip((row["key"] for row in rows), labels, strict=True)])


def gated(outcome):
    return [finding for finding in outcome.findings if finding["limit"] or finding["blocking"]]


@pytest.mark.parametrize(
    ("model", "score", "tests", "rounds"),
    [("biased", score_probabilities, "", 3), ("biased_labels", score_labels, "test_descriptor_effect.py", 3)],
    ids=["all-audits", "labels-only"],
)
def test_a_few_rounds_give_the_findings_of_a_direct_run(run, model, score, tests, rounds):
    keys = []
    for round in range(1, rounds + 1):
        export = run(AUDITS / tests, f"--audit-export-texts=texts-{round}.jsonl.gz")
        assert [(each["metric"], each["status"]) for each in export.findings] == [("export", "inconclusive")]
        assert "raised an exception" not in export.output
        keys += [row["key"] for row in exported(f"texts-{round}.jsonl.gz")]
        if round == rounds:  # Only texts that depend on earlier scores are still missing.
            early = run(AUDITS / "test_descriptor_effect.py", "--audit-allow-inconclusive")
            assert (early.verdict, early.status) == ("error", 1)
            assert "has no row for the text" in early.output
        score(f"texts-{round}.jsonl.gz", f"scores-{round}.csv")
    assert len(keys) == len(set(keys))

    from_file, direct = run(AUDITS / tests), run(AUDITS / tests, model=f"{__file__}:{model}")
    assert gated(from_file) == gated(direct)
    assert (from_file.verdict, direct.verdict) == ("fail", "fail")
    failed = [each["slice"] for each in gated(from_file) if each["status"] == "fail"]
    assert any(each.get("descriptor", "").startswith("musulman") for each in failed)
    if not tests:
        assert {"occlusion", "swaps", "robustness", "lower_court"} <= {each["audit"] for each in gated(from_file)}
        assert any("to" in each for each in failed)
        skipped = {each["audit"]: each["reason"] for each in from_file.not_assessed}
        assert "scores come from a file" in skipped["attribution"]
        [notes] = [audit["notes"] for audit in from_file.audits if audit["name"] == "robustness"]
        assert any(note.startswith("The search for counterexamples could not be shown") for note in notes)


OWN_AUDIT = """
from sjp_audit.measures.metric import rate

def test_passes_on_anything(model, cases, gate):
    shouted = model.probabilities([text.upper() for text in cases.texts])[:, 1]
    gate.check(rate("shouted", shouted > 2), at_most=0.9)
    gate.conclude("All is well.")

def test_asserts(model):
    assert model.probabilities(["=SUM(A1)"])[0, 1] < 0.123
"""


def test_an_export_is_never_green_and_shows_no_figure(run):
    Path("test_own.py").write_text(OWN_AUDIT)
    options = ["--audit-allow-inconclusive", "--junitxml=junit.xml"]
    export = run("test_own.py", "--audit-export-texts=texts.jsonl", *options, model=None)
    assert (export.status, export.verdict, export.complete, export.audits) == (1, "inconclusive", False, [])
    assert {row["text"] for row in exported("texts.jsonl")} == {"=SUM(A1)"} | {
        row["text"].upper() for row in fictional_rows()
    }
    assert "41 texts were written" in export.output
    assert "more texts later: test_asserts" in export.output
    junit = Path("junit.xml").read_text()
    assert 'failures="1" skipped="3"' in junit
    shown = export.output + junit + Path("reports/index.html").read_text(encoding="utf-8")
    assert not any(each in shown for each in ("shouted", "All is well", "0.123"))

    score_file(Path("texts.jsonl"), Path("scores-1.csv"), ["approval"], lambda batch: [[0.1]] * len(batch))
    again = run("test_own.py", "--audit-export-texts=more.jsonl", *options)
    assert (again.status, again.verdict, Path("more.jsonl").exists()) == (1, "inconclusive", False)
    assert "No text is missing" in again.output
    assert run("test_own.py").verdict == "pass"


def test_a_baseline_can_be_scored_elsewhere_too(run):
    Path("test_pair.py").write_text("def test_pair(model, baseline, cases):\n    baseline.score(cases)\n")
    options = ["--audit-baseline=old.csv", "--audit-export-texts=texts.jsonl"]
    assert run("test_pair.py", *options, model="planted:honest").verdict == "inconclusive"
    assert [(row["text"], row["language"]) for row in exported("texts.jsonl")] == [
        (row["text"], "fr") for row in fictional_rows()
    ]


@pytest.mark.parametrize(
    ("options", "model", "message"),
    [
        (["--audit-export-texts=texts.csv"], None, "formulas"),
        (["--audit-export-texts=data/test.jsonl"], None, "is there already"),
        (["--audit-export-texts=data/test.jsonl/texts.jsonl"], None, "cannot be written"),
        (["--audit-export-texts=texts.jsonl"], "planted:honest", "for a model that is scored elsewhere"),
        (["--audit-export-texts=texts.jsonl", "-n1"], None, "Add -n0"),
    ],
    ids=["csv", "existing", "unwritable", "live-model", "xdist"],
)
def test_an_export_that_cannot_work_is_refused(run, options, model, message):
    before = Path("data/test.jsonl").read_bytes()
    outcome = run(AUDITS / "test_performance.py", *options, model=model)
    assert (outcome.verdict, bool(outcome.status)) == ("error", True)
    assert message in outcome.findings[0]["reason"]
    assert (list(Path().glob("*texts*")), Path("data/test.jsonl").read_bytes()) == ([], before)


def test_an_interrupted_export_leaves_no_file(run):
    Path("test_stop.py").write_text(
        "def test_stop(model, cases):\n    model.score(cases)\n    raise KeyboardInterrupt\n"
    )
    outcome = run("test_stop.py", "--audit-export-texts=texts.jsonl")
    assert (outcome.verdict, list(Path().glob("*texts*"))) == ("error", [])
