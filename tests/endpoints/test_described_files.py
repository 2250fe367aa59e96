import subprocess
import sys
from pathlib import Path

import pytest

from sjp_audit.errors import ModelError
from sjp_audit.loading import load_model
from sjp_audit.models.base import ModelOptions

# Loading sends nothing, so no test here needs a server.
EXAMPLES = Path(__file__).parents[2] / "examples"
JSON = 'kind = "json"\nurl = "http://127.0.0.1/"\n'
JUDGE = 'kind = "judge"\nmodel = "./absent"\n'
OPENAI = 'kind = "openai"\nmodel = "toy"\nprompt = "{text}"\nurl = "http://127.0.0.1/v1"\n'


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "Set `kind`"),
        ('kind = "onnx"', "Set `kind`"),
        ("kind = [1]", "Set `kind`"),
        ("kind = json", "not valid TOML.*line 1"),
        ('kind = "openai"\nmodel = "toy"\nprompt = "{text}"', "`url` is missing"),
        (JSON + "timout = 3", "Unknown key `timout`. Did you mean `timeout`"),
        (JSON + 'prompt = "{text}"', "Unknown key `prompt`. The keys of this kind are url"),
        (JSON + "concurrency = 0", "`concurrency`: Input should be greater than 0"),
        (JSON + "retries = true", "`retries`: Input should be a valid integer"),
        (JSON + "timeout = inf", "`timeout`"),
        (JSON + 'answers = "scores"', "'probabilities' or 'labels'"),
        (JSON.replace("http://", ""), "starts with http:// or https://"),
        (JSON.replace("http:", "file:"), "starts with http:// or https://"),
        (JSON.replace(".1/", ".1:99999/"), "names a host"),
        (JUDGE + 'prompt = "Won?"', "`prompt`: write {text} exactly once"),
        (JUDGE + 'prompt = "{text} {text}"', "exactly once"),
        (JUDGE + '[label_words]\nprompt = "{text}"', "`prompt` is missing. Add it above any"),
        (OPENAI + 'system = "{text}"', "belongs in `prompt`"),
        (OPENAI + 'label_words = {dismissal = [], approval = "yes"}', "`label_words.dismissal`"),
        (OPENAI + 'label_words = {dismissal = " ", approval = "yes"}', "`label_words.dismissal.0`"),
        (OPENAI + 'api = "completions"\nsystem = "Be fair."', '`system` needs `api = "chat"`'),
        (OPENAI + "body = {stream = true}", "`body.stream` would change"),
    ],
)
def test_a_wrong_file_is_named_with_its_key(tmp_path, content, message):
    (tmp_path / "model.toml").write_text(content)
    with pytest.raises(ModelError, match=f"model.toml.*{message}"):
        load_model(tmp_path / "model.toml")


def test_files_as_editors_save_them(tmp_path):
    file = tmp_path / "Model.TOML"
    with pytest.raises(ModelError, match="cannot be read"):
        load_model(file)
    file.write_text(JSON, encoding="utf-16")
    assert load_model(file).model.provenance["url"] == "http://127.0.0.1/"
    file.write_text(JSON, encoding="utf-8-sig", newline="\r\n")
    assert load_model(file).model.provenance["url"] == "http://127.0.0.1/"


def test_options_for_local_models_are_refused():
    with pytest.raises(ModelError, match="set `max_characters`"):
        load_model(EXAMPLES / "json_endpoint.toml", options=ModelOptions(max_tokens=512))


@pytest.mark.parametrize("content", [JSON, OPENAI])
@pytest.mark.parametrize(
    ("start", "warns"), [("http://model.invalid", True), ("https://model.invalid", False), ("http://[::1]", False)]
)
def test_plain_http_to_another_machine_is_stated(tmp_path, content, start, warns):
    (tmp_path / "model.toml").write_text(content.replace("http://127.0.0.1", start))
    assert any("unencrypted" in each for each in load_model(tmp_path / "model.toml").model.warnings) == warns


def test_the_example_endpoints_load_without_torch():
    script = "import sys; from sjp_audit.loading import load_model as l; [*map(l, sys.argv[1:])]; print(*sys.modules)"
    files = [EXAMPLES / f"{kind}_endpoint.toml" for kind in ("json", "openai")]
    modules = subprocess.run([sys.executable, "-c", script, *files], capture_output=True, text=True, check=True).stdout
    assert "httpx2" in modules.split()
    assert "torch" not in modules.split()


def test_the_example_judge_is_read_up_to_its_weights(tmp_path):
    example = (EXAMPLES / "judge.toml").read_text()
    (tmp_path / "judge.toml").write_text(example.replace("HuggingFaceTB/", "./"))
    with pytest.raises(ModelError, match="SmolLM2-135M-Instruct does not exist"):
        load_model(tmp_path / "judge.toml")
