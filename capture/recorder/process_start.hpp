// The moment at which the recorder was loaded, just before the program's own code began.
#pragma once

#include "capture/recorder/clock.hpp"

namespace tracewind::recorder {

const Reading& process_start();

}  // namespace tracewind::recorder
