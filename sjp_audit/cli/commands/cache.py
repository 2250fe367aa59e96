import argparse
from datetime import datetime
from pathlib import Path

from sjp_audit.cli.settings import add_policy_argument, chosen_policy
from sjp_audit.errors import AuditError

PURPOSE = "show the cache of scores, or clear it"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--clear", action="store_true", help="remove the scores of all models")
    parser.add_argument("--cache", metavar="DIR", help="the folder given as --audit-cache (default: your user cache)")
    add_policy_argument(parser)


def run(clear: bool = False, policy: Path | None = None, **options: object) -> None:
    from sjp_audit.gate.policy import read_policy
    from sjp_audit.scoring.cache.folder import model_files, scores_folder
    from sjp_audit.scoring.cache.store import Store

    settings = read_policy(chosen_policy(policy), options)
    folder = scores_folder(settings.cache)
    files = model_files(folder)
    megabytes = sum(file.size for file in files) / 1e6
    if clear:
        for file in files:
            try:
                Store(file.path).remove()
            except OSError as error:
                raise AuditError(f"{file.path} cannot be removed: {error.strerror}. Check its permissions.") from error
        print(f"Removed {megabytes:,.1f} MB of scores from {folder}.")
        return
    print(f"{folder} holds {megabytes:,.1f} MB of at most {settings.cache_megabytes:,g} MB.")
    if files:
        print(f"\n{'Model':8}  {'Last used':16}  {'Answers':>10}  {'MB':>7}")
    for file in reversed(files):
        used, count = datetime.fromtimestamp(file.last_used).astimezone(), Store(file.path).count()
        print(f"{file.path.name[:8]}  {used:%Y-%m-%d %H:%M}  {count:10,}  {file.size / 1e6:7,.1f}")
