#include "capture/encoder/spool_reader.hpp"

#include <algorithm>
#include <stdexcept>

namespace tracewind::encoder {

SpoolReader::SpoolReader(const std::string& path) : path_(path), file_(path, std::ios::binary) {
  if (!file_) refuse();
  // A thread that died as it began has no header, and no records either.
  if (!file_.read(reinterpret_cast<char*>(&header_), sizeof header_)) header_ = {};
}

const Item* SpoolReader::next() {
  if (position_ == buffer_.size() && loaded_bytes_ == header_.committed_bytes) return nullptr;
  item_.record = static_cast<Record>(read_byte());
  if (item_.record > Record::LateIrecv) refuse();
  std::generate_n(item_.fields.begin(), field_count(item_.record), [this] { return read_field(); });
  if (has_time(item_.record)) item_.time_ns += item_.fields[0];
  item_.number = items_++;
  return &item_;
}

std::uint8_t SpoolReader::read_byte() {
  if (position_ == buffer_.size()) refill();
  return buffer_[position_++];
}

std::uint64_t SpoolReader::read_field() {
  std::uint64_t value = 0;
  for (int shift = 0; shift < 64; shift += 7) {
    const std::uint64_t byte = read_byte();
    value |= (byte & 0x7f) << shift;
    if (byte < 0x80) return value;
  }
  refuse();
}

void SpoolReader::refill() {
  const bool is_spilled = loaded_bytes_ < header_.spilled_bytes;
  const std::uint64_t end =
      is_spilled ? std::min(header_.spilled_bytes, header_.committed_bytes) : header_.committed_bytes;
  const std::uint64_t offset = is_spilled ? recorder::kSpoolBufferBytes + loaded_bytes_ : sizeof header_;
  buffer_.resize(std::min<std::uint64_t>(end - loaded_bytes_, recorder::kSpoolBufferBytes));
  file_.seekg(static_cast<std::streamoff>(offset));
  file_.read(reinterpret_cast<char*>(buffer_.data()), static_cast<std::streamsize>(buffer_.size()));
  if (buffer_.empty() || !file_) refuse();
  loaded_bytes_ += buffer_.size();
  position_ = 0;
}

void SpoolReader::refuse() const { throw std::runtime_error(path_ + " is missing, cut short or damaged"); }

}  // namespace tracewind::encoder
