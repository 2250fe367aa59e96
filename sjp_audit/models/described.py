"""`--model=something.toml`: a model that a file describes.

Users keep these files: add keys with defaults, and never change the meaning of one.
"""

import hashlib
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from sjp_audit.data.task import Task
from sjp_audit.data.toml_file import read_toml
from sjp_audit.errors import DataError, ModelError, worded
from sjp_audit.models.base import Model, ModelOptions
from sjp_audit.models.endpoints.openai import OpenAIEndpoint
from sjp_audit.models.endpoints.plain import JsonEndpoint
from sjp_audit.models.endpoints.settings import JsonSettings, OpenAISettings
from sjp_audit.models.judges.settings import JudgeSettings

Settings = JudgeSettings | OpenAISettings | JsonSettings
_KINDS: dict[str, type[Settings]] = {"judge": JudgeSettings, "openai": OpenAISettings, "json": JsonSettings}


def load_described(path: Path, task: Task, options: ModelOptions) -> Model:
    """See docs/judges.md and docs/endpoints.md."""
    settings = _read(path)
    model: Model
    if isinstance(settings, JudgeSettings):
        from sjp_audit.models.judges.judge import Judge  # Only this kind needs torch.

        model = Judge(settings, task, options, beside=path.parent)
    elif isinstance(settings, OpenAISettings):
        model = OpenAIEndpoint(settings, task, options)
    else:
        model = JsonEndpoint(settings, task, options)
    # The dump masks the URL, from whose digest a weak password could be guessed.
    model.provenance["settings_sha256"] = hashlib.sha256(settings.model_dump_json().encode()).hexdigest()
    return model


def _read(path: Path) -> Settings:
    try:
        return _parse(path)
    except DataError as error:
        fault = str(error)
    except ModelError as error:
        fault = f"{path}: {error}"
    # Raised out here, it keeps no frame that holds the file's values, which `--showlocals` would print.
    raise ModelError(fault)


def _parse(path: Path) -> Settings:
    stored = read_toml(path)
    kind = stored.pop("kind", None)
    if not isinstance(kind, str) or kind not in _KINDS:
        raise ModelError(
            'Set `kind`, above any [table], to "judge" (a local language model), "openai" (an OpenAI-compatible '
            'endpoint) or "json" (any other endpoint). A policy file belongs in --audit-policy.'
        )
    try:
        return _KINDS[kind].model_validate(stored)
    except ValidationError as error:
        raise ModelError(" ".join(_explain(each, _KINDS[kind].model_fields) for each in error.errors())) from None


def _explain(problem: Any, known: Iterable[str]) -> str:
    """Never quotes a value, which may be a key in the wrong place."""
    key = ".".join(map(str, problem["loc"]))
    if problem["type"] == "missing":
        return f"`{key}` is missing. Add it above any [table]."
    if problem["type"] == "extra_forbidden":
        close = get_close_matches(key.lower(), known, n=1)
        hint = f"Did you mean `{close[0]}`?" if close else f"The keys of this kind are {', '.join(known)}."
        return f"Unknown key `{key}`. {hint}"
    return f"{worded(problem)}."
