"""A fictional corpus and two small models trained on it, so that the gate runs with no data and no network."""

from sjp_audit.demo.artifacts import demo_corpus, demo_model

__all__ = ["demo_corpus", "demo_model"]
