import gzip
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from sjp_audit.data import files, limits
from sjp_audit.data.dataset import read_dataset

HERE = Path(__file__).parent
CAUSES = {
    **dict.fromkeys(("size", "shared", "inner"), "once unpacked|16 MiB"),
    **dict.fromkeys(("nested", "recursive", "dotted"), "nested more than 100 deep"),
    "rows": "the limit is 10,000,000",
    "cells": "96,000,000 cells",
    "cell": "characters of JSON",
    "text": "row 1 .* 1,000,001 characters",
    "spans": "row 2 .* 10,002 spans",
    "annotators": "201 annotators",
}


@pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_AS")
def test_files_past_a_limit_are_refused_under_a_cap_on_memory_and_time(tmp_path):
    output = subprocess.check_output([sys.executable, HERE / "past_the_limits.py", tmp_path], timeout=300)
    refusals = json.loads(output)
    assert {name.partition(".")[0] for name in refusals} == CAUSES.keys()
    for name, message in refusals.items():
        assert re.search(f"{name}.*({CAUSES[name.partition('.')[0]]})", message)


def test_a_case_at_the_limits_is_read_with_its_spans_in_place(tmp_path):
    width = limits.MAX_TEXT_LENGTH // limits.MAX_SPANS
    text = "Zu\u0308rich".ljust(width) * limits.MAX_SPANS
    spans = [{"start": start, "end": start + 7, "label": "supports"} for start in range(0, len(text), width)]
    (tmp_path / "test.jsonl").write_text(json.dumps({"text": text, "label": 0, "spans": spans}))
    [case] = read_dataset(tmp_path).test
    assert [case.text[span.start : span.end] for span in case.spans] == ["Zürich"] * limits.MAX_SPANS


def test_an_archive_that_is_measured_first_is_still_read_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "_KEPT_WHILE_MEASURING", 2**20)
    content = b"text,label\n" + b"a,0\n" * 2**19
    (tmp_path / "cases.csv.gz").write_bytes(gzip.compress(content, 1))
    assert files.unpack(tmp_path / "cases.csv.gz") == (".csv", content)


def test_the_docs_state_every_limit():
    page = (HERE.parents[1] / "docs/limits.md").read_text(encoding="utf-8")
    stated = [value for name, value in vars(limits).items() if name.startswith("MAX_")]
    spellings = [(f"| {value:,}", f"| {value / 2**20:g} MiB", f"| {value / 2**30:g} GiB") for value in stated]
    assert [each[0] for each in spellings if not any(spelling in page for spelling in each)] == []
