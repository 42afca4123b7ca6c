// An OTF2 archive that is being written. Any failure of libotf2 becomes an OSError.
#pragma once

#include <otf2/otf2.h>

#include <cstdint>
#include <filesystem>
#include <memory>

namespace tracewind::exporting {

void check(OTF2_ErrorCode code);

class Archive {
 public:
  // A chunk of definitions must hold the largest group, and the longest name.
  Archive(const std::filesystem::path& folder, uint64_t definition_chunk_bytes);

  OTF2_Archive* handle() const { return archive_.get(); }
  OTF2_GlobalDefWriter* definitions() const;

  // One location is open at a time. Closing it gives the number of its events.
  OTF2_EvtWriter* open_location(OTF2_LocationRef location) const;
  uint64_t close_location(OTF2_EvtWriter* events) const;

  void close();

 private:
  std::unique_ptr<OTF2_Archive, decltype(&OTF2_Archive_Close)> archive_;
};

}  // namespace tracewind::exporting
