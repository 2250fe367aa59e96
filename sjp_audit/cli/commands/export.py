import argparse
from pathlib import Path

from sjp_audit.cli.settings import COURTS_HELP, add_policy_argument, policy_and_data
from sjp_audit.terminal import printable

PURPOSE = "write the occlusion and lower-court sets in the published layout"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--data", help="table of test cases, folder of tables, hf:owner/name or demo")
    parser.add_argument("--out", metavar="DIR", type=Path, required=True, help="folder for the sets")
    parser.add_argument("--depth", help="release (default) samples sets 2 to 4 and the courts; full writes all")
    parser.add_argument("--seed", metavar="N", help="seed of every random draw (default: 0)")
    parser.add_argument("--courts", metavar="FILE", help=COURTS_HELP)
    add_policy_argument(parser)


def run(out: Path, policy: Path | None = None, **options: object) -> None:
    from sjp_audit.export import export_sets
    from sjp_audit.loading import DEMO_DATA, load_data
    from sjp_audit.perturbations.courts import Gazetteer

    settings, source = policy_and_data(policy, options)
    data = load_data(source, columns=settings.columns, labels=settings.labels, cache=settings.cache)
    export = export_sets(data.test, out, courts=Gazetteer(settings.courts), depth=settings.depth, seed=settings.seed)
    for path, rows in export.rows.items():
        print(f"{path}: {rows:,} rows")
    for note in (*data.notes, *export.notes, *["The demo's cases are fictional."] * (source == DEMO_DATA)):
        print(printable(note))
