#include "capture/recorder/journal.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstdio>

namespace tracewind::recorder {
namespace {

std::string json_string(std::string_view text) {
  std::string result = "\"";
  for (const unsigned char byte : text) {
    if (byte < ' ' || byte == '"' || byte == '\\') {
      std::array<char, 8> escape{};
      std::snprintf(escape.data(), escape.size(), "\\u%04x", byte);
      result += escape.data();
    } else {
      result += static_cast<char>(byte);
    }
  }
  return result + '"';
}

}  // namespace

Entry::Entry(std::string_view kind) : fields_("{\"kind\":" + json_string(kind)) {}

Entry& Entry::text(std::string_view key, std::string_view value) { return json(key, json_string(value)); }

Entry& Entry::number(std::string_view key, std::int64_t value) { return json(key, std::to_string(value)); }

Entry& Entry::json(std::string_view key, std::string_view value) {
  fields_.append(",\"").append(key).append("\":").append(value);
  return *this;
}

bool Journal::create(const std::string& path) {
  descriptor_ = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0666);
  return descriptor_ >= 0;
}

bool Journal::append(const Entry& entry) const {
  const std::string line = entry.line();
  for (std::string_view rest = line; !rest.empty();) {
    const ssize_t written = write(descriptor_, rest.data(), rest.size());
    if (written <= 0) return false;
    rest.remove_prefix(written);
  }
  return true;
}

}  // namespace tracewind::recorder
