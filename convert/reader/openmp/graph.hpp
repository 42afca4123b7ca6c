#pragma once

#include "convert/reader/conversion.hpp"
#include "convert/reader/openmp/rank_tasks.hpp"

namespace tracewind::convert {

// Writes all rows of openmp/rows.hpp for a rank whose threads have been read.
void write_graph(RankTasks& rank, Conversion& conversion);

}  // namespace tracewind::convert
