// An open OTF2 archive. Given a cut file, libotf2 drops events in silence or never stops; this refuses it by
// name.
#pragma once

#include <otf2/otf2.h>

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <string>

#include "convert/reader/file_ending.hpp"
#include "convert/reader/limits.hpp"

namespace tracewind::convert {

class Archive {
 public:
  explicit Archive(const std::filesystem::path& anchor);

  std::map<std::string, std::string> properties() const;
  std::string creator() const;

  void read_definitions(const OTF2_GlobalDefReaderCallbacks* callbacks, void* receiver);

  // Loads a location's id mappings and clock offsets. Without them its events have wrong ids and times.
  void read_local_definitions(OTF2_LocationRef location);

  // How many events a whole file holds, by its own account.
  uint64_t count_events(OTF2_LocationRef location) const;
  // How many events can be trusted in a file that may be cut or damaged.
  uint64_t count_sound_events(OTF2_LocationRef location);

  // Delivers a location's first `count` events, unless a callback interrupts.
  // Only one location is open at a time, so descriptors and memory do not grow with their number.
  void read_events(OTF2_LocationRef location, const OTF2_EvtReaderCallbacks* callbacks, void* receiver,
                   uint64_t count);

  std::filesystem::path global_definition_file() const {
    return std::filesystem::path(anchor_).replace_extension(".def");
  }
  std::filesystem::path event_file(OTF2_LocationRef location) const { return file_of(location, ".evt"); }
  std::filesystem::path definition_file(OTF2_LocationRef location) const { return file_of(location, ".def"); }

 private:
  struct Reading {
    OTF2_ErrorCode outcome;
    uint64_t count;
  };

  Reading read_up_to(OTF2_LocationRef location, const OTF2_EvtReaderCallbacks* callbacks, void* receiver,
                     uint64_t limit);
  FileEnding check_whole(const std::filesystem::path& file, FileKind kind) const;
  std::filesystem::path file_of(OTF2_LocationRef location, const char* extension) const;

  std::filesystem::path anchor_;
  std::unique_ptr<OTF2_Reader, decltype(&OTF2_Reader_Close)> reader_;
  uint64_t event_chunk_bytes_ = 0;
  uint64_t definition_chunk_bytes_ = 0;
};

}  // namespace tracewind::convert
