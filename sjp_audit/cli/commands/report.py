import argparse
from pathlib import Path

from sjp_audit.cli.settings import user_path

PURPOSE = "rebuild the report's page from results.json, with no model"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("results", metavar="RESULTS", type=user_path, help="results.json, or the folder that holds it")
    parser.add_argument("--language", choices=("en", "de", "fr", "it"), help="of the page (default: en)")
    parser.add_argument(
        "--templates", metavar="DIR", type=user_path, help="folder with your own versions of the templates"
    )
    parser.add_argument("--logo", metavar="FILE", type=user_path, help="image for the top of the page")
    parser.add_argument(
        "--out", metavar="PATH", type=user_path, help="an .html file or a folder (default: beside RESULTS)"
    )
    parser.add_argument("--hide-text", action="store_true", help="leave the text of cases out of the page")


def run(
    results: Path,
    *,
    language: str = "en",
    templates: Path | None = None,
    logo: Path | None = None,
    out: Path | None = None,
    hide_text: bool = False,
) -> None:
    from sjp_audit.errors import AuditError
    from sjp_audit.report.files import PAGE, RESULTS, replace_page, results_file
    from sjp_audit.report.hiding import without_text
    from sjp_audit.report.page import checked_page
    from sjp_audit.report.reading import read_results

    file = results_file(results)
    stored = read_results(file)
    if out is None:
        out = file.with_name(PAGE) if file.name == RESULTS else file.with_name(f"{file.stem}.html")
    elif out.is_dir() or not out.suffix:
        out /= PAGE
    elif out.suffix.lower() not in (".html", ".htm"):
        raise AuditError(f"--out is {out}, but the page is HTML. Give an .html file or a folder.")
    shown = without_text(stored) if hide_text else stored
    was_there = out.exists()
    replace_page(checked_page(shown, language=language, templates=templates, logo=logo), out, drawn_from=stored)
    print(f"Report: {out.absolute()}{' (replaced)' * was_there}")
    if hide_text and not stored.hides_text:
        print(f"{file} still quotes cases.")
