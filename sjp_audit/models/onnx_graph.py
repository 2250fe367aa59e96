"""Sequence classifiers exported to ONNX."""

import mmap
import os
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from sjp_audit.errors import AuditError, ModelError, describe
from sjp_audit.models import checkpoint
from sjp_audit.models.base import Gradients, ModelOptions, NoGradients
from sjp_audit.models.card import CARD, read_card
from sjp_audit.models.chunking import Tokens
from sjp_audit.models.quiet import quiet_transformers
from sjp_audit.models.reading import Splitter
from sjp_audit.models.windowed import WindowedModel, choose_reading
from sjp_audit.statistics.estimate import Floats

_INPUTS = ("input_ids", "attention_mask", "token_type_ids")
_TYPES = {"tensor(int64)": np.int64, "tensor(int32)": np.int32, "tensor(float)": np.float32, "tensor(bool)": np.bool_}
_PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}
_WRAP = "Wrap the model in a function and give `path/file.py:name`."


class OnnxModel(WindowedModel):
    def __init__(self, file: Path, options: ModelOptions, sentences: Splitter) -> None:
        device = options.device or "cpu"
        self._file, self._session = file, _open(file, device)
        self._types = _input_types(file, self._session)
        [shape] = [each.shape for each in self._session.get_inputs() if each.name == "input_ids"]
        self._rows, self._width = (size if isinstance(size, int) and size > 0 else None for size in shape)
        outputs = [each.name for each in self._session.get_outputs()]
        self._output = "logits" if "logits" in outputs else outputs[0]
        self._gives_probabilities = False

        settings, vocabulary = _nearest(file, "config.json"), _nearest(file, "tokenizer*.json", "vocab.*")
        card = read_card(carded := _nearest(file, CARD))
        network, tokenizer = _architecture(settings), checkpoint.load_tokenizer(vocabulary)
        strategy, reader = choose_reading(network, tokenizer, card, options, sentences, self._width)
        if self._width and reader.window > self._width:
            raise ModelError(f"`max_tokens` is {reader.window}, but {file} takes at most {self._width}. Lower it.")
        # Dynamic quantization takes its scale from the whole batch, so the other texts would move a score.
        batch_size = 1 if _mentions(file, "DynamicQuantize") else options.batch_size
        super().__init__(network, strategy, reader, card, device=device, batch_size=batch_size)

        trial = self._forward(self._trial_windows)
        sums_to_one = np.allclose(trial.sum(axis=1), 1, atol=1e-3)
        self._gives_probabilities = bool(self.classes and trial.min() >= 0 and sums_to_one)
        files = [file, *_external_data(file), *checkpoint.setting_files(settings, vocabulary, carded)]
        self.provenance = {"kind": f"ONNX ({file.name})", "sha256": checkpoint.digest_of(files)} | self.provenance

    def gradients(self) -> Gradients:
        raise NoGradients("it is an ONNX graph")

    def _forward(self, batch: list[Tokens]) -> Floats:
        size = self._rows or len(batch)
        outputs = np.concatenate([self._run(batch[start : start + size]) for start in range(0, len(batch), size)])
        return np.log(outputs.clip(np.finfo(np.float32).tiny)) if self._gives_probabilities else outputs

    def _run(self, batch: list[Tokens]) -> Floats:
        filled = batch + batch[-1:] * ((self._rows or 0) - len(batch))
        inputs = self._inputs(filled, self._width)
        inputs.setdefault("token_type_ids", np.zeros_like(inputs["input_ids"]))
        try:
            [output] = self._session.run([self._output], {k: inputs[k].astype(to) for k, to in self._types.items()})
        except Exception as error:
            raise ModelError(
                f"{self._file} raised {describe(error)}. Check that the tokenizer and config.json are its own."
            ) from error
        if np.shape(output) != (expected := (len(filled), self._network.config.num_labels)):
            raise ModelError(
                f"The output `{self._output}` of {self._file} has the shape {np.shape(output)}, where the labels in "
                f"config.json call for {expected}. Export the model for text classification, with its own config.json."
            )
        return np.asarray(output[: len(batch)], dtype=np.float64)


def _open(file: Path, device: str) -> Any:
    # ONNX Runtime reports its use to Microsoft unless told not to, and only the variable stops the first event.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    try:
        import onnxruntime
    except ImportError as error:
        raise AuditError(f"ONNX models need an extra ({error}). Run `pip install 'sjp-audit[onnx]'`.") from error
    onnxruntime.disable_telemetry_events()
    if _PROVIDERS.get(device) not in onnxruntime.get_available_providers():
        raise ModelError(f"This ONNX Runtime cannot run on `{device}`. Choose another --audit-device.")
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = torch.get_num_threads()  # Which follows OMP_NUM_THREADS.
    settings.log_severity_level = 4  # Failures are raised anyway.
    try:
        return onnxruntime.InferenceSession(file, settings, providers=[_PROVIDERS[device]])
    except Exception as error:
        raise ModelError(f"{file} does not load as an ONNX model: {error}") from error


def _input_types(file: Path, session: Any) -> dict[str, Any]:
    inputs = session.get_inputs()
    names = [each.name for each in inputs]
    if "input_ids" not in names or any(
        each.name not in _INPUTS or each.type not in _TYPES or len(each.shape) != 2 for each in inputs
    ):
        found = ", ".join(f"{each.name} {each.shape}" for each in inputs)
        raise ModelError(
            f"{file} takes {found}, but the audit can give only {', '.join(_INPUTS)}, each by text and token. {_WRAP}"
        )
    return {each.name: _TYPES[each.type] for each in inputs}


def _nearest(file: Path, *patterns: str) -> Path:
    """The file's folder, or the one above if only that holds such a file."""
    beside, above = file.absolute().parent, file.absolute().parent.parent
    return next((each for each in (beside, above) if any(any(each.glob(name)) for name in patterns)), beside)


def _architecture(folder: Path) -> Any:
    """The network without weights, which tells its window and its cost."""
    config = checkpoint.read_config(folder)
    checkpoint.check_head(folder, config)
    stated = config.architectures or []
    if stated and all(name in dir(transformers) and "SequenceClassification" not in name for name in stated):
        raise ModelError(
            f"{folder / 'config.json'} describes a {stated[0]}, so an exported classifier's head would be random. "
            "Export a model that was trained for classification or, if this one was, correct `architectures`."
        )
    with torch.device("meta"), quiet_transformers():
        if type(config) in transformers.MODEL_FOR_SEQUENCE_CLASSIFICATION_MAPPING:
            family: Any = transformers.AutoModelForSequenceClassification
            return family.from_config(config, trust_remote_code=False)
        return transformers.PreTrainedModel(config)


def _external_data(file: Path) -> list[Path]:
    """A large graph keeps its weights in files beside it or in subfolders, which it names."""
    beside = [each for each in file.parent.iterdir() if _mentions(file, each.name)]
    below = [each for folder in beside if _mentions(file, f"{folder.name}/") for each in folder.rglob("*")]
    named = [each for each in below if _mentions(file, each.relative_to(file.parent).as_posix())]
    return [each for each in (*beside, *named) if each.is_file()]


def _mentions(file: Path, name: str) -> bool:
    with file.open("rb") as opened, mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ) as graph:
        return graph.find(os.fsencode(name)) >= 0
