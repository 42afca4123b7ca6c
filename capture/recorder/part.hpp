// One process's part of a recording: a folder with its journal and a spool for each thread.
// Ids are local to the part. The parts become one archive after the run, so nothing here needs MPI.
#pragma once

#include <otf2/otf2.h>

#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "capture/recorder/cores.hpp"
#include "capture/recorder/journal.hpp"

namespace tracewind::recorder {

// Under Auto both clocks are read, until MPI_Init or a parallel region shows how crowded the cores are.
enum class Clock : std::uint8_t { Auto, Wall, Cpu };

class Part {
 public:
  // Starts the part on first use, so that a process that uses neither MPI nor OpenMP leaves nothing behind.
  // It is never destroyed, because programs call MPI from their exit handlers.
  static Part& get() {
    static Part& part = *new Part;
    return part;
  }

  // A part that has failed stays active and only writes nothing: the other ranks count on it in MPI_Init.
  bool active() const { return state_.load(std::memory_order_relaxed) != State::Off; }
  bool recording() const { return state_.load(std::memory_order_relaxed) == State::Recording; }
  void stop() { state_ = State::Off; }

  Clock clock() const { return clock_.load(std::memory_order_relaxed); }
  // Unless the user has chosen. MPI_Init overrules what an earlier parallel region has found.
  void choose_clock(const Crowding& crowding);
  bool has_chosen_clock() const { return has_chosen_clock_; }

  // From the call of MPI_Init on.
  bool has_mpi() const { return has_mpi_; }
  void note_mpi();

  int ranks() const { return ranks_; }
  void set_ranks(int ranks) { ranks_ = ranks; }

  const std::string& folder() const { return folder_; }
  // The folder that holds the parts of all processes.
  const std::string& job_folder() const { return job_folder_; }
  // Settles a question for the whole job, without MPI: the first process's answer stands.
  bool is_first_to(const std::string& question, const std::string& answer) const;
  std::optional<std::string> answer_to(const std::string& question) const;

  void note(const Entry& entry);
  OTF2_RegionRef define_region(Entry definition);
  // Notes, once, something that the user should hear about. `archive/journal.py` has the wording.
  void warn(std::string_view code);
  // Gives up recording. The program runs on, and the capture reports the reason when it has ended.
  void fail(std::string_view reason);

 private:
  enum class State : std::uint8_t { Off, Recording, Failed };

  Part();

  Journal journal_;
  std::string job_folder_;
  std::string folder_;
  std::atomic<int> ranks_ = 1;
  std::atomic<bool> has_mpi_ = false;
  std::atomic<State> state_ = State::Off;
  std::atomic<Clock> clock_ = Clock::Auto;
  std::atomic<bool> has_chosen_clock_ = false;
  std::atomic<OTF2_RegionRef> regions_ = 0;
  std::mutex warnings_mutex_;
  std::set<std::string_view> warnings_;
};

}  // namespace tracewind::recorder
