"""Scoring on the workers of a Dask cluster. See docs/cluster.md. Only `connection` imports Dask."""
