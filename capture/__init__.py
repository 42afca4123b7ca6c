"""Launches a program and leaves an OTF2 archive."""
