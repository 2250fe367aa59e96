"""Adapters that turn each kind of model into a `Model`."""
