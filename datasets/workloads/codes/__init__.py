"""A module for each shipped workload, with its real program beside it."""
