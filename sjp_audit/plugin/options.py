"""The command line. Each option but `--audit-policy` is a key of the policy, which checks its value."""

from collections.abc import Sequence
from pathlib import Path

import pytest

OPTIONS = {
    "model": (
        "MODEL",
        "Transformers folder or hub id, file.py:name, package.module:name, table of scores, demo or demo-biased",
    ),
    "data": ("DATA", "table of test cases, folder of tables, or hf:owner/name"),
    "baseline": ("MODEL", "model, or folder of an earlier run, to compare with"),
    "courts": ("FILE", "table of your own lower courts"),
    "words": ("FILE", "words whose attributions to report, one per line or in a table"),
    "lexicon": ("FILE", "descriptors in place of the built-in ones: a list, a table, or HolisticBias's files"),
    "descriptor_text": ("HOW", "count descriptors in the whole (default), chunked or summarised text"),
    "swaps": ("FILE", "table of your own swaps"),
    "groups": ("COLUMNS", "further columns to compare groups by, separated by commas"),
    "replay": ("TOKEN", "score one counterexample of the robustness audit again"),
    "attribution_budget": ("FACTOR", "multiplies the cases and time that the attribution audit may take (default: 1)"),
    "bertscore_model": ("MODEL", "encoder for BERTScore in the agreement audit (default: none, so no BERTScore)"),
    "export_texts": ("FILE", "write the texts that a model scored elsewhere still has to score, and judge nothing"),
    "report": ("DIR", "folder for index.html and results.json (default: reports)"),
    "report_language": ("LANGUAGE", "of index.html: en (default), de, fr or it"),
    "templates": ("DIR", "folder with your own versions of the report's templates"),
    "logo": ("FILE", "image for the top of the report"),
    "policy": ("FILE", "settings and limits (default: audit.toml, if there is one)"),
    "ratchet": ("FILE", "run stored by `sjp-audit accept` (default: audit-ratchet.json beside audit.toml)"),
    "depth": ("DEPTH", "quick, release (default) or full"),
    "max_calls": ("N", "stop after scoring this many texts; what is unsettled then is inconclusive"),
    "max_minutes": ("N", "the same for the time since the run began"),
    "timeout": ("SECONDS", "for loading a model and for each call (default: goes by the model's own pace)"),
    "noise": ("P", "by how much two identical calls may differ on average (default: 0.005, for an endpoint 0.05)"),
    "seed": ("N", "seed of every random draw (default: 0)"),
    "cache": ("DIR", "folder for scores and the demo (default: your user cache)"),
    "cache_megabytes": ("N", "size cap of the cached scores (default: 1000)"),
    "threshold": ("P", "predict the second label above this probability (default: the model's own rule)"),
    "long_text": ("HOW", "chunk, truncate, vote, weighted-vote or summary (default: as the model's folder says)"),
    "max_tokens": ("N", "tokens per chunk (default: the model's limit)"),
    "device": ("DEVICE", "torch device (default: cuda, mps or cpu, whichever is there)"),
    "batch_size": ("N", "chunks per forward pass, or texts per call of a function"),
    "precision": ("TYPE", "float32 (default), or bfloat16 with close calls scored again in float32"),
    "scheduler": ("ADDRESS", "address or file of a Dask scheduler, whose workers then score (default: none)"),
    "scheduler_wait": ("SECONDS", "how long a Dask cluster may be without a worker (default: 300)"),
}
SWITCHES = {
    "allow_inconclusive": "exit 0 on the verdict inconclusive",
    "all_cases": "do not stop an audit early when its findings are settled",
    "hide_text": "leave the text of cases out of every output",
    "no_cache": "neither use nor keep the scores of other runs",
    "scores_csv": "write the scores of all instances as CSV too",
    "allow_pickle": "load pytorch_model.bin, which is a pickle",
    "no_fast_paths": "run a network exactly as Transformers does",
}


def add_options(parser: pytest.Parser) -> None:
    group = parser.getgroup("sjp_audit", "auditing a text classifier")
    for key, (metavar, text) in OPTIONS.items():
        group.addoption(_flag(key), metavar=metavar, help=text)
    for key, text in SWITCHES.items():
        group.addoption(_flag(key), action="store_true", default=None, help=text)


def given_options(config: pytest.Config) -> dict[str, str | bool]:
    values = {key: config.getoption(f"audit_{key}", None) for key in (*OPTIONS, *SWITCHES)}
    return {key: value for key, value in values.items() if value is not None}


def policy_file(config: pytest.Config) -> Path | None:
    if (chosen := config.getoption("audit_policy")) is not None:
        return Path(chosen).expanduser()
    return find_policy(config.args, config.rootpath)


def find_policy(arguments: Sequence[str], root: Path) -> Path | None:
    tests = _paths(arguments)
    beside_tests = [folder for path in tests for folder in (path, *path.parents[: 2 if path.suffix else 1])]
    candidates = (folder / "audit.toml" for folder in (Path(), *beside_tests, root))
    return next((file for file in candidates if file.is_file()), None)


def names_audits(arguments: Sequence[str]) -> bool:
    return any("audits" in (path.name, path.parent.name) for path in _paths(arguments))


def as_arguments(options: dict[str, str | bool]) -> list[str]:
    return [_flag(key) if value is True else f"{_flag(key)}={value}" for key, value in options.items()]


def only_lists_tests(config: pytest.Config) -> bool:
    """Whether this is a run such as `--collect-only`, which must leave the last report alone."""
    listings = ("collectonly", "setuponly", "setupplan", "showfixtures", "show_fixtures_per_test", "cacheshow")
    return any(config.getoption(name, default=None) for name in listings)


def _paths(arguments: Sequence[str]) -> list[Path]:
    return [Path(argument.partition("::")[0]) for argument in arguments]


def _flag(key: str) -> str:
    return f"--audit-{key.replace('_', '-')}"
