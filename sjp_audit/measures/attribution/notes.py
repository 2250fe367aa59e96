"""What the report says about the method, and about all that a sample left out."""

from collections.abc import Iterator, Sequence
from statistics import median

from sjp_audit.data.columns import listed
from sjp_audit.data.word_list import Phrase
from sjp_audit.measures.attribution.sample import Sample
from sjp_audit.scoring.explainer import Explainer

_NAMED_WORDS = 30


def method_note(explainer: Explainer) -> str:
    if explainer.blank:
        return (
            "Effects are integrated gradients at the word embeddings, in log-odds, "
            f"against a blank text with {explainer.blank} in place of each token."
        )
    return (
        f"Gradients cannot be used for this model, because {explainer.why_no_gradients}. Effects are by word "
        "occlusion instead: the change in log-odds when that one word is removed."
    )


def sample_note(sample: Sample, *, has_list: bool) -> str:
    if sample.failures and not sample.explained:
        return f"The model could not be explained. {sample.failures[0].rstrip('.')}."
    sentences = [*_on_cases(sample), *(_on_words(sample) if has_list else ())]
    return (f"Language {sample.language}: " if sample.language else "") + " ".join(sentences)


def _on_cases(sample: Sample) -> Iterator[str]:
    if explained := sample.explained:
        pool = "those with a listed word" if sample.within_reach else "all"
        wrong = sum(not each.is_right for each in explained)
        yield (
            f"{len(explained):,} of {len(sample.cases):,} cases were explained, drawn by lot from {pool}, "
            f"with {len(explained) - wrong:,} right and {wrong:,} wrong predictions."
        )
        if len(explained) < len(sample.cases):
            yield (
                f"Their median length is {median(len(each.case.text) for each in explained):,.0f} characters, "
                f"against {median(len(case.text) for case in sample.cases):,.0f} for all cases."
            )
    else:
        yield "No case was explained."
    if sample.passed_over:
        yield "The budget allowed no more, which can favour short texts; --audit-attribution-budget raises it."
    if unmoved := sum(not each.explanation.effects.any() for each in explained):
        yield f"In {unmoved:,} of the explained cases no single word moved the model."
    if unsound := [each for each in explained if not each.explanation.converged]:
        errors = [f"{each.case.key} (completeness error {each.explanation.error:.0%})" for each in unsound]
        yield f"Left out of the word figures, because the gradients did not converge: {listed(errors)}."
    if cut := sum(bool(each.explanation.unseen_words) for each in explained):
        yield f"In {cut:,} of the explained cases the model does not read to the end; the rest is unseen, not harmless."
    if sample.failures:
        yield f"The model could not be explained on some cases. {sample.failures[0].rstrip('.')}."


def _on_words(sample: Sample) -> Iterator[str]:
    if not sample.phrases:
        yield "Not covered: the word list has no entry for this language."
    gaps: dict[str, Sequence[Phrase]] = {
        "occur but were not reached within the budget": sample.unreached,
        "occur only beyond what the model reads": sample.unseen,
        f"occur in none of these {len(sample.cases):,} cases": sample.absent,
    }
    for gap, phrases in gaps.items():
        if phrases:
            yield f"Listed words that {gap}: {listed([phrase.written for phrase in phrases], _NAMED_WORDS)}."
