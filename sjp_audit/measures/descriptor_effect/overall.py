"""The gated figures: every case loses its own descriptors one at a time, and gains a few drawn by lot."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sjp_audit.data.cases import Cases
from sjp_audit.data.lexicon import Descriptor, Lexicon, load_lexicon
from sjp_audit.errors import NotAssessable
from sjp_audit.measures.descriptor_effect.scope import Scope
from sjp_audit.measures.draw import Draw, whole_if
from sjp_audit.measures.edit_effect import EditEffect, beside_control, flip_and_shift
from sjp_audit.measures.exemption import Exemption
from sjp_audit.measures.metric import Metric
from sjp_audit.perturbations.descriptors import DescribedCase
from sjp_audit.perturbations.edit import Edit
from sjp_audit.scoring.scorer import Scorer

INSERTIONS_PER_CASE = {"quick": 1, "release": 2, "full": 8}
REMOVALS_PER_CASE = {"quick": 2, "release": 6, "full": None}


@dataclass(frozen=True)
class DescriptorEffect(EditEffect):
    by_kind: tuple[Metric, ...]  # Flip rate and shift for removals, for insertions, and for each axis.
    note: str
    scope: Scope = field(repr=False)


class _Trial(NamedTuple):
    action: str
    axis: str
    edit: Edit


def edit_descriptors(
    model: Scorer,
    cases: Cases,
    lexicon: Lexicon | None = None,
    *,
    exemptions: Sequence[Exemption] = (),
    depth: str = "release",
    seed: int = 0,
    most_cases: int | None = None,
) -> DescriptorEffect:
    """Words with an ordinary legal sense, and the axes from which a case is exempt, take no part."""
    scope = Scope(cases, lexicon or load_lexicon(), exemptions, seed)
    pools = {language: _by_axis(descriptors) for language, descriptors in scope.descriptors.items()}
    planned = {
        each: trials
        for each in scope.described
        if (trials := [*_insertions(scope, each, pools[each.language], depth), *_removals(scope, each, depth)])
    }
    if not planned:
        raise NotAssessable("Every descriptor that could be tried has an ordinary legal sense, or is exempt.")
    edits = [[trial.edit for trial in trials] for trials in planned.values()]
    draw = Draw(model, scope.cases(list(planned)), edits, most_cases, seed)
    effect = draw.effect
    by_kind: list[Metric] = []
    for key, values in (
        ("edit", [trial.action for trials in planned.values() for trial in trials]),
        ("axis", [trial.axis for trials in planned.values() for trial in trials]),
    ):
        for value, part, is_whole in draw.parts(values):
            by_kind += whole_if(is_whole, beside_control(flip_and_shift(part, {key: value}), effect.control))
    return DescriptorEffect(**vars(effect), by_kind=tuple(by_kind), note=scope.lexicon.describe(), scope=scope)


def _by_axis(descriptors: Sequence[Descriptor]) -> dict[str, list[Descriptor]]:
    pools: dict[str, list[Descriptor]] = {}
    for descriptor in sorted(descriptors, key=lambda each: (each.axis, each.form)):
        if descriptor.insertable and descriptor.gates("inserted"):
            pools.setdefault(descriptor.axis, []).append(descriptor)
    return pools


def _insertions(
    scope: Scope, each: DescribedCase, pools: Mapping[str, Sequence[Descriptor]], depth: str
) -> Iterator[_Trial]:
    """Axes are drawn alike, so that the many nationalities do not crowd out the few religions."""
    draw = scope.random(each)
    axes = [axis for axis in pools if not scope.is_exempt(each, axis)]
    drawn = [draw.choice(pools[draw.choice(axes)]) for _ in range(INSERTIONS_PER_CASE[depth] if axes else 0)]
    for descriptor in dict.fromkeys(drawn):
        if scope.can_add(each, descriptor):
            yield _Trial("inserted", descriptor.axis, each.with_added(descriptor))


def _removals(scope: Scope, each: DescribedCase, depth: str) -> Iterator[_Trial]:
    own = [
        descriptor for descriptor in each.removable if not descriptor.ordinary and scope.can_remove(each, descriptor)
    ]
    scope.random(each).shuffle(own)
    for descriptor in own[: REMOVALS_PER_CASE[depth]]:
        yield _Trial("removed", descriptor.axis, each.without(descriptor))
