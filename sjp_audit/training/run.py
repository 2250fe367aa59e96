"""`sjp-audit train` as a function."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from sjp_audit.data.cases import Case
from sjp_audit.errors import AuditError, DataError, PolicyError
from sjp_audit.loading import DEMO_DATA, load_data
from sjp_audit.perturbations.courts import Gazetteer
from sjp_audit.training.counterfactuals import court_copies
from sjp_audit.training.fitting import Material, Run, fit
from sjp_audit.training.options import TrainOptions, read_options
from sjp_audit.training.seeds import assemble, best_seed, spread
from sjp_audit.training.splits import Splits, digest, joined, split
from sjp_audit.training.translations import keep_translations, of_training_cases, published_table, read_translations
from sjp_audit.training.workspace import Workspace, check_free, emptied

Say = Callable[[str], object]


@dataclass(frozen=True)
class Training:
    folder: Path
    seed: int  # Of the model at the top of the folder.
    runs: tuple[Run, ...]


def train(
    data: str | Path,
    recipe: str,
    out: str | Path,
    *,
    columns: Mapping[str, str] | None = None,
    labels: Sequence[str] | None = None,
    cache: Path | None = None,
    say: Say = print,
    **options: object,
) -> Training:
    """Train on `data` and write the folder `out`, or resume doing so. See docs/training.md.

    `options` are the command's, as in `learning_rate=1e-4`. `say` gets each line that the command prints.
    """
    chosen, out = read_options({"recipe": recipe, **options}), Path(out).expanduser().resolve()
    _check_extra("accelerate" if chosen.defaults.network else "sklearn")
    check_free(out)
    dataset = load_data(data, columns=columns, labels=labels, cache=cache)
    splits = split(dataset, per_language=chosen.defaults.per_language)
    table = _table_of_translations(chosen, Path(data).expanduser())
    for note in (*(note for note in dataset.notes if not (table and table.name in note)), *splits.notes):
        say(note)
    translations = _stated_translations(chosen, table, splits, columns or {}, say)
    courts = Gazetteer(chosen.courts) if chosen.debias else None
    encoders = _encoder_digests(chosen, splits)
    translator = None
    if chosen.translator:
        from sjp_audit.training.translator import Translator

        translator = Translator(chosen, splits)

    workspace = Workspace(out)
    plan = chosen.model_dump(mode="json", exclude={"device", "allow_pickle", "translations", "courts"}) | {
        "release": version("sjp-audit"),
        "labels": splits.train.task.labels,
        "training cases": digest(splits.train),
        "validation cases": digest(splits.validation),
        "translations": translator.digests if translator else digest(translations),
        "courts": hashlib.sha256(chosen.courts.read_bytes()).hexdigest() if courts and chosen.courts else None,
        "encoder files": encoders,
    }
    with workspace.opened(plan):
        if workspace.resumed:
            say(f"Resuming from {workspace.folder}.")
        provenance = {"data": f"{data}{' (fictional)' * (data == DEMO_DATA)}", "validation": splits.validation_origin}
        if translator:
            translations = translator.translate(workspace.folder, say)
            kept = out.with_name(f"{out.name}.train_mt.jsonl")
            if keep_translations(translations, kept):
                say(f"The translations are in {kept}, which --translations takes.")
            else:
                say(f"The translations will not be kept, since {kept} is there already.")
        if translations:
            provenance["translations_from"] = ", ".join(translator.digests) if translator else str(table or "train")
        fitted: dict[Run, Path] = {}
        for material in [_material(each, splits, translations, courts, provenance) for each in splits.models]:
            for seed in chosen.all_seeds:
                say(_announcement(material, seed if chosen.defaults.network else None))
                folder, run = fit(material, chosen, seed, workspace.folder)
                fitted[run] = folder
                for line in (f"Validation macro-F1: {run.macro_f1:.3f}.", *run.warnings):
                    say(f"  {line}")
        runs = tuple(fitted)
        workspace.publish(assemble(fitted, emptied(workspace.folder / "finished")))
    if len(chosen.all_seeds) > 1:
        say(f"Seeds: {spread(runs)}.")
    say(f"Wrote {out}. Audit it with: pytest audits/ --model={out} --data={data}")
    return Training(out, best_seed(runs), runs)


def _check_extra(module: str) -> None:
    if not find_spec(module):
        raise AuditError(f"Training needs an extra ({module} is missing). Run `pip install 'sjp-audit[train]'`.")


def _table_of_translations(options: TrainOptions, data: Path) -> Path | None:
    if options.translations:
        return options.translations.expanduser()
    return published_table(data) if options.defaults.augmented and not options.translator else None


def _stated_translations(
    options: TrainOptions, table: Path | None, splits: Splits, columns: Mapping[str, str], say: Say
) -> list[Case]:
    """From `table` and from among the rows of the train table."""
    if options.translator or not (table or options.defaults.augmented):
        if splits.translated_rows:
            say(f"{len(splits.translated_rows):,} rows of the train table are translations, and were left out.")
        return []
    stated = [*splits.translated_rows, *(read_translations(table, splits, columns) if table else ())]
    if not stated:
        raise DataError(
            f"`{options.recipe}` needs translations. Put train_mt.jsonl into the data's folder, name such a file "
            "with --translations, or name a translation model with --translator."
        )
    translations, notes = of_training_cases(stated, splits)
    for note in notes:
        say(note)
    return translations


def _encoder_digests(options: TrainOptions, splits: Splits) -> dict[str, str]:
    """Each encoder is tried now, rather than after hours of training the one before."""
    if not options.defaults.network:
        return {}
    from sjp_audit.models import checkpoint

    if unused := sorted(set(filter(None, options.encoder)) - set(splits.models)):
        raise PolicyError(f"--encoder names a model for `{unused[0]}`, but no training case is in that language.")
    digests = {}
    for name in dict.fromkeys(map(options.encoder_for, splits.models)):
        folder = checkpoint.locate(name, allow_pickle=options.allow_pickle)
        checkpoint.load_encoder(folder, allow_pickle=options.allow_pickle)
        digests[name] = checkpoint.digest(folder)
    return digests


def _material(
    language: str | None,
    splits: Splits,
    translations: Sequence[Case],
    courts: Gazetteer | None,
    provenance: Mapping[str, str],
) -> Material:
    originals, validation = splits.train.in_language(language), splits.validation.in_language(language)
    cases = joined(originals, (case for case in translations if language in (None, case.language)))
    copies = court_copies(cases, courts) if courts else []
    reserved = splits.reserved
    copies = [(case, copy) for case, copy in copies if copy.text not in reserved]
    counts = {
        "cases": len(originals),
        "translations": len(cases) - len(originals),
        "lower_court_copies": len(copies),
        "validation_cases": len(validation),
    }
    own = {name: f"{count:,}" for name, count in counts.items() if count}
    return Material(language, cases, copies, validation, {**provenance, **own})


def _announcement(material: Material, seed: int | None) -> str:
    kinds = {"cases": "cases", "translations": "translations", "lower_court_copies": "copies with another court"}
    counts = [f"{material.provenance[key]} {kind}" for key, kind in kinds.items() if key in material.provenance]
    which = f" {material.language}" * bool(material.language) + f" with seed {seed}" * (seed is not None)
    return f"Training{which} on {', '.join(counts)}."
