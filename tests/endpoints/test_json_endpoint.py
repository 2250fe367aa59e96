import numpy as np
import pytest
from loopback import Reply, numbers

from sjp_audit.errors import ModelError
from sjp_audit.models.base import ModelOptions


@pytest.mark.parametrize(
    ("row", "keys"),
    [
        (0.25, {}),
        ([0.75, 0.25], {}),
        ([0.25, 0.75], {"labels": ["approval", "dismissal"]}),
        ({"Gutheissung": 0.25, "Abweisung": 0.75}, {}),
        ([{"label": "approval", "score": 0.25}, {"label": "dismissal", "score": 0.75}], {}),
    ],
)
def test_each_form_of_probabilities_is_read(serve, endpoint, row, keys):
    server = serve(lambda _: {"outputs": [{"data": [row, row]}]})
    scorer = endpoint(server, output_key="outputs.0.data", **keys)
    np.testing.assert_allclose(scorer.probabilities(["a", "b"]), [[0.75, 0.25]] * 2)


def test_whole_numbers_are_probabilities_unless_the_file_says_labels(serve, endpoint):
    server = serve(lambda _: [1, 0])
    for answers in ("probabilities", "labels"):
        scorer = endpoint(server, answers=answers)
        assert scorer.predictions(["a", "b"]).tolist() == [1, 0]
        assert scorer.gives_labels_only == (answers == "labels")


def test_one_text_a_request_with_further_fields(serve, endpoint):
    server = serve(lambda request: {"label": request.body["input"]})
    keys = {"single_text": True, "input_key": "input", "output_key": "label", "body": {"version": 2}}
    scorer = endpoint(server, path="/predict", answers="labels", concurrency=1, **keys)

    assert scorer.predictions(["approval", "rejet"]).tolist() == [1, 0]
    assert (server.requests[0].path, server.requests[0].body) == ("/predict", {"version": 2, "input": "approval"})
    assert "Authorization" not in server.requests[0].headers


def test_the_documented_keys_read_the_replies_of_tei_and_vllm(serve, endpoint):
    tei = serve(lambda _: [{"score": 0.75, "label": "approval"}, {"score": 0.25, "label": "dismissal"}])
    vllm = serve(lambda _: {"data": [{"index": 0, "label": "approval", "probs": [0.25, 0.75], "num_classes": 2}]})
    for server, keys in ((tei, {"input_key": "inputs"}), (vllm, {"input_key": "input", "output_key": "data.0.probs"})):
        np.testing.assert_allclose(endpoint(server, single_text=True, **keys).probabilities(["a"]), [[0.25, 0.75]])
    with pytest.raises(ModelError, match="is not probabilities"):  # TEI reads a list of two texts as one pair.
        endpoint(tei, input_key="inputs").probabilities(["a", "b"])


@pytest.mark.parametrize(("size", "sizes"), [(None, [4, 16]), (7, [6, 7, 7])])
def test_the_batch_size_changes_no_result(serve, endpoint, size, sizes):
    server, expected = serve(numbers), np.arange(20) / 20
    scorer = endpoint(server, options=ModelOptions(batch_size=size))
    np.testing.assert_allclose(scorer.probabilities(map(str, expected))[:, 1], expected)
    assert sorted(len(request.body["texts"]) for request in server.requests) == sizes


def test_texts_arrive_unchanged_or_cut_as_stated(serve, endpoint):
    server = serve(lambda request: [0.5] * len(request.body["texts"]))
    scorer, texts = endpoint(server, max_characters=10), ['Zürich "\ud83d\n', "x" * 30]
    scorer.probabilities(texts)

    assert server.requests[0].body["texts"] == [texts[0], "x" * 10]
    assert scorer.model.characters_read(texts) == [10, 10]
    assert "1 of 2 test cases were cut to 10 characters" in scorer.model.describe_reading(texts)
    assert "never saw 50%" in scorer.model.describe_reading(texts)


@pytest.mark.parametrize(
    ("reply", "keys", "message"),
    [
        (Reply("<html>Log in</html>"), {}, "sent no JSON, but `<html>Log in"),
        ({"scores": [0.5, 0.5]}, {}, "Name the list's place in `output_key`"),
        ({"scores": [0.5, 0.5]}, {"output_key": "score"}, "has no `score`"),
        ([0.5], {}, "has 1 answers for 2 texts"),
        (["approval", "approval"], {}, 'set `answers = "labels"`'),
        ([None, 0.5], {}, "`null`, which is not probabilities"),
        ([True, False], {}, "is not probabilities"),
        ([0.5, 0.5], {"answers": "labels"}, "is no label"),
        (["maybe", "approval"], {"answers": "labels"}, "'maybe', which is none of the labels"),
        ([[2.5, -1], [0, 1]], {}, "outside 0 to 1"),
        (Reply("[NaN, 0.5]"), {}, "NaN"),
        ([[{"label": "approval", "score": 0.9}]] * 2, {}, "do not sum to 1"),
    ],
)
def test_any_other_answer_is_refused(serve, endpoint, reply, keys, message):
    with pytest.raises(ModelError, match=message):
        endpoint(serve(lambda _: reply), **keys).predictions(["a", "b"])
