// Encodes a job's spools as OTF2 event files, one at a time.
//
//     tracewind-encoder PLAN FOLDER
//
// The plan's nth spool becomes FOLDER/traces/n.evt. For each, a line of output gives the number of events and
// the first and last time. A last line gives the operations in the time window, and how many were dropped.
#include <otf2/otf2.h>

#include <csignal>
#include <cstdarg>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <vector>

#include "capture/encoder/event_writer.hpp"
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

void encode_spool(const Plan& plan, const std::string& path, const std::vector<bool>* kept,
                  OTF2_EvtWriter* file) {
  EventWriter writer(file, plan.has_cpu_clock);
  SpoolReader reader(path);
  while (const Item* item = reader.next()) {
    if (kept == nullptr || kept->at(item->number)) writer.add(*item);
  }
  if (!plan.is_truncated) writer.leave_open_regions();
  std::uint64_t events = 0;
  OTF2_EvtWriter_GetNumberOfEvents(file, &events);
  std::cout << events << ' ' << writer.first_ns() << ' ' << writer.last_ns() << '\n';
}

void encode(const Plan& plan, const char* folder) {
  const Trimming trimming = plan.has_time_window ? trim_to_whole_operations(plan) : Trimming{};
  OTF2_Archive* archive = open_archive(folder, plan.chunk_bytes);
  std::size_t number = 0;
  for (const RankPlan& rank : plan.ranks) {
    for (const std::string& path : rank.spools) {
      OTF2_EvtWriter* file = OTF2_Archive_GetEvtWriter(archive, number);
      encode_spool(plan, path, plan.has_time_window ? &trimming.kept[number] : nullptr, file);
      OTF2_Archive_CloseEvtWriter(archive, file);
      ++number;
    }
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
