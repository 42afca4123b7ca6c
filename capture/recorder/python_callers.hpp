// The Python function that is calling mpi4py, from the interpreter that the process has loaded.
#pragma once

#include <otf2/otf2.h>

#include <map>
#include <optional>
#include <utility>

#include "capture/recorder/part.hpp"

namespace tracewind::recorder {

class PythonCallers {
 public:
  explicit PythonCallers(Part& part) : part_(part) {}

  // Nothing if no Python code is running, as when mpi4py finalizes MPI at exit.
  std::optional<OTF2_RegionRef> current();

 private:
  OTF2_RegionRef region_of(void* frame);

  Part& part_;
  std::map<std::pair<void*, int>, OTF2_RegionRef> by_code_and_line_;
};

}  // namespace tracewind::recorder
