"""The public Python face of Tracewind."""
