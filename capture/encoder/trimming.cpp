#include "capture/encoder/trimming.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <tuple>
#include <unordered_map>
#include <unordered_set>

#include "capture/encoder/operations.hpp"
#include "capture/encoder/queues.hpp"
#include "capture/encoder/spool_reader.hpp"

namespace tracewind::encoder {
namespace {

constexpr Operation kWhole = Operations::kWhole;
constexpr Operation kCut = Operations::kCut;
constexpr std::uint64_t kAllTargets = 0xffff'ffff;

// A record is kept if both are whole. Only what lies between two fences needs the second.
struct Needs {
  Operation first = kWhole;
  Operation second = kWhole;
};

struct Entry {
  Item item;
  Needs* needs;
};

bool comes_first(const Entry& one, const Entry& other) {
  return std::tie(one.item.time_ns, one.item.number) < std::tie(other.item.time_ns, other.item.number);
}

bool belongs_to_next(Record record) {
  return record >= Record::CollectiveBegin && record <= Record::WinDestroy;
}

bool is_traffic(Record record) {
  return record == Record::Send || record == Record::Isend || record == Record::CollectiveEnd ||
         record == Record::CollectiveRequest || (record >= Record::Put && record <= Record::Atomic);
}

// Follows one rank's records, of all its threads in the order of their calls, and says what each needs.
class RankOperations {
 public:
  RankOperations(Operations& operations, const RankPlan& plan, std::uint64_t rank)
      : operations_(operations), queues_(plan, rank) {}

  void follow(const std::vector<Entry>& entries) {
    count_earlier(entries);
    for (const auto& [item, needs] : entries) {
      if (item.record >= Record::RmaCollectiveEnd && item.record <= Record::Flush) {
        follow_one_sided(item, *needs);
      } else if (item.record == Record::Probed) {
        needs->first = kCut;
        probes_[channel_of(item)].push_back(needs);
      } else {
        needs->first = follow_two_sided(item);
      }
    }
  }

 private:
  // What an epoch is known by: its window, the record that opens it, and for a lock its target.
  using Epoch = std::tuple<std::uint64_t, Record, std::uint64_t>;

  using Channel = std::array<std::uint64_t, 3>;

  static Channel channel_of(const Item& item) { return {item.fields[0], item.fields[1], item.fields[2]}; }

  // Receives match in the order of posting, so one from before the window comes first whenever it ends.
  void count_earlier(const std::vector<Entry>& entries) {
    std::unordered_set<std::uint64_t> posted;
    for (const auto& [item, needs] : entries) {
      const Fields& field = item.fields;
      if (item.record == Record::Skipped) queues_.skip(static_cast<Record>(field[3]), field, field[4]);
      if (item.record == Record::IrecvRequest) posted.insert(field[0]);
      if (item.record == Record::Irecv || item.record == Record::LateIrecv) arrivals_[field[4]] = &item;
    }
    for (const auto& [request, arrival] : arrivals_) {
      if (posted.count(request) == 0) queues_.skip(Record::Irecv, arrival->fields, 1);
    }
  }

  Operation begin(const Item& item) {
    const Operation operation = operations_.begin();
    queues_.join(operations_, operation, item.record, item.fields);
    return operation;
  }

  // What a probe found is kept only with the receive that takes it, or it would seem to be a later message.
  Operation post(const Item& arrival) {
    const Operation receive = begin(arrival);
    if (const auto probes = probes_.extract(channel_of(arrival))) {
      for (Needs* probe : probes.mapped()) probe->first = receive;
    }
    return receive;
  }

  Operation finish(Operation operation) {
    operations_.finish(operation);
    return operation;
  }

  template <class Open, class Key>
  Operation finish(Open& open, const Key& key) {
    const auto found = open.extract(key);
    return found ? finish(found.mapped()) : kCut;
  }

  Operation follow_two_sided(const Item& item) {
    const Fields& field = item.fields;
    switch (item.record) {
      case Record::Recv:
        return finish(post(item));
      case Record::Send:
      case Record::CollectiveEnd:
        return finish(begin(item));
      case Record::Isend:
        return requests_[field[4]] = begin(item);
      case Record::CollectiveRequest:
        return requests_[field[1]] = begin(item);
      case Record::IrecvRequest: {
        const auto arrival = arrivals_.find(field[0]);
        return requests_[field[0]] =
                   arrival != arrivals_.end() ? post(*arrival->second) : operations_.begin();
      }
      case Record::IsendComplete:
      case Record::Cancelled:
      case Record::Freed:
        return finish(requests_, field[0]);
      case Record::Irecv:
        return finish(requests_, field[4]);
      case Record::CollectiveComplete:
        return finish(requests_, field[6]);
      default:
        return kWhole;
    }
  }

  // An access shares the fate of what completes it. Flushes and waits do that even in a cut epoch, or a
  // program that locks once for its whole run would lose all its traffic.
  void follow_one_sided(const Item& item, Needs& needs) {
    const std::uint64_t window = item.fields[0];
    const std::uint64_t target = item.fields[1];
    switch (item.record) {
      case Record::RmaCollectiveEnd: {
        needs.first = finish(begin(item));
        Operation& previous = fences_.try_emplace(window, kCut).first->second;
        complete(window, kAllTargets, {needs.first, std::exchange(previous, needs.first)});
        break;
      }
      case Record::Post:
      case Record::Start:
        needs.first = epochs_[{window, item.record, 0}] = begin(item);
        break;
      case Record::Wait:
        needs.first = finish(epochs_, Epoch(window, Record::Post, 0));
        break;
      case Record::Complete:
        needs.first = finish(epochs_, Epoch(window, Record::Start, 0));
        complete(window, kAllTargets, needs);
        break;
      case Record::Lock:
        needs.first = epochs_[{window, Record::Lock, target}] = operations_.begin();
        break;
      case Record::Unlock:
        needs.first = finish(epochs_, Epoch(window, Record::Lock, target));
        complete(window, target, needs);
        break;
      case Record::Flush:
        complete(window, target, {});
        break;
      case Record::RmaComplete:
        complete_request(item.fields[1], needs);
        break;
      default:
        needs.first = kCut;
        accesses_[item.fields[2]] = &needs;
        incomplete_[window][target].push_back(&needs);
    }
  }

  void complete(std::uint64_t window, std::uint64_t target, const Needs& completion) {
    auto& by_target = incomplete_[window];
    const auto [first, last] =
        target == kAllTargets ? std::pair(by_target.begin(), by_target.end()) : by_target.equal_range(target);
    for (auto accesses = first; accesses != last; ++accesses) {
      for (Needs* access : accesses->second) {
        if (access->first == kCut) *access = completion;
      }
    }
    by_target.erase(first, last);
  }

  void complete_request(std::uint64_t request, Needs& completion) {
    if (const auto access = accesses_.extract(request)) {
      *access.mapped() = {};
    } else {
      completion.first = kCut;
    }
  }

  Operations& operations_;
  Queues queues_;
  std::unordered_map<std::uint64_t, const Item*> arrivals_;  // by request, like the next two
  std::unordered_map<std::uint64_t, Operation> requests_;
  std::unordered_map<std::uint64_t, Needs*> accesses_;
  std::map<Channel, std::vector<Needs*>> probes_;
  std::map<Epoch, Operation> epochs_;
  std::map<std::uint64_t, Operation> fences_;  // each window's latest
  std::map<std::uint64_t, std::map<std::uint64_t, std::vector<Needs*>>> incomplete_;
};

struct SpoolNeeds {
  std::vector<Record> records;
  std::deque<Needs> needs;  // which keeps its items in place as it grows
};

void read_entries(const std::string& path, SpoolNeeds& spool, std::vector<Entry>& entries) {
  SpoolReader reader(path);
  while (const Item* item = reader.next()) {
    spool.records.push_back(item->record);
    Needs& needs = spool.needs.emplace_back();
    if (item->record >= Record::Send && !belongs_to_next(item->record)) entries.push_back({*item, &needs});
  }
}

std::vector<bool> decide(const SpoolNeeds& spool, Operations& operations, Trimming& trimming) {
  std::vector<bool> kept(spool.records.size(), true);
  bool keeps_next = true;
  for (std::size_t index = kept.size(); index-- > 0;) {
    const Record record = spool.records[index];
    if (record < Record::Send) continue;
    const Needs& needs = spool.needs[index];
    if (!belongs_to_next(record))
      keeps_next = operations.is_whole(needs.first) && operations.is_whole(needs.second);
    kept[index] = keeps_next;
    if (!is_traffic(record)) continue;
    ++trimming.operations;
    if (!keeps_next) ++trimming.dropped_operations;
  }
  return kept;
}

}  // namespace

Trimming trim_to_whole_operations(const Plan& plan) {
  Operations operations;
  std::deque<SpoolNeeds> spools;
  for (std::size_t rank = 0; rank < plan.ranks.size(); ++rank) {
    std::vector<Entry> entries;
    for (const std::string& path : plan.ranks[rank].spools)
      read_entries(path, spools.emplace_back(), entries);
    std::sort(entries.begin(), entries.end(), comes_first);
    RankOperations(operations, plan.ranks[rank], rank).follow(entries);
  }
  operations.close();

  Trimming trimming;
  for (const SpoolNeeds& spool : spools) trimming.kept.push_back(decide(spool, operations, trimming));
  return trimming;
}

}  // namespace tracewind::encoder
