import json
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest
from worded import dataset, lexicon, noise, plant

from sjp_audit.data.lexicon import Lexicon
from sjp_audit.data.task import SWISS
from sjp_audit.measures.descriptors import (
    StudyCache,
    descriptor_accounts,
    leak_accounts,
    repeat_accounts,
    study_descriptors,
)
from sjp_audit.scoring.cache.store import Store

TRAINING = plant(noise(150), "La victime a donc raison.", approval=0.8)
TEST = [*noise(20, 1), replace(TRAINING[3], id="same"), replace(TRAINING[4], id="near", text=f"{TRAINING[4].text} Fin")]


def studied(cache, training=TRAINING, form="victime"):
    data = dataset(TEST, training)
    accounts = [
        *descriptor_accounts(study_descriptors(data, lexicon(form), cache=cache), "fr"),
        *leak_accounts(data, cache=cache),
        *repeat_accounts(data, cache=cache),
    ]
    return [([(m.name, m.slice, m.value) for m in each.metrics], each.exhibits, each.conclusions) for each in accounts]


@pytest.fixture
def cache(tmp_path):
    cache = StudyCache(Store(tmp_path / "studies.sqlite"), fewest_characters=0)
    studied(cache)
    return cache


def test_a_second_run_finds_the_same_without_the_slow_steps(cache, monkeypatch):
    fresh = studied(StudyCache())
    assert all(part in str(fresh) for part in ("la victime a donc raison", "same", "near"))
    for step in ("leaks.find_candidates", "repeat_findings.TextIndex"):
        monkeypatch.delattr(f"sjp_audit.measures.descriptors.{step}")
    monkeypatch.delattr(Lexicon, "count")
    assert studied(cache) == fresh


@pytest.mark.parametrize(
    "change",
    [
        {"form": "raison"},
        {"training": TRAINING[::-1]},
        {"training": [replace(case, text=f"Avant. {case.text}") for case in TRAINING]},
        {"training": [replace(case, label=SWISS.labels[at % 2]) for at, case in enumerate(TRAINING)]},
    ],
    ids=["lexicon", "order", "texts", "labels"],
)
def test_other_inputs_are_studied_anew(cache, change):
    assert studied(cache, **change) == studied(StudyCache(), **change)


def test_only_numbers_are_kept(cache):
    with closing(sqlite3.connect(cache.store.path)) as database:
        values = [json.loads(value) for (value,) in database.execute("SELECT value FROM kept")]
    assert len(values) == 3
    assert '"' not in json.dumps(values)
