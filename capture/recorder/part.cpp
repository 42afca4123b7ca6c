#include "capture/recorder/part.hpp"

#include <pthread.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "capture/recorder/clock.hpp"
#include "capture/recorder/process_start.hpp"
#include "capture/recorder/spool_format.hpp"

namespace tracewind::recorder {
namespace {

Clock requested_clock() {
  const char* setting = std::getenv("TRACEWIND_CLOCK");
  const std::string_view name = setting != nullptr ? setting : "auto";
  if (name == "wall") return Clock::Wall;
  return name == "cpu" ? Clock::Cpu : Clock::Auto;
}

Entry describe_process() {
  utsname system{};
  uname(&system);
  const char* openmp = std::getenv("TRACEWIND_OPENMP");
  return Entry("process")
      .text("openmp", openmp != nullptr ? openmp : "")
      .text("host", system.nodename)
      .number("epoch_ns", read_ns(CLOCK_REALTIME) - wall_ns())
      .number("start_ns", process_start().wall_ns)
      .number("start_cpu_ns", process_start().cpu_ns)
      .number("spool_version", kSpoolVersion);
}

// A launcher's exit status does not tell a rank that failed from one that left without MPI_Finalize.
void note_exit(int status, void* /*unused*/) { Part::get().note(Entry("exit").number("status", status)); }

}  // namespace

Part::Part() : clock_(requested_clock()) {
  const char* parts = std::getenv("TRACEWIND_PARTS");
  if (parts == nullptr) return;

  state_ = State::Recording;
  job_folder_ = parts;
  folder_ = job_folder_ + "/XXXXXX";
  if (mkdtemp(folder_.data()) == nullptr || !journal_.create(folder_ + "/journal")) {
    fail(std::string(parts) + ": " + std::strerror(errno));
    return;
  }
  note(describe_process());
  on_exit(note_exit, nullptr);
  pthread_atfork(nullptr, nullptr, [] { get().stop(); });  // a child must not write to its parent's files
}

void Part::choose_clock(const Crowding& crowding) {
  if (requested_clock() == Clock::Auto) clock_ = crowding.excess() > 0 ? Clock::Cpu : Clock::Wall;
  has_chosen_clock_ = true;
  note(Entry("clock")
           .text("name", clock_ == Clock::Cpu ? "cpu" : "wall")
           .number("crowded_threads", crowding.threads)
           .number("crowded_cores", crowding.cores)
           .json("counts_teams", crowding.counts_teams ? "true" : "false"));
}

void Part::note_mpi() {
  has_mpi_ = true;
  note(Entry("mpi"));
}

// A symbolic link comes into being together with its text, on network file systems too.
bool Part::is_first_to(const std::string& question, const std::string& answer) const {
  return symlink(answer.c_str(), (job_folder_ + '/' + question).c_str()) == 0 || errno != EEXIST;
}

std::optional<std::string> Part::answer_to(const std::string& question) const {
  std::array<char, 64> answer{};
  const ssize_t length = readlink((job_folder_ + '/' + question).c_str(), answer.data(), answer.size());
  return length > 0 ? std::optional(std::string(answer.data(), length)) : std::nullopt;
}

void Part::note(const Entry& entry) {
  if (recording() && !journal_.append(entry)) fail(std::strerror(errno));
}

OTF2_RegionRef Part::define_region(Entry definition) {
  const OTF2_RegionRef id = regions_++;
  note(definition.number("id", id));
  return id;
}

void Part::warn(std::string_view code) {
  const std::lock_guard lock(warnings_mutex_);
  if (warnings_.insert(code).second) note(Entry("warning").text("code", code));
}

void Part::fail(std::string_view reason) {
  State expected = State::Recording;
  if (!state_.compare_exchange_strong(expected, State::Failed)) return;
  if (!journal_.append(Entry("failure").text("reason", reason))) {
    std::fprintf(stderr, "Tracewind stopped recording: %s\n", std::string(reason).c_str());
  }
}

}  // namespace tracewind::recorder
