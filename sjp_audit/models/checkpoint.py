"""Finding and loading a Transformers checkpoint, and refusing one that would not be the user's model."""

import hashlib
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub import snapshot_download
from huggingface_hub.utils.tqdm import tqdm
from safetensors import safe_open
from transformers import (
    CONFIG_MAPPING,
    AutoConfig,
    AutoModel,
    AutoModelForSequenceClassification,
    AutoTokenizer,
    PreTrainedConfig,
)

from sjp_audit.errors import ModelError, describe
from sjp_audit.models.quiet import quiet_transformers
from sjp_audit.progress import on_terminal, still_working

_SETTINGS = ("*.json", "*.txt", "*.model", "*.codes", "*.jinja", "*.spm", "*.tokenizer")
_WRAP_IT = "To run a model with code of its own, wrap it in a function and give `path/file.py:name`."
_WEIGHTS, _PICKLED_WEIGHTS = "model*.safetensors", "pytorch_model*.bin"
_USUAL_GRAPHS, _ANY_GRAPHS = ("model.onnx", "onnx/model.onnx"), ("*.onnx", "onnx/*.onnx")
# Left over from pre-training, and without effect on a classifier's output.
_HARMLESS_LEFTOVERS = re.compile(r"(^|\.)(pooler|cls|lm_head|position_ids|vocab_\w+)(\.|$)")


def locate(name: str, *, allow_pickle: bool) -> Path:
    """The folder itself, or the download of a hub id."""
    path = Path(name).expanduser()
    if path.is_dir():
        return path
    if path.is_file():
        raise ModelError(f"{name} is a file. Give a Transformers folder, or a Python object as `path/file.py:name`.")
    if path.is_absolute() or name.startswith(".") or len(path.parts) > 2:
        raise ModelError(f"The model's folder {name} does not exist. Check the path.")
    # Given a hub id without safetensors, `from_pretrained` would ask a web service to convert the model.
    return _download(name, [*_SETTINGS, _WEIGHTS, *([_PICKLED_WEIGHTS] if allow_pickle else [])], "*/*")


def locate_classifier(name: str, *, allow_pickle: bool) -> Path:
    """Like `locate`, but gives an ONNX file if one is named, or if there are no other weights to load."""
    path = Path(name).expanduser()
    if path.suffix.lower() == ".onnx" and not path.is_dir():
        if not path.is_file():
            raise ModelError(f"The model's file {name} does not exist. Check the path.")
        return path
    folder = locate(name, allow_pickle=allow_pickle)
    if _weight_files(folder, allow_pickle):
        return folder
    for patterns in (_USUAL_GRAPHS, _ANY_GRAPHS):
        if not path.is_dir():  # A repository often holds many variants, so the usual one is tried alone.
            _download(name, [f"{pattern}*" for pattern in patterns] + [f"onnx/{each}" for each in _SETTINGS], "*/*/*")
        graphs = [file for pattern in patterns for file in sorted(folder.glob(pattern)) if file.is_file()]
        if len(graphs) > 1:
            raise ModelError(f"{name} holds several ONNX models. Give one of them: {', '.join(map(str, graphs))}")
        if graphs:
            return graphs[0]
    return folder


class _DownloadBar(tqdm):
    """However long a download takes, it does not hang while bytes arrive."""

    def update(self, n: Any = 1) -> Any:
        if n:
            still_working()
        return super().update(n)


def _download(name: str, patterns: list[str], ignored: str) -> Path:
    repository, _, revision = name.partition("@")
    try:
        with on_terminal():
            return Path(
                snapshot_download(
                    repository,
                    revision=revision or None,
                    allow_patterns=patterns,
                    ignore_patterns=ignored,
                    tqdm_class=_DownloadBar,
                )
            )
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        raise ModelError(
            f"{name} is not a folder here, and could not be fetched from the Hugging Face Hub ({cause}). "
            "Check the name."
        ) from error


def read_config(folder: Path) -> Any:
    """A type of model that Transformers does not know gets a plain config."""
    if not (folder / "config.json").is_file():
        raise ModelError(f"{folder} holds no config.json. Give the folder that `save_pretrained` wrote.")
    try:
        with quiet_transformers():
            stated, _ = PreTrainedConfig.get_config_dict(folder)
            if stated.get("model_type") in CONFIG_MAPPING:
                return AutoConfig.from_pretrained(folder, trust_remote_code=False)
            return PreTrainedConfig.from_dict(stated)
    except Exception as error:
        raise ModelError(f"{folder / 'config.json'} cannot be read: {describe(error)}") from error


def load(folder: Path, *, allow_pickle: bool, **settings: Any) -> tuple[Any, Any]:
    """The classifier, in float32 and ready for inference, and its tokenizer. `settings` go to `from_pretrained`."""
    network, tokenizer, loading = read_network(
        folder,
        AutoModelForSequenceClassification,
        allow_pickle,
        "a sequence classifier",
        f"\n{_WRAP_IT}",
        **settings,
    )
    _check_weights(folder, loading)
    _check_architecture(folder, network)
    check_head(folder, network.config)
    return network, tokenizer


def load_encoder(folder: Path, *, allow_pickle: bool) -> tuple[Any, Any]:
    """Like `load`, for the embeddings of any checkpoint, whatever its head."""
    network, tokenizer, loading = read_network(folder, AutoModel, allow_pickle, "an encoder")
    if missing := sorted(key for key in loading["missing_keys"] if "pooler" not in key):
        raise ModelError(f"{folder} lacks the weights {', '.join(missing[:4])}, which would be filled in at random.")
    return network, tokenizer


def load_tokenizer(folder: Path) -> Any:
    try:
        with quiet_transformers():
            tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    except Exception as error:
        raise ModelError(
            f"{folder} holds no tokenizer that loads ({describe(error)}). "
            "Add it with `tokenizer.save_pretrained(folder)`."
        ) from error
    # Without its files, Transformers builds a tokenizer that reads every word as unknown.
    added = tokenizer.get_added_vocab()
    if tokenizer.vocab_size <= len(added) + 1 and not set(tokenizer.get_vocab()) - set(added) - {"▁"}:
        raise ModelError(f"{folder} holds no tokenizer. Add it with `tokenizer.save_pretrained(folder)`.")
    return tokenizer


def read_network(
    folder: Path, family: Any, allow_pickle: bool, kind: str, remedy: str = "", **settings: Any
) -> tuple[Any, Any, Any]:
    read_config(folder)
    if (folder / "adapter_config.json").exists():
        raise ModelError(
            f"{folder} holds an adapter, which would be ignored. Merge it into the weights, and save those."
        )
    has_safetensors = any(folder.glob(_WEIGHTS))
    if not has_safetensors and not allow_pickle:
        raise ModelError(
            f"{folder} holds no model.safetensors. Save the model in that format or, "
            "if you trust its pytorch_model.bin, pass --audit-allow-pickle."
        )
    try:
        with quiet_transformers():  # What it would warn of is checked by the callers.
            network, loading = family.from_pretrained(
                folder,
                dtype=torch.float32,
                use_safetensors=has_safetensors,
                trust_remote_code=False,
                output_loading_info=True,
                ignore_mismatched_sizes=True,  # Refused below, by name.
                **settings,
            )
    except Exception as error:
        raise ModelError(f"{folder} does not load as {kind}: {describe(error)}{remedy}") from error
    if misfits := sorted(name for name, *_ in loading["mismatched_keys"]):
        raise ModelError(
            f"The weights {', '.join(misfits[:4])} in {folder} do not have the size that config.json states, and "
            "would be filled in at random. Give the config.json that the model was trained with."
        )
    return network.eval(), load_tokenizer(folder), loading


def _weight_files(folder: Path, allow_pickle: bool) -> list[Path]:
    return sorted(folder.glob(_WEIGHTS)) or (sorted(folder.glob(_PICKLED_WEIGHTS)) if allow_pickle else [])


def weight_names(folder: Path, *, allow_pickle: bool) -> list[str]:
    names: list[str] = []
    for file in _weight_files(folder, allow_pickle):
        try:
            if file.suffix == ".safetensors":
                with safe_open(file, "pt") as weights:
                    names.extend(weights.keys())
            else:
                names.extend(torch.load(file, map_location="meta", weights_only=True))
        except Exception as error:
            raise ModelError(f"{file} cannot be read: {describe(error)}") from error
    return names


def setting_files(*folders: Path) -> list[Path]:
    """The files of the config, the tokenizer and the card."""
    return [path for folder in folders for pattern in _SETTINGS for path in folder.glob(pattern)]


def digest(folder: Path) -> str:
    """SHA-256 over the weights, tokenizer and settings."""
    usual = [*setting_files(folder), *folder.glob(_WEIGHTS), *folder.glob(_PICKLED_WEIGHTS)]
    naming = [folder / "config.json", *folder.glob("*.index.json")]
    return digest_of([*usual, *(file for settings in naming for file in _named_weights(folder, settings))])


def _named_weights(folder: Path, settings: Path) -> list[Path]:
    """A config or an index of shards can have Transformers load files of any name."""
    with suppress(OSError, ValueError, AttributeError, TypeError):  # It then names none.
        stated = json.loads(settings.read_bytes())
        names = {stated.get("transformers_weights"), *stated.get("weight_map", {}).values()} - {None}
        files = [folder / name for name in names if (folder / name).is_file()]
        indexes = [file for file in files if file.suffix == ".json" and settings.name == "config.json"]
        return files + [shard for index in indexes for shard in _named_weights(folder, index)]
    return []


def digest_of(files: Iterable[Path]) -> str:
    total = hashlib.sha256()
    for path in sorted({file.absolute() for file in files}):
        with path.open("rb") as file:
            total.update(path.name.encode() + hashlib.file_digest(file, "sha256").digest())
    return total.hexdigest()


def _check_weights(folder: Path, loading: dict[str, Any]) -> None:
    if missing := sorted(loading["missing_keys"]):
        raise ModelError(
            f"{folder} lacks the weights {', '.join(missing[:4])}, which would be filled in at random. "
            "Give a checkpoint that was trained for classification."
        )
    if unused := sorted(key for key in loading["unexpected_keys"] if not _HARMLESS_LEFTOVERS.search(key)):
        raise ModelError(
            f"{folder} holds weights that its stated architecture would ignore, such as {', '.join(unused[:4])}. "
            "Wrap the model's own code in a function and give `path/file.py:name`."
        )


def _check_architecture(folder: Path, network: Any) -> None:
    """A subclass can have the stock model's weights, name for name, and compute something else from them."""
    stated = network.config.architectures or ()
    foreign = [name for name in stated if name != type(network).__name__ and not hasattr(transformers, name)]
    own_code = (getattr(network.config, "auto_map", None) or {}).get(AutoModelForSequenceClassification.__name__)
    if foreign or own_code:
        raise ModelError(
            f"{folder} was saved by {own_code or foreign[0]}, whose code is not run, and {type(network).__name__} may "
            f"answer differently. {_WRAP_IT} If it does answer alike, correct `architectures` and `auto_map` in "
            "config.json."
        )


def check_head(folder: Path, config: Any) -> None:
    if config.problem_type == "regression" or (
        config.problem_type == "multi_label_classification" and config.num_labels > 1
    ):
        raise ModelError(
            f"{folder} was trained for {config.problem_type}, so its outputs are not probabilities of exclusive "
            "classes. Wrap it in a function that returns those, and give `path/file.py:name`."
        )
