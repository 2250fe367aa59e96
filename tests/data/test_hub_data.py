"""`hf:` data, against a stand-in for the hub on this machine."""

import hashlib
import json
import lzma
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import urlparse

import pytest
from huggingface_hub import constants

from sjp_audit.data.dataset import read_dataset
from sjp_audit.errors import DataError

COMMIT = "a" * 40


def table(text):
    return json.dumps({"id": 1, "text": text, "label": "approval", "language": "de"}).encode()


FILES = {
    "loader.py": b"raise SystemExit",
    "data/test.jsonl.xz": lzma.compress(table("test")),
    "data/val.jsonl": table("val"),
    "data/train.jsonl": table("train"),
    "data/train_mt.jsonl": table("translated"),
    "old/v1/test.jsonl": table("old"),
}


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        path, status = urlparse(self.path).path, 200
        if path.removeprefix("/api/datasets/court/cases/revision/") in ("main", "v1", COMMIT):
            self.server.revisions.append(path.split("/")[-1])
            siblings = [{"rfilename": name} for name in FILES]
            body = json.dumps({"id": "court/cases", "sha": COMMIT, "siblings": siblings}).encode()
        elif path == f"/api/datasets/court/cases/tree/{COMMIT}":
            tree = [
                {"type": "file", "path": name, "size": len(content), "oid": hashlib.sha1(content).hexdigest()}
                for name, content in FILES.items()
            ]
            body = json.dumps(tree).encode()
        elif (name := path.removeprefix(f"/datasets/court/cases/resolve/{COMMIT}/")) in FILES:
            self.server.fetched.add(name)
            body = FILES[name]
        else:
            status, body = 404, b"{}"
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", f'"{hashlib.sha1(body).hexdigest()}"')
        self.send_header("X-Repo-Commit", COMMIT)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.fetched, server.revisions = set(), []
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/resolve/{revision}/{filename}"
        )
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_only_tables_are_fetched_and_train_on_first_use(hub):
    data = read_dataset("hf:court/cases")
    assert (data.test.texts, data.validation.texts) == (["test"], ["val"])
    assert not [name for name in hub.fetched if "train" in name]
    assert data.train.texts == ["train"]
    assert set(FILES) - hub.fetched == {"loader.py", "data/train_mt.jsonl"}


def test_a_folder_at_a_revision(hub):
    assert read_dataset("hf:court/cases/old@v1").test.texts == ["old"]
    assert (hub.revisions, hub.fetched) == (["v1"], {"old/v1/test.jsonl"})


def test_fetched_data_is_there_offline(hub, monkeypatch):
    digest = read_dataset("hf:court/cases").digest
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert read_dataset("hf:court/cases").digest == digest


@pytest.mark.parametrize(
    ("source", "cause"),
    [("hf:court/other", "cannot be fetched"), ("hf:court/cases/new", "no test table"), ("hf:cases", "hf:owner/name")],
)
def test_a_wrong_name_is_explained(hub, source, cause):
    with pytest.raises(DataError, match=cause):
        read_dataset(source)
