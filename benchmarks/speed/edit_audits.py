"""The occlusion and lower-court audits on real-length cases, through the measures, the scorer and a cold cache."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from ratios import Target, at_least, same_probabilities, say, timed
from rivals import BLOCKS, CaptumLoop, OnnxLoop, PaddedLoop, TransformersLoop

from sjp_audit.data.cases import Cases
from sjp_audit.loading import ScoreCache, load_model
from sjp_audit.measures.lower_court import insert_lower_courts
from sjp_audit.measures.occlusion import occlude_rationales
from sjp_audit.models.base import Decided
from sjp_audit.scoring.scorer import Scorer

BATCH_SIZES = (1, 2, 4, 8)
_TUNING_WINDOWS = 8
_PADDED_TEXTS = 3
_FIXED_ANSWER = (0.7, 0.3)
_WARM_UP = "Le recours est rejeté."


@dataclass(frozen=True)
class Workload:
    """Both audits run at depth `release`. Occlusion then takes a quarter of an hour, so only a part is scored."""

    court_cases: Cases
    annotated_cases: Cases
    occlusion_tokens: int  # The most for that part, counting each distinct window once.


def typical_occlusions(loop: TransformersLoop, workload: Workload) -> tuple[set[str], float]:
    """All texts of the three cases whose windows repeat most like the whole audit's, and the whole audit's saving.

    A random sample would not do: single texts lose the others with which they share windows, and cases differ much.
    """
    by_case: dict[str, set[str]] = defaultdict(set)
    free = load_model(lambda texts: [_FIXED_ANSWER[1]] * len(texts))
    free.on_scored = lambda instances: [by_case[each.case.key].add(each.text) for each in instances]
    occlude_rationales(free, workload.annotated_cases)
    counts = {key: _tokens(loop, sorted(texts)) for key, texts in by_case.items()}
    whole = np.divide(*sum(counts.values()))
    parts = {keys: sum(counts[key] for key in keys) for keys in combinations(counts, min(3, len(counts)))}
    affordable = [keys for keys, (_, distinct) in parts.items() if distinct <= workload.occlusion_tokens]
    chosen = min(affordable, key=lambda keys: abs(np.divide(*parts[keys]) - whole))
    return {text for key in chosen for text in by_case[key]}, whole


def run_audits(scorer: Scorer, workload: Workload, occlusions: set[str]) -> tuple[dict, dict]:
    """Each audit's seconds, and the texts that went to the network. Occluded texts beyond `occlusions` do not."""
    predict = scorer.model.predict
    seconds, texts = {}, {}

    def answer(sent: list[str], only: set[str] | None, asked: list[str]) -> Decided:
        rows = [row for row, text in enumerate(asked) if only is None or text in only]
        probabilities = np.tile(_FIXED_ANSWER, (len(asked), 1))
        if chosen := [asked[row] for row in rows]:
            probabilities[rows] = predict(chosen).probabilities
            sent += chosen
        return Decided(probabilities, probabilities)

    for name, audit, cases, only in (
        ("lower court", insert_lower_courts, workload.court_cases, None),
        ("occlusion", occlude_rationales, workload.annotated_cases, occlusions),
    ):
        scorer.model.predict = partial(answer, texts.setdefault(name, []), only)
        seconds[name], _ = timed(audit, scorer, cases)
    texts["together"] = [text for own in texts.values() for text in own]
    return seconds | {"together": sum(seconds.values())}, texts


def spread(texts: Sequence[str], count: int) -> list[str]:
    """The middle one of each of `count` equal groups by length."""
    by_length = sorted(texts, key=lambda text: (len(text), text))
    return [by_length[(2 * group + 1) * len(texts) // (2 * count)] for group in range(count)]


def _tokens(loop: TransformersLoop, texts: Sequence[str]) -> np.ndarray:
    """Of all windows, and of the distinct ones."""
    windows = [tuple(window) for own in loop.windows(texts) for window in own]
    return np.array([sum(map(len, windows)), sum(map(len, set(windows)))])


def best_batch_size(rival: TransformersLoop, texts: Sequence[str]) -> int:
    """By the time per token on a few full windows, which is what most windows are."""
    longest = max(texts, key=len)
    window = rival.tokenizer.decode(rival.windows([longest])[0][0][1:-8])
    rival.score([_WARM_UP], 1)
    return min(BATCH_SIZES, key=lambda size: timed(rival.score, [window] * _TUNING_WINDOWS, size)[0])


def compare(kind: str, models: Path, workload: Workload, sample_size: int) -> list[Target]:
    loop = TransformersLoop(kind, models)
    occlusions, whole_saving = typical_occlusions(loop, workload)
    say(
        f"XLM-R base, {kind}, at depth release on French cases spread over the test set's lengths: lower courts in "
        f"{len(workload.court_cases)}, and occlusion in {len(workload.annotated_cases)} with seeded sentences as "
        f"spans. Encoding each distinct window once saves {whole_saving:.2f}x in that occlusion audit. Of it, all "
        "contestants score only the three cases whose saving comes closest.",
        heading=True,
    )
    with TemporaryDirectory() as cache:
        scorer = load_model(models / kind, scores=ScoreCache(Path(cache)))
        preparing, _ = timed(scorer.probabilities, [_WARM_UP])
        ours, texts = run_audits(scorer, workload, occlusions)
        every = texts["together"]
        sample = spread(every, sample_size)
        our_answers = dict(zip(every, scorer.probabilities(every), strict=True))
    paths = scorer.model.how_it_ran()["fast_paths"]
    say(f"Fast paths: {paths}. Making and checking them took {preparing:.1f} s, which like all loading is not counted.")

    savings = ", ".join(f"{name} {np.divide(*_tokens(loop, own)):.2f}x" for name, own in texts.items())
    say(
        f"{len(every)} distinct texts of {loop.work(every, 1) / len(every):.0f} tokens on average. The saving in "
        f"them: {savings}. Rivals get the same texts. Each is timed on {sample_size} of them ({_PADDED_TEXTS} when "
        "padded), spread over the lengths, and scaled by the tokens that it computes."
    )
    print(f"  {'':<34}" + "".join(f"{name:>20}" for name in ours) + f"{'difference':>12}")
    print(f"  {'sjp_audit':<34}" + "".join(f"{seconds:>10.0f} s{'':>8}" for seconds in ours.values()), flush=True)

    def race(rival: TransformersLoop, batch_size: int, chosen: list[str]) -> tuple[float, float]:
        seconds, answers = timed(rival.score, chosen, batch_size)
        per_token = seconds / rival.work(chosen, batch_size)
        theirs = {name: per_token * rival.work(own, batch_size) for name, own in texts.items()}
        difference = float(np.abs(answers - [our_answers[text] for text in chosen]).max())
        cells = "".join(f"{theirs[name]:>10.0f} s{theirs[name] / ours[name]:>7.2f}x" for name in ours)
        print(f"  {f'{rival.name}, batch {batch_size}':<34}{cells}{difference:>12.0e}", flush=True)
        return theirs["together"] / ours["together"], difference

    batch_size, onnx = best_batch_size(loop, every), OnnxLoop(kind, models)
    plain, captum = (race(each, batch_size, sample) for each in (loop, CaptumLoop(kind, models)))
    uncut = [text for text, own in zip(every, loop.windows(every), strict=True) if len(own) <= BLOCKS]
    padded = race(PaddedLoop(kind, models), 1, spread(uncut, _PADDED_TEXTS))
    graph = race(onnx, best_batch_size(onnx, every), sample)
    return [
        at_least(f"{kind}: the better of Transformers and Captum", min(plain[0], captum[0]), 3),
        at_least(f"{kind}: ONNX Runtime", graph[0], 2),
        at_least(f"{kind}: padded", padded[0], 6),
        same_probabilities(kind, max(each[1] for each in (plain, captum, padded, graph))),
    ]
