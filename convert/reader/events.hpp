#pragma once

#include "convert/reader/archive.hpp"
#include "convert/reader/conversion.hpp"

namespace tracewind::convert {

// Reads every location in turn into the conversion's tables.
void read_events(Archive& archive, Conversion& conversion);

}  // namespace tracewind::convert
