"""Platforms of zones, hosts and links, whose routes SimGrid finds. docs/simgrid-files.md describes them."""
