"""Views of `results.json`. Nothing here touches a model."""
