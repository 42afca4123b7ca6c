"""Predicts a run on a platform: scenario, plan, native engine, results."""
