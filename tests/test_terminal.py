import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import planted
from sjp_audit.cli import main
from sjp_audit.gate.results import Audit, Finding, WorstCase
from sjp_audit.report.text import failure_message
from sjp_audit.terminal import printable

MARKUP = "::error::Zürich \x1b[31m ##[error] ##vso[task.complete]"
LIVE = re.compile(r"[\x1b\x9b\r]|^\s*::|##\w*\[", re.MULTILINE)


@given(st.lists(st.sampled_from([*":#[ \t\r\n\x1b\x9b\xa0\u2028", "::", "##", "vso"])).map("".join))
def test_nothing_printable_is_a_command(text):
    assert not LIVE.search(printable(text))


def test_ordinary_text_is_printed_as_it_is():
    text = "Rerun: pytest audits/test_swaps.py::test_swaps[fr]\n  Zürich, œ ≥ <b> #1 [2]"
    assert printable(text) == text


def test_a_failure_quotes_a_case_without_its_commands():
    limit = {"rule": "at most", "value": 0.02}
    finding = Finding(audit="swaps", metric="flip_rate", status="fail", blocking=True, limit=limit)
    case = WorstCase(case=MARKUP, slice={}, summary="It flips.", before=MARKUP, removed="", inserted="", after="")
    audit = Audit(name="swaps", worst_cases=[case])
    message = failure_message([finding], audit, "pytest")
    assert message.count("Zürich") == 2
    assert not LIVE.search(message)


@pytest.mark.parametrize(
    ("command", "change"),
    [(["check"], {}), (["export", "--out=sets"], {}), (["export", "--out=sets"], {"id": MARKUP, "text": ""})],
    ids=["check", "export", "error"],
)
def test_commands_print_names_from_the_data_as_text(tmp_path, monkeypatch, capsys, command, change):
    monkeypatch.chdir(tmp_path)
    rows = [row | {"label": f"{MARKUP} {row['label']}"} | change for row in planted.rows(fr=8)]
    planted.write(tmp_path / "cases.jsonl", rows)
    main([*command, "--data=cases.jsonl"])
    output = "".join(capsys.readouterr())
    assert "Zürich" in output
    assert not LIVE.search(output)
