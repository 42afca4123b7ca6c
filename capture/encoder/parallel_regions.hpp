// What no single thread knows of a rank's parallel regions: who was in each, and when it ended.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace tracewind::encoder {

// For each member's number in the team, the place of its spool among the rank's. Only a run that was cut
// short has gaps in the numbers.
using Members = std::map<std::uint64_t, std::size_t>;

class ParallelRegions {
 public:
  struct Region {
    std::uint32_t team = 0;
    std::uint64_t end_ns = 0;  // 0 if it never ended
  };

  explicit ParallelRegions(const std::vector<std::string>& spools);

  const Region& at(std::uint64_t number) const { return regions_.at(number); }
  // Regions with the same members share a team.
  const std::vector<Members>& teams() const { return teams_; }
  bool has_workers() const { return has_workers_; }
  std::optional<std::uint64_t> end_elsewhere_ns(std::uint64_t region, std::uint64_t creator,
                                                std::uint64_t generation) const;

 private:
  std::vector<Region> regions_;
  std::vector<Members> teams_;
  bool has_workers_ = false;
  std::map<std::array<std::uint64_t, 3>, std::uint64_t> ends_elsewhere_ns_;
};

}  // namespace tracewind::encoder
