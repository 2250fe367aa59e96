"""Writing the report folder, which belongs to the run that started last."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock

from sjp_audit.errors import AuditError
from sjp_audit.gate.results import Results
from sjp_audit.report import scores
from sjp_audit.report.reading import read_results
from sjp_audit.run_ids import started_later

RESULTS, PAGE, SUMMARY, PARQUET, CSV = "results.json", "index.html", "summary.md", "scores.parquet", "scores.csv"
SUMMARY_MARK = "<!-- sjp-audit summary -->"
_LOCK = ".lock"
_CSV_START = '\ufeff"audit","case","language","label","edit","seen","key"'

Content = str | Callable[[Path], None]  # The text, or what writes the file.


def begin(contents: Mapping[str, Content], folder: Path, run_id: str, to_come: Sequence[str]) -> None:
    """Publish a run's first report. Of its processes only the first does, since another may have written the last."""
    try:
        if _run_in(folder) != run_id:
            folder = publish(contents, folder, run_id)
    except AuditError as error:
        # On a full disk, removing still works.
        with suppress(OSError):
            if not started_later(_run_in(folder), run_id):
                for path in _our_files(folder):
                    path.unlink()
        if has_report(folder):
            raise AuditError(f"{error} The report that is there belongs to another run.") from error
        raise
    _check_names_are_free(folder, *to_come)


def publish(contents: Mapping[str, Content], folder: Path, run_id: str) -> Path:
    """Replace all of the last run's files, and return where the new ones are: apart, if a later run has the folder."""
    with _writing_to(folder), TemporaryDirectory(prefix=".draft-", dir=folder) as drafts:
        for name, content in contents.items():
            _write(content, Path(drafts, name))
        with FileLock(folder / _LOCK):
            if started_later(_run_in(folder), run_id):
                folder = apart(folder, run_id)
                folder.mkdir(exist_ok=True)
            _check_names_are_free(folder, *contents)
            # Without results.json no file counts, so it goes first and comes last.
            for path in _our_files(folder):
                path.unlink()
            for name in sorted(contents, key=lambda name: name == RESULTS):
                Path(drafts, name).replace(folder / name)
    return folder


def results_file(path: Path) -> Path:
    """`path` is a report folder, or its results."""
    return path / RESULTS if path.is_dir() else path


def has_report(folder: Path) -> bool:
    return _is_ours(folder / RESULTS)


def set_aside(folder: Path) -> Path | None:
    """Move the last run's files apart if they include scores, and return where to."""
    with _writing_to(folder), FileLock(folder / _LOCK):
        if not _is_ours(folder / PARQUET):
            return None
        (kept := apart(folder, re.sub(r"[^\w.-]", "", _run_in(folder)))).mkdir(exist_ok=True)
        for path in _our_files(folder):
            path.replace(kept / path.name)
    return kept


def replace_page(page: str, path: Path, *, drawn_from: Results) -> None:
    """A report folder's index.html has to show the results beside it."""
    folder = path.parent
    is_of_a_run = path.name == PAGE and (folder / RESULTS).exists()
    with _writing_to(folder, "--out"), TemporaryDirectory(prefix=".draft-", dir=folder) as drafts:
        _write(page, draft := Path(drafts, path.name))
        with FileLock(folder / _LOCK) if is_of_a_run else nullcontext():
            if is_of_a_run and read_results(folder / RESULTS) != drawn_from:
                raise AuditError(f"{folder} holds the report of another run. Choose another --out.")
            draft.replace(path)


def apart(folder: Path, run_id: str) -> Path:
    return folder / f"run-{run_id}"


def _check_names_are_free(folder: Path, *names: str) -> None:
    """`scores.csv` is a likely name for a user's own table, which may even be the model."""
    for path in (folder / name for name in names):
        if path.exists() and not _is_ours(path):
            raise AuditError(f"{path} is not from an earlier report. Move it, or choose another --audit-report.")


def _our_files(folder: Path) -> list[Path]:
    return [folder / name for name in (RESULTS, PAGE, SUMMARY, PARQUET, CSV) if _is_ours(folder / name)]


def _is_ours(path: Path) -> bool:
    try:
        if path.name == PARQUET:
            return scores.MARK in (pq.read_schema(path).metadata or {})
        if path.name == RESULTS:
            return all(key in path.read_bytes() for key in (b'"schema"', b'"verdict"'))
        if path.name == PAGE:  # A user's own template need not name us.
            return b"sjp_audit" in path.read_bytes() or _is_ours(path.with_name(RESULTS))
        start = {SUMMARY: SUMMARY_MARK, CSV: _CSV_START}[path.name].encode()
        with path.open("rb") as file:
            return file.read(len(start)) == start
    except (OSError, pa.ArrowException):
        return False


def _run_in(folder: Path) -> str:
    try:
        return str(json.loads((folder / RESULTS).read_bytes())["provenance"]["run"]["id"])
    except (OSError, ValueError, LookupError, TypeError):
        return ""


def _write(content: Content, path: Path) -> None:
    if isinstance(content, str):
        path.write_text(content, encoding="utf-8")
    else:
        content(path)


@contextmanager
def _writing_to(folder: Path, option: str = "--audit-report") -> Iterator[None]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise AuditError(
            f"The report cannot be written to {folder}: {error.strerror or error}. Choose another {option}."
        ) from error
