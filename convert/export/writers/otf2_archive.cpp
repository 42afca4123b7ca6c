#include "convert/export/writers/otf2_archive.hpp"

#include <nanobind/nanobind.h>

#include <algorithm>
#include <cstdarg>
#include <utility>

namespace tracewind::exporting {
namespace {

constexpr uint64_t kEventChunkBytes = uint64_t{1} << 20;

// libotf2 reports a failure to flush or close a file only here, and then returns success.
thread_local OTF2_ErrorCode first_failure = OTF2_SUCCESS;

OTF2_ErrorCode note_failure(void*, const char*, uint64_t, const char*, OTF2_ErrorCode code, const char*,
                            va_list) {
  if (code > OTF2_SUCCESS && first_failure == OTF2_SUCCESS) first_failure = code;
  return code;
}

OTF2_FlushType always_flush(void*, OTF2_FileType, OTF2_LocationRef, void*, bool) { return OTF2_FLUSH; }

// Without a callback after the flush, it leaves no event of its own.
constexpr OTF2_FlushCallbacks kFlushCallbacks{always_flush, nullptr};

template <class Handle>
Handle* checked(Handle* handle) {
  check(handle == nullptr ? OTF2_ERROR_INVALID : OTF2_SUCCESS);
  return handle;
}

OTF2_Archive* open(const std::filesystem::path& folder, uint64_t definition_chunk_bytes) {
  first_failure = OTF2_SUCCESS;
  OTF2_Error_RegisterCallback(note_failure, nullptr);
  return checked(OTF2_Archive_Open(
      folder.c_str(), "traces", OTF2_FILEMODE_WRITE, kEventChunkBytes,
      std::clamp<uint64_t>(definition_chunk_bytes, OTF2_CHUNK_SIZE_MIN, OTF2_CHUNK_SIZE_MAX),
      OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE));
}

}  // namespace

void check(OTF2_ErrorCode code) {
  if (first_failure != OTF2_SUCCESS) code = std::exchange(first_failure, OTF2_SUCCESS);
  if (code == OTF2_SUCCESS) return;
  PyErr_SetString(PyExc_OSError, OTF2_Error_GetDescription(code));
  throw nanobind::python_error();
}

Archive::Archive(const std::filesystem::path& folder, uint64_t definition_chunk_bytes)
    : archive_(open(folder, definition_chunk_bytes), OTF2_Archive_Close) {
  check(OTF2_Archive_SetFlushCallbacks(handle(), &kFlushCallbacks, nullptr));
  check(OTF2_Archive_SetSerialCollectiveCallbacks(handle()));
  check(OTF2_Archive_OpenEvtFiles(handle()));
  check(OTF2_Archive_OpenDefFiles(handle()));
}

OTF2_GlobalDefWriter* Archive::definitions() const {
  return checked(OTF2_Archive_GetGlobalDefWriter(handle()));
}

OTF2_EvtWriter* Archive::open_location(OTF2_LocationRef location) const {
  // Readers expect a file of local definitions, even an empty one.
  check(OTF2_Archive_CloseDefWriter(handle(), checked(OTF2_Archive_GetDefWriter(handle(), location))));
  return checked(OTF2_Archive_GetEvtWriter(handle(), location));
}

uint64_t Archive::close_location(OTF2_EvtWriter* events) const {
  uint64_t count = 0;
  check(OTF2_EvtWriter_GetNumberOfEvents(events, &count));
  check(OTF2_Archive_CloseEvtWriter(handle(), events));
  return count;
}

void Archive::close() {
  check(OTF2_Archive_CloseEvtFiles(handle()));
  check(OTF2_Archive_CloseDefFiles(handle()));
  check(OTF2_Archive_Close(archive_.release()));
}

}  // namespace tracewind::exporting
