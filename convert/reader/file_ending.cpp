// A file is a row of chunks of one size, but for the last. A chunk begins with a mark, its byte order, and
// the numbers of its first and last event. A record is a type, a length and that many bytes.
#include "convert/reader/file_ending.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <vector>

namespace tracewind::convert {
namespace {

constexpr uint64_t kHeaderBytes = 18;
constexpr uint8_t kLittleEndian = 'B';

constexpr uint8_t kEndOfChunk = 0;
constexpr uint8_t kEndOfBuffer = 1;
constexpr uint8_t kEndOfFile = 2;
constexpr uint8_t kChunkMark = 3;
constexpr uint8_t kTimestamp = 5;      // among events: 8 bytes, with no length
constexpr uint8_t kAttributeList = 6;  // belongs to the event that follows

// In place of a length this announces one of 8 bytes, except in events that are a single compressed number.
constexpr uint8_t kLongLength = 255;
constexpr std::array<uint8_t, 10> kSingleNumberEvents{12, 13, 16, 17, 20, 21, 24, 28, 29, 30};

class Chunk {
 public:
  Chunk(const std::filesystem::path& file, uint64_t offset, uint64_t size_bytes) : bytes_(size_bytes) {
    std::ifstream(file, std::ios::binary)
        .seekg(static_cast<std::streamoff>(offset))
        .read(reinterpret_cast<char*>(bytes_.data()), static_cast<std::streamsize>(size_bytes));
  }

  uint64_t size() const { return bytes_.size(); }
  uint8_t operator[](uint64_t at) const { return at < size() ? bytes_[at] : kEndOfChunk; }

  uint64_t number_at(uint64_t at, int width = 8) const {
    uint64_t number = 0;
    for (int byte = 0; byte < width; ++byte) {
      number = number << 8 | (*this)[at + ((*this)[1] == kLittleEndian ? width - 1 - byte : byte)];
    }
    return number;
  }

  uint64_t end_of_record(uint64_t at, FileKind kind) const {
    const uint8_t type = (*this)[at];
    const uint8_t length = (*this)[at + 1];
    if (kind == FileKind::kEvents && type == kTimestamp) return at + 9;
    if (length != kLongLength) return at + 2 + length;
    const bool is_single_number =
        kind == FileKind::kEvents &&
        std::count(kSingleNumberEvents.begin(), kSingleNumberEvents.end(), type) > 0;
    return is_single_number ? at + 2 : at + 10 + std::min(number_at(at + 2), size());
  }

 private:
  std::vector<uint8_t> bytes_;
};

}  // namespace

FileEnding inspect_ending(const std::filesystem::path& file, FileKind kind, uint64_t chunk_bytes) {
  const uint64_t file_bytes = std::filesystem::file_size(file);
  if (file_bytes <= kHeaderBytes) return {};
  const uint64_t offset = (file_bytes - kHeaderBytes - 1) / chunk_bytes * chunk_bytes;
  const Chunk chunk(file, offset, file_bytes - offset);
  if (chunk[0] != kChunkMark) return {};

  uint64_t at = kHeaderBytes;
  uint64_t events = std::min(chunk.number_at(2) - 1, offset);
  for (; chunk[at] > kEndOfFile && chunk.end_of_record(at, kind) <= chunk.size();
       at = chunk.end_of_record(at, kind)) {
    if (chunk[at] != kTimestamp && chunk[at] != kAttributeList) ++events;
  }
  // An editor, or a tool that took the file for text, may have added a newline.
  const uint64_t end = at + (chunk[at + 2] == '\n' ? 3 : 2);
  const bool has_end_mark = chunk[at] == kEndOfFile && chunk[at + 1] == kEndOfBuffer && end == chunk.size();
  return {has_end_mark && (kind == FileKind::kDefinitions || events == chunk.number_at(10)), events};
}

bool has_plausible_properties(const std::filesystem::path& anchor) {
  constexpr uint64_t kVersionAt = 7;  // the first version has no properties
  constexpr uint64_t kFixedFieldsBytes = 46;
  constexpr uintmax_t kMostAnchorBytes = 1 << 18;
  const Chunk content(anchor, 0, std::min(std::filesystem::file_size(anchor), kMostAnchorBytes));
  uint64_t at = kFixedFieldsBytes;
  for (int strings = 0; strings < 3; ++at)
    strings += content[at] == 0 ? 1 : 0;  // machine, creator, description
  return content[kVersionAt] < 2 || content.number_at(at, 4) < content.size();
}

}  // namespace tracewind::convert
