"""The pytest plugin.

Every pytest run on the machine imports this module and those that it names, so they import nothing but pytest and the
standard library until an audit turns up.
"""

import sys
from functools import partial

import pytest

from sjp_audit.plugin.collector import Collector
from sjp_audit.plugin.garbage import collect_as_before
from sjp_audit.plugin.misuse import report_refusal
from sjp_audit.plugin.offer import offer_fixtures
from sjp_audit.plugin.options import add_options

pytest_plugins = ["sjp_audit.plugin.items", "sjp_audit.plugin.hiding"]


def pytest_addoption(parser: pytest.Parser, pluginmanager: pytest.PytestPluginManager) -> None:
    add_options(parser)
    if isinstance(config := pluginmanager.get_plugin("pytestconfig"), pytest.Config):
        config.add_cleanup(partial(collect_as_before, config))  # Added first, so it runs last.
        config.add_cleanup(partial(report_refusal, config))


def pytest_configure(config: pytest.Config) -> None:
    offer_fixtures(config, sys.modules[__name__])
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(Collector(config), "sjp_audit-collector")
