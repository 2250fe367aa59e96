"""The pytest plugin.

Every pytest run on the machine imports this module and those that it names, so they import nothing but pytest and the
standard library until an audit turns up.
"""

import pytest

from sjp_audit.plugin import fixtures, items
from sjp_audit.plugin.collector import Collector
from sjp_audit.plugin.options import add_options


def pytest_addoption(parser: pytest.Parser) -> None:
    add_options(parser)


def pytest_configure(config: pytest.Config) -> None:
    config.pluginmanager.register(fixtures, "sjp_audit-fixtures")
    config.pluginmanager.register(items, "sjp_audit-items")
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(Collector(config), "sjp_audit-collector")
