#include "capture/encoder/openmp_writer.hpp"

#include <iterator>
#include <limits>
#include <stdexcept>
#include <utility>

namespace tracewind::encoder {
namespace {

constexpr std::uint32_t kUndeferred = 0x08000000;  // OMPT's ompt_task_undeferred

}  // namespace

template <class Write, class... Values>
void OpenMpWriter::write_timed(Write event, Values... values) {
  timeline_.attach_cpu_time();
  timeline_.write(event, values...);
}

template <class Write>
void OpenMpWriter::write_task(Write event, std::uint64_t creator, std::uint64_t generation) {
  const Members& members = regions_.teams()[regions_.at(seat().region).team];
  const bool has_gaps = members.rbegin()->first >= members.size();
  timeline_.write(event, team(), has_gaps ? std::distance(members.begin(), members.find(creator)) : creator,
                  generation);
}

void OpenMpWriter::add(const Item& item) {
  const Record record = item.record;
  if (record == Record::Cpu || record == Record::Spill) return;
  if (record != Record::Depend && record != Record::Delay) end_creation();
  if (!is_openmp(record) || record == Record::Time || record == Record::TaskEndedElsewhere) return;

  if (record == Record::TeamBegin && item.fields[1] > 0 && !seats_.empty()) end_team_late();
  const bool is_end = record == Record::ConstructEnd || record == Record::TaskEnd;
  if (!is_end || !has_ended_earlier(item.time_ns)) {
    timeline_.write_spill(item.time_ns);
    timeline_.advance(item.time_ns);
  }
  write_record(item);
}

void OpenMpWriter::write_record(const Item& item) {
  const Fields& field = item.fields;
  switch (item.record) {
    case Record::ConstructBegin:
      timeline_.enter(field[0]);
      break;
    case Record::ConstructEnd:
      timeline_.leave();
      break;
    case Record::Reopen:
      timeline_.reopen(field[0]);
      break;
    case Record::Fork:
      OTF2_AttributeList_AddRegionRef(timeline_.attributes(), Caller, field[1]);
      write_timed(OTF2_EvtWriter_ThreadFork, OTF2_PARADIGM_OPENMP, field[0]);
      break;
    case Record::Join:
      join();
      break;
    case Record::TeamBegin:
      seats_.push_back({field[0], field[1], {{field[1], 0, timeline_.depth()}}});
      timeline_.write(OTF2_EvtWriter_ThreadTeamBegin, team());
      break;
    case Record::TeamEnd:
      end_team();
      break;
    case Record::TaskCreate:
      is_creating_ = true;
      timeline_.enter(field[0]);
      OTF2_AttributeList_AddUint32(timeline_.attributes(), TaskFlags,
                                   field[2] | (is_serial_team() ? kUndeferred : 0));
      write_task(OTF2_EvtWriter_ThreadTaskCreate, seat().member, field[1]);
      break;
    case Record::Depend:
      timeline_.write(OTF2_EvtWriter_ParameterUnsignedInt, FirstDependence + field[0], field[1]);
      break;
    case Record::TaskSwitch:
      seat().running.push_back({field[0], field[1], timeline_.depth()});
      write_switch();
      break;
    case Record::TaskSuspend:
      timeline_.forget_above(seat().running.back().depth);
      resume_beneath();
      break;
    case Record::TaskEnd:
      end_task();
      break;
    case Record::LockAcquire:
      write_timed(OTF2_EvtWriter_ThreadAcquireLock, OTF2_PARADIGM_OPENMP, field[0], field[1]);
      break;
    case Record::LockRelease:
      write_timed(OTF2_EvtWriter_ThreadReleaseLock, OTF2_PARADIGM_OPENMP, field[0], field[1]);
      break;
    default:
      break;
  }
}

OpenMpWriter::Seat& OpenMpWriter::seat() {
  if (seats_.empty()) throw std::runtime_error("a spool is damaged: it has a task outside any team");
  return seats_.back();
}

OTF2_CommRef OpenMpWriter::team() { return first_team_ + regions_.at(seat().region).team; }

// A team of one that is nested, or beside larger ones, would stay so if the program were given more threads.
bool OpenMpWriter::is_serial_team() {
  return (seats_.size() > 1 || regions_.has_workers()) &&
         regions_.teams()[regions_.at(seat().region).team].size() == 1;
}

void OpenMpWriter::join() { write_timed(OTF2_EvtWriter_ThreadJoin, OTF2_PARADIGM_OPENMP); }

void OpenMpWriter::end_team() {
  while (seat().running.size() > 1) end_task();
  timeline_.leave_above(seat().running.back().depth);
  timeline_.write(OTF2_EvtWriter_ThreadTeamEnd, team());
  seats_.pop_back();
}

// At the time of the primary thread, since a worker has no record of the end.
void OpenMpWriter::end_team_late() {
  while (has_ended_earlier(std::numeric_limits<std::uint64_t>::max())) end_task();
  timeline_.advance_unread(regions_.at(seat().region).end_ns, false);
  end_team();
}

void OpenMpWriter::end_creation() {
  if (std::exchange(is_creating_, false)) timeline_.leave();
}

// A thread may learn late that its untied task is over. If so, this moves to when another thread knew.
bool OpenMpWriter::has_ended_earlier(std::uint64_t time_ns) {
  if (seats_.empty()) return false;
  const Running& task = seat().running.back();
  const auto end_ns = regions_.end_elsewhere_ns(seat().region, task.creator, task.generation);
  if (!end_ns || *end_ns >= time_ns) return false;
  timeline_.advance_unread(*end_ns, true);
  return true;
}

void OpenMpWriter::end_task() {
  const Running& task = seat().running.back();
  timeline_.leave_above(task.depth);
  write_task(OTF2_EvtWriter_ThreadTaskComplete, task.creator, task.generation);
  resume_beneath();
}

void OpenMpWriter::resume_beneath() {
  if (seat().running.size() == 1) throw std::runtime_error("a spool is damaged: it ends a task twice");
  seat().running.pop_back();
  write_switch();
}

void OpenMpWriter::write_switch() {
  timeline_.attach_cpu_time();
  write_task(OTF2_EvtWriter_ThreadTaskSwitch, seat().running.back().creator,
             seat().running.back().generation);
}

void OpenMpWriter::finish(bool is_truncated) {
  end_creation();
  while (!seats_.empty() && (!is_truncated || regions_.at(seat().region).end_ns != 0)) {
    const bool is_primary = seat().member == 0;
    end_team_late();
    if (is_primary) join();
  }
}

}  // namespace tracewind::encoder
