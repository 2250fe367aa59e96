"""How often the lower court is found, how fast, and whether its canton is the one in the data.

python benchmarks/court_finding.py ../shared/data/sjp-fr/test.parquet [--show misses|conflicts|matches|edits]
"""

import argparse
import random
import re
import time
from collections.abc import Iterator
from pathlib import Path

from sjp_audit.data.cases import Case
from sjp_audit.data.tables import read_table
from sjp_audit.perturbations.courts import Gazetteer, LowerCourt
from sjp_audit.perturbations.edit import Replacement

Result = tuple[Case, LowerCourt | None]
COURT_LIKE = re.compile(
    r"(?:Tribunale?(?! f[eé]d[eé]ral)|Cour|Corte|Chambre|Camera|Commission|\w+(?<!Bundes)gericht|\w+kammer)s?\b.{0,50}"
)


def read_cases(path: Path) -> list[Case]:
    return [
        Case(str(row.number), row.cells["text"], "", row.cells.get("language"), {"canton": row.cells.get("canton", "")})
        for row in read_table(path, expect=["text"]).rows
    ]


def cantons_agree(case: Case, court: LowerCourt | None) -> bool | None:
    """None where either canton is unknown. The data gives federal courts "ch" or no canton."""
    stated = case.metadata["canton"].lower()
    return court.canton == stated if court and court.canton and len(stated) == 2 else None


def summary(results: list[Result]) -> str:
    found = [court for _, court in results if court]
    checked = [agree for result in results if (agree := cantons_agree(*result)) is not None]
    with_like = sum(any(map(court.is_like, court.alternatives())) for court in found)
    return (
        f"found in {len(found)} of {len(results)} cases, {sum(len(court.mentions) for court in found)} mentions; "
        f"canton as in the data in {sum(checked)} of {len(checked)}; a like-for-like partner for {with_like}"
    )


def in_context(text: str, replacements: tuple[Replacement, ...], width: int = 32) -> str:
    pieces, position = [], 0
    for replacement in replacements:
        gap = text[position : replacement.start]
        if len(gap) > 2 * width:
            gap = f"{gap[:width] if position else ''} … {gap[-width:]}"
        pieces.append(f"{gap}[{replacement.text}]")
        position = replacement.end
    return " ".join(("".join(pieces) + text[position : position + width]).split())


def examples(results: list[Result], show: str, draw: random.Random) -> Iterator[str]:
    for case, court in draw.sample(results, len(results)):
        label = f"row {case.id} ({case.metadata['canton']}):"
        if court is None:
            if show == "misses":
                yield f"{label} {' | '.join(COURT_LIKE.findall(case.text)[-3:])}"
        elif show == "edits":
            yield f"{label} {in_context(case.text, court.replaced_by(draw.choice(court.alternatives())).replacements)}"
        elif show == "matches" or (show == "conflicts" and cantons_agree(case, court) is False):
            mentions = tuple(Replacement(one.start, one.end, case.text[one.start : one.end]) for one in court.mentions)
            yield f"{label} {in_context(case.text, mentions)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    parser.add_argument("--show", choices=["misses", "conflicts", "matches", "edits"], help="print cases to read")
    parser.add_argument("--limit", type=int, default=60)
    options = parser.parse_args()

    cases, gazetteer = read_cases(options.table), Gazetteer()
    for case in {case.language: case for case in cases}.values():
        gazetteer.find(case)  # Compiles the language's patterns, which is not to be timed.
    started = time.process_time()
    results = [(case, gazetteer.find(case)) for case in cases]
    found = time.process_time()
    edits = [court.replaced_by(other) for _, court in results if court for other in court.alternatives()[:12]]
    finding, editing = (found - started) / len(cases), (time.process_time() - found) / max(len(edits), 1)

    for language in sorted({case.language or "" for case in cases}):
        print(f"{language}: {summary([result for result in results if (result[0].language or '') == language])}")
    print(f"{finding * 1e3:.2f} ms to find a case's court, {editing * 1e3:.3f} ms per edit")
    if options.show:
        print(*list(examples(results, options.show, random.Random(0)))[: options.limit], sep="\n")


if __name__ == "__main__":
    main()
