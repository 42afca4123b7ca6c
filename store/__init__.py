"""The schema, runs on disk and the DuckDB session; also the base error and units."""
