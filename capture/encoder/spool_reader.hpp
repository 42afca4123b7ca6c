// Reads the committed records of a spool, in order.
#pragma once

#include <cstdint>
#include <fstream>
#include <string>
#include <vector>

#include "capture/recorder/spool_format.hpp"

namespace tracewind::encoder {

using recorder::Fields;
using recorder::Record;

struct Item {
  Record record{};
  Fields fields{};
  std::uint64_t time_ns = 0;  // of the latest record that has one
  std::uint64_t number = 0;   // its place in the spool
};

class SpoolReader {
 public:
  explicit SpoolReader(const std::string& path);

  // Null at the end. The item lasts until the next call.
  const Item* next();

 private:
  std::uint8_t read_byte();
  std::uint64_t read_field();
  void refill();
  [[noreturn]] void refuse() const;

  std::string path_;
  std::ifstream file_;
  recorder::SpoolHeader header_{};
  std::uint64_t loaded_bytes_ = 0;
  std::vector<std::uint8_t> buffer_;
  std::size_t position_ = 0;
  std::uint64_t items_ = 0;
  Item item_;
};

}  // namespace tracewind::encoder
