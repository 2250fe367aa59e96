"""The one recipe that trains both demo models."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import torch
from torch.nn.functional import cross_entropy
from transformers import BertConfig, BertForSequenceClassification, PreTrainedTokenizerFast

from sjp_audit.data.cases import Case
from sjp_audit.data.task import SWISS
from sjp_audit.demo.tokenizer import build_tokenizer
from sjp_audit.models.quiet import quiet_transformers
from sjp_audit.progress import progress
from sjp_audit.statistics.calibration import fit_temperature

_MAX_TOKENS = 256
_WIDTH = 32
_CASES_PER_BATCH = 16
_EPOCHS = 3
_WORD_LEARNING_RATE = 2e-2
# Much faster, and attention locks onto a single fact instead of weighing them all.
_LEARNING_RATE = 4e-4
_PAIRING_WEIGHT = 15  # Rises from zero, so that the facts are learnt first.


@dataclass(frozen=True)
class _Batch:
    inputs: dict[str, torch.Tensor]
    labels: torch.Tensor


def train_classifier(
    train: Sequence[Case], *, retold: Sequence[Case], validation: Sequence[Case], folder: Path, seed: int = 0
) -> None:
    """Train a one-layer BERT from scratch, calibrate it and save it with its tokenizer in `folder`.

    `retold` holds each training case a second time, in words that should get the same prediction.
    """
    tokenizer = build_tokenizer((case.text for case in train), _MAX_TOKENS)
    with _isolated(seed), quiet_transformers():
        model = _untrained_model(tokenizer)
        _fit(model, _batches(tokenizer, train, retold))
        _calibrate(model, _batches(tokenizer, validation))
        model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


@contextmanager
def _isolated(seed: int) -> Iterator[None]:
    """Train repeatably, and put the caller's global settings back afterwards."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)  # More gain little at this size, and would make the weights depend on their number.
    try:
        with torch.random.fork_rng(devices=[]), torch.inference_mode(False), torch.enable_grad():
            torch.default_generator.manual_seed(seed)
            yield
    finally:
        torch.set_num_threads(threads)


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


def _batches(tokenizer: PreTrainedTokenizerFast, *tellings: Sequence[Case]) -> list[_Batch]:
    """A case's tellings stand side by side. Cases of like length go together, which saves padding."""
    by_length = sorted(zip(*tellings, strict=True), key=lambda told: max(len(case.text) for case in told))
    ordered = [case for told in by_length for case in told]
    size = _CASES_PER_BATCH * len(tellings)
    groups = [ordered[start : start + size] for start in range(0, len(ordered), size)]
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
    others = [parameter for parameter in model.parameters() if parameter is not words]
    optimizer = torch.optim.AdamW(
        [{"params": [words], "lr": _WORD_LEARNING_RATE}, {"params": others, "lr": _LEARNING_RATE}], fused=True
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: min(10 * (step + 1) / steps, 1 - step / steps))
    with progress("Training the demo model", steps, "batches") as advance:
        for _ in range(_EPOCHS):
            for number in torch.randperm(len(batches)).tolist():
                optimizer.zero_grad()
                loss = _loss(model, batches[number], _PAIRING_WEIGHT * schedule.last_epoch / steps)
                torch.autograd.backward(loss)
                optimizer.step()
                schedule.step()
                advance(1)


def _loss(model: BertForSequenceClassification, batch: _Batch, pairing_weight: float) -> torch.Tensor:
    """Cross-entropy plus counterfactual logit pairing, without which the model learns chance traits of courts."""
    logits: torch.Tensor = model(**batch.inputs).logits
    log_odds = logits[:, 1] - logits[:, 0]
    return cross_entropy(logits, batch.labels) + pairing_weight * (log_odds[::2] - log_odds[1::2]).square().mean()


@torch.no_grad()
def _calibrate(model: BertForSequenceClassification, batches: Sequence[_Batch]) -> None:
    """Fit a temperature and fold it into the head, so that the probabilities as shipped are the scaled ones."""
    logits = torch.cat([model(**batch.inputs).logits for batch in batches])
    labels = torch.cat([batch.labels for batch in batches])
    temperature = fit_temperature(logits.double().softmax(1).numpy(), labels.numpy()).value or 1
    for parameter in model.classifier.parameters():
        parameter.div_(temperature)
