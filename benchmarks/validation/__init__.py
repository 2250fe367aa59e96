"""How often the gate's verdict is wrong, on models whose truth is known. See docs/validation.md."""
