"""The same probabilities without sjp_audit's scoring: what a careful user would write."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from captum.attr import FeatureAblation
from material import GRAPH
from transformers import AutoModelForSequenceClassification, AutoTokenizer

WINDOW, BLOCKS = 512, 4
ROOM = WINDOW - 2


class TransformersLoop:
    """Each text's windows, sorted by length across all texts, and padded only within a batch."""

    name = "Transformers loop"

    def __init__(self, kind: str, models: Path) -> None:
        self.kind, self.models = kind, models
        self.tokenizer = AutoTokenizer.from_pretrained(models / kind)
        self.network = AutoModelForSequenceClassification.from_pretrained(models / kind).eval()

    def windows(self, texts: Sequence[str]) -> list[list[list[int]]]:
        first, last = self.tokenizer.cls_token_id, self.tokenizer.sep_token_id
        reach = BLOCKS * ROOM if self.kind == "hierarchical" else None
        read = [ids[:reach] for ids in self.tokenizer(list(texts), add_special_tokens=False, verbose=False).input_ids]
        return [[[first, *ids[at : at + ROOM], last] for at in range(0, len(ids) or 1, ROOM)] for ids in read]

    def work(self, texts: Sequence[str], batch_size: int) -> int:
        """The tokens that `score` computes, padding included. Times are scaled by this."""
        lengths = sorted((len(window) for own in self.windows(texts) for window in own), reverse=True)
        return sum(lengths[at] * len(lengths[at : at + batch_size]) for at in range(0, len(lengths), batch_size))

    @torch.inference_mode()
    def score(self, texts: Sequence[str], batch_size: int) -> np.ndarray:
        windows = self.windows(texts)
        flat = [window for own in windows for window in own]
        order = np.argsort([-len(window) for window in flat], kind="stable")
        batches = ([flat[row] for row in order[at : at + batch_size]] for at in range(0, len(flat), batch_size))
        inputs = (self.tokenizer.pad({"input_ids": batch}, return_tensors="pt") for batch in batches)
        outputs = torch.cat([self.encode(each) for each in inputs])[np.argsort(order)]
        return self.pool(windows, outputs.split([len(own) for own in windows]))

    def encode(self, inputs) -> torch.Tensor:
        return self.network(**inputs).logits if self.kind == "chunked" else self.network.backbone(**inputs)[0][:, 0]

    def pool(self, windows, outputs) -> np.ndarray:
        if self.kind == "hierarchical":
            mask = torch.arange(BLOCKS) < torch.tensor([[len(own)] for own in windows])
            vectors = torch.nn.utils.rnn.pad_sequence(list(outputs), batch_first=True)
            return self.network.classify(vectors, mask[:, : vectors.shape[1]]).softmax(1).numpy()
        lengths = [torch.tensor([len(window) - 2.0 for window in own]).clamp(min=1) for own in windows]
        logits = [share @ own / share.sum() for share, own in zip(lengths, outputs, strict=True)]
        return torch.stack(logits).softmax(1).numpy()


class CaptumLoop(TransformersLoop):
    """FeatureAblation with one switch per edit, so that it meets the audit's own texts. Its model is the loop above."""

    name = "Captum FeatureAblation"

    def score(self, texts: Sequence[str], batch_size: int) -> np.ndarray:
        loop = super().score

        def forward(switches: torch.Tensor) -> torch.Tensor:
            chosen = [texts[0] if row.all() else texts[1 + int(row.argmin())] for row in switches]
            found.append(loop(chosen, batch_size))
            return torch.from_numpy(found[-1])

        found: list[np.ndarray] = []
        switches = torch.ones(1, len(texts) - 1)
        FeatureAblation(forward).attribute(switches, target=1, perturbations_per_eval=switches.numel())
        return np.concatenate(found)


class OnnxLoop(TransformersLoop):
    """With all of ONNX Runtime's graph optimizations, which is its default."""

    name = "ONNX Runtime loop"

    @cached_property
    def session(self):
        import onnxruntime  # After its telemetry has been switched off.

        settings = onnxruntime.SessionOptions()
        settings.intra_op_num_threads = torch.get_num_threads()
        return onnxruntime.InferenceSession(self.models / GRAPH, settings, providers=["CPUExecutionProvider"])

    def encode(self, inputs) -> torch.Tensor:
        return torch.from_numpy(self.session.run([self.kind], {name: rows.numpy() for name, rows in inputs.items()})[0])


class PaddedLoop(TransformersLoop):
    """As in Niklaus et al. 2021, every text is cut or padded to 4 x 512 tokens. A batch is one text."""

    name = "Padded to 4 x 512"

    def work(self, texts: Sequence[str], batch_size: int) -> int:
        return len(texts) * BLOCKS * WINDOW

    @torch.inference_mode()
    def score(self, texts: Sequence[str], batch_size: int) -> np.ndarray:
        windows, outputs = [own[:BLOCKS] for own in self.windows(texts)], []
        for own in windows:
            filled = {"input_ids": own + [own[0][:1]] * (BLOCKS - len(own))}
            inputs = self.tokenizer.pad(filled, padding="max_length", max_length=WINDOW, return_tensors="pt")
            outputs.append(self.encode(inputs)[: len(own)])
        return self.pool(windows, outputs)
