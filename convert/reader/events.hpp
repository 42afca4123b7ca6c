#pragma once

#include "convert/reader/archive.hpp"
#include "convert/reader/conversion.hpp"

namespace tracewind::convert {

// Reads every location in turn into the conversion's tables. With `salvage`, a damaged file gives what it
// can.
void read_events(Archive& archive, Conversion& conversion, bool salvage);

}  // namespace tracewind::convert
