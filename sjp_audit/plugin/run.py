"""One process's share of a run: its policy, its selection of tests, and a gate and a record for each."""

import inspect
import os
import shlex
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest

from sjp_audit import progress
from sjp_audit.data.cases import Cases
from sjp_audit.errors import AuditError, PolicyError
from sjp_audit.gate.assembly import Record, Selection, assemble
from sjp_audit.gate.gate import Gate
from sjp_audit.gate.policy import SWISS_REQUIRED, Policy, read_policy, report_folder, stated
from sjp_audit.gate.results import Audit, Finding
from sjp_audit.measures.constancy import LEAST_SPREAD, constancy
from sjp_audit.plugin import packaged
from sjp_audit.plugin.access import GATE, mark_of_audits, run_id
from sjp_audit.plugin.giving_up import give_up
from sjp_audit.plugin.hiding import unfiltered_output
from sjp_audit.plugin.inputs import PUBLISHED_FIXTURES, Inputs
from sjp_audit.plugin.options import as_arguments, given_options, only_lists_tests, policy_file
from sjp_audit.plugin.outputs import Outputs
from sjp_audit.plugin.provenance import of_policy_file, versions
from sjp_audit.plugin.score_cache import score_cache
from sjp_audit.plugin.score_log import ScoreLog
from sjp_audit.plugin.selection import audit_name, audits_beside, is_audit, is_narrowed, language_of
from sjp_audit.plugin.text_export import TextExport
from sjp_audit.plugin.watchdog import Watchdog
from sjp_audit.report.comparison.baseline import replacing_baseline
from sjp_audit.report.files import apart
from sjp_audit.report.hiding import Veil
from sjp_audit.scoring.supervision import Supervision


class Run:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self.selection = Selection()
        self._worker = getattr(config, "workerinput", {})
        # pytest cannot stop cleanly while it collects, so a fault waits here for the first test.
        self.fault: AuditError | None = None

        if capture := config.pluginmanager.get_plugin("capturemanager"):
            progress.uncaptured.set(capture.global_and_fixture_disabled)

        options = given_options(config)
        file = policy_file(config)
        options.pop("policy", None)
        try:
            self.policy = read_policy(file, options)
        except PolicyError as error:
            self.policy, self.fault = Policy(), error
        folder = report_folder(file, options).expanduser().absolute()
        if refusal := replacing_baseline(stated("baseline", file, options), folder):
            self.fault, folder = refusal, apart(folder, run_id(config))
        self.outputs = Outputs(self.policy, folder, run_id(config))
        self.has_started = False
        self.watchdog = Watchdog(partial(give_up, config))
        self._scores = ScoreLog(self.outputs.spool, hide_text=self.policy.hide_text)
        if not self._worker:
            config.add_cleanup(self.outputs.spool.discard)
        self.export: TextExport | None = None
        if self.policy.export_texts:
            with self._deferring_faults():
                self.export = TextExport(self.policy, self.policy.export_texts, is_worker=bool(self._worker))
                config.add_cleanup(self.export.texts.discard_draft)
        workers = self._worker.get("workercount")
        cache = score_cache(self.policy, config, is_worker=bool(self._worker))
        supervision = Supervision(self.watchdog.watching, self.policy.timeout, self.policy.noise)
        self.inputs = Inputs(
            self.policy, workers=workers, export=self.export, log=self._scores, scores=cache, supervision=supervision
        )
        if file:
            self.inputs.provenance["policy"] = of_policy_file(file)
        if self.policy.hide_text and (setting := unfiltered_output(config)):
            self.fault = self.fault or PolicyError(
                f"With {setting}, `hide_text` cannot keep what a model prints out of the output. Turn one of them off."
            )

    def start(self) -> None:
        """Once it is certain that this is a run of audits."""
        if not self.has_started and not only_lists_tests(self._config):
            self.has_started = True
            self.watchdog.start()
            self._config.add_cleanup(self.watchdog.stop)
            if self._worker:
                with suppress(OSError):
                    mark_of_audits(self._config).touch()
            unfinished = "The run has not finished: it is still going, or it was killed."
            with self._deferring_faults():
                self.outputs.start(assemble([], [unfinished], self.policy))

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
            other_audits=sorted(filter(self._applies, known - skipped.keys() - {audit_name(i.path) for i in audits})),
            skipped_files=gaps,
            narrowed=is_narrowed(self._config, collected, selected),
        )
        with self._deferring_faults():
            self.policy.check_audit_names(known)
            self.policy.check_ratchet()
        if audits:
            self.start()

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
        _ = self.inputs.earlier_run  # One that does not fit is refused before any model runs.

    def cases_for(self, fixtures: Collection[str]) -> Cases | None:
        """The cases whose languages a test with these fixtures runs for."""
        if not self._can_read_data():
            return None
        if published := next((name for name in PUBLISHED_FIXTURES if name in fixtures), None):
            return self.inputs.published(published)
        test = self.inputs.test
        if "annotated_cases" not in fixtures:
            return test
        languages = test.languages
        elsewhere = self.inputs.annotated.where(lambda case: case.language and case.language not in languages)
        return replace(test, items=test.items + elsewhere.items)

    def has_input_for(self, item: pytest.Item) -> bool:
        fixtures = getattr(item, "fixturenames", ())
        has_cases = set(fixtures).isdisjoint(PUBLISHED_FIXTURES) or self.cases_for(fixtures) is not None
        return has_cases and self._applies(audit_name(item.path))

    def gate_for(self, item: pytest.Item) -> Gate:
        name, language = audit_name(item.path), language_of(item)
        self._scores.audit = name
        claim = inspect.getdoc(getattr(item, "function", None))
        claims = [" ".join(claim.split("\n\n")[0].split())] if claim else []
        audit = Audit(name=name, required=self._requires(name), claims=claims)
        gate = Gate(audit, self.policy, {"language": language} if language else {}, item.nodeid)
        if all_cases := self.cases_for(getattr(item, "fixturenames", ())):
            cases = all_cases.in_language(language)
            gate.pools_languages = language is None and bool(cases.languages)
            gate.distinct_share = len(set(cases.texts)) / len(cases)
        return gate

    def check_answers_vary(self, item: pytest.Item) -> None:
        gate, model = item.stash[GATE], getattr(item, "funcargs", {}).get("audit_model")
        statuses = {finding.status for finding in gate.findings}
        cases = self.cases_for(getattr(item, "fixturenames", ()))
        vouches = "pass" in statuses and "fail" not in statuses
        if vouches and model and cases and (spread := constancy(model, cases.in_language(language_of(item)))):
            gate.check(spread, above=LEAST_SPREAD)

    def record(self, item: pytest.Item) -> Record:
        gate = item.stash[GATE]
        for found in gate.audit.counterexamples:
            found.command = self.rerun_command(item, replay=found.replay)
        return Record(
            test=item.nodeid,
            audit=gate.audit,
            findings=gate.findings,
            selection=self.selection,
            provenance=self.inputs.provenance_so_far | self.inputs.cache_problems | {"versions": versions()},
            counts=self.inputs.new_counts(),
            notes=self.inputs.notes,
        )

    def shown(self, item: pytest.Item) -> Gate:
        """The test's gate, as far as the terminal and JUnit may show it."""
        gate = item.stash[GATE]
        if not self.policy.hide_text:
            return gate
        veil = Veil(gate.findings, self.inputs.provenance)
        return replace(gate, audit=veil.audit(gate.audit), findings=veil.findings(gate.findings))

    def rerun_command(self, item: pytest.Item, **options: str) -> str:
        repeated = given_options(self._config) | options
        repeated.pop("scheduler", None)  # Its address may hold a token, and the command goes into the report.
        arguments = as_arguments(repeated)
        if self._config.pluginmanager.is_registered(packaged):
            return packaged.rerun_command(item, arguments)
        test = "::".join([os.path.relpath(item.path, self._config.invocation_params.dir), *item.nodeid.split("::")[1:]])
        return shlex.join(["pytest", test, *arguments])

    @contextmanager
    def _deferring_faults(self) -> Iterator[None]:
        try:
            yield
        except AuditError as error:
            self.fault = self.fault or error

    def _can_read_data(self) -> bool:
        with self._deferring_faults():
            return not self.fault and bool(self.inputs.dataset)
        return False

    def _applies(self, audit: str) -> bool:
        """Without a baseline, nobody asked for `regression`, unless the policy requires it."""
        return audit != "regression" or bool(self.policy.baseline) or self._requires(audit)

    def _requires(self, audit: str) -> bool:
        return self._can_read_data() and self.policy.requires(audit, self.inputs.dataset.task)
