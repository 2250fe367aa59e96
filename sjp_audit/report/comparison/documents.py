"""A comparison as HTML, Markdown and LaTeX."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import escape

from sjp_audit.drafts import drafts_for
from sjp_audit.errors import AuditError
from sjp_audit.report import markdown
from sjp_audit.report.comparison import plots
from sjp_audit.report.comparison.entries import Entry
from sjp_audit.report.comparison.tables import MISSING, tables
from sjp_audit.terminal import printable

_LATEX = str.maketrans(
    {character: rf"\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # At the start of a row they would belong to the last \\.
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "±": r"$\pm$", "−": "$-$", "→": r"$\to$", "–": "--"}
)


def _latex(value: object) -> str:
    return " ".join(printable(str(value)).split()).translate(_LATEX)


_ESCAPES: dict[str, Callable[[object], str]] = {
    "comparison.html": escape,
    "comparison.md": lambda value: markdown.escaped(str(value)),
    "comparison.tex": _latex,
}


def render_documents(entries: Sequence[Entry]) -> dict[str, str]:
    """Each file's text by its name."""
    content = {"entries": entries, "tables": list(tables(entries)), "notes": list(_notes(entries))}
    return {
        name: Environment(
            loader=PackageLoader(__package__),
            finalize=escaped,  # Every value in a template goes through it.
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
        )
        .get_template(name)
        .render(**content, plots=plots.plots(entries), frame=plots)
        for name, escaped in _ESCAPES.items()
    }


def write_documents(entries: Sequence[Entry], folder: Path, *, overwrite: bool = False) -> list[Path]:
    documents = render_documents(entries)
    paths = [folder / name for name in documents]
    try:
        taken = [path for path in paths if path.exists()]
        if taken and not (overwrite and all(map(Path.is_file, taken))):
            raise AuditError(f"{taken[0]} exists. Pass --overwrite to replace files, or choose another --out.")
        folder.mkdir(parents=True, exist_ok=True)
        with drafts_for(folder) as drafts:
            for name, text in documents.items():
                (drafts / name).write_text(text, encoding="utf-8", errors="replace")
    except OSError as error:
        raise AuditError(f"Nothing can be written to {folder}: {error.strerror}. Choose another --out.") from error
    return paths


def _notes(entries: Sequence[Entry]) -> Iterator[str]:
    runs = [run for entry in entries for run in entry.runs.values()]
    data = runs[0].provenance["data"]
    cases = f"{data.get('test_cases')} {'fictional ' * (data.get('fictional') == 'yes')}test cases"
    yield f"All runs audited {data.get('source')}: {cases}, labels {data.get('labels')}, SHA-256 {data['sha256'][:12]}."
    if len(runs) > len(entries):
        yield "Runs that share a name are given as their mean ± the standard deviation between them."
    for key, setting in (("depth", "depth"), ("seed", "audit seed"), ("sjp_audit", "version of sjp-audit")):
        if len(found := sorted({run.provenance.get("run", {}).get(key, "unknown") for run in runs})) > 1:
            yield f"The runs differ in {setting} ({', '.join(found)}), so their samples and edits can differ too."
    if any(run.provenance.get("run", {}).get("depth") == "quick" for run in runs):
        yield "A run at depth quick used only a sample of the cases."
    yield f"A dash ({MISSING}) marks a figure that is missing: not assessed, or undefined."
