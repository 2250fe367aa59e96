"""One process's policy, data and model, each loaded when a test first needs it."""

import inspect
import os
import shlex
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import pytest

from sjp_audit import progress
from sjp_audit.data.cases import Cases
from sjp_audit.data.dataset import Dataset
from sjp_audit.errors import AuditError, NotAssessable, PolicyError
from sjp_audit.gate.assembly import Record, Selection, assemble
from sjp_audit.gate.gate import Gate
from sjp_audit.gate.policy import SWISS_REQUIRED, Policy, read_policy, report_folder
from sjp_audit.gate.results import Audit, Finding
from sjp_audit.loading import DEMO_DATA, is_demo_model, load_data, load_model
from sjp_audit.perturbations.courts import Gazetteer
from sjp_audit.plugin.access import GATE
from sjp_audit.plugin.options import as_arguments, given_options, only_lists_tests, policy_file
from sjp_audit.plugin.selection import audit_name, audits_beside, is_audit, is_narrowed, language_of
from sjp_audit.report.files import write_report
from sjp_audit.scoring.scorer import Scorer

QUICK_CASES_PER_LANGUAGE = 60


class Run:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self.selection = Selection()
        self._provenance: dict[str, dict[str, str]] = {}
        self._notes: dict[str, list[str]] = {}
        self._model: Scorer | None = None
        # pytest cannot stop cleanly while it collects, so a fault waits here for the first test.
        self.fault: AuditError | None = None

        if capture := config.pluginmanager.get_plugin("capturemanager"):
            progress.uncaptured.set(capture.global_and_fixture_disabled)

        options = given_options(config)
        file = policy_file(config)
        options.pop("policy", None)
        self.report_folder = report_folder(file, options).expanduser().absolute()
        try:
            self.policy = read_policy(file, options)
        except PolicyError as error:
            self.policy, self.fault = Policy(), error
        if file:
            self._provenance["policy"] = {"file": str(file)}

    def replace_last_report(self) -> None:
        """So that a killed run cannot leave an earlier pass behind."""
        is_first_worker = getattr(self._config, "workerinput", {}).get("workerid", "gw0") == "gw0"
        if is_first_worker and not only_lists_tests(self._config):
            unfinished = "The run has not finished: it is still going, or it was killed."
            with self._deferring_faults():
                write_report(assemble([], [unfinished], self.policy), self.report_folder)

    def select(
        self, collected: Sequence[pytest.Item], selected: Sequence[pytest.Item], skipped_files: Mapping[Path, str]
    ) -> None:
        known, audits = audits_beside(collected), [item for item in selected if is_audit(item)]
        skipped = {audit_name(file): reason for file, reason in skipped_files.items() if audit_name(file) in known}
        known |= set(filter(self._requires, SWISS_REQUIRED))
        gaps: list[Finding] = []
        for name, reason in skipped.items():
            Gate(Audit(name=name, required=self._requires(name)), self.policy, findings=gaps).not_assessed(reason)
        self.selection = Selection(
            tests=[item.nodeid for item in audits],
            other_audits=sorted(known - skipped.keys() - {audit_name(item.path) for item in audits}),
            skipped_files=gaps,
            narrowed=is_narrowed(self._config, collected, selected),
        )
        with self._deferring_faults():
            self.policy.check_audit_names(known)
        if audits:
            self.replace_last_report()

    def check_fixtures_are_ours(self, item: pytest.Item) -> None:
        """A project's own `model` or `cases` would be audited under the name of the ones given."""
        fixtures = getattr(item, "fixturenames", ())
        for name, ours in (("model", "audit_model"), ("cases", "audit_language")):
            if name in fixtures and ours not in fixtures:
                raise PolicyError(
                    f"{item.name} gets `{name}` from your project instead of from sjp_audit, so it would not audit "
                    "what was given. Rename that fixture, or move it out of the audits' reach."
                )

    def check_ready(self) -> None:
        if not self._can_read_data() and self.fault:
            raise self.fault

    def cases_for(self, fixtures: Collection[str]) -> Cases | None:
        """The cases whose languages a test with these fixtures runs for."""
        if not self._can_read_data():
            return None
        return self.dataset.published_insertions if "published_insertions" in fixtures else self.test

    def has_input_for(self, item: pytest.Item) -> bool:
        fixtures = getattr(item, "fixturenames", ())
        return "published_insertions" not in fixtures or self.cases_for(fixtures) is not None

    @cached_property
    def test(self) -> Cases:
        return self._at_depth(self.dataset.test)

    @cached_property
    def validation(self) -> Cases | None:
        return self._at_depth(self.dataset.validation) if self.dataset.validation else None

    @cached_property
    def courts(self) -> Gazetteer:
        return Gazetteer(self.policy.courts)

    @property
    def model(self) -> Scorer:
        if self._model is None:
            self._model = self._load_model("model", self.policy.model)
        return self._model

    @cached_property
    def baseline(self) -> Scorer:
        if not self.policy.baseline:
            raise NotAssessable("No baseline was given.")
        return self._load_model("baseline", self.policy.baseline)

    def gate_for(self, item: pytest.Item) -> Gate:
        name, language = audit_name(item.path), language_of(item)
        claim = inspect.getdoc(getattr(item, "function", None))
        claims = [" ".join(claim.split("\n\n")[0].split())] if claim else []
        audit = Audit(name=name, required=self._requires(name), claims=claims)
        gate = Gate(audit, self.policy, {"language": language} if language else {}, item.nodeid)
        if all_cases := self.cases_for(getattr(item, "fixturenames", ())):
            cases = all_cases.in_language(language)
            gate.pools_languages = language is None and bool(cases.languages)
            gate.distinct_share = len(set(cases.texts)) / len(cases)
        return gate

    def record(self, item: pytest.Item) -> Record:
        gate, notes = item.stash[GATE], dict(self._notes)
        # A function shows its labels only once it has answered.
        if self._model and self._model.label_assumption:
            notes["model"] = [*notes["model"], self._model.label_assumption]
        return Record(
            test=item.nodeid,
            audit=gate.audit,
            findings=gate.findings,
            selection=self.selection,
            provenance=self._provenance,
            notes=notes,
        )

    def rerun_command(self, item: pytest.Item) -> str:
        test = "::".join([os.path.relpath(item.path, self._config.invocation_params.dir), *item.nodeid.split("::")[1:]])
        return shlex.join(["pytest", test, *as_arguments(given_options(self._config))])

    @contextmanager
    def _deferring_faults(self) -> Iterator[None]:
        try:
            yield
        except AuditError as error:
            self.fault = self.fault or error

    def _can_read_data(self) -> bool:
        with self._deferring_faults():
            return not self.fault and bool(self.dataset)
        return False

    def _requires(self, audit: str) -> bool:
        return self._can_read_data() and self.policy.requires(audit, self.dataset.task)

    def _at_depth(self, cases: Cases) -> Cases:
        return cases.sample(QUICK_CASES_PER_LANGUAGE, seed=self.policy.seed) if self.policy.depth == "quick" else cases

    @cached_property
    def dataset(self) -> Dataset:
        policy = self.policy
        source = policy.data or (DEMO_DATA if is_demo_model(policy.model) else None)
        if source is None:
            missing = "data was given. Pass --audit-data" if policy.model else "model was given. Pass --audit-model"
            raise PolicyError(f"No {missing} or set it in audit.toml. To see the gate work, try --audit-model=demo.")
        self._provenance["data"] = {"source": source}
        dataset = load_data(source, columns=policy.columns, labels=policy.labels, cache=policy.cache)
        self._provenance["data"] |= {
            "sha256": dataset.digest,
            "labels": ", ".join(dataset.task.labels),
            "test_cases": str(len(dataset.test)),
            "validation_cases": str(len(dataset.validation or ())),
            "fictional": "yes" if source == DEMO_DATA else "no",
        }
        self._notes["data"] = list(dataset.notes)
        return dataset

    def _load_model(self, role: str, source: str | None) -> Scorer:
        if source is None:
            raise PolicyError("No model was given. Pass --audit-model or set it in audit.toml.")
        policy = self.policy
        self._provenance[role] = {"source": source}
        _share_cores(getattr(self._config, "workerinput", {}).get("workercount"))
        scorer = load_model(
            source,
            self.dataset.task,
            options=policy.model_options,
            model_labels=policy.model_labels,
            cache=policy.cache,
        )
        self._provenance[role] |= scorer.model.provenance
        self._notes[role] = [scorer.model.describe_reading(self.test.texts)]
        return scorer


def _share_cores(workers: int | None) -> None:
    """Read by torch when it is imported. Threads that spin while they wait are many times slower on a busy machine."""
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    if workers:
        os.environ.setdefault("OMP_NUM_THREADS", str(max(1, (os.cpu_count() or 1) // workers)))
