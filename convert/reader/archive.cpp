#include "convert/reader/archive.hpp"

#include <algorithm>
#include <cstdarg>
#include <cstdlib>
#include <fstream>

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

OTF2_Reader* open(const fs::path& anchor) {
  OTF2_Error_RegisterCallback(stay_silent, nullptr);
  OTF2_Reader* reader = has_plausible_properties(anchor) ? OTF2_Reader_Open(anchor.c_str()) : nullptr;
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
  check(OTF2_Reader_GetChunkSize(reader_.get(), &event_chunk_bytes_, &definition_chunk_bytes_), anchor_);
  if (std::min(event_chunk_bytes_, definition_chunk_bytes_) < OTF2_CHUNK_SIZE_MIN)
    refuse(anchor_, "is damaged");
  check(OTF2_Reader_OpenDefFiles(reader_.get()), anchor_);
  check(OTF2_Reader_OpenEvtFiles(reader_.get()), anchor_);
}

std::map<std::string, std::string> Archive::properties() const {
  uint32_t count = 0;
  char** names = nullptr;
  check(OTF2_Reader_GetPropertyNames(reader_.get(), &count, &names), anchor_);
  const std::unique_ptr<char*, decltype(&free)> owner(names, free);
  std::map<std::string, std::string> values;
  for (uint32_t index = 0; index < count; ++index) {
    char* value = nullptr;
    OTF2_Reader_GetProperty(reader_.get(), names[index], &value);
    values[names[index]] = take(value);
  }
  return values;
}

std::string Archive::creator() const {
  char* value = nullptr;
  OTF2_Reader_GetCreator(reader_.get(), &value);
  return take(value);
}

void Archive::read_definitions(const OTF2_GlobalDefReaderCallbacks* callbacks, void* receiver) {
  const fs::path file = global_definition_file();
  check_whole(file, FileKind::kDefinitions);
  OTF2_GlobalDefReader* definitions = OTF2_Reader_GetGlobalDefReader(reader_.get());
  if (definitions == nullptr) refuse(file, "is damaged");
  check(OTF2_Reader_RegisterGlobalDefCallbacks(reader_.get(), definitions, callbacks, receiver), file);
  uint64_t count = 0;
  uint64_t declared = 0;
  check(OTF2_Reader_GetNumberOfGlobalDefinitions(reader_.get(), &declared), anchor_);
  const OTF2_ErrorCode outcome =
      OTF2_Reader_ReadGlobalDefinitions(reader_.get(), definitions, fs::file_size(file), &count);
  if (outcome == OTF2_ERROR_INTERRUPTED_BY_CALLBACK) return;
  check(outcome, file);
  if (count != declared)
    refuse(file, "is cut short or damaged (its definitions do not tally with the anchor)");
  OTF2_Reader_CloseGlobalDefReader(reader_.get(), definitions);
}

void Archive::read_local_definitions(OTF2_LocationRef location) {
  const fs::path file = definition_file(location);
  check_whole(file, FileKind::kDefinitions);
  check(OTF2_Reader_SelectLocation(reader_.get(), location), anchor_);
  OTF2_DefReader* definitions = OTF2_Reader_GetDefReader(reader_.get(), location);
  if (definitions == nullptr) refuse(file, "is damaged");
  uint64_t count = 0;
  const uint64_t most_possible = fs::file_size(file);
  check(OTF2_Reader_ReadLocalDefinitions(reader_.get(), definitions, most_possible, &count), file);
  if (count == most_possible) refuse(file, "is damaged (its definitions never end)");
  OTF2_Reader_CloseDefReader(reader_.get(), definitions);
}

uint64_t Archive::count_events(OTF2_LocationRef location) const {
  return check_whole(event_file(location), FileKind::kEvents).whole_events;
}

uint64_t Archive::count_sound_events(OTF2_LocationRef location) {
  const uint64_t whole =
      inspect_ending(event_file(location), FileKind::kEvents, event_chunk_bytes_).whole_events;
  if (whole == 0) return 0;
  const Reading trial = read_up_to(location, nullptr, nullptr, whole);
  // libotf2 counts the event that it fails on.
  return trial.outcome == OTF2_SUCCESS || trial.count == 0 ? trial.count : trial.count - 1;
}

void Archive::read_events(OTF2_LocationRef location, const OTF2_EvtReaderCallbacks* callbacks, void* receiver,
                          uint64_t count) {
  const Reading reading = read_up_to(location, callbacks, receiver, count);
  if (reading.outcome == OTF2_ERROR_INTERRUPTED_BY_CALLBACK) return;
  check(reading.outcome, event_file(location));
  if (reading.count != count) refuse(event_file(location), "is cut short or damaged (events are missing)");
}

Archive::Reading Archive::read_up_to(OTF2_LocationRef location, const OTF2_EvtReaderCallbacks* callbacks,
                                     void* receiver, uint64_t limit) {
  OTF2_Reader_SelectLocation(reader_.get(), location);
  OTF2_EvtReader* events = OTF2_Reader_GetEvtReader(reader_.get(), location);
  if (events == nullptr) refuse(event_file(location), "is damaged");
  if (callbacks != nullptr) OTF2_Reader_RegisterEvtCallbacks(reader_.get(), events, callbacks, receiver);
  Reading reading{};
  reading.outcome = OTF2_Reader_ReadLocalEvents(reader_.get(), events, limit, &reading.count);
  OTF2_Reader_CloseEvtReader(reader_.get(), events);
  return reading;
}

FileEnding Archive::check_whole(const fs::path& file, FileKind kind) const {
  if (!fs::is_regular_file(file)) refuse(file, "is missing");
  if (!std::ifstream(file)) refuse(file, "cannot be read");
  if (fs::is_empty(file)) refuse(file, "is empty");
  const FileEnding ending =
      inspect_ending(file, kind, kind == FileKind::kEvents ? event_chunk_bytes_ : definition_chunk_bytes_);
  if (!ending.is_whole) refuse(file, "is cut short or damaged");
  return ending;
}

fs::path Archive::file_of(OTF2_LocationRef location, const char* extension) const {
  return fs::path(anchor_).replace_extension() / (std::to_string(location) + extension);
}

}  // namespace tracewind::convert
