"""Choosing the adapter for a network's folder, file or hub id."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from sjp_audit.errors import ModelError
from sjp_audit.models import checkpoint
from sjp_audit.models.base import Model, ModelOptions
from sjp_audit.models.card import read_card
from sjp_audit.models.hierarchical import authors
from sjp_audit.models.hierarchical.adapter import HierarchicalModel
from sjp_audit.models.hierarchical.blocks import block_reader
from sjp_audit.models.hierarchical.network import HierarchicalConfig
from sjp_audit.models.onnx_graph import OnnxModel
from sjp_audit.models.reading import Splitter
from sjp_audit.models.transformer import TransformerModel
from sjp_audit.models.windowed import choose_reading


def load_network(name: str, options: ModelOptions, sentences: Splitter) -> Model:
    path = checkpoint.locate_classifier(name, allow_pickle=options.allow_pickle)
    if path.is_file():
        return OnnxModel(path, options, sentences)
    with ThreadPoolExecutor(1) as pool:  # Hashing a gigabyte takes a second, which the other core can spend.
        digest = pool.submit(checkpoint.digest, path)
        kind, model = _from_folder(path, options, sentences)
    model.provenance = {"kind": kind, "sha256": digest.result()} | model.provenance
    return model


def _from_folder(folder: Path, options: ModelOptions, sentences: Splitter) -> tuple[str, Model]:
    card, allow_pickle = read_card(folder), options.allow_pickle
    if card.kind != "transformer":
        raise ModelError(f"A {card.kind} model cannot be named by its hub id. Download it whole, and give its folder.")
    config = checkpoint.read_config(folder)
    is_ours = isinstance(config, HierarchicalConfig)
    if not is_ours and authors.is_by_the_authors(folder, config, allow_pickle=allow_pickle):
        network, tokenizer = authors.load(folder, config, allow_pickle=allow_pickle)
        model = authors.AuthorsModel(network, tokenizer, card, options)
        return f"hierarchical {config.model_type}, from the code of Niklaus et al.", model
    network, tokenizer = checkpoint.load(folder, allow_pickle=allow_pickle)
    if is_ours:
        kind = f"hierarchical {config.encoder_config.model_type}"
        return kind, HierarchicalModel(network, block_reader(tokenizer, config), card, options)
    strategy, reader = choose_reading(network, tokenizer, card, options, sentences)
    return type(network).__name__, TransformerModel(network, strategy, reader, card, options)
