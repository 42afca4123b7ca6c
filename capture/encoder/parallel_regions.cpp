#include "capture/encoder/parallel_regions.hpp"

#include <tuple>

#include "capture/encoder/spool_reader.hpp"

namespace tracewind::encoder {
namespace {

// Sets of members, each made of an earlier one and one more, so that a region needs one number however large
// its team is. Set 0 is empty.
class Rosters {
 public:
  std::uint32_t with(std::uint32_t roster, std::uint64_t member, std::size_t spool) {
    const auto [found, is_new] = numbers_.try_emplace({roster, member, spool}, steps_.size());
    if (is_new) steps_.push_back(found->first);
    return found->second;
  }

  Members members(std::uint32_t roster) const {
    Members members;
    while (roster != 0) {
      const auto [rest, member, spool] = steps_[roster];
      members[member] = spool;
      roster = rest;
    }
    return members;
  }

 private:
  using Step = std::tuple<std::uint32_t, std::uint64_t, std::size_t>;

  std::vector<Step> steps_ = {{}};
  std::map<Step, std::uint32_t> numbers_;
};

}  // namespace

ParallelRegions::ParallelRegions(const std::vector<std::string>& spools) {
  Rosters rosters;
  for (std::size_t spool = 0; spool < spools.size(); ++spool) {
    SpoolReader reader(spools[spool]);
    while (const Item* item = reader.next()) {
      const Fields& field = item->fields;
      if (item->record == Record::TeamBegin) {
        if (field[0] >= regions_.size()) regions_.resize(field[0] + 1);
        regions_[field[0]].team = rosters.with(regions_[field[0]].team, field[1], spool);
        has_workers_ |= field[1] > 0;
      } else if (item->record == Record::TeamEnd) {
        regions_.at(field[0]).end_ns = item->time_ns;
      } else if (item->record == Record::TaskEndedElsewhere) {
        ends_elsewhere_ns_[{field[0], field[1], field[2]}] = item->time_ns;
      }
    }
  }

  std::map<std::uint32_t, std::uint32_t> team_of_roster;
  for (Region& region : regions_) {
    if (region.team == 0) continue;
    const auto [found, is_new] = team_of_roster.try_emplace(region.team, teams_.size());
    if (is_new) teams_.push_back(rosters.members(region.team));
    region.team = found->second;
  }
}

std::optional<std::uint64_t> ParallelRegions::end_elsewhere_ns(std::uint64_t region, std::uint64_t creator,
                                                               std::uint64_t generation) const {
  const auto found = ends_elsewhere_ns_.find({region, creator, generation});
  return found != ends_elsewhere_ns_.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace tracewind::encoder
