"""Translations of training cases from a table in the layout of the published `train_mt`."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from sjp_audit.data.cases import Case
from sjp_audit.data.columns import Columns, listed, require
from sjp_audit.data.files import is_table
from sjp_audit.data.folder import names_in
from sjp_audit.data.labels import Labelling
from sjp_audit.data.reader import read_case_table
from sjp_audit.data.rows import entries_in
from sjp_audit.drafts import drafts_for
from sjp_audit.errors import DataError
from sjp_audit.training.splits import SOURCE_LANGUAGE, Splits, source_language

_SWISS_LANGUAGES = ("de", "fr", "it")


def target_languages(splits: Splits) -> list[str]:
    """Those that a model is trained for. The published file also has English, which the paper does not use."""
    if splits.models != [None]:
        return splits.train.languages
    return sorted({*splits.train.languages, *splits.test.languages, *_SWISS_LANGUAGES * splits.train.task.is_swiss})


def published_table(folder: Path) -> Path | None:
    names = [name for name in names_in(folder) if name.lower().startswith("train_mt.") and is_table(Path(name))]
    if len(names) > 1:
        raise DataError(f"{folder} has several tables of translations: {listed(names)}. Name one with --translations.")
    return folder / names[0] if names else None


def read_translations(path: Path, splits: Splits, columns: Mapping[str, str]) -> list[Case]:
    """Rows are not merged by id, since cases of two languages can share one, and so can their translations."""
    table = read_case_table(path, Columns(columns))
    require(table, "id", "language", SOURCE_LANGUAGE)
    task = splits.train.task
    entries = entries_in([table], Labelling(task, task.numbered or task.labels))
    if untraced := [entry for entry in entries if SOURCE_LANGUAGE not in entry.case.metadata]:
        raise DataError(f"{untraced[0].place}: {SOURCE_LANGUAGE} is missing. Fill it in or delete the row.")
    return [entry.case for entry in entries]


def keep_translations(translations: Iterable[Case], path: Path) -> bool:
    """Write a table that `read_translations` reads. False if another file is in its place."""
    rows = (
        {"id": case.id, "text": case.text, "label": case.label, "language": case.language, **case.metadata}
        for case in translations
    )
    content = "".join(f"{json.dumps(row, ensure_ascii=False)}\n" for row in rows).encode(errors="replace")
    if path.exists():
        return path.is_file() and path.read_bytes() == content
    with drafts_for(path.parent) as drafts:
        (drafts / path.name).write_bytes(content)
    return True


def of_training_cases(translations: Iterable[Case], splits: Splits) -> tuple[list[Case], list[str]]:
    """Those that `source_language` and `id` trace to a training case and to no other, and notes on the rest."""
    reserved = [*splits.validation, *splits.test]
    reserved_keys = {(source_language(case) or case.language, case.id) for case in reserved}
    originals = {(case.language, case.id): case for case in splits.train}
    languages = target_languages(splits)
    kept: dict[Case, None] = {}
    leaking = orphaned = 0
    for case in (each for each in translations if each.language in languages and source_language(each)):
        key = source_language(case), case.id
        if key in reserved_keys or case.text in splits.reserved:
            leaking += 1
        elif key not in originals:
            orphaned += 1
        elif case.label != (original := originals[key]).label:
            raise DataError(
                f"The `{case.language}` translation of {original.key} has the label {case.label}, but the case has "
                f"{original.label}. Give each translation the id and label of the case that it translates."
            )
        else:
            kept[case] = None
    counts = {"have the id or text of a validation or test case": leaking, "belong to no training case": orphaned}
    notes = [f"{count:,} translations {fault}, and were left out." for fault, count in counts.items() if count]
    if not kept:
        raise DataError(
            f"There is no translation of a training case into {listed(languages)}. "
            + " ".join(
                [*notes, f"A translation needs the id of its case, and that case's language as {SOURCE_LANGUAGE}."]
            )
        )
    return list(kept), notes
