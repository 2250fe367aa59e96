"""The models and cases of the benchmark. Speed does not depend on training, so the heads are seeded."""

import random
import warnings
from dataclasses import replace
from pathlib import Path

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from sjp_audit.data.cases import Case, Cases, Span
from sjp_audit.data.task import SWISS
from sjp_audit.loading import load_data
from sjp_audit.models.hierarchical import HierarchicalClassifier
from sjp_audit.perturbations.sentences import sentences

ENCODER = "FacebookAI/xlm-roberta-base"
GRAPH = "graph.onnx"
MARKS = ("supports", "supports", "opposes")


class _Exported(torch.nn.Module):
    """Both models have the same encoder, so one graph serves: it gives the logits and the first token's vector."""

    def __init__(self, classifier) -> None:
        super().__init__()
        self.classifier = classifier

    def forward(self, input_ids, attention_mask):
        states = self.classifier.roberta(input_ids=input_ids, attention_mask=attention_mask)[0]
        return self.classifier.classifier(states), states[:, 0]


def build_models(folder: Path) -> None:
    """The graph comes last, so its presence says that all is there."""
    if (folder / GRAPH).exists():
        return
    print(f"Building the models in {folder}, once.")
    tokenizer = AutoTokenizer.from_pretrained(ENCODER)
    torch.manual_seed(0)
    classifier = AutoModelForSequenceClassification.from_pretrained(ENCODER, id2label=dict(enumerate(SWISS.labels)))
    for part in (classifier, tokenizer):
        part.save_pretrained(folder / "chunked")
    for part in (HierarchicalClassifier.from_encoder(folder / "chunked", SWISS.labels), tokenizer):
        part.save_pretrained(folder / "hierarchical")
    example = tokenizer(["un deux trois", "quatre"], padding=True, return_tensors="pt")
    names, unfinished = ["input_ids", "attention_mask"], folder / f"{GRAPH}.part"
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            _Exported(classifier).eval(),
            tuple(example[name] for name in names),
            unfinished,
            input_names=names,
            output_names=["chunked", "hierarchical"],
            dynamic_axes={name: {0: "windows", 1: "tokens"} for name in names},
            dynamo=False,
        )
    unfinished.rename(folder / GRAPH)


def french_cases(data: Path, count: int) -> Cases:
    """The middle one of each of `count` equal groups by length, so that few cases have the test set's lengths."""
    cases = load_data(data).test
    by_length = sorted(cases, key=lambda case: (len(case.text), case.key))
    chosen = [by_length[(2 * group + 1) * len(by_length) // (2 * count)] for group in range(count)]
    return replace(cases, items=tuple(map(_with_seeded_spans, chosen)))


def _with_seeded_spans(case: Case) -> Case:
    """No rationales by experts are public for these cases. The unmarked sentences count as neutral."""
    found = sentences(case.text, case.language)
    drawn = random.Random(case.key).sample(found, min(len(MARKS), len(found)))
    spans = (Span(*place, label) for place, label in zip(drawn, MARKS, strict=False))
    return replace(case, spans=tuple(sorted(spans, key=lambda span: span.start)))
