"""The scan for leaks in each language, as figures and sentences."""

from sjp_audit.data.cases import Cases
from sjp_audit.data.columns import listed
from sjp_audit.data.dataset import Dataset
from sjp_audit.measures.descriptors.account import Account, counted, p_text, tallies
from sjp_audit.measures.descriptors.cache import UNCACHED, StudyCache
from sjp_audit.measures.descriptors.candidates import FEWEST_CASES
from sjp_audit.measures.descriptors.leaks import MOST_PHRASES, LeakScan, Phrase, scan_for_leaks
from sjp_audit.measures.descriptors.sample import studied_cases
from sjp_audit.measures.exhibit import Listing
from sjp_audit.measures.metric import Metric
from sjp_audit.progress import progress
from sjp_audit.statistics.estimate import Estimate

_MOST_NAMED = 3


def leak_accounts(dataset: Dataset, seed: int = 0, *, cache: StudyCache = UNCACHED) -> list[Account]:
    """One for all cases, then one for each language."""
    cases, split = studied_cases(dataset)
    scans: dict[str | None, LeakScan] = {}
    languages = sorted({case.language for case in cases}, key=lambda language: language or "")
    with progress("Scanning for leaks", len(languages), "languages") as advance:
        for language in languages:
            test = _only(language, dataset.test) if split == "training" else None
            scans[language] = scan_for_leaks(_only(language, cases), test, seed=seed, cache=cache)
            advance(1)
    overall = Account(None, _totals(*scans.values()), (_verdict(list(scans.values()), split),))
    return [overall, *(_in_detail(language, scan, split) for language, scan in scans.items())]


def _only(language: str | None, cases: Cases) -> Cases:
    return cases.where(lambda case: case.language == language)


def _in_detail(language: str | None, scan: LeakScan, split: str) -> Account:
    figures = (
        Metric(name, estimate, {"phrase": phrase.text, "towards": phrase.towards})
        for phrase in scan.phrases
        for name, estimate in (
            ("outcome_share", phrase.share),
            ("corrected_p", Estimate(phrase.corrected_p, phrase.share.n)),
        )
    )
    note = (
        f"Phrases{f' in `{language}`' if language else ''} were chosen on a seeded sample of {scan.sampled:,} of the "
        f"{scan.cases:,} {split} cases and tested on all, so a very rare one can be missed."
    )
    return Account(
        language,
        (*(_totals(scan) if language else ()), *figures),
        exhibits=(_listing(scan, split),) if scan.phrases else (),
        notes=(note,) if scan.sampled < scan.cases else (),
    )


def _totals(*scans: LeakScan) -> tuple[Metric, ...]:
    return tallies(
        sum(scan.cases for scan in scans),
        phrases_tested=sum(scan.tested for scan in scans),
        phrases_linked=sum(len(scan.phrases) for scan in scans),
        phrases_giving_away=sum(phrase.gives_away for scan in scans for phrase in scan.phrases),
    )


def _verdict(scans: list[LeakScan], split: str) -> str:
    phrases = sorted((phrase for scan in scans for phrase in scan.phrases), key=lambda phrase: -phrase.certainty)
    if leaks := [_described(phrase, split) for phrase in phrases if phrase.gives_away]:
        return (
            f"Wording that gives the outcome away: {listed(leaks, _MOST_NAMED)}. A model can read the answer there. "
            "Check whether it was known before the decision."
        )
    tested, cases = sum(scan.tested for scan in scans), counted(sum(scan.cases for scan in scans), f"{split} case")
    if not tested:
        return f"No word occurs in {FEWEST_CASES} of the {cases}, so none could be tested for giving the outcome away."
    verdict = f"Of {tested:,} words and phrases in {cases}, none was shown to give the outcome away."
    return f"{verdict} The closest is {_described(phrases[0], split)}." if phrases else verdict


def _described(phrase: Phrase, split: str) -> str:
    test = phrase.on_test
    again = f", and in {test.hits:,} of {counted(test.cases, 'test case')}" if test and test.cases else ""
    return f"“{phrase.text}” ({phrase.towards} in {_hits(phrase):,} of {phrase.share.n:,} {split} cases{again})"


def _hits(phrase: Phrase) -> int:
    return round((phrase.share.value or 0) * phrase.share.n)


def _listing(scan: LeakScan, split: str) -> Listing:
    return Listing(
        "Wording that is linked to the outcome",
        f"The most telling words and phrases first, at most {MOST_PHRASES}. Each {split} case "
        f"counts once, and p allows for all {scan.tested:,} phrases tested. “Expected” is the share of that outcome "
        "among all cases of the same legal areas. A phrase gives the outcome away if it leaves little doubt.",
        ("Phrase", "Towards", "Cases", "Share", "Expected", "Corrected p", "Gives it away", "In the test cases"),
        tuple(
            (
                phrase.text,
                phrase.towards,
                f"{phrase.share.n:,}",
                f"{phrase.share.value:.0%}",
                f"{phrase.expected_share:.0%}",
                p_text(phrase.corrected_p),
                "yes" if phrase.gives_away else "no",
                _on_test(phrase),
            )
            for phrase in scan.phrases
        ),
    )


def _on_test(phrase: Phrase) -> str:
    if not (test := phrase.on_test):
        return "no separate test cases"
    if not test.cases:
        return "does not occur"
    return f"{'holds' if test.holds else 'not confirmed'}: {test.hits:,} of {test.cases:,}"
