CONFTEST = """
import pytest

def pytest_addoption(parser):
    parser.addoption("--model")

@pytest.fixture
def model(request):
    return request.config.getoption("--model")
"""
TESTS = """
import sys, pytest

@pytest.mark.parametrize("cases", [1, 2])
def test_mine(model, cases):
    assert model == "mine"
    assert not {"torch", "numpy", "pandas", "scipy", "pydantic", "jinja2", "sjp_audit.gate"} & set(sys.modules)
"""


def test_an_unrelated_run_pays_nothing_and_keeps_its_own_names(project):
    project.write("conftest.py", CONFTEST)
    project.write("test_mine.py", TESTS)
    project.write("audit.toml", "[another_tool]")
    outcome = project.pytest("test_mine.py", "--model=mine", "-q")
    assert outcome.status == 0, outcome.output
    assert "audit" not in outcome.output
    assert not outcome.folder.exists()
