"""What a run was made with, beyond what the data and the model say of themselves."""

import hashlib
import subprocess
import sys
from pathlib import Path

from sjp_audit.gate.policy import Policy
from sjp_audit.models.python_object import source_file

_LIBRARIES = (
    *("numpy", "scipy", "pandas", "pytest", "hypothesis"),
    *("torch", "transformers", "tokenizers", "captum", "onnxruntime", "sklearn"),
)
_FILES = ("courts", "words", "lexicon", "swaps", "ratchet")
_OF_THE_OUTPUT = {
    *("report", "report_language", "templates", "logo", "hide_text", "scores_csv"),
    *("cache", "cache_megabytes", "no_cache"),
    *("scheduler", "scheduler_wait"),
}


def versions() -> dict[str, str]:
    """Of the libraries that this process has used."""
    return {name: str(version) for name in _LIBRARIES if (version := getattr(sys.modules.get(name), "__version__", ""))}


def of_policy_file(file: Path) -> dict[str, str]:
    return {"file": str(file)} | _hashed("sha256", file)


def of_settings(policy: Policy) -> dict[str, str]:
    """The policy with the options applied, and the files that it names."""
    described = {"settings_sha256": hashlib.sha256(policy.model_dump_json(exclude=_OF_THE_OUTPUT).encode()).hexdigest()}
    for name in _FILES:
        if file := getattr(policy, name):
            described |= _hashed(f"{name}_sha256", file)
    return described


def of_python_model(reference: str) -> dict[str, str]:
    if not (file := source_file(reference)) or not (hashed := _hashed("sha256", file)):
        return {}
    return hashed | {
        "sha256_of": f"the source file {file.name} only, not what it imports or loads",
        "device": "chosen by the model's own code",
    }


def of_repository(folder: Path) -> dict[str, str]:
    """Nothing outside a git repository, or without git."""

    def git(*arguments: str) -> str:
        command = ["git", "--no-optional-locks", *arguments]
        return subprocess.check_output(command, cwd=folder, stderr=subprocess.DEVNULL, timeout=20).decode("latin-1")

    try:
        commit = git("rev-parse", "--verify", "HEAD").strip()
        return {"commit": commit, "dirty": "yes" if git("status", "--porcelain", "--untracked-files=no") else "no"}
    except (OSError, subprocess.SubprocessError):
        return {}


def _hashed(key: str, path: Path) -> dict[str, str]:
    """Whoever reads the file will say what is wrong with it."""
    try:
        with path.open("rb") as file:
            return {key: hashlib.file_digest(file, "sha256").hexdigest()}
    except OSError:
        return {}
