"""Answers that outlast a run, or are shared between its workers. See docs/cache.md."""
