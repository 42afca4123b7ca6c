"""Predicts a run on a platform: scenario, plan, native engine, results."""

from .child import ENGINE, EngineKilledError, diagnose, engine_kept_loaded
from .footprint import NotEnoughMemoryError
from .method import Method
from .prediction import Prediction, check_replayable
from .scenario import SCENARIO_KEYS, Scenario, read_value
from .stock_routes import find_route, try_routes
from .stretches import Site, SiteSums

__all__ = [
    "ENGINE",
    "SCENARIO_KEYS",
    "EngineKilledError",
    "Method",
    "NotEnoughMemoryError",
    "Prediction",
    "Scenario",
    "Site",
    "SiteSums",
    "check_replayable",
    "diagnose",
    "engine_kept_loaded",
    "find_route",
    "read_value",
    "try_routes",
]
