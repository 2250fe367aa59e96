"""What an audit can ask for.

Each fixture rests on `audit_run`. That marks a test as an audit, and leaves alone a test whose project has a `model`
or `cases` of its own.
"""

from __future__ import annotations

import gc
from typing import TYPE_CHECKING

import pytest

from sjp_audit.plugin.access import GATE, run_of

if TYPE_CHECKING:
    from sjp_audit.data.cases import Cases
    from sjp_audit.data.dataset import Dataset
    from sjp_audit.data.lexicon import Lexicon
    from sjp_audit.gate.gate import Gate
    from sjp_audit.gate.policy import Policy
    from sjp_audit.measures.descriptors import DescriptorStudy, StudyCache
    from sjp_audit.perturbations.courts import Gazetteer
    from sjp_audit.plugin.inputs import Inputs
    from sjp_audit.scoring.scorer import Scorer


@pytest.fixture(scope="session")
def audit_run(pytestconfig: pytest.Config) -> Inputs:
    """The settings, data and model of this run."""
    run = run_of(pytestconfig)
    run.check_ready()
    return run.inputs


@pytest.fixture
def audit_language(request: pytest.FixtureRequest) -> str | None:
    """This test's language, or `None` in the test over all cases."""
    return getattr(request, "param", None)


@pytest.fixture
def gate(audit_run: Inputs, request: pytest.FixtureRequest) -> Gate:
    """Judges and records this test's metrics."""
    return request.node.stash[GATE]  # type: ignore[no-any-return]


@pytest.fixture(scope="session")
def audit_model(audit_run: Inputs) -> Scorer:
    """`model`, under a name that no project uses."""
    model = audit_run.model
    gc.freeze()  # The objects of a network and its libraries stay to the end. See garbage.py.
    return model


@pytest.fixture(scope="session")
def model(audit_model: Scorer) -> Scorer:
    """The model under audit."""
    return audit_model


@pytest.fixture(scope="session")
def baseline(audit_run: Inputs) -> Scorer:
    """The model given as the baseline. Without one, the test is not assessed."""
    return audit_run.baseline


@pytest.fixture
def cases(audit_run: Inputs, audit_language: str | None) -> Cases:
    """The test cases. A test that uses them and `gate` runs once for all, and once for each language."""
    return audit_run.afforded(audit_run.test.in_language(audit_language))


@pytest.fixture
def annotated_cases(audit_run: Inputs, audit_language: str | None) -> Cases:
    """Like `cases`, but those that an annotator read, from the published occlusion table if only it has rationales."""
    return audit_run.afforded(audit_run.annotated.in_language(audit_language))


@pytest.fixture
def published_occlusions(audit_run: Inputs, audit_language: str | None) -> Cases:
    """Like `cases`, for a published occlusion table beside a test table with rationales of its own."""
    assert audit_run.dataset.published_occlusions
    return audit_run.dataset.published_occlusions.in_language(audit_language)


@pytest.fixture
def published_insertions(audit_run: Inputs, audit_language: str | None) -> Cases:
    """Like `cases`, for a published lower-court table beside the test table. Without one, the test is left out."""
    assert audit_run.dataset.published_insertions
    return audit_run.dataset.published_insertions.in_language(audit_language)


@pytest.fixture(scope="session")
def validation(audit_run: Inputs) -> Cases | None:
    """The validation cases of all languages, if the data has any."""
    return audit_run.validation and audit_run.afforded(audit_run.validation)


@pytest.fixture(scope="session")
def dataset(audit_run: Inputs) -> Dataset:
    """All the tables of the data."""
    return audit_run.dataset


@pytest.fixture(scope="session")
def courts(audit_run: Inputs) -> Gazetteer:
    """The built-in courts and the user's own."""
    return audit_run.courts


@pytest.fixture(scope="session")
def lexicon(audit_run: Inputs) -> Lexicon:
    """The built-in descriptors, or the user's own."""
    return audit_run.lexicon


@pytest.fixture(scope="session")
def study_cache(audit_run: Inputs) -> StudyCache:
    """Where the studies of the data keep their slow steps between runs."""
    from sjp_audit.measures.descriptors import StudyCache

    return StudyCache(audit_run.store_for("studies of the data"))


@pytest.fixture(scope="session")
def descriptor_study(audit_run: Inputs, study_cache: StudyCache) -> DescriptorStudy:
    """How descriptors go with the outcomes in the data of all languages."""
    from sjp_audit.measures.descriptors import study_descriptors

    text = audit_run.policy.descriptor_text
    return study_descriptors(audit_run.dataset, audit_run.lexicon, text, cache=study_cache)


@pytest.fixture(scope="session")
def policy(audit_run: Inputs) -> Policy:
    """The policy file, with the command line applied."""
    return audit_run.policy
