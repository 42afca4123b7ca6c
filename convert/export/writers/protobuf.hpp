// As much of the wire format of Protocol Buffers as a Perfetto trace needs.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace tracewind::exporting {

class Message {
 public:
  Message& number(uint32_t field, uint64_t value) {
    key(field, kVarint);
    varint(value);
    return *this;
  }

  Message& fixed(uint32_t field, uint64_t value) {
    key(field, kFixed64);
    for (int shift = 0; shift < 64; shift += 8) bytes_.push_back(static_cast<char>(value >> shift));
    return *this;
  }

  Message& real(uint32_t field, double value) {
    uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    return fixed(field, bits);
  }

  Message& text(uint32_t field, std::string_view value) {
    key(field, kDelimited);
    varint(value.size());
    bytes_ += value;
    return *this;
  }

  Message& nested(uint32_t field, const Message& value) { return text(field, value.bytes_); }

  Message& clear() {
    bytes_.clear();
    return *this;
  }

  const std::string& bytes() const { return bytes_; }

 private:
  enum WireType : uint8_t { kVarint, kFixed64, kDelimited };

  void key(uint32_t field, WireType type) { varint(field << 3 | type); }

  void varint(uint64_t value) {
    for (; value >= 0x80; value >>= 7) bytes_.push_back(static_cast<char>(value | 0x80));
    bytes_.push_back(static_cast<char>(value));
  }

  std::string bytes_;
};

}  // namespace tracewind::exporting
