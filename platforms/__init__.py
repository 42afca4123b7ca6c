"""Machines as SimGrid XML: reading them, placing ranks on them, and routing."""
