"""The one recipe that trains both demo models."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import torch
from scipy.optimize import minimize_scalar
from torch.nn.functional import cross_entropy
from transformers import BertConfig, BertForSequenceClassification, PreTrainedTokenizerFast
from transformers.utils import logging as transformers_logging

from sjp_audit.data.cases import Case
from sjp_audit.data.task import SWISS
from sjp_audit.demo.tokenizer import build_tokenizer
from sjp_audit.progress import progress

_MAX_TOKENS = 256
_WIDTH = 32
_BATCH_SIZE = 32
_EPOCHS = 5
_LEARNING_RATE = 3e-3
_WORD_LEARNING_RATE = 3e-3
_SHRINKAGE = 0.1


@dataclass(frozen=True)
class _Batch:
    inputs: dict[str, torch.Tensor]
    labels: torch.Tensor


def train_classifier(train: Sequence[Case], validation: Sequence[Case], folder: Path, *, seed: int = 0) -> None:
    """Train a one-layer BERT from scratch, calibrate it and save it with its tokenizer in `folder`."""
    tokenizer = build_tokenizer((case.text for case in train), _MAX_TOKENS)
    with _isolated(seed):
        model = _untrained_model(tokenizer)
        _fit(model, _batches(train, tokenizer))
        _calibrate(model, _batches(validation, tokenizer))
        model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


@contextmanager
def _isolated(seed: int) -> Iterator[None]:
    """Train quietly and repeatably, and put the caller's global settings back afterwards."""
    threads, showed_bars = torch.get_num_threads(), transformers_logging.is_progress_bar_enabled()
    torch.set_num_threads(1)  # More gain little at this size, and would make the weights depend on their number.
    transformers_logging.disable_progress_bar()
    try:
        with torch.random.fork_rng(devices=[]), torch.enable_grad():
            torch.default_generator.manual_seed(seed)
            yield
    finally:
        torch.set_num_threads(threads)
        if showed_bars:
            transformers_logging.enable_progress_bar()


def _untrained_model(tokenizer: PreTrainedTokenizerFast) -> BertForSequenceClassification:
    config = BertConfig(
        vocab_size=len(tokenizer),
        hidden_size=_WIDTH,
        intermediate_size=_WIDTH,
        num_hidden_layers=1,
        num_attention_heads=1,
        max_position_embeddings=_MAX_TOKENS,
        hidden_dropout_prob=0.0,
        attention_probs_dropout_prob=0.0,
        id2label=dict(enumerate(SWISS.labels)),
        label2id={label: number for number, label in enumerate(SWISS.labels)},
    )
    model = BertForSequenceClassification(config)
    embeddings = model.bert.embeddings
    # A longer court name moves every later word, which must not matter.
    embeddings.position_embeddings.weight.requires_grad_(False).zero_()
    embeddings.token_type_embeddings.weight.requires_grad_(False).normal_(std=0.1)
    return model


def _batches(cases: Sequence[Case], tokenizer: PreTrainedTokenizerFast) -> list[_Batch]:
    """Cases of like length go together, which saves padding."""
    ordered = sorted(cases, key=lambda case: len(case.text))
    groups = [ordered[start : start + _BATCH_SIZE] for start in range(0, len(ordered), _BATCH_SIZE)]
    return [
        _Batch(
            dict(tokenizer([case.text for case in group], padding=True, return_tensors="pt")),
            torch.tensor([SWISS.labels.index(case.label) for case in group]),
        )
        for group in groups
    ]


def _fit(model: BertForSequenceClassification, batches: Sequence[_Batch]) -> None:
    steps = _EPOCHS * len(batches)
    words = model.bert.embeddings.word_embeddings.weight
    optimizer = torch.optim.AdamW(
        [{"params": [words], "lr": _WORD_LEARNING_RATE}, {"params": [p for p in model.parameters() if p is not words]}],
        lr=_LEARNING_RATE,
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: min(10 * (step + 1) / steps, 1 - step / steps))
    with progress("Training the demo model", steps, "batches") as advance:
        for _ in range(_EPOCHS):
            for number in torch.randperm(len(batches)).tolist():
                batch = batches[number]
                optimizer.zero_grad()
                cross_entropy(model(**batch.inputs).logits, batch.labels).backward()
                optimizer.step()
                _shrink(words, _SHRINKAGE * schedule.get_last_lr()[0])
                schedule.step()
                advance(1)


@torch.no_grad()
def _shrink(vectors: torch.Tensor, length: float) -> None:
    """Group lasso: shorten every word's vector, so that words which do not predict the outcome end at zero."""
    vectors *= (1 - length / vectors.norm(dim=1, keepdim=True).clamp(min=1e-12)).clamp(min=0)


@torch.no_grad()
def _calibrate(model: BertForSequenceClassification, batches: Sequence[_Batch]) -> None:
    """Fit a temperature and fold it into the head, so that the probabilities as shipped are the scaled ones."""
    logits = torch.cat([model(**batch.inputs).logits for batch in batches])
    labels = torch.cat([batch.labels for batch in batches])
    temperature = minimize_scalar(lambda value: cross_entropy(logits / value, labels).item(), bounds=(0.2, 5)).x
    for parameter in model.classifier.parameters():
        parameter /= float(temperature)
