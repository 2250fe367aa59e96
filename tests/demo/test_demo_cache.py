import random
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from sjp_audit.demo import artifacts, corpus, demo_corpus, demo_model
from sjp_audit.demo.cache import built_once
from sjp_audit.perturbations.courts import Gazetteer


@pytest.fixture
def tiny_corpus(monkeypatch):
    monkeypatch.setattr(corpus, "SPLITS", dict.fromkeys(corpus.SPLITS, corpus.Split(1, 8, range(2020, 2021))))


def test_concurrent_callers_share_one_finished_build(tmp_path):
    builds = []

    def build(folder):
        builds.append(folder)
        time.sleep(0.1)
        (folder / "file").write_text("finished")

    def read(_):
        return (built_once(tmp_path / "new" / "folder", build) / "file").read_text()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(read, range(4))) == ["finished"] * 4
    assert len(builds) == 1


def test_nothing_of_an_interrupted_build_is_used(tmp_path):
    def interrupted(folder):
        (folder / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        built_once(tmp_path / "folder", interrupted)
    folder = built_once(tmp_path / "folder", lambda folder: (folder / "whole").touch())
    assert [path.name for path in folder.iterdir()] == ["whole"]


@pytest.mark.usefixtures("tiny_corpus")
def test_other_courts_get_another_folder(tmp_path, monkeypatch):
    before, pool = demo_corpus(tmp_path), Gazetteer.pool
    assert demo_corpus(tmp_path) == before
    monkeypatch.setattr(Gazetteer, "pool", lambda self, language: pool(self, language)[1:])
    assert demo_corpus(tmp_path) != before


@pytest.mark.usefixtures("tiny_corpus")
@pytest.mark.parametrize("source", ["sentences/it.toml", "training.py"])
def test_other_sentences_or_another_recipe_get_another_folder(tmp_path, monkeypatch, source):
    before = demo_corpus(tmp_path)
    copy = shutil.copytree(Path(artifacts.__file__).parent, tmp_path / "copy")
    monkeypatch.setattr(artifacts, "__file__", str(copy / "artifacts.py"))
    assert demo_corpus(tmp_path) == before
    (copy / source).write_text("# Changed.")
    assert demo_corpus(tmp_path) != before


@pytest.mark.usefixtures("tiny_corpus")
def test_models_are_ordinary_repeatable_and_trained_without_side_effects(tmp_path, capfd):
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    def global_state():
        return random.getstate(), torch.get_rng_state().tolist(), torch.get_num_threads()

    before = global_state()
    with torch.inference_mode():
        folders = demo_model(tmp_path), demo_model(tmp_path / "elsewhere"), demo_model(tmp_path, biased=True)
    assert global_state() == before
    assert capfd.readouterr().out == ""

    fair, again, biased = ((folder / "model.safetensors").read_bytes() for folder in folders)
    assert fair == again != biased
    model = AutoModelForSequenceClassification.from_pretrained(folders[0])
    tokenizer = AutoTokenizer.from_pretrained(folders[0])
    assert model.config.id2label == {0: "dismissal", 1: "approval"}
    assert tokenizer.tokenize("Bundesgericht 2020 Xylophon") == ["bundesgericht", "0000", "[UNK]"]
    assert model(**tokenizer("Wort " * 999, truncation=True, return_tensors="pt")).logits.shape == (1, 2)
