// Where a call came from, as a file and an address in it. Names are looked up after the run.
#pragma once

#include "capture/recorder/journal.hpp"

namespace tracewind::recorder {

Entry describe_call_site(const void* return_address);

}  // namespace tracewind::recorder
