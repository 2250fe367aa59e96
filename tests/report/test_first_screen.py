import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pages import KNOWN, WAIVER, finding, first_screen, results_of, text_of

from sjp_audit.gate.results import Audit, CaseView, Finding, Passage, WorstCase
from sjp_audit.report.html import render

WITHIN = (0.001, 0, 0.01)
SENTENCES = {
    "Naming another lower court changed the predicted outcome in 4 of 100 trials; the limit is 2.": [finding()],
    "in 1.5 of 100 trials; the limit is 2. That is not settled: the true figure may lie between 0.8 and 2.6. "
    "About 2,500 cases would settle it.": [finding(figures=(0.015, 0.008, 0.026), cases_needed=2500)],
    "in 0.1 of 100 trials; the limit is 2. This rests on 400 of the cases, drawn by lot.": [
        finding(figures=WITHIN, n=400, stopped_early=True)
    ],
    "the limit is 2. This cannot be relied on. Most were missed.": [
        finding(figures=WITHIN, status="inconclusive", reason="Most were missed.")
    ],
    "“Predictions flipped” could not be estimated.": [finding(figures=(None, None, None), status="inconclusive")],
    "fail Court B: Naming another lower court changed the predicted outcome in 30 of": [
        finding(figures=WITHIN),
        finding(slice={"court": "Court A"}),
        finding(figures=(0.3, 0.2, 0.4), slice={"court": "Court B"}),
    ],
    "in 0.1 of 100 trials; the limit is 2. Part of this audit was not assessed.": [
        finding(figures=WITHIN),
        Finding(audit="lower_court", metric="assessed", status="skipped", reason="Labels only."),
    ],
    "scores 71 out of 100 at predicting outcomes (macro-F1); it has to score above 50.": [
        finding("performance", "macro_f1", (0.712, 0.68, 0.74), 0.5, "above")
    ],
    "The score (macro-F1) is 5 points worse than the baseline's; up to 2 worse": [
        finding("regression", "macro_f1_drop", (0.05, 0.03, 0.07))
    ],
    "No fault is shown. The calibration error is 0.5 points better than the baseline's; up to 1 worse is tolerated. "
    "That is not settled: it may be as much as 3 points worse.": [
        finding("regression", "ece_rise", (-0.005, -0.04, 0.03), 0.01, blocking=False)
    ],
    "edits of swaps: The share of predictions that edits change is 4 points worse": [
        finding("regression", "flip_rate_rise", limit=0.01, slice={"edits": "swaps"})
    ],
    "“Undecided” is 0.040; it has to be at most 0.02.": [finding("hesitation", "undecided")],
    "“Predictions flipped” is 4.00%; it has to be above 10%.": [finding("negation", limit=0.1, rule="above")],
}


@pytest.mark.parametrize(("sentence", "findings"), SENTENCES.items(), ids=range(len(SENTENCES)))
def test_the_deciding_finding_is_put_in_plain_words(sentence, findings):
    assert sentence in first_screen(*findings)


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.integers(0, 1_000_000) | st.integers(19_900, 20_100) | st.integers(0, 600))
def test_rounding_never_reaches_zero_or_the_limit(millionths):
    value = millionths / 1e6
    shown = float(re.search(r"in (\S+) of 100", first_screen(finding(figures=(value,) * 3)))[1])
    assert (shown > 2, shown < 2, shown > 0) == (millionths > 20_000, millionths < 20_000, millionths > 0)
    assert shown == pytest.approx(100 * value, abs=0.51)


@pytest.mark.parametrize(
    ("excuse", "terms"),
    [
        ({"waiver": WAIVER}, "Waived by Model risk team until 2031-03-01. Reason: Retraining is planned."),
        ({"known": KNOWN}, "Known failure, accepted on 2030-01-05."),
        ({"status": "inconclusive", "accepted": "Few cases."}, "accepted by the policy. Reason: Few cases."),
    ],
)
def test_a_pass_that_rests_on_an_exception_does_not_read_as_within_the_limits(excuse, terms):
    excused = finding(blocking=False, slice={"court": "A"}, **excuse)
    screen = first_screen(finding(figures=WITHIN), excused)
    assert "Pass (with exceptions)" in screen
    assert "within the limits" not in screen
    assert terms in screen
    assert f"Lower court {excused.status} " in screen
    assert "within the limits" in first_screen(finding(figures=WITHIN))


def test_an_expired_waiver_and_a_worsened_finding_say_that_they_block_again():
    screen = first_screen(
        finding(waiver=WAIVER.model_copy(update={"expired": True})),
        finding("swaps", known=KNOWN.model_copy(update={"is_worse": True})),
    )
    assert "expired on 2031-03-01. It blocks again." in screen
    assert "Worse than in the run accepted on 2030-01-05. It blocks again." in screen


def test_a_note_on_the_policy_is_shown_unless_it_repeats_an_exception():
    notes = ["The ratchet lets 1 finding through as no worse than on 2030-01-05: First audit.", "A waiver is unused."]
    screen = first_screen(finding(known=KNOWN, blocking=False), notes={"policy": notes})
    assert (screen.count("First audit."), screen.count("A waiver is unused.")) == (1, 1)


def test_a_pass_names_the_audits_that_stayed_unsettled():
    unsettled = finding("groups", "macro_f1_gap", (0.2, 0, 0.5), 0.1, blocking=False)
    assert "which does not block: Groups." in first_screen(finding(figures=WITHIN), unsettled)


def test_a_waived_failure_does_not_hide_a_finding_that_blocks():
    unsettled = finding(figures=(0.015, 0.008, 0.026), slice={"language": "it"})
    assert "inconclusive Italian:" in first_screen(finding(blocking=False, waiver=WAIVER, n=9), unsettled)


@pytest.mark.parametrize(("overlap", "is_told"), [("test in training", True), ("validation in training", False)])
def test_test_cases_repeated_from_training_get_a_line(overlap, is_told):
    repeats = [
        Finding(audit="descriptors", metric=metric, value=count, n=900, status="info", slice={"overlap": overlap})
        for metric, count in (("repeats_exact", 30), ("repeats_near", 12), ("repeats_conflicting", 5))
    ]
    assert ("word for word or nearly: 42 of 900." in first_screen(*repeats)) == is_told


def test_findings_about_the_data_come_apart_from_those_about_the_model():
    about_data = Finding(audit="agreement", metric="krippendorff_alpha", value=0.61, status="info")
    screen = first_screen(about_data, finding())
    assert re.search("about the model Lower court .* about the data Annotators' agreement .* is 0.61", screen)


@pytest.mark.parametrize(("difference", "rows"), [({}, 1), ({"n": 700}, 2), ({"limit": 0.035}, 2)])
def test_the_only_language_gets_a_row_only_if_it_differs_from_all_cases(difference, rows):
    page = render(results_of(finding(), finding(slice={"language": "fr"}, **difference)))
    assert page.count('<line class="interval"') == rows
    assert ("limit: at most 3.5%" in page) == ("limit" in difference)


def test_a_run_on_one_of_the_languages_is_not_shown_as_all_cases():
    assert "French: Naming another" in first_screen(finding(slice={"language": "fr"}), complete=False)


def test_the_chance_level_is_drawn_where_it_lies():
    page = render(results_of(finding("performance", "macro_f1", (0.9, 0.8, 1), 0.6, "above", chance=0.45)))
    assert '<line class="chance" x1="45.00%"' in page


def test_large_families_are_cut_to_the_worst():
    courts = [finding(figures=(n / 1e6, 0, 0.015), slice={"court": f"court-{n}."}) for n in range(3000)]
    failing = [finding(slice={"court": f"bad-{n}."}) for n in range(25)]
    words = [
        Finding(audit="descriptors", metric="q_value", value=1 - n / 3000, status="info", slice={"word": f"w{n}"})
        for n in range(3000)
    ]
    page = render(results_of(*courts, *failing, *words))
    assert all(f"bad-{n}." in page for n in range(25))
    assert "25 most notable of 3,025 rows are shown. All are in results.json." in page
    assert ("“w2999”" in page, "“w0”" in page) == (True, False)
    assert len(page) < 100_000


@pytest.mark.parametrize("hides_text", [True, False])
def test_hidden_text_leaves_a_note_and_no_quotation(hides_text):
    worst = WorstCase(slice={}, case="7", summary="flipped", before="secret", removed="", inserted="", after="")
    view = CaseView(
        slice={}, case="8", summary="", outcome="a", passages=[Passage(text="secret")], unit="log-odds", priority=0
    )
    audits = [Audit(name="lower_court", worst_cases=[worst]), Audit(name="occlusion", case_views=[view])]
    page = render(results_of(finding(), audits=audits, hides_text=hides_text))
    assert page.count("secret") == page.count("<blockquote") == (0 if hides_text else 2)
    assert ("text of the cases was left out" in page.partition("<section")[0]) == hides_text
    assert "7: flipped" in text_of(page)


def test_the_ai_act_appendix_gives_each_status_and_claims_no_compliance():
    page = text_of(render(results_of(finding())))
    assert "inconsistencies Robustness not assessed Lower court fail" in page
    assert all(each in page for each in ("Evidence for", "Article 10", "Article 13", "Article 15", "Annex IV"))
    assert "complian" not in page.lower()
