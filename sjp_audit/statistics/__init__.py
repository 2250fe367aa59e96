"""Estimates and intervals on arrays that hold one entry per case."""
