#pragma once

#include "convert/reader/openmp/syncs.hpp"

namespace tracewind::convert {

// Writes the holdings of locks and critical sections, which a replay may grant in any order.
void link_locks(RankTasks& rank, Syncs& syncs, Conversion& conversion);

// Makes each ordered section wait for the one before it.
void link_ordered_sections(RankTasks& rank, Syncs& syncs);

}  // namespace tracewind::convert
