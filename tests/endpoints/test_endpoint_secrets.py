import base64
import json
import logging
import os
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote

import pytest
from loopback import KEY, Reply, chat_reply, describe, numbers

import planted
from sjp_audit.errors import ModelError

ROOT = Path(__file__).parents[2]
TOKEN, PASSWORD = "tok-5Gg1Jj6Nn3Bb", "pw-8Cc2Dd7Ff4Ss"
ECHOES = f"{KEY} {KEY[:12]}… {quote(KEY, safe='')} {base64.b64encode(KEY.encode()).decode()} {TOKEN}"


@pytest.fixture(autouse=True)
def key(monkeypatch):
    monkeypatch.setenv("TOY_KEY", f"{KEY}\n")


def leaks(text):
    secrets = [KEY, TOKEN, PASSWORD, base64.b64encode(KEY.encode()).decode()]
    return [piece for each in secrets for at in range(len(each) - 7) if (piece := each[at : at + 8]) in text]


@pytest.mark.parametrize(
    ("header", "key", "sent"),
    [(None, KEY, f"Bearer {KEY}"), (None, "Basic dTpw", "Basic dTpw"), ("api-key", KEY, KEY)],
)
def test_the_key_is_sent_in_its_header(serve, endpoint, monkeypatch, header, key, sent):
    monkeypatch.setenv("TOY_KEY", key)
    server = serve(numbers)
    endpoint(server, api_key_env="TOY_KEY", api_key_header=header).probabilities(["0.5"])
    assert server.requests[0].headers[header or "Authorization"] == sent


@pytest.mark.parametrize(
    ("reply", "keys"),
    [
        (Reply(ECHOES, 401, {"X-Echo": KEY}, reason=KEY), {}),
        (Reply(json.dumps({"error": ECHOES}).replace("/", "\\/"), 503), {}),
        (Reply(status=307, headers={"Location": f"/login/{KEY}?token={TOKEN}"}), {}),
        (Reply("." * 290 + KEY), {}),
        (f"{KEY}\r\n\r\n".encode(), {}),
        ([KEY], {}),
        ([KEY], {"answers": "labels"}),
        ([{KEY: 0.5, f"{TOKEN}?": 0.5}], {}),
        ({"error": ECHOES}, {"kind": "openai"}),
        (chat_reply({KEY: 1}), {"kind": "openai"}),
    ],
)
def test_an_echo_of_the_key_reaches_no_message_log_or_frame(serve, endpoint, caplog, reply, keys):
    caplog.set_level(logging.DEBUG)
    scorer = endpoint(serve(lambda _: reply), path=f"/?token={TOKEN}", api_key_env="TOY_KEY", retries=0, **keys)
    with pytest.raises(ModelError, match=r"\*\*\*") as caught:
        scorer.predictions(["a"])
    frames = [entry.locals for entry in caught.traceback[1:]]

    assert "receive_response_headers" in caplog.text
    assert not leaks(f"{caught.value} {caught.value.__context__} {caplog.text} {frames} {scorer.model.provenance}")


def test_a_label_in_the_query_is_still_a_label(serve, endpoint):
    scorer = endpoint(serve(lambda _: ["approval"]), path="/?positive=approval", answers="labels")
    assert scorer.predictions(["a"]).tolist() == [1]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"api_key_env": "ABSENT_TOY_KEY"}, "variable ABSENT_TOY_KEY is not set"),
        ({"api_key_env": "BROKEN_KEY"}, "BROKEN_KEY holds a line break"),
        ({"api_key_env": KEY}, "variable that `api_key_env` names is not set"),
        ({"api_key": KEY}, "Did you mean `api_key_env`"),
        ({"url": f"http://user:{PASSWORD}@127.0.0.1/"}, "remove the user name and password"),
        ({"url": f"http://127.0.0.1:{PASSWORD}/x@127.0.0.1/"}, "names a host"),
    ],
)
def test_a_key_in_the_wrong_place_is_refused_and_not_repeated(serve, endpoint, monkeypatch, keys, message):
    monkeypatch.setenv("BROKEN_KEY", f"{KEY}\nsecond line")
    with pytest.raises(ModelError, match=message) as caught:
        endpoint(serve(numbers), **keys)
    frames = [entry.locals for entry in caught.traceback if "tests" not in Path(entry.path).parts]
    assert not leaks(f"{caught.value} {caught.value.__context__} {frames}")


def test_a_real_run_shows_and_writes_no_secret(serve, tmp_path):
    """The server scores the first audit's texts, and then turns the key down. A user's own tests fail as well."""

    def answer(request):
        echo = f"{request.headers['Authorization']} {request.path} {ECHOES}"
        if not cases.issuperset(request.body["texts"]):
            return Reply({"error": echo}, 401, {"X-Echo": KEY}, reason=KEY)
        return Reply([0.25] * len(request.body["texts"]), headers={"X-Echo": KEY})

    cases = {row["text"] for row in planted.rows(fr=20)}
    server, project = serve(answer), tmp_path / "project"
    keys = {"kind": "json", "api_key_env": "TOY_KEY", "texts_per_request": 100}
    model = describe(tmp_path / "model.toml", url=f"{server.url}/?token={TOKEN}", **keys)
    in_url = describe(tmp_path / "in_url.toml", url=server.url.replace("//", f"//user:{PASSWORD}@"), **keys)
    planted.write(project / "data/test.jsonl", planted.rows(fr=20))
    for name in ("test_performance.py", "test_lower_court.py"):
        (project / name).write_bytes((ROOT / "audits" / name).read_bytes())
    (project / "test_own.py").write_text(
        "from sjp_audit.loading import load_model\n"
        f"def test_scoring(): load_model({str(model)!r}).probabilities(['a'])\n"
        f"def test_loading(): load_model({str(in_url)!r})\n"
    )
    done = subprocess.run(
        [
            *(sys.executable, "-m", "pytest", "test_performance.py", "test_lower_court.py", "test_own.py"),
            *(f"--audit-model={model}", "--audit-data=data", "-vv", "-rA", "--showlocals", "--tb=long"),
            *("--log-level=DEBUG", "--log-file=run.log", "--junitxml=junit.xml", "-ojunit_logging=all"),
        ],
        cwd=project,
        env={name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")},
        capture_output=True,
        text=True,
    )
    written = {path.name: path.read_text(errors="replace") for path in project.rglob("*") if path.is_file()}
    results = json.loads(written["results.json"])

    assert server.requests[0].headers["Authorization"] == f"Bearer {KEY}"
    assert results["verdict"] == "error"
    assert any(each["metric"] == "macro_f1" and each["value"] for each in results["findings"])
    assert "remove the user name and password" in done.stdout
    for text in (done.stdout, *(written[name] for name in ("results.json", "index.html", "junit.xml"))):
        assert "answered HTTP 401" in text
    assert "X-Echo" in written["run.log"]
    assert not leaks(done.stdout + done.stderr + "".join(written.values()))
