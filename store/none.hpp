#pragma once

namespace tracewind {

// An absent id, rank or time. It becomes a null in the stored tables.
constexpr int kNone = -1;

}  // namespace tracewind
