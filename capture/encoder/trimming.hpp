// Makes the ranks' time windows fit together: a message, collective or epoch that any window cuts is dropped.
#pragma once

#include <cstddef>
#include <vector>

#include "capture/encoder/plan.hpp"

namespace tracewind::encoder {

struct Trimming {
  // For each spool of the plan, in order, whether to keep each of its records.
  std::vector<std::vector<bool>> kept;
  // Sends, and single ranks' parts in collectives and one-sided operations.
  std::size_t operations = 0;
  std::size_t dropped_operations = 0;
};

Trimming trim_to_whole_operations(const Plan& plan);

}  // namespace tracewind::encoder
