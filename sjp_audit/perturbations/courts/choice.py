"""Which of the courts that a text names is the lower court."""

from collections.abc import Sequence

from sjp_audit.perturbations.courts.mention import Identity, Mention, Standing


def appealed_court(mentions: Sequence[Mention]) -> Identity | None:
    """The facts follow the case up through the instances, so the court named last is the one appealed from."""
    candidates = (mention for mention in mentions if not mention.restates)
    last = max(candidates, key=lambda mention: (mention.standing, mention.start), default=None)
    if last is None or last.standing == Standing.DEPENDENT:
        return None
    return completed(last.identity, mentions)


def completed(identity: Identity, mentions: Sequence[Mention]) -> Identity:
    """Add what other mentions of the court say about it, the latest first."""
    for mention in reversed(mentions):
        if (mention.identity.court or mention.identity.canton) and identity.may_be(mention.identity):
            identity = identity.completed_by(mention.identity)
    return identity


def mentions_of(identity: Identity, mentions: Sequence[Mention]) -> list[Mention]:
    own: list[Mention] = []
    alias = identity
    for number, mention in enumerate(mentions):
        if _refers_to(identity, mention) or _refers_to(alias, mention):
            own.append(mention)
        elif mention.restates and own and own[-1] is mentions[number - 1]:
            own.append(mention)
            alias = mention.identity
    return own


def _refers_to(identity: Identity, mention: Mention) -> bool:
    bare_chamber = not (mention.identity.court or mention.identity.canton)
    if bare_chamber and not (identity.chamber and mention.identity.chamber):
        return False
    return identity.may_be(mention.identity)
