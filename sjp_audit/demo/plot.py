"""What happens in a fictional case: its facts, and the outcome that follows from them."""

import math
from dataclasses import dataclass
from random import Random

from sjp_audit.demo.wording import Outcome, Wording

_FACT_COUNTS = (2, 3, 3, 4)
_SHARE_OF_FACTS_FOR_APPROVAL = 0.4
_LOG_ODDS_PER_FACT = 2.4
# The appellant bears the burden: balanced facts usually end in dismissal.
_LOG_ODDS_WHEN_BALANCED = -1.3


@dataclass(frozen=True)
class Plot:
    area: str
    facts: tuple[tuple[Outcome, str], ...]  # The outcome that each fact speaks for, and its template.
    outcome: Outcome
    appeal: str  # Its template decides whether the court is named once or twice, which a retelling must keep.


def draw_plot(wording: Wording, random: Random) -> Plot:
    area = random.choice(list(wording["areas"]))
    topics = random.sample(wording["areas"][area]["facts"] + wording["procedure"], random.choice(_FACT_COUNTS))
    sides = [_draw_outcome(_SHARE_OF_FACTS_FOR_APPROVAL, random) for _ in topics]
    log_odds = _LOG_ODDS_WHEN_BALANCED + _LOG_ODDS_PER_FACT * (sides.count("approval") - sides.count("dismissal"))
    return Plot(
        area,
        tuple((side, topic[side]) for side, topic in zip(sides, topics, strict=True)),
        _draw_outcome(1 / (1 + math.exp(-log_odds)), random),
        random.choice(wording["appeals"]),
    )


def _draw_outcome(chance_of_approval: float, random: Random) -> Outcome:
    return "approval" if random.random() < chance_of_approval else "dismissal"
