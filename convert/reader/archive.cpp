#include "convert/reader/archive.hpp"

#include <algorithm>
#include <array>
#include <cstdarg>
#include <cstdlib>
#include <fstream>
#include <string_view>

namespace tracewind::convert {
namespace {

namespace fs = std::filesystem;

OTF2_ErrorCode stay_silent(void*, const char*, uint64_t, const char*, OTF2_ErrorCode code, const char*,
                           va_list) {
  return code;
}

[[noreturn]] void refuse(const fs::path& file, const std::string& fault) {
  throw DamagedArchive(file.string() + " " + fault);
}

void check(OTF2_ErrorCode code, const fs::path& file) {
  if (code != OTF2_SUCCESS) refuse(file, std::string("is damaged (") + OTF2_Error_GetDescription(code) + ")");
}

// Given a cut file, libotf2 drops events in silence or never stops. Whole files end in these two bytes.
void check_whole(const fs::path& file) {
  constexpr std::string_view kEndOfFile = "\x02\x01";
  std::ifstream stream(file, std::ios::binary);
  if (!stream) refuse(file, fs::exists(file) ? "cannot be read" : "is missing");
  std::array<char, 3> bytes{};
  stream.seekg(-3, std::ios::end).read(bytes.data(), bytes.size());
  const std::string_view ending(bytes.data(), bytes.size());
  // An editor, or a tool that took the file for text, may have added a newline.
  if (ending.substr(ending.back() == '\n' ? 0 : 1, 2) != kEndOfFile)
    refuse(file, fs::file_size(file) == 0 ? "is empty" : "is cut short");
}

OTF2_Reader* open(const fs::path& anchor) {
  OTF2_Error_RegisterCallback(stay_silent, nullptr);
  OTF2_Reader* reader = OTF2_Reader_Open(anchor.c_str());
  if (reader == nullptr) refuse(anchor, "is not a whole OTF2 anchor file");
  return reader;
}

std::string take(char* allocated) {
  const std::unique_ptr<char, decltype(&free)> owner(allocated, free);
  return allocated == nullptr ? "" : allocated;
}

}  // namespace

Archive::Archive(const fs::path& anchor) : anchor_(anchor), reader_(open(anchor), OTF2_Reader_Close) {
  check(OTF2_Reader_SetSerialCollectiveCallbacks(reader_.get()), anchor_);
  check(OTF2_Reader_OpenDefFiles(reader_.get()), anchor_);
  check(OTF2_Reader_OpenEvtFiles(reader_.get()), anchor_);
}

std::optional<std::string> Archive::property(const char* name) const {
  char* value = nullptr;
  if (OTF2_Reader_GetProperty(reader_.get(), name, &value) != OTF2_SUCCESS) return std::nullopt;
  return take(value);
}

std::string Archive::creator() const {
  char* value = nullptr;
  OTF2_Reader_GetCreator(reader_.get(), &value);
  return take(value);
}

void Archive::read_definitions(const OTF2_GlobalDefReaderCallbacks* callbacks, void* receiver) {
  const fs::path file = fs::path(anchor_).replace_extension(".def");
  check_whole(file);
  OTF2_GlobalDefReader* definitions = OTF2_Reader_GetGlobalDefReader(reader_.get());
  if (definitions == nullptr) refuse(file, "is damaged");
  check(OTF2_Reader_RegisterGlobalDefCallbacks(reader_.get(), definitions, callbacks, receiver), file);
  uint64_t count = 0;
  check(OTF2_Reader_ReadAllGlobalDefinitions(reader_.get(), definitions, &count), file);
  OTF2_Reader_CloseGlobalDefReader(reader_.get(), definitions);
}

void Archive::prepare(OTF2_LocationRef location) {
  check_whole(event_file(location));
  check(OTF2_Reader_SelectLocation(reader_.get(), location), anchor_);
  const fs::path file = file_of(location, ".def");
  if (!fs::exists(file)) return;
  check_whole(file);
  OTF2_DefReader* definitions = OTF2_Reader_GetDefReader(reader_.get(), location);
  if (definitions == nullptr) refuse(file, "is damaged");
  uint64_t count = 0;
  check(OTF2_Reader_ReadAllLocalDefinitions(reader_.get(), definitions, &count), file);
  OTF2_Reader_CloseDefReader(reader_.get(), definitions);
}

uint64_t Archive::read_events(OTF2_LocationRef location, const OTF2_EvtReaderCallbacks* callbacks,
                              void* receiver, uint64_t limit) {
  const fs::path file = event_file(location);
  OTF2_EvtReader* events = OTF2_Reader_GetEvtReader(reader_.get(), location);
  if (events == nullptr) refuse(file, "is damaged");
  check(OTF2_Reader_RegisterEvtCallbacks(reader_.get(), events, callbacks, receiver), file);
  // No event takes less than a byte, so a reader that delivers more is going in circles.
  const uint64_t most_possible = fs::file_size(file);
  uint64_t count = 0;
  const OTF2_ErrorCode outcome =
      OTF2_Reader_ReadLocalEvents(reader_.get(), events, std::min(limit, most_possible), &count);
  OTF2_Reader_CloseEvtReader(reader_.get(), events);
  if (outcome != OTF2_ERROR_INTERRUPTED_BY_CALLBACK) check(outcome, file);
  if (count == most_possible) refuse(file, "is damaged (its events never end)");
  return count;
}

bool Archive::has_event_file(OTF2_LocationRef location) const { return fs::exists(event_file(location)); }

fs::path Archive::file_of(OTF2_LocationRef location, const char* extension) const {
  return fs::path(anchor_).replace_extension() / (std::to_string(location) + extension);
}

}  // namespace tracewind::convert
