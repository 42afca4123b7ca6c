#include "capture/recorder/event_buffer.hpp"

#include <csetjmp>
#include <cstdarg>
#include <cstdlib>
#include <utility>
#include <vector>

#include "capture/recorder/clock.hpp"

namespace tracewind::recorder {
namespace {

struct Chunks {
  std::vector<void*> allocated;
  std::size_t in_use = 0;
};

thread_local std::int64_t flush_start_ns = 0;
thread_local std::int64_t flush_ns = 0;
thread_local std::jmp_buf* way_out = nullptr;
thread_local OTF2_ErrorCode close_error = OTF2_SUCCESS;

// Refusing a chunk makes libotf2 flush, release them all and ask again.
void* lend_chunk(void*, OTF2_FileType, OTF2_LocationRef, void** buffer, std::uint64_t chunk_bytes) {
  if (*buffer == nullptr) *buffer = new Chunks;
  auto& chunks = *static_cast<Chunks*>(*buffer);
  if (chunks.in_use * chunk_bytes >= kBufferBytes) return nullptr;
  if (chunks.in_use == chunks.allocated.size()) {
    void* chunk = std::malloc(chunk_bytes);
    if (chunk == nullptr) return nullptr;
    chunks.allocated.push_back(chunk);
  }
  return chunks.allocated[chunks.in_use++];
}

OTF2_FlushType begin_flush(void*, OTF2_FileType, OTF2_LocationRef, void*, bool) {
  flush_start_ns = wall_ns();
  return OTF2_FLUSH;
}

void release_chunks(void*, OTF2_FileType, OTF2_LocationRef, void** buffer, bool final) {
  auto* chunks = static_cast<Chunks*>(*buffer);
  if (chunks == nullptr) return;
  if (final) {
    for (void* chunk : chunks->allocated) std::free(chunk);
    delete chunks;
    *buffer = nullptr;
  } else {
    chunks->in_use = 0;
    flush_ns += wall_ns() - flush_start_ns;
  }
}

OTF2_ErrorCode abandon_close(void*, const char*, std::uint64_t, const char*, OTF2_ErrorCode error,
                             const char*, va_list) {
  if (way_out == nullptr || error <= OTF2_SUCCESS) return error;
  close_error = error;
  std::longjmp(*way_out, 1);
}

}  // namespace

OTF2_ErrorCode use_event_buffers(OTF2_Archive* archive) {
  // With a callback after the flush, libotf2 would date BUFFER_FLUSH by the event that it was writing.
  // Events are written late, so EventStream records the flush itself, in the call that it delayed.
  static constexpr OTF2_FlushCallbacks kFlush = {begin_flush, nullptr};
  static constexpr OTF2_MemoryCallbacks kMemory = {lend_chunk, release_chunks};
  const OTF2_ErrorCode result = OTF2_Archive_SetFlushCallbacks(archive, &kFlush, nullptr);
  return result != OTF2_SUCCESS ? result : OTF2_Archive_SetMemoryCallbacks(archive, &kMemory, nullptr);
}

// When a write fails here, libotf2 3.0 frees its file buffer and then writes from it. Jumping out at the
// first error keeps a full disk from crashing the program.
OTF2_ErrorCode close_event_writer(OTF2_Archive* archive, OTF2_EvtWriter* writer) {
  const OTF2_ErrorCallback usual = OTF2_Error_RegisterCallback(abandon_close, nullptr);
  std::jmp_buf here;
  way_out = &here;
  if (setjmp(here) == 0) close_error = OTF2_Archive_CloseEvtWriter(archive, writer);
  way_out = nullptr;
  OTF2_Error_RegisterCallback(usual, nullptr);
  return close_error;
}

std::int64_t take_flush_ns() { return std::exchange(flush_ns, 0); }

}  // namespace tracewind::recorder
