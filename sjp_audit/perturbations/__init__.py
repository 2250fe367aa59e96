"""Cases in, edits out. Nothing here calls a model."""
