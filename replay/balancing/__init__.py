"""Load balancing of ranks among nodes, or of chares among processors. docs/balancing.md has the model."""
