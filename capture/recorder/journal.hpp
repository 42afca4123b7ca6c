// A process's journal: one JSON object a line, holding all that its events refer to.
// Each line is written as it arises, so the journal outlives a crash. `archive/journal.py` reads it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tracewind::recorder {

class Entry {
 public:
  explicit Entry(std::string_view kind);

  Entry& text(std::string_view key, std::string_view value);
  Entry& number(std::string_view key, std::int64_t value);
  Entry& json(std::string_view key, std::string_view value);

  std::string line() const { return fields_ + "}\n"; }

 private:
  std::string fields_;
};

class Journal {
 public:
  bool create(const std::string& path);
  // Safe from any thread. Returns false, with errno set, if the entry was not written whole.
  bool append(const Entry& entry) const;

 private:
  int descriptor_ = -1;
};

}  // namespace tracewind::recorder
