"""A damaged, unwritable, full or locked cache costs calls, and nothing else."""

import os
import random
import sqlite3
from contextlib import closing

import pytest
from counted import TEXTS, Counted, truth

from sjp_audit.cli import main
from sjp_audit.errors import ModelError
from sjp_audit.loading import ScoreCache, load_model
from sjp_audit.scoring.cache import store
from sjp_audit.scoring.cache.folder import model_files, scores_folder


def run(texts=TEXTS, version="1", **settings):
    model = load_model(Counted(version=version), scores=ScoreCache(**settings))
    assert model.probabilities(texts)[:, 1] == pytest.approx(truth(texts), abs=1e-12)
    return model


@pytest.fixture
def file():
    run()
    [found] = model_files(scores_folder())
    return found.path


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"not a database" * 100,
        lambda content: content[: len(content) // 2],
        lambda content: content[:8192] + bytes(len(content) - 8192),
        lambda content: content[:18] + b"\x07" + content[19:],  # A format that SQLite reads but will not write.
        lambda content: content.replace(b"checksum", b"che\xff\xfesum"),
    ],
)
def test_a_damaged_file_is_rebuilt(file, damage):
    file.write_bytes(damage(file.read_bytes()))
    assert run([*TEXTS, "new"]).memory.problem is None
    run()
    assert run([*TEXTS, "new"]).calls == 0


def test_damaged_bytes_are_never_believed(file):
    sound, lots, missed = file.read_bytes(), random.Random(0), 0
    for _ in range(25):
        content = bytearray(sound)
        for at in lots.sample(range(len(content)), 8):
            content[at] ^= 1 << lots.randrange(8)
        file.write_bytes(content)
        missed += 0 < run().calls < 20
    assert missed > 5  # SQLite itself noticed nothing.


def test_a_sound_value_under_another_key_is_not_believed(file):
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("UPDATE kept SET (value, checksum) = (SELECT value, checksum FROM kept WHERE rowid = 1)")
    assert (run().calls, run().calls) == (len(TEXTS) - 1, 0)


@pytest.mark.parametrize("spoil", [lambda file: file.write_bytes(b"?" * 5000), os.remove])
def test_a_file_that_is_damaged_or_cleared_in_the_middle_of_a_run_is_made_again(file, spoil):
    model = run(TEXTS[:100])
    spoil(file)
    assert model.probabilities(TEXTS)[:, 1] == pytest.approx(truth(TEXTS))
    assert run(TEXTS[100:]).calls == 0


def test_a_folder_that_cannot_be_made_is_reported(tmp_path):
    (tmp_path / "file").touch()
    assert run(folder=tmp_path / "file", shared=tmp_path / "file").memory.problem == "Not a directory"


def test_a_full_disk_is_reported_and_keeps_what_was_there(file, monkeypatch):
    def connect(*arguments, real=sqlite3.connect, **settings):
        database = real(*arguments, **settings)
        database.execute("PRAGMA max_page_count = 1")  # No more than it has.
        return database

    monkeypatch.setattr(sqlite3, "connect", connect)
    assert "full" in run([f"{text}." for text in TEXTS]).memory.problem
    assert run().calls == 0


def test_a_file_that_stays_locked_is_waited_for_once(file, monkeypatch):
    monkeypatch.setattr(store, "PATIENCE", 0.01)
    with closing(sqlite3.connect(file, isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        model = run()
    model.score(["new"])
    assert "locked" in model.memory.problem
    assert run([*TEXTS, "new"]).calls == 1


def test_scores_from_before_a_failure_are_kept():
    def fails_late(texts):
        return truth(texts) if TEXTS[-1] not in texts else truth(texts) * float("nan")

    with pytest.raises(ModelError, match="NaN"):
        load_model(function := Counted(fails_late), scores=ScoreCache()).score(TEXTS)
    assert run().calls == len(function.calls[-1]) < len(TEXTS)


def test_the_cap_evicts_the_model_unused_for_longest_and_then_the_oldest_scores():
    for version in "abc":
        run(version=version)
    for age, each in enumerate(files := model_files(scores_folder())):
        os.utime(each.path, (age, age))
    cap = 3.5 * files[0].size / 1e6
    run(version="a")
    run(version="d", megabytes=cap)
    assert [run(version=each).calls for each in "acdb"] == [0, 0, 0, len(TEXTS)]

    many = [str(number) for number in range(5000)]
    run(many, megabytes=cap)
    [only] = model_files(scores_folder())
    assert only.size <= cap * 1e6
    assert (run(many[-200:]).calls, run(many[:200]).calls) == (0, 200)


def test_the_command_shows_and_clears_scores_and_nothing_else(file, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (foreign := file.with_name("mine.sqlite")).touch()
    assert main(["cache"]) == 0
    assert f" {len(TEXTS)} " in capsys.readouterr().out
    (tmp_path / "audit.toml").write_text('cache = "elsewhere"')
    assert main(["cache", "--clear"]) == 0
    assert file.exists()
    assert main(["cache", "--clear", f"--cache={file.parents[1]}"]) == 0
    assert list(file.parent.iterdir()) == [foreign]
