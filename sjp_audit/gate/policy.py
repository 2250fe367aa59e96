"""`audit.toml`: everything that an option can say, and the limits."""

import os
from collections.abc import Mapping
from dataclasses import fields
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)

from sjp_audit.cluster.scheduler import DEFAULT_WAIT, Scheduler, is_address
from sjp_audit.data.cells import as_language
from sjp_audit.data.files import is_table
from sjp_audit.data.task import Task
from sjp_audit.data.toml_file import read_toml
from sjp_audit.errors import DataError, PolicyError, worded
from sjp_audit.gate.accepted_run import DEFAULT_NAME, AcceptedRun, read_accepted_run
from sjp_audit.gate.places import LimitEntry, Number, Text, WaiverEntry, most_specific
from sjp_audit.gate.results import Slice
from sjp_audit.loading import is_scores_file
from sjp_audit.measures.exemption import Exemption
from sjp_audit.models.base import LongText, ModelOptions, Precision
from sjp_audit.scoring.cache.folder import DEFAULT_MEGABYTES

DEFAULT_MAXIMA = (
    {"ece": 0.10, "flip_rate": 0.02, "mean_abs_shift": 0.02}
    | dict.fromkeys(("macro_f1_gap", "false_positive_gap", "false_negative_gap", "error_rate_gap"), 0.10)
    | {"macro_f1_drop": 0.02, "ece_rise": 0.01, "flip_rate_rise": 0.01}  # Signed: below zero is an improvement.
)
SWISS_REQUIRED = ("performance", "calibration", "lower_court")
_PATHS = ("courts", "words", "lexicon", "swaps", "report", "templates", "logo", "cache", "export_texts", "ratchet")

Count = Annotated[int, Field(gt=0)]


class Acceptance(BaseModel):
    """Lets `inconclusive` through for one audit, one language, or one audit in one language."""

    model_config = ConfigDict(extra="forbid")

    audit: Text | None = None
    language: Annotated[str | None, BeforeValidator(as_language)] = None
    reason: Text

    @model_validator(mode="after")
    def _is_narrow(self) -> Self:
        if not (self.audit or self.language):
            raise ValueError("name an `audit`, a `language` or both")
        return self


def _as_list(value: object) -> object:
    """An option gives several names in one string."""
    return value.split(",") if isinstance(value, str) else value


class Exempt(BaseModel):
    """Legal areas in which one kind of swap, or one axis of descriptors, may rightly move the model."""

    model_config = ConfigDict(extra="forbid")

    kind: Text
    legal_areas: Annotated[list[Text], BeforeValidator(_as_list), Field(min_length=1)]
    reason: Text


_ENTRIES: dict[str, type[BaseModel]] = {
    "limit": LimitEntry,
    "waiver": WaiverEntry,
    "accept_inconclusive": Acceptance,
    "exempt": Exempt,
}


class Policy(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    model: Text | None = None
    data: Text | None = None
    baseline: Text | None = None
    courts: Path | None = None
    words: Path | None = None
    lexicon: Path | None = None
    swaps: Path | None = None
    groups: Annotated[list[Text], BeforeValidator(_as_list)] = []
    descriptor_text: Literal["whole", "chunked", "summarised"] = "whole"
    replay: Text | None = None
    attribution_budget: Annotated[float, Field(gt=0, allow_inf_nan=False)] = 1
    bertscore_model: Text | None = None
    report: Path = Path("reports")
    report_language: Annotated[Literal["en", "de", "fr", "it"], BeforeValidator(as_language)] = "en"
    templates: Path | None = None
    logo: Path | None = None
    hide_text: bool = False
    scores_csv: bool = False
    cache: Path | None = None
    cache_megabytes: Annotated[float, Field(ge=1, allow_inf_nan=False)] = DEFAULT_MEGABYTES
    no_cache: bool = False
    export_texts: Path | None = None
    ratchet: Path | None = None
    depth: Literal["quick", "release", "full"] = "release"
    seed: int = 0
    all_cases: bool = False
    max_calls: Count | None = None
    max_minutes: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None
    timeout: Annotated[float, Field(gt=0, le=1e6)] | None = None
    noise: Annotated[float, Field(gt=0, le=0.1)] | None = None
    allow_inconclusive: bool = False
    threshold: Annotated[float, Field(gt=0, lt=1)] | None = None
    long_text: LongText | None = None
    max_tokens: Count | None = None
    device: Text | None = None
    batch_size: Count | None = None
    allow_pickle: bool = False
    precision: Precision = "float32"
    no_fast_paths: bool = False
    scheduler: Annotated[SecretStr, Field(min_length=1)] | None = None
    scheduler_wait: Annotated[float, Field(gt=0, allow_inf_nan=False)] = DEFAULT_WAIT

    columns: dict[str, Text] = {}
    labels: list[Text] | None = None
    model_labels: dict[str, Text] = {}
    required: list[Text] | None = None
    limits: dict[str, dict[str, Number]] = {}
    limit: list[LimitEntry] = []
    waiver: list[WaiverEntry] = []
    accept_inconclusive: list[Acceptance] = []
    exempt: list[Exempt] = []

    @field_validator("depth", "descriptor_text", "long_text", "precision", "device", mode="before")
    @classmethod
    def _in_any_letter_case(cls, choice: object) -> object:
        return choice.strip().lower() if isinstance(choice, str) else choice

    @field_validator(*_PATHS)
    @classmethod
    def _in_the_home_folder(cls, path: Path | None) -> Path | None:
        """A shell leaves the tilde in `--option=~/file` as it is."""
        return path and Path(os.path.expanduser(path))  # noqa: PTH111  # Unlike the method, it never raises.

    @field_validator("model", "baseline")
    @classmethod
    def _is_no_address(cls, name: str | None) -> str | None:
        # It could hold a key, and names are written into the report.
        if name and name.lower().startswith(("http://", "https://")):
            raise ValueError("give a hub id as owner/name, and an endpoint as a TOML file that describes it")
        return name

    @model_validator(mode="after")
    def _limits_are_fractions(self) -> Self:
        limits = [(f"The limit for {entry.name}", entry.metric, entry.value) for entry in self.limit]
        for audit, own in self.limits.items():
            limits += [(f"`limits.{audit}.{metric}`", metric, limit) for metric, limit in own.items()]
        for name, metric, limit in limits:
            if metric in (*DEFAULT_MAXIMA, "macro_f1", "alignment_auc") and not 0 <= limit < 1:
                raise ValueError(f"{name} is {limit:g}. Give a fraction below 1: 2% is 0.02")
        return self

    @cached_property
    def accepted_run(self) -> AcceptedRun | None:
        return read_accepted_run(self.ratchet) if self.ratchet else None

    @property
    def is_sample(self) -> bool:
        """Such a run measures less on purpose, and cannot pass."""
        return self.depth == "quick" or bool(self.replay or self.export_texts)

    @property
    def stops_early(self) -> bool:
        """With scores from a file, each round would take an exchange of files."""
        from_file = self.export_texts or is_scores_file(self.model) or is_scores_file(self.baseline)
        return self.depth == "release" and not (self.all_cases or from_file)

    @property
    def model_options(self) -> ModelOptions:
        return ModelOptions(**{each.name: getattr(self, each.name) for each in fields(ModelOptions)})

    @property
    def cluster(self) -> Scheduler | None:
        return Scheduler(self.scheduler.get_secret_value(), self.scheduler_wait) if self.scheduler else None

    @property
    def exemptions(self) -> list[Exemption]:
        return [Exemption(entry.kind, area, entry.reason) for entry in self.exempt for area in entry.legal_areas]

    def requires(self, audit: str, task: Task) -> bool:
        return audit in (self.required if self.required is not None else SWISS_REQUIRED if task.is_swiss else ())

    def limit_for(self, audit: str, slice: Slice, metric: str, default: float, *, is_ceiling: bool) -> float:
        entry = most_specific((each for each in self.limit if each.covers(audit, slice, metric)), is_ceiling=is_ceiling)
        return entry.value if entry else self.limits.get(audit, {}).get(metric, default)

    def acceptance(self, audit: str, slice: Slice) -> str | None:
        """The reason for which an inconclusive finding here does not block."""
        for entry in self.accept_inconclusive:
            if entry.audit in (None, audit) and entry.language in (None, slice.get("language")):
                return entry.reason
        return None

    def check_ratchet(self) -> None:
        """So that a broken file stops a run before any model is loaded."""
        _ = self.accepted_run

    def check_audit_names(self, known: set[str]) -> None:
        named = {*self.limits, *(self.required or ()), *(entry.audit for entry in self.accept_inconclusive)}
        named |= {entry.audit for entry in (*self.limit, *self.waiver)}
        if unknown := sorted(name for name in named if name and name not in known):
            raise PolicyError(
                f"The policy names the audit `{unknown[0]}`, but there is no test_{unknown[0]}.py. "
                f"The audits are {', '.join(sorted(known))}."
            )


def read_policy(file: Path | None, options: Mapping[str, object]) -> Policy:
    """The file's settings, overridden by `options`."""
    stored = {}
    if file:
        stored = _anchored(_read_toml(file), file.parent)
        _validate(stored, str(file))
    if (ratchet := default_ratchet(file)).exists():
        stored = {"ratchet": ratchet} | stored
    policy = _validate({**stored, **options}, "The options")
    # An export measures nothing, so it must not exit 0.
    return policy.model_copy(update={"allow_inconclusive": False}) if policy.export_texts else policy


def default_ratchet(policy_file: Path | None) -> Path:
    return (policy_file.parent if policy_file else Path()) / DEFAULT_NAME


def report_folder(file: Path | None, options: Mapping[str, object]) -> Path:
    """Where the report goes. A policy that is wrong elsewhere still decides that, so no old report outlives it."""
    return Path(stated("report", file, options) or Policy().report)


def stated(key: str, file: Path | None, options: Mapping[str, object]) -> str | None:
    """One setting, unchecked, even if others are wrong."""
    try:
        stored = _anchored(_read_toml(file), file.parent) if file else {}
    except PolicyError:
        stored = {}
    return str(value) if (value := options.get(key) or stored.get(key)) else None


def _read_toml(file: Path) -> dict[str, Any]:
    try:
        return read_toml(file)
    except DataError as error:
        raise PolicyError(str(error)) from error


def _anchored(stored: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Paths in the file count from its folder. A model or data name that is no path there stays as it is."""
    anchored = dict(stored)
    for key, value in stored.items():
        if not isinstance(value, str) or not value:
            continue
        path = folder / Path(value).expanduser()
        is_named_path = (
            key in ("model", "data", "baseline", "bertscore_model") and (folder / value.partition(":")[0]).exists()
        )
        is_scores = key in ("model", "baseline") and is_table(path)  # They may be a pattern, or not there yet.
        is_file = key in _PATHS or (key == "scheduler" and not is_address(value))
        if is_file or is_scores or (is_named_path and (":" not in value or ".py:" in value)):
            anchored[key] = str(path)
    return anchored


def _validate(settings: Mapping[str, object], origin: str) -> Policy:
    try:
        return Policy.model_validate(settings)
    except ValidationError as error:
        raise PolicyError(f"{origin}: {' '.join(map(_explain, error.errors()))}") from None


def _explain(problem: Any) -> str:
    key = ".".join(map(str, problem["loc"]))
    if problem["type"] == "list_type" and key in _ENTRIES:
        return f"Start each `{key}` entry with [[{key}]], in double brackets."
    if problem["type"] == "dict_type" and key == "limits":
        return "Write [limits.AUDIT] for a whole audit, or [[limit]] for a language or slice."
    if problem["type"] != "extra_forbidden":
        return f"{worded(problem)}."
    table = Policy if len(problem["loc"]) == 1 else _ENTRIES[problem["loc"][0]]
    known = list(table.model_fields)
    close = get_close_matches(problem["loc"][-1].lower(), known, n=1)
    return f"unknown key `{key}`. " + (f"Did you mean `{close[0]}`?" if close else f"The keys are {', '.join(known)}.")
