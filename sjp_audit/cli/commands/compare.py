import argparse
from pathlib import Path

from sjp_audit.cli.settings import user_path

PURPOSE = "set finished runs side by side, in HTML, Markdown and LaTeX"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "runs", nargs="+", metavar="[NAME=]RUN", help="a report folder or results.json; runs of one name are averaged"
    )
    parser.add_argument("--out", metavar="DIR", type=user_path, help="folder for the three files (default: comparison)")
    parser.add_argument("--overwrite", action="store_true", help="replace an earlier comparison in that folder")


def run(runs: list[str], out: Path = Path("comparison"), overwrite: bool = False) -> None:
    from sjp_audit.report.comparison.documents import write_documents
    from sjp_audit.report.comparison.entries import read_entries

    for path in write_documents(read_entries(runs), out, overwrite=overwrite):
        print(path)
