import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from loopback import chat_reply, completion_reply

from sjp_audit.data.task import SWISS
from sjp_audit.errors import ModelError
from sjp_audit.models.endpoints.top_tokens import label_shares
from sjp_audit.models.judges.question import Question
from sjp_audit.models.judges.settings import QuestionSettings

TOKENS = {"No": 0.4, " no": 0.2, "Not": 0.1, "yes": 0.15, " Yes": 0.05, "\n": 0.02, " Y": 0.03}
LONG_WORDS = {"dismissal": "dismissed", "approval": "approved"}


@pytest.mark.parametrize("path", ["/v1", "/v1/", "/v1/chat/completions"])
def test_a_chat_request_and_its_answer(serve, endpoint, path):
    server = serve(lambda _: chat_reply(TOKENS))
    scorer = endpoint(server, "openai", path=f"{path}?api-version=1", system="Be fair.", body={"seed": 1})

    np.testing.assert_allclose(scorer.probabilities(["{text} {0}"]), [[0.75, 0.25]])
    assert server.requests[0].path == "/v1/chat/completions?api-version=1"
    assert server.requests[0].body == {
        "model": "toy",
        "messages": [{"role": "system", "content": "Be fair."}, {"role": "user", "content": "Case: {text} {0} Won?"}],
        **{"max_tokens": 1, "temperature": 1, "top_p": 0.999999, "logprobs": True, "top_logprobs": 20, "seed": 1},
    }
    assert not scorer.model.warnings


@pytest.mark.parametrize("reply", [completion_reply, chat_reply])  # llama.cpp answers in the chat layout.
def test_a_completions_request_and_its_answer(serve, endpoint, reply):
    server = serve(lambda _: reply(TOKENS))
    scorer = endpoint(server, "openai", api="completions", prompt="{text} Won? ", max_characters=3, top_logprobs=9)

    np.testing.assert_allclose(scorer.probabilities(["Tax law"]), [[0.75, 0.25]])
    [request] = server.requests
    assert (request.path, request.body["prompt"], request.body["logprobs"]) == ("/completions", "Tax Won?", 9)


def test_the_newer_name_of_the_length_limit_replaces_the_older(serve, endpoint):
    server = serve(lambda _: chat_reply(TOKENS))
    endpoint(server, "openai", body={"max_completion_tokens": 1}).probabilities(["a"])
    assert "max_tokens" not in server.requests[0].body


def test_a_word_of_several_tokens_counts_by_its_first_and_the_report_says_so(serve, endpoint):
    server = serve(lambda _: chat_reply({"dis": 0.6, "appro": 0.1, " approved": 0.1, "disco": 0.1}))
    scorer = endpoint(server, "openai", label_words=LONG_WORDS)
    np.testing.assert_allclose(scorer.probabilities(["a"]), [[0.75, 0.25]])
    assert "shows only the first" in scorer.model.warnings[0]


@pytest.mark.parametrize(
    ("tokens", "unlisted"), [({"no": 0.9, "The": 0.05, "I": 0.001}, 0.001), ({"no": 0.998}, 0.002), ({"no": 1}, 1e-6)]
)
def test_an_unlisted_label_gets_its_upper_bound_and_the_report_says_so(serve, endpoint, tokens, unlisted):
    scorer = endpoint(serve(lambda _: chat_reply(tokens)), "openai")
    assert scorer.probabilities(["a"])[0, 1] == pytest.approx(unlisted / (unlisted + tokens["no"]))
    assert "not among the endpoint's likeliest tokens" in scorer.model.warnings[0]


@pytest.mark.parametrize(("reply", "count"), [(completion_reply, 2), (chat_reply, 3)])
def test_an_unlikely_token_that_the_server_drew_is_no_bound_for_an_unlisted_label(serve, endpoint, reply, count):
    server = serve(lambda _: reply({"Zebra": 1e-5, "no": 0.5, "The": 0.2}))  # The draw comes first, as in vLLM.
    with pytest.raises(ModelError, match="No word for approval"):
        endpoint(server, "openai", top_logprobs=count).probabilities(["a"])


@pytest.mark.parametrize(
    ("reply", "keys", "message"),
    [
        (chat_reply({"no": 0.5, "The": 0.2}), {}, "No word for approval is among the 2 tokens"),
        (chat_reply({"<think>": 0.99, "The": 0.01}), {"min_label_mass": 0}, r"got only 0 .*'<think>' \(0.99\)"),
        (chat_reply({"The": 0.99, "no": 0.001, "yes": 0.001}), {}, "got only 0.002"),
        (
            chat_reply({"un": 0.9, " unjust": 0.05, " unfounded": 0.01}),
            {"label_words": {"dismissal": "unfounded", "approval": "unjust"}},
            "could begin the words of several labels",
        ),
        ({"choices": [{"message": {"content": "yes"}, "logprobs": None}]}, {}, "gave no log-probabilities"),
        ({"choices": [{"logprobs": {"content": [{"token": "no", "top_logprobs": []}]}}]}, {}, "gave no log-prob"),
        (chat_reply({"no": 9, "yes": 7}), {}, "gave no log-probabilities"),  # Logits.
        (chat_reply({"no": float("nan"), "yes": 0.5}), {}, "gave no log-probabilities"),
        ({"error": "No such model"}, {}, "No such model"),
        ([], {}, "gave no log-probabilities"),
    ],
)
def test_an_answer_that_measures_nothing_is_an_error(serve, endpoint, reply, keys, message):
    with pytest.raises(ModelError, match=message):
        endpoint(serve(lambda _: reply), "openai", **keys).probabilities(["a"])


@given(st.lists(st.floats(-12, 0), min_size=8, max_size=8), st.integers(1, 8))
def test_a_shortened_list_is_refused_or_close_to_the_whole_distribution(logits, listed):
    words = {"dismissal": "no", "approval": "yes"}
    question = Question(QuestionSettings(model="toy", prompt="{text}", label_words=words), SWISS)
    truth = dict(zip(["no", "yes", *"abcdef"], np.exp(logits) / np.exp(logits).sum(), strict=True))
    top = sorted(truth.items(), key=lambda pair: -pair[1])[:listed]
    try:
        shares = label_shares(question, top, "")
    except ModelError:
        assert not {"no", "yes"} <= dict(top).keys() or truth["no"] + truth["yes"] < 0.01
    else:
        assert shares[1] == pytest.approx(truth["yes"] / (truth["yes"] + truth["no"]), abs=0.005)
