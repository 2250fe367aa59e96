CONFTEST = """
pytest_plugins = ["my_fixtures"]

def pytest_addoption(parser):
    parser.addoption("--model")

def pytest_generate_tests(metafunc):
    metafunc.parametrize("model", [metafunc.config.getoption("--model")])
"""
PLUGIN = """
import pytest

@pytest.fixture
def dataset():
    return "mine"
"""
TESTS = """
import sys, pytest

@pytest.mark.parametrize("cases", [1, 2])
def test_mine(model, cases, dataset):
    assert model == dataset == "mine"
    assert not {"torch", "numpy", "pandas", "scipy", "pydantic", "jinja2", "sjp_audit.gate"} & set(sys.modules)
"""


def test_an_unrelated_run_pays_nothing_and_keeps_its_own_names(project):
    project.write("conftest.py", CONFTEST)
    project.write("my_fixtures.py", PLUGIN)
    project.write("test_mine.py", TESTS)
    project.write("audit.toml", "[another_tool]")
    outcome = project.pytest("test_mine.py", "--model=mine", "-q", cold=True)
    assert outcome.status == 0, outcome.output
    assert "audit" not in outcome.output
    assert not outcome.folder.exists()


def test_a_plugin_that_loads_before_ours_keeps_its_fixtures_except_in_a_run_of_audits(project):
    project.write("early.py", PLUGIN + PLUGIN.replace("dataset", "model"))
    project.write("test_mine.py", "def test_mine(model, dataset): assert model == dataset == 'mine'")
    unrelated = project.pytest("test_mine.py", "-p", "early")
    assert (unrelated.status, unrelated.folder.exists()) == (0, False), unrelated.output
    assert project.audit("-p", "early", tests="audits/test_performance.py").verdict == "pass"


def test_deselecting_the_audits_leaves_the_last_report_alone(project):
    project.write("test_unit.py", "def test_unit(): assert 1 + 1 == 2")
    before = project.audit("-k", "beats").results
    outcome = project.pytest("-k", "test_unit")
    assert (outcome.status, outcome.results) == (0, before)
