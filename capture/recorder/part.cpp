#include "capture/recorder/part.hpp"

#include <otf2/OTF2_Pthread_Locks.h>
#include <pthread.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "capture/recorder/clock.hpp"
#include "capture/recorder/event_buffer.hpp"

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
  return Entry("process")
      .text("host", system.nodename)
      .number("epoch_ns", read_ns(CLOCK_REALTIME) - wall_ns())
      .number("chunk_bytes", kChunkBytes);
}

// A launcher's exit status does not tell a rank that failed from one that left without MPI_Finalize.
void note_exit(int status, void* /*unused*/) { Part::get().note(Entry("exit").number("status", status)); }

}  // namespace

Part::Part() : clock_(requested_clock()) {
  const char* parts = std::getenv("TRACEWIND_PARTS");
  if (parts == nullptr) return;

  state_ = State::Recording;
  std::string folder = std::string(parts) + "/XXXXXX";
  if (mkdtemp(folder.data()) == nullptr || !journal_.create(folder + "/journal")) {
    fail(std::string(parts) + ": " + std::strerror(errno));
    return;
  }
  note(describe_process());
  open_archive(folder);
  on_exit(note_exit, nullptr);
  pthread_atfork(nullptr, nullptr, [] { get().stop(); });  // a child must not write to its parent's files
}

void Part::open_archive(const std::string& folder) {
  archive_ = OTF2_Archive_Open(folder.c_str(), "traces", OTF2_FILEMODE_WRITE, kChunkBytes,
                               OTF2_CHUNK_SIZE_MIN, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
  if (archive_ == nullptr) {
    fail("libotf2 cannot open an archive");
    return;
  }
  check(use_event_buffers(archive_));
  check(OTF2_Archive_SetSerialCollectiveCallbacks(archive_));
  check(OTF2_Pthread_Archive_SetLockingCallbacks(archive_, nullptr));
  check(OTF2_Archive_OpenEvtFiles(archive_));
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
