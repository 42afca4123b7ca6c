#include "capture/encoder/queues.hpp"

namespace tracewind::encoder {
namespace {

bool is_outgoing(Record record) {
  return record == Record::Send || record == Record::Isend || record == Record::Start;
}

Queue between(Queue::Kind kind, const Team& team, std::uint64_t own, std::uint64_t peer, Record record,
              std::uint64_t tag) {
  return is_outgoing(record) ? Queue{{kind, team.id, own, peer, tag}, 2}
                             : Queue{{kind, team.id, peer, own, tag}, 2};
}

}  // namespace

std::vector<Queue> Queues::queues_of(Record record, const Fields& fields) const {
  if (record == Record::Post || record == Record::Start) {
    std::vector<Queue> queues;
    for (const std::uint64_t peer : plan_.groups.at(fields[1])) {
      queues.push_back(between(Queue::Epochs, plan_.rma_windows.at(fields[0]), rank_, peer, record, 0));
    }
    return queues;
  }
  if (record == Record::RmaCollectiveEnd) {
    const Team& team = plan_.rma_windows.at(fields[0]);
    return {{{Queue::RmaCollectives, team.id}, team.members}};
  }
  const Team& team = plan_.communicators.at(recorder::without_series(fields[0]));
  if (record == Record::CollectiveEnd || record == Record::CollectiveRequest) {
    return {{{Queue::Collectives, team.id, recorder::series_of(fields[0])}, team.members}};
  }
  return {
      between(Queue::Messages, team, team.own_number, team.first_peer_number + fields[1], record, fields[2])};
}

// A rank that sends to itself is at both ends of a queue.
std::uint64_t& Queues::length_of(const Queue& queue, Record record) {
  return lengths_[{queue.name, is_outgoing(record)}];
}

void Queues::skip(Record record, const Fields& fields, std::uint64_t count) {
  for (const Queue& queue : queues_of(record, fields)) length_of(queue, record) += count;
}

void Queues::join(Operations& operations, Operation operation, Record record, const Fields& fields) {
  for (const Queue& queue : queues_of(record, fields))
    operations.meet(operation, queue, length_of(queue, record)++);
}

}  // namespace tracewind::encoder
