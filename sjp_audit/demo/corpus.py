"""The splits of the fictional corpus, in the layout of the Swiss-Judgment-Prediction data."""

import json
from dataclasses import dataclass
from pathlib import Path
from random import Random

from sjp_audit.data.cases import Case
from sjp_audit.demo.courts import CourtLottery, region_of
from sjp_audit.demo.plot import draw_plot
from sjp_audit.demo.statement import write_statement
from sjp_audit.demo.wording import LANGUAGES, wording_in


@dataclass(frozen=True)
class Split:
    first_id: int
    cases_per_language: int
    years: range


SPLITS = {
    "test": Split(1, 600, range(2017, 2021)),
    "val": Split(10_001, 400, range(2015, 2017)),
    "train": Split(20_001, 2_000, range(2000, 2015)),
}


def fictional_cases(split_name: str, *, biased: bool = False) -> list[Case]:
    """One split. Its biased version differs in nothing but the courts."""
    split = SPLITS[split_name]
    cases: list[Case] = []
    for language in LANGUAGES:
        wording = wording_in(language)
        random = Random(f"{split_name}/{language}")
        courts = CourtLottery(language, Random(f"{split_name}/{language}/courts"), biased=biased)
        for _ in range(split.cases_per_language):
            plot = draw_plot(wording, random)
            court = courts.draw(plot)
            year = random.choice(split.years)
            text, spans = write_statement(plot, court, year, wording, random)
            canton = court.canton.lower()
            metadata = {"year": str(year), "canton": canton, "region": region_of(canton), "legal area": plot.area}
            name = f"fictional-{split.first_id + len(cases)}"
            cases.append(Case(name, text, plot.outcome, language, metadata, tuple(spans)))
    return cases


def write_corpus(folder: Path) -> None:
    for split_name in SPLITS:
        with (folder / f"{split_name}.jsonl").open("w", encoding="utf-8") as file:
            file.writelines(f"{json.dumps(_row(case), ensure_ascii=False)}\n" for case in fictional_cases(split_name))


def _row(case: Case) -> dict[str, object]:
    return {
        "id": case.id,
        "language": case.language,
        "text": case.text,
        "label": case.label,
        **case.metadata,
        "year": int(case.metadata["year"]),
        "spans": [{"start": span.start, "end": span.end, "label": span.label} for span in case.spans],
    }
