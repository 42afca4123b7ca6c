"""Predicts a run on a platform: scenario, plan, native engine, results."""

from .child import ENGINE, diagnose
from .prediction import Prediction, check_replayable
from .scenario import Scenario
from .stock_routes import find_route, try_routes

__all__ = ["ENGINE", "Prediction", "Scenario", "check_replayable", "diagnose", "find_route", "try_routes"]
