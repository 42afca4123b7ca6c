#include "convert/reader/openmp/locks.hpp"

#include <algorithm>
#include <tuple>
#include <vector>

namespace tracewind::convert {
namespace {

bool is_earlier(const Holding& a, const Holding& b) {
  return std::tie(a.lock, a.order) < std::tie(b.lock, b.order);
}

// One that is never released is held to the end of its task.
void pair_releases(RankTasks& rank) {
  std::sort(rank.releases.begin(), rank.releases.end(), is_earlier);
  for (Holding& holding : rank.acquisitions) {
    const auto [first, end] =
        std::equal_range(rank.releases.begin(), rank.releases.end(), holding, is_earlier);
    for (auto release = first; release != end; ++release) {
      if (release->task == holding.task) keep_later(holding.released, release->released);
    }
    if (first != end && !holding.released.is_known()) holding.released = first->released;
    if (!holding.released.is_known()) holding.released = rank.tasks[holding.task].last;
  }
}

// A task that takes a nestable lock again has it already.
bool is_nested(const Holding& inner, const Holding& outer) {
  return inner.task == outer.task &&
         (inner.order == outer.order || inner.acquired.time_ns < outer.released.time_ns);
}

}  // namespace

void link_locks(RankTasks& rank, Syncs& syncs, Conversion& conversion) {
  std::stable_sort(rank.acquisitions.begin(), rank.acquisitions.end(), is_earlier);
  pair_releases(rank);
  const Holding* previous = nullptr;
  for (const Holding& holding : rank.acquisitions) {
    if (previous == nullptr || previous->lock != holding.lock) {
      ++conversion.locks;
    } else if (is_nested(holding, *previous)) {
      continue;
    } else {
      syncs.blame(holding.acquired, previous->released);
    }
    conversion.tables.locks.add({conversion.locks - 1, holding.acquired.position, holding.released.position});
    previous = &holding;
  }
}

void link_ordered_sections(RankTasks& rank, Syncs& syncs) {
  std::vector<Holding>& sections = rank.ordered_sections;
  std::stable_sort(sections.begin(), sections.end(), [](const Holding& a, const Holding& b) {
    return std::tie(a.lock, a.acquired.time_ns, a.order) < std::tie(b.lock, b.acquired.time_ns, b.order);
  });
  for (size_t nth = 1; nth < sections.size(); ++nth) {
    const Holding& previous = sections[nth - 1];
    const Holding& section = sections[nth];
    // Two that overlap are of different loops, which share a name.
    if (previous.lock != section.lock || previous.task == section.task || !previous.released.is_known() ||
        previous.released.time_ns > section.acquired.time_ns)
      continue;
    const SyncId sync = syncs.add();
    syncs.input(sync, previous.released);
    syncs.wait(sync, section.acquired, WaitKind::kOrdered);
  }
}

}  // namespace tracewind::convert
