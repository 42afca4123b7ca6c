#include "capture/encoder/plan.hpp"

#include <stdexcept>

namespace tracewind::encoder {

static std::istream& operator>>(std::istream& words, Team& team) {
  return words >> team.id >> team.members >> team.own_number >> team.first_peer_number;
}

template <class Item>
static std::istream& operator>>(std::istream& words, std::vector<Item>& items) {
  std::size_t count = 0;
  words >> count;
  items.resize(count);
  for (Item& item : items) words >> item;
  return words;
}

static std::istream& operator>>(std::istream& words, RankPlan& rank) {
  words >> rank.spools >> rank.start.time_ns >> rank.start.cpu_ns >> rank.start.region;
  return words >> rank.first_thread_team >> rank.communicators >> rank.rma_windows >> rank.groups;
}

Plan read_plan(std::istream& words) {
  Plan plan;
  words >> plan.chunk_bytes >> plan.has_cpu_clock >> plan.is_truncated >> plan.has_time_window;
  words >> plan.has_openmp >> plan.ranks;
  if (!words) throw std::runtime_error("the encoder's plan was cut short");
  return plan;
}

}  // namespace tracewind::encoder
