"""Cheaper ways to the same outputs of a torch network. Each changes a twin of the network, never the network itself."""
