// Hands the engine's results to Python, with the links that were used numbered from 0.
#pragma once

#include <nanobind/nanobind.h>

#include "platforms/topology/fabric.hpp"
#include "replay/engine/network/bursts.hpp"
#include "replay/engine/results.hpp"

namespace tracewind::replay {

// Empties each table as it is copied. `bursts` may be null.
nanobind::dict tables_of(Results& results, TimedBursts* bursts, const platforms::Fabric& fabric);

}  // namespace tracewind::replay
