"""The cache of one run of the gate."""

import shutil
from pathlib import Path
from tempfile import gettempdir

import pytest

from sjp_audit.gate.policy import Policy
from sjp_audit.loading import ScoreCache
from sjp_audit.plugin.access import run_id


def score_cache(policy: Policy, config: pytest.Config, *, is_worker: bool) -> ScoreCache:
    shared = Path(gettempdir(), f"sjp-audit-{run_id(config)}-scores")
    if not is_worker:
        config.add_cleanup(lambda: shutil.rmtree(shared, ignore_errors=True))
    return ScoreCache(policy.cache, policy.cache_megabytes, not policy.no_cache, shared if is_worker else None)
