"""Short forms of the plugin's options. The plugin cannot own them: other projects define `--model` too."""

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("sjp_audit")
    for name in ("model", "data", "baseline"):
        group.addoption(f"--{name}", dest=f"audit_{name}", metavar=name.upper(), help=f"short for --audit-{name}")
