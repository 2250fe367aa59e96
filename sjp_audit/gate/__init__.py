"""Policy, findings and verdict."""
