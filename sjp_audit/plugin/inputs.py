"""The data, models and courts that the policy names, each loaded when a test first needs it."""

from collections import Counter
from contextlib import nullcontext
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from sjp_audit.data.cases import Cases
from sjp_audit.data.dataset import Dataset
from sjp_audit.data.lexicon import Lexicon, load_lexicon
from sjp_audit.errors import NotAssessable, PolicyError
from sjp_audit.gate.policy import Policy
from sjp_audit.loading import DEMO_DATA, ScoreCache, is_demo_model, is_scores_file, load_data, load_model
from sjp_audit.models.card import CARD
from sjp_audit.models.predictions.earlier_run import EarlierRun
from sjp_audit.models.predictions.model import ScoredElsewhere
from sjp_audit.models.python_object import PythonModel
from sjp_audit.perturbations.courts import Gazetteer
from sjp_audit.perturbations.swaps import read_swaps, swap_kinds
from sjp_audit.plugin import quick
from sjp_audit.plugin.cores import share_cores
from sjp_audit.plugin.provenance import of_python_model
from sjp_audit.plugin.score_log import ScoreLog
from sjp_audit.plugin.text_export import TextExport
from sjp_audit.report.comparison.baseline import load_earlier_run, run_folder
from sjp_audit.scoring.budget import Budget
from sjp_audit.scoring.cache.store import Store
from sjp_audit.scoring.scorer import Scorer
from sjp_audit.scoring.supervision import Supervision

PUBLISHED_FIXTURES = ("published_insertions", "published_occlusions")


class Inputs:
    def __init__(
        self,
        policy: Policy,
        *,
        workers: int | None,
        export: TextExport | None = None,
        log: ScoreLog | None = None,
        scores: ScoreCache | None = None,
        supervision: Supervision | None = None,
    ) -> None:
        self._supervision = supervision
        share_cores(workers)
        self.policy, self._export, self._log, self._scores = policy, export, log, scores
        self._budget = Budget(policy.max_calls, policy.max_minutes, workers or 1)
        self._counted = Counter[str]()
        self.provenance: dict[str, dict[str, str]] = {}
        self._notes: dict[str, list[str]] = {}
        self._loaded: dict[str, Scorer] = {}

    @cached_property
    def dataset(self) -> Dataset:
        policy = self.policy
        source = policy.data or (DEMO_DATA if is_demo_model(policy.model) else None)
        if source is None:
            missing = "data was given. Pass --audit-data" if policy.model else "model was given. Pass --audit-model"
            raise PolicyError(f"No {missing} or set it in audit.toml. To see the gate work, try --audit-model=demo.")
        self.provenance["data"] = {"source": source}
        dataset = load_data(source, columns=policy.columns, labels=policy.labels, cache=policy.cache)
        self.provenance["data"] |= {
            "sha256": dataset.digest,
            "labels": ", ".join(dataset.task.labels),
            "test_cases": str(len(dataset.test)),
            "validation_cases": str(len(dataset.validation or ())),
            "fictional": "yes" if source == DEMO_DATA else "no",
        }
        self._notes["data"] = list(dataset.notes)
        self._state_exemptions(dataset.test)
        return dataset

    @cached_property
    def test(self) -> Cases:
        return self._at_depth(self.dataset.test)

    @cached_property
    def annotated(self) -> Cases:
        """A published occlusion table stands in for a test table without rationales."""
        test = self.dataset.test
        explained = test.where(lambda case: case.has_rationales) or self.dataset.published_occlusions or ()
        others = test.where(lambda case: (case.spans or case.annotators) and not case.has_rationales)
        parts = (self._at_depth(replace(test, items=tuple(part))) for part in (explained, others))
        return replace(test, items=tuple(case for part in parts for case in part))

    def store_for(self, name: str) -> Store | None:
        return self._scores.store_for(name) if self._scores else None

    def published(self, fixture: str) -> Cases | None:
        """A published table that the test table's own findings leave out."""
        if fixture == "published_insertions":
            return self.dataset.published_insertions
        return self.dataset.published_occlusions if any(case.has_rationales for case in self.dataset.test) else None

    @cached_property
    def validation(self) -> Cases | None:
        return self._at_depth(self.dataset.validation) if self.dataset.validation else None

    @cached_property
    def courts(self) -> Gazetteer:
        return Gazetteer(self.policy.courts)

    @cached_property
    def lexicon(self) -> Lexicon:
        lexicon, test = self._listed, self.dataset.test
        if self.policy.lexicon and test.languages and not any(map(lexicon.descriptors, test.languages)):
            raise PolicyError(
                f"The lexicon {self.policy.lexicon} has words for {', '.join(lexicon.languages)} only, but the cases "
                f"are in {', '.join(test.languages)}. Check its `language` column, or leave it out."
            )
        return lexicon

    @cached_property
    def _listed(self) -> Lexicon:
        return load_lexicon(self.policy.lexicon)

    @cached_property
    def model(self) -> Scorer:
        return self._load_model("model", self.policy.model)

    @cached_property
    def baseline(self) -> Scorer:
        if not self.policy.baseline:
            raise NotAssessable("No baseline was given.")
        if run := self.earlier_run:
            self.provenance["baseline"] = {"source": self.policy.baseline, **run.provenance}
            self._notes["baseline"] = [run.describe_reading(self.test.texts)]
            return Scorer(run, self.dataset.task)
        return self._load_model("baseline", self.policy.baseline)

    @cached_property
    def earlier_run(self) -> EarlierRun | None:
        folder = run_folder(self.policy.baseline)
        return load_earlier_run(folder, self.provenance["data"], self.policy) if folder and self.dataset else None

    @property
    def notes(self) -> dict[str, list[str]]:
        """Some warnings arise only while a model answers, and only then does a function show its labels."""
        return self._notes | {
            role: [*scorer.warnings, *self._notes[role], *filter(None, [scorer.label_assumption])]
            for role, scorer in self._loaded.items()
        }

    def new_counts(self) -> dict[str, int]:
        """Of texts, since this was last asked. The counts of all tests and workers add up."""
        counts = {
            f"{role}_texts_{how}".removeprefix("model_"): count
            for role, scorer in self._loaded.items()
            if not isinstance(scorer.model, ScoredElsewhere)
            for how, count in (("scored", scorer.calls), ("from_cache", scorer.memory.hits))
        }
        new = {name: count - self._counted[name] for name, count in counts.items()}
        self._counted.update(new)
        return new

    @property
    def provenance_so_far(self) -> dict[str, dict[str, str]]:
        ran = {role: self.provenance[role] | scorer.model.how_it_ran() for role, scorer in self._loaded.items()}
        return self.provenance | ran

    @property
    def cache_problems(self) -> dict[str, dict[str, str]]:
        """For the provenance."""
        problem = next(filter(None, (scorer.memory.problem for scorer in self._loaded.values())), None)
        return {"cache": {"not_kept_because": problem}} if problem else {}

    def _state_exemptions(self, test: Cases) -> None:
        if exemptions := self.policy.exemptions:
            own = read_swaps(self.policy.swaps) if self.policy.swaps else None
            listed = (each for language in (*test.languages, None) for each in self._listed.descriptors(language))
            known = {*swap_kinds(own), *(each.axis for each in listed)}
            for exemption in exemptions:
                exemption.check_kind(known)
            self._notes["policy"] = [exemption.describe(test) for exemption in exemptions]

    def afforded(self, cases: Cases) -> Cases:
        """At depth `quick`, a costly model gets fewer."""
        is_limited = self.policy.depth == "quick" and self.policy.model
        return cases.sample(self._quick_size, seed=self.policy.seed) if is_limited else cases

    @cached_property
    def _quick_size(self) -> int:
        return quick.cases_per_language(self.model.model, self.test, self.annotated)

    def _at_depth(self, cases: Cases) -> Cases:
        return cases.sample(quick.MOST_PER_LANGUAGE, seed=self.policy.seed) if self.policy.depth == "quick" else cases

    def _load_model(self, role: str, source: str | None) -> Scorer:
        if source is None and not self._export:
            raise PolicyError("No model was given. Pass --audit-model or set it in audit.toml.")
        policy = self.policy
        self.provenance[role] = {"source": source or "none yet"}
        options = policy.model_options
        if role == "baseline" and Path(source or "", CARD).expanduser().is_file():
            options = replace(options, long_text=None, max_tokens=None)  # A reference reads as it was trained to.
        with self._supervision.loading() if self._supervision else nullcontext():
            scorer = load_model(
                self._export.stand_in_for(source, self.dataset.task) if self._export else source,
                self.dataset.task,
                options=options,
                model_labels=policy.model_labels,
                threshold=policy.threshold if role == "model" else None,
                cache=policy.cache,
                scores=self._scores,
                scheduler=policy.cluster,
                budget=None if self._export or is_scores_file(source) else self._budget,
            )
        if self._supervision:
            scorer.supervise(self._supervision)
        self.provenance[role] |= scorer.model.provenance
        if source and (policy.scheduler or isinstance(scorer.model, PythonModel)):
            self.provenance[role] |= of_python_model(source)
        for cases in filter(None, (self.test, self.validation, self.annotated)):
            scorer.note_languages(cases)
        self._notes[role] = [scorer.describe_reading(self.test)]
        if policy.threshold and role == "model":
            self._notes[role].append(
                f"As asked, it predicts {scorer.labels[-1]} above a probability of {policy.threshold:g}. That "
                "takes the place of any threshold or vote of its own."
            )
        if self._log and role == "model" and not self._export:
            self._log.follow(scorer, self.dataset)
        self._loaded[role] = scorer
        return scorer
