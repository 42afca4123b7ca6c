// An open OTF2 archive, with libotf2's failures turned into exceptions that name the file.
#pragma once

#include <otf2/otf2.h>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>

namespace tracewind::convert {

struct DamagedArchive : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Archive {
 public:
  explicit Archive(const std::filesystem::path& anchor);

  std::optional<std::string> property(const char* name) const;
  std::string creator() const;

  void read_definitions(const OTF2_GlobalDefReaderCallbacks* callbacks, void* receiver);

  // Loads a location's id mappings and clock offsets. Without them its events have wrong ids and times.
  void prepare(OTF2_LocationRef location);

  // Delivers at most `limit` events of a prepared location, and returns how many.
  // Only one location is open at a time, so descriptors and memory do not grow with their number.
  uint64_t read_events(OTF2_LocationRef location, const OTF2_EvtReaderCallbacks* callbacks, void* receiver,
                       uint64_t limit = UINT64_MAX);

  bool has_event_file(OTF2_LocationRef location) const;
  std::filesystem::path event_file(OTF2_LocationRef location) const { return file_of(location, ".evt"); }

 private:
  std::filesystem::path file_of(OTF2_LocationRef location, const char* extension) const;

  std::filesystem::path anchor_;
  std::unique_ptr<OTF2_Reader, decltype(&OTF2_Reader_Close)> reader_;
};

}  // namespace tracewind::convert
