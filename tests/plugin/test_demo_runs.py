import pytest


@pytest.mark.parametrize(
    ("model", "status", "verdict"), [("demo", 0, "pass"), ("demo-biased", 1, "fail")], ids=["demo", "biased"]
)
def test_the_demo_trains_offline_and_gets_its_verdict(project, model, status, verdict):
    outcome = project.pytest("audits/", f"--model={model}", "--audit-cache=cache", HF_HUB_OFFLINE="1")
    assert (outcome.status, outcome.verdict) == (status, verdict), outcome.output
    for language in ("de", "fr", "it"):
        assert outcome.finding("lower_court", "flip_rate", language=language)["status"] == verdict
    assert "fictional" in outcome.page.partition("</header>")[0]
