import argparse
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from sjp_audit.cli.settings import add_policy_argument, chosen_policy
from sjp_audit.errors import AuditError
from sjp_audit.terminal import printable

if TYPE_CHECKING:
    from sjp_audit.gate.accepted_run import AcceptedRun
    from sjp_audit.gate.results import Results

PURPOSE = "accept a run's failures, so that they block only when they get worse"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source", metavar="RUN", nargs="?", help="a run's folder or its results.json (default: the report folder)"
    )
    parser.add_argument("--reason", required=True, help="why these faults are accepted; every report repeats it")
    parser.add_argument(
        "--ratchet", metavar="FILE", help="file to write (default: audit-ratchet.json beside audit.toml)"
    )
    add_policy_argument(parser)


def run(reason: str, source: str | None = None, policy: Path | None = None, **options: object) -> None:
    from sjp_audit.gate.accepted_run import read_accepted_run, write_accepted_run
    from sjp_audit.gate.accepting import accept
    from sjp_audit.gate.policy import default_ratchet, read_policy
    from sjp_audit.report.comparison.finished import read_finished

    if not reason.strip():
        raise AuditError("The reason is empty. Say why these faults are accepted.")
    nearest = chosen_policy(policy)
    results = read_finished(Path(source or read_policy(nearest, {}).report).expanduser())
    accepted = accept(results, reason.strip())

    # The next run will look beside the policy that this one used.
    used = Path(results.provenance.get("policy", {}).get("file", ""))
    policy = policy or (used if used.is_file() else nearest)
    file = read_policy(policy, options).ratchet or default_ratchet(policy)
    earlier = read_accepted_run(file) if file.exists() else None  # Refuses any other kind of file.
    write_accepted_run(accepted, file)

    counts = Counter(each.status for each in accepted.findings)
    print(
        f"Wrote {file}, with {counts['fail']:,} failing, {counts['inconclusive']:,} inconclusive and "
        f"{counts['borderline']:,} borderline findings. Commit it."
    )
    if earlier:
        print(f"It replaces the run accepted on {earlier.accepted_on}.")
    _say_what_to_know(results, accepted, earlier)


def _say_what_to_know(results: "Results", accepted: "AcceptedRun", earlier: "AcceptedRun | None") -> None:
    from sjp_audit.gate.accepted_run import key_of
    from sjp_audit.report.text import label

    for finding in results.findings:
        is_stored = key_of(finding) in accepted.by_key
        name = printable(label(finding))
        if finding.waiver:
            print(f"Its waiver still decides, and ends on {finding.waiver.expires}: {name}")
        elif finding.blocking and is_stored and earlier:
            print(f"Blocked under the earlier ratchet, and is now accepted: {name}")
        elif finding.blocking and not is_stored and finding.metric != "ratchet":
            print(f"The ratchet cannot hold this, so it still blocks until it is mended or waived: {name}")
