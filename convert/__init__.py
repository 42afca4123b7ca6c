"""Turns an OTF2 archive into a run."""
