#include "replay/engine/network/network.hpp"

#include "replay/engine/batches/batched_network.hpp"
#include "replay/engine/network/exact_network.hpp"

namespace tracewind::replay {

std::unique_ptr<Network> make_network(Traffic& traffic, double precision) {
  if (precision == 0) return std::make_unique<ExactNetwork>(traffic);
  return std::make_unique<BatchedNetwork>(traffic, precision);
}

}  // namespace tracewind::replay
