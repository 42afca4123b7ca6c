// OpenCoarrays is usually linked into the program, where only the symbol table tells its functions apart.
#pragma once

#include "capture/recorder/call_site.hpp"

namespace tracewind::recorder {

bool lies_in_coarray_runtime(const CallSite& site);

}  // namespace tracewind::recorder
