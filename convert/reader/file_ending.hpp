// Tells a whole OTF2 file from a cut one. libotf2 cannot: it reads on into whatever its buffer held before.
#pragma once

#include <cstdint>
#include <filesystem>

namespace tracewind::convert {

enum class FileKind : uint8_t { kDefinitions, kEvents };

struct FileEnding {
  bool is_whole = false;
  uint64_t whole_events = 0;
};

// Walks the records of the file's last chunk, to see whether they lead to its end mark.
FileEnding inspect_ending(const std::filesystem::path& file, FileKind kind, uint64_t chunk_bytes);

// Whether the count of properties in an anchor file could be true. Given a huge one, libotf2 works for
// minutes.
bool has_plausible_properties(const std::filesystem::path& anchor);

}  // namespace tracewind::convert
