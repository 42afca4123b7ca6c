// Encodes a job's spools as OTF2 event files, one at a time.
//
//     tracewind-encoder PLAN FOLDER
//
// The plan's nth spool becomes FOLDER/traces/n.evt. For each, a line of output gives the number of events and
// the first and last time. After a rank's spools, a line lists its thread teams, each as its size and its
// members' spools, and ends in 0. A last line gives the operations in the time window, and how many were
// dropped.
#include <otf2/otf2.h>

#include <csignal>
#include <cstdarg>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <vector>

#include "capture/encoder/event_writer.hpp"
#include "capture/encoder/openmp_writer.hpp"
#include "capture/encoder/plan.hpp"
#include "capture/encoder/spool_reader.hpp"
#include "capture/encoder/trimming.hpp"

namespace tracewind::encoder {
namespace {

// After a failed write, libotf2 3.0 goes on to use memory that it has freed, so it is not returned to.
OTF2_ErrorCode end_on_error(void*, const char*, std::uint64_t, const char*, OTF2_ErrorCode error, const char*,
                            va_list) {
  if (error <= OTF2_SUCCESS) return error;
  std::cerr << OTF2_Error_GetDescription(error) << '\n';
  std::_Exit(EXIT_FAILURE);
}

// The archive is never closed: only its event files are wanted.
OTF2_Archive* open_archive(const char* folder, std::uint64_t chunk_bytes) {
  static constexpr OTF2_FlushCallbacks kAlwaysFlush = {
      [](void*, OTF2_FileType, OTF2_LocationRef, void*, bool) -> OTF2_FlushType { return OTF2_FLUSH; },
      nullptr};
  OTF2_Error_RegisterCallback(end_on_error, nullptr);
  OTF2_Archive* archive = OTF2_Archive_Open(folder, "traces", OTF2_FILEMODE_WRITE, chunk_bytes,
                                            OTF2_CHUNK_SIZE_MIN, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
  OTF2_Archive_SetFlushCallbacks(archive, &kAlwaysFlush, nullptr);
  OTF2_Archive_SetSerialCollectiveCallbacks(archive);
  OTF2_Archive_OpenEvtFiles(archive);
  return archive;
}

void write_program_start(const ProgramStart& start, Timeline& timeline) {
  if (start.time_ns == 0) return;
  timeline.start_at(start.time_ns, start.cpu_ns);
  timeline.enter(start.region);
  timeline.leave();
}

void encode_spool(const Plan& plan, const std::string& path, const std::vector<bool>* kept,
                  Timeline& timeline, OpenMpWriter openmp) {
  EventWriter calls(timeline);
  SpoolReader reader(path);
  while (const Item* item = reader.next()) {
    if (kept != nullptr && !kept->at(item->number)) continue;
    if (plan.has_openmp) openmp.add(*item);
    calls.add(*item);
  }
  openmp.finish(plan.is_truncated);
  if (!plan.is_truncated) timeline.leave_above(0);
}

void print_teams(const ParallelRegions& regions) {
  for (const Members& team : regions.teams()) {
    std::cout << team.size() << ' ';
    for (const auto& [member, spool] : team) std::cout << spool << ' ';
  }
  std::cout << "0\n";
}

void encode(const Plan& plan, const char* folder) {
  const Trimming trimming = plan.has_time_window ? trim_to_whole_operations(plan) : Trimming{};
  OTF2_Archive* archive = open_archive(folder, plan.chunk_bytes);
  std::size_t number = 0;
  for (const RankPlan& rank : plan.ranks) {
    const ParallelRegions regions(plan.has_openmp ? rank.spools : std::vector<std::string>());
    for (const std::string& path : rank.spools) {
      OTF2_EvtWriter* file = OTF2_Archive_GetEvtWriter(archive, number);
      Timeline timeline(file, plan.has_cpu_clock);
      if (path == rank.spools.front()) write_program_start(rank.start, timeline);
      encode_spool(plan, path, plan.has_time_window ? &trimming.kept[number] : nullptr, timeline,
                   OpenMpWriter(timeline, regions, rank.first_thread_team));
      std::uint64_t events = 0;
      OTF2_EvtWriter_GetNumberOfEvents(file, &events);
      std::cout << events << ' ' << timeline.first_ns() << ' ' << timeline.now_ns() << '\n';
      OTF2_Archive_CloseEvtWriter(archive, file);
      ++number;
    }
    print_teams(regions);
  }
  std::cout << trimming.operations << ' ' << trimming.dropped_operations << '\n';
}

}  // namespace
}  // namespace tracewind::encoder

int main(int count, char** arguments) {
  if (count != 3) return EXIT_FAILURE;
  std::signal(SIGXFSZ, SIG_IGN);  // a failed write has the better message
  try {
    std::ifstream words(arguments[1]);
    tracewind::encoder::encode(tracewind::encoder::read_plan(words), arguments[2]);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
