"""Which of our fixtures a run gets. Of two plugins' fixtures with one name, pytest takes the one registered last."""

from types import ModuleType

import pytest

from sjp_audit.plugin import fixtures
from sjp_audit.plugin.options import given_options, names_audits

_FIXTURE = type(fixtures.audit_run)


def offer_fixtures(config: pytest.Config, own: object) -> None:
    """A name that another plugin has taken is left to it, unless that loaded before `own` and audits are asked for."""
    plugins = [plugin for _, plugin in config.pluginmanager.list_name_plugin()]
    if given_options(config) or names_audits(config.args):
        plugins = plugins[plugins.index(own) :]
    # A conftest.py reaches only its folder, where it takes precedence by itself.
    rivals = (each for each in plugins if not str(getattr(each, "__file__", "")).endswith("conftest.py"))
    taken = {name for plugin in rivals for name in _fixtures_of(plugin)}
    offered = ModuleType(fixtures.__name__)
    vars(offered).update((name, each) for name, each in _fixtures_of(fixtures).items() if name not in taken)
    config.pluginmanager.register(offered)


def _fixtures_of(plugin: object) -> dict[str, object]:
    holders = (plugin, *type(plugin).__mro__)
    found = (each for holder in holders for each in getattr(holder, "__dict__", {}).values())
    return {each.name: each for each in found if type(each) is _FIXTURE}
