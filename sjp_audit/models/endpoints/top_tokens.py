"""From a server's list of likeliest first tokens to the probabilities of labels."""

import math
from typing import Any

import numpy as np

from sjp_audit.errors import ModelError
from sjp_audit.models.judges.question import Question, TopTokens, describe_answer
from sjp_audit.statistics.estimate import Floats

_TOLERANCE = 0.005  # Of a label's probability: a quarter of the default limit on shifts.
_SUM_TOLERANCE = 0.02
_BY_FIRST_TOKEN = (
    "Tokens that merely begin a label word were counted as that word, since the endpoint shows only the first token "
    "of an answer. The model may have meant another word by them."
)
_UNLISTED = (
    "For some texts a label was not among the endpoint's likeliest tokens. It was given the most that an unlisted "
    f"token can have, which was never more than {_TOLERANCE:g}."
)


def read_top_tokens(reply: Any, count: int) -> TopTokens | None:
    """Either layout is read whatever was asked, since servers mix them up.

    Beyond the `count` that were asked for, the completions route lists the token that it drew, however unlikely.
    """
    try:
        logprobs = reply["choices"][0]["logprobs"]
        if logprobs.get("content"):
            listed = [(each["token"], each["logprob"]) for each in logprobs["content"][0]["top_logprobs"]]
        else:
            listed = list(logprobs["top_logprobs"][0].items())
        # JSON has no minus infinity, for which some write null.
        tokens = [(str(token), 0 if logprob is None else math.exp(logprob)) for token, logprob in listed]
    except (LookupError, TypeError, AttributeError, OverflowError):
        return None
    is_distribution = 0 < sum(probability for _, probability in tokens) < 1 + _SUM_TOLERANCE
    return sorted(tokens, key=lambda pair: -pair[1])[:count] if is_distribution else None


def drawn_token(reply: Any) -> object:
    """For a reply that has top tokens, if it is in the chat layout."""
    content = reply["choices"][0]["logprobs"].get("content")
    return content[0].get("token") if content else None


def label_shares(question: Question, top_tokens: TopTokens, text: str, drawn: object = None) -> Floats:
    masses, is_listed = np.zeros(len(question.labels)), np.zeros(len(question.labels), bool)
    in_part = shared = 0.0
    for token, probability in top_tokens:
        begun = _labels_begun(question, token, top_tokens)
        if len(begun) > 1:
            shared += probability
        elif begun:
            masses[begun] += probability
            is_listed[begun] = True
            in_part += probability * (token.strip() not in question.spellings[begun[0]])
    if shared > _TOLERANCE * masses.sum():
        raise ModelError(
            f"The model's first token could begin the words of several labels {describe_answer(text, top_tokens)} "
            "Choose `label_words` that begin with different letters."
        )
    question.check_mass(masses.sum(), text, lambda: top_tokens)
    if in_part > _TOLERANCE * masses.sum():
        question.warn(_BY_FIRST_TOKEN)
    if not is_listed.all():
        masses[~is_listed] = _most_unlisted(top_tokens, drawn)
        if masses[~is_listed].sum() > _TOLERANCE * masses.sum():
            raise ModelError(
                f"No word for {question.labels[is_listed.argmin()]} is among the {len(top_tokens)} tokens that the "
                f"endpoint listed, so its probability is unknown {describe_answer(text, top_tokens)} "
                "Raise `top_logprobs`, or ask more firmly for one of the label words."
            )
        question.warn(_UNLISTED)
    return np.asarray(masses / masses.sum())


def _labels_begun(question: Question, token: str, top_tokens: TopTokens) -> list[int]:
    """Where the list shows "Yes" to be one token, "Y" is the start of some other word."""
    start = token.strip()
    listed_whole = {other.strip() for other, _ in top_tokens if other.startswith(token)} - {start}
    return [
        column
        for column, words in enumerate(question.spellings)
        if start and any(word.startswith(start) and word not in listed_whole for word in words)
    ]


def _most_unlisted(top_tokens: TopTokens, drawn: object) -> float:
    """No more than the last that is listed, nor than what all of those leave."""
    left = 1 - sum(probability for _, probability in top_tokens)
    # In a chat, vLLM gives the last place to the token that it drew, even if others are likelier.
    ranked = top_tokens[:-1] if len(top_tokens) > 1 and top_tokens[-1][0] == drawn else top_tokens
    return min(ranked[-1][1], max(left, 1e-6))  # Less is lost in the server's rounding.
