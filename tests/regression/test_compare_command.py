import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from sjp_audit.cli import main
from sjp_audit.gate.results import Finding, Results
from sjp_audit.gate.verdict import run_error, verdict_of

STORED = Path(__file__).parents[1] / "report/stored/results-1.json"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def store(folder, macro_f1, flips=None, *, data="abc", errors=(), published=False):
    figures = [("performance", "macro_f1", macro_f1), ("lower_court", "flip_rate", flips)]
    figures += [("lower_court", "mes_minus", flips and -flips), ("lower_court", "mes_minus_std", flips and 2 * flips)]
    findings = [
        Finding(
            audit=audit, metric=metric, slice=slice, value=value, low=value - 0.01, high=value + 0.02, status="info"
        )
        for audit, metric, value in figures
        for slice in ({}, {"language": "fr"}, *[{"language": "fr", "source": "published table"}] * published)
        if value is not None
    ]
    findings += map(run_error, errors)
    results = Results(
        verdict=verdict_of(findings), complete=True, provenance={"data": {"sha256": data}}, findings=findings
    )
    Path(folder).mkdir(parents=True)
    Path(folder, "results.json").write_text(results.model_dump_json())
    return folder


def compare(*arguments):
    assert main(["compare", *arguments]) == 0
    return {path.suffix[1:]: path.read_text(encoding="utf-8") for path in Path("comparison").iterdir()}


def test_runs_of_one_name_are_averaged_and_gaps_stay_gaps():
    seeds = [store("s1", 0.6, 0.03), store("s2", 0.7, 0.05), store("s3", 0.8)]
    written = compare(*(f"lr=0.1={each}" for each in seeds), store("other", 0.5))
    rows = written["md"].splitlines()
    assert "| lr=0.1 | 70.00 ± 10.00 |" in rows
    assert "| lr=0.1 | – | −4.00<sub>8.00</sub> ± 1.41 (2 of 3 runs) | – | – |" in rows
    assert "| other | pass | 50.00 (49.00 to 52.00) | – | – | – |" in rows
    assert r"lr=0.1 & 70.00 $\pm$ 10.00 \\" in written["tex"]
    assert "Missing one of the two figures: other." in written["html"]
    assert "published" not in written["md"]


def test_a_figure_that_stopped_early_says_so():
    file = Path(store("a", 0.6, 0.03), "results.json")
    results = Results.model_validate_json(file.read_text())
    for finding in results.findings:
        finding.n, finding.stopped_early = 400, finding.metric == "flip_rate"
    file.write_text(results.model_dump_json())
    assert "| – | 3.00 (2.00 to 5.00; stopped after 400 cases) |" in compare("a", store("b", 0.7))["md"]


def test_folders_of_one_name_are_not_averaged():
    written = compare(store("a/reports", 0.6, 0.1, published=True), store("b/reports", 0.7))["md"]
    assert "| a/reports | 60.00 |\n| b/reports | 70.00 |" in written
    assert "Lower-court bias, on the published table" in written


def test_points_and_intervals_lie_where_the_axes_say():
    page = compare(store("a", 0.6, 0.03), store("b", 0.7, 0.08))["html"]
    [svg] = map(ElementTree.fromstring, re.findall("<svg.*?</svg>", page, re.S))
    x = {text.text: float(text.get("x")) for text in svg.findall("text[@text-anchor='middle'][@x]")}
    y = {text.text: float(text.get("y")) - 4 for text in svg.findall("text[@text-anchor='end']")}
    centres = [(float(dot.get("cx")), float(dot.get("cy"))) for dot in svg.iter("circle")]
    assert centres[1] == pytest.approx((x["70"], y["8"]))
    assert centres[0][0] == x["60"] < x["70"]
    *_, low, high = re.findall(r"[\d.]+", svg.findall("path[@class='interval']")[0].get("d"))
    assert (float(low), float(high)) == pytest.approx((y["2"], (y["4"] + y["6"]) / 2), abs=0.1)


def test_names_stay_text():
    written = compare('[a](b) <i>"x"</i> |\n50% \\bf_&=' + store("a", 0.6, 0.03))
    assert "[a](b) &lt;i&gt;&#34;x&#34;&lt;/i&gt; | 50% \\bf_&amp;" in written["html"]
    assert not re.search("<i>|<script|https?:", written["html"])
    assert not re.search(r"(?<!\\)(\[a|<i>|\| 50)", written["md"])
    assert r"\textbar{} 50\% \textbackslash{}bf\_\& & 60.00 \\" in written["tex"]
    assert "\n{[}a{]}" in written["tex"]


def test_results_of_the_first_release_open():
    results = Results.model_validate_json(STORED.read_bytes())
    score = next(each.value for each in results.findings if (each.metric, each.slice) == ("macro_f1", {}))
    assert f"| results-1 | {results.verdict}" in (written := compare(str(STORED))["md"])
    assert f" {100 * score:.2f} (" in written


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (lambda: store("b", 0.7, data="xyz"), "different data"),
        (lambda: store("b", 0.7, errors=["Killed."]), "ended in an error"),
        (lambda: "a/results.json", "the same run"),
        (lambda: "name=nowhere", "nowhere cannot be read"),
        (lambda: "name=", "names no run"),
    ],
)
def test_what_cannot_be_compared_is_refused(other, message, capsys):
    assert main(["compare", store("a", 0.6), other()]) == 1
    assert message in capsys.readouterr().err
    assert not Path("comparison").exists()


def test_an_earlier_comparison_is_replaced_only_on_request():
    first = compare(store("a", 0.6))
    assert main(["compare", store("b", 0.7)]) == 1
    assert Path("comparison/comparison.md").read_text(encoding="utf-8") == first["md"]
    assert "| b | 70.00 |" in compare("b", "--overwrite")["md"]
