from loopback import chat_reply, describe

from sjp_audit.loading import ScoreCache, load_model


def test_an_endpoint_is_cached_by_its_version_address_and_question_with_its_warnings(serve, tmp_path):
    server = serve(lambda _: chat_reply({"yes": 0.1, "no": 0.3, "perhaps": 0.6}))
    keys = {"kind": "openai", "url": server.url, "model": "toy", "prompt": "{text} Won?", "cache_version": "a"}
    keys["label_words"] = {"approval": "yes", "dismissal": "no"}

    def requests(**changes):
        model = load_model(describe(tmp_path / "model.toml", **keys | changes), scores=ScoreCache())
        before = len(server.requests)
        assert not model.warnings
        model.score(["a"])
        assert "less than half" in model.warnings[0]
        return len(server.requests) - before

    assert [requests(), requests(), requests(concurrency=1, timeout=5)] == [1, 0, 0]
    assert [requests(cache_version=None), requests(cache_version=None)] == [1, 1]
    for change in ({"cache_version": "b"}, {"url": f"{server.url}?deployment=2"}, {"prompt": "{text} Lost?"}):
        assert requests(**change) == 1
