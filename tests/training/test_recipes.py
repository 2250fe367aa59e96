import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from fictional import corpus, rows, said_by_training, translated, write

from sjp_audit.cli import main
from sjp_audit.errors import ModelError, PolicyError
from sjp_audit.loading import load_data, load_model
from sjp_audit.measures.calibration import measure_calibration
from sjp_audit.measures.lower_court import insert_lower_courts
from sjp_audit.measures.performance import measure_performance
from sjp_audit.models.card import read_card
from sjp_audit.training.options import read_options
from sjp_audit.training.recipes import RECIPES
from sjp_audit.training.run import train

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("recipe", RECIPES)
def test_each_recipe_learns_the_cue_and_is_audited(recipe, data, toy_encoder, tmp_path):
    write(data, train_mt=translated(rows("train", 24)))
    toy = {"encoder": toy_encoder, "epochs": 3, "learning_rate": 0.01, "batch_size": 8, "max_tokens": 32, "seeds": 0}
    training = train(data, recipe, tmp_path / "model", **({} if recipe == "linear" else toy))

    model, cases = load_model(training.folder), load_data(data)
    assert measure_performance(model, cases.test).macro_f1.value > 0.75
    assert measure_calibration(model, cases.test).ece.value < 0.25
    assert insert_lower_courts(model, cases.test.sample(3), depth="quick").coverage.value == 1
    assert measure_performance(model, cases.validation).macro_f1.value == pytest.approx(
        np.mean([run.macro_f1 for run in training.runs]), abs=0.01
    )
    by_language = recipe.startswith(("monolingual", "multilingual"))
    assert read_card(training.folder).languages == (["de", "fr"] if by_language else [])
    recorded = read_card(training.folder / ("fr" if by_language else "")).training
    assert recorded["recipe"] == recipe
    assert recorded.get("translations") == (recorded["cases"] if recipe.endswith("augmented") else None)
    assert {path.suffix for path in training.folder.rglob("*.*")} == {".json", ".safetensors"}
    assert sorted(path.name for path in tmp_path.iterdir()) == ["data", "model"]


def test_a_folder_from_the_command_goes_through_the_gate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = {split: rows(split, 200, ["fr"]) for split in ("train", "val", "test")}
    renamed = {
        split: [{"facts": row["text"], "won": int(row["label"] == "dismissal"), "language": "fr"} for row in part]
        for split, part in table.items()
    }
    write(tmp_path / "cases", **renamed)
    policy = 'data = "cases"\nlabels = ["approval", "dismissal"]\n[columns]\ntext = "facts"\nlabel = "won"\n'
    Path("audit.toml").write_text(policy)
    assert main(["train", "--recipe", "linear", "--out", "model"]) == 0
    assert load_model("model").predictions([row["text"] for row in table["test"][:2]]).tolist() == [0, 1]

    audits = [ROOT / "audits" / f"test_{name}.py" for name in ("performance", "calibration")]
    options = [f"--audit-model={tmp_path}/model", f"--audit-policy={tmp_path}/audit.toml"]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", *audits, *options, f"--audit-report={tmp_path}/report"],
        env={name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout
    results = json.loads((tmp_path / "report/results.json").read_text(encoding="utf-8"))
    assert (results["verdict"], results["provenance"]["model"]["training_recipe"]) == ("pass", "linear")


def test_help_and_linear_models_import_nothing_heavy():
    script = f"""
import contextlib, sys
from sjp_audit.cli import main
with contextlib.suppress(SystemExit):
    main(["train", "--help"])
assert not {{"numpy", "pydantic"}} & set(sys.modules)
from sjp_audit.loading import load_model
load_model({str(Path(__file__).parent / "stored/linear")!r}).probabilities(["w1"])
assert not {{"torch", "sklearn"}} & set(sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "summarised" in done.stdout


@pytest.mark.parametrize(
    ("recipe", "encoder", "expected"),
    [
        ("monolingual", "umberto", ("hierarchical", 1e-5, 64, "oversample", 0)),
        ("multilingual-augmented", "xlm-roberta", ("hierarchical", 1e-5, 64, "oversample", 0)),
        ("chunked", "legal-swiss-roberta-large", ("vote", 2e-5, 40, "class-weights", 0.01)),
        ("summarised", "legal-swiss-roberta-large", ("summary", 2e-5, 40, "class-weights", 0.01)),
    ],
)
def test_the_defaults_are_the_papers(recipe, encoder, expected):
    own = read_options({"recipe": recipe}).network_settings("it", 0)
    assert encoder in own.encoder
    assert (own.long_text, own.learning_rate, own.batch_size, own.balance, own.weight_decay) == expected


def test_options_reach_each_languages_network(data, toy_encoder, trainer, tmp_path):
    french = tmp_path / "french"
    french.symlink_to(toy_encoder)
    arguments = (
        f"--data {data} --recipe monolingual --out {tmp_path}/model --encoder {toy_encoder} --encoder fr={french}"
    )
    more = "--epochs 2 --learning-rate 3e-4 --batch-size 5 --max-tokens 20 --seeds 7 --device cpu --frozen"
    assert main(["train", *arguments.split(), *more.split()]) == 0
    seen = [(call.settings.encoder, call.train.languages, call.validation.languages) for call in trainer.calls]
    assert seen == [(str(toy_encoder), ["de"], ["de"]), (str(french), ["fr"], ["fr"])]
    expected = {"epochs": 2, "learning_rate": 3e-4, "batch_size": 5, "max_tokens": 20, "seed": 7, "frozen": True}
    assert vars(trainer.calls[1].settings).items() >= (expected | {"device": "cpu"}).items()


def test_a_bad_encoder_is_found_before_any_training(data, toy_encoder, trainer, tmp_path):
    with pytest.raises(ModelError, match=r"config\.json"):
        train(data, "monolingual", tmp_path / "model", encoder={"de": toy_encoder, "fr": data})
    with pytest.raises(PolicyError, match="no training case is in that language"):
        train(data, "monolingual", tmp_path / "model", encoder={"it": toy_encoder})
    assert not trainer.calls


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--recipe bert", "none of linear, monolingual"),
        ("--recipe linear --epochs 2 --frozen", "Remove --epochs, --frozen"),
        ("--recipe joint --epochs 0", "--epochs: "),
        ("--recipe joint --learning-rate nan", "--learning-rate: "),
        ("--recipe joint --seeds 1,x", "--seeds: "),
        ("--recipe joint --encoder fr=x", "one model for all languages"),
        ("--recipe joint --encoder x --encoder y", "one model per language"),
        ("--recipe linear --debias gender", "lower-court"),
        ("--recipe linear --translations a.csv --translator b", "not both"),
        ("--recipe joint-augmented", "needs translations"),
    ],
)
def test_wrong_options_are_explained(arguments, message, data, tmp_path, capsys):
    assert main(["train", "--data", str(data), "--out", str(tmp_path / "model"), *arguments.split()]) == 1
    assert message in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [data]


@pytest.mark.parametrize(("recipe", "module"), [("linear", "sklearn"), ("joint", "accelerate")])
def test_a_missing_extra_names_the_pip_command(recipe, module, data, tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, module, None)
    assert main(["train", "--data", str(data), "--out", str(tmp_path / "model"), "--recipe", recipe]) == 1
    assert "pip install 'sjp-audit[train]'" in capsys.readouterr().err


def test_the_best_seed_goes_on_top_and_a_collapse_is_stated(data, toy_encoder, trainer, tmp_path):
    trainer.blind = {16, 80}
    out = tmp_path / "model"
    said = said_by_training(data, "chunked", out, encoder=toy_encoder)
    assert said.count("The run collapsed") == 2
    # Always `dismissal` on 2:1 cases has F1 0.8 and 0.
    assert "0.400 (seed 16, collapsed), 1.000 (seed 48), 0.400 (seed 80, collapsed); mean 0.600" in said
    assert "standard deviation 0.346; seed 48 was chosen" in read_card(out).training["seeds"]
    top, chosen, other = (load_model(out / name).model for name in ("", "seed-48", "seed-16"))
    assert top.provenance == chosen.provenance
    assert not top.warnings
    assert "for 48 of 48 validation cases" in other.warnings[0]


def test_each_seed_of_models_by_language_opens(data, toy_encoder, trainer, tmp_path):
    trainer.blind = {1}
    training = train(data, "multilingual", tmp_path / "model", encoder=toy_encoder, seeds=[2, 1])
    assert training.seed == 2
    assert [len(load_model(training.folder / name).model.warnings) for name in ("", "seed-1", "seed-2")] == [0, 2, 0]


@pytest.mark.parametrize("recipe", ["linear", "multilingual"])
def test_another_task_without_languages(recipe, toy_encoder, trainer, tmp_path):
    data = corpus(tmp_path / "data", languages=[None], labels=("sport", "art", "news"))
    train(data, recipe, tmp_path / "model", **({} if recipe == "linear" else {"encoder": toy_encoder}))
    cases = load_data(data)
    assert measure_performance(load_model(tmp_path / "model", cases.task), cases.test).macro_f1.value == 1
    assert read_card(tmp_path / "model").calibration.threshold is None
