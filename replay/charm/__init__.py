"""Replays a Charm++ run by its dependences. docs/charm.md has the model."""
