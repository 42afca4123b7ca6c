#include "capture/recorder/call_site.hpp"

#include <link.h>
#include <sys/stat.h>

#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <string>

namespace tracewind::recorder {
namespace {

struct Site {
  std::uintptr_t address = 0;
  std::uintptr_t load_bias = 0;
  std::string module;
};

int find_module(dl_phdr_info* module, std::size_t, void* wanted) {
  auto& site = *static_cast<Site*>(wanted);
  for (int index = 0; index < module->dlpi_phnum; ++index) {
    const auto& segment = module->dlpi_phdr[index];
    if (segment.p_type == PT_LOAD && site.address - module->dlpi_addr - segment.p_vaddr < segment.p_memsz) {
      site.load_bias = module->dlpi_addr;
      site.module = module->dlpi_name;
      return 1;
    }
  }
  return 0;
}

// The loader has no name for the executable, and a relative one may date from another working directory.
std::string file_mapped_at(std::uintptr_t address) {
  std::FILE* maps = std::fopen("/proc/self/maps", "re");
  if (maps == nullptr) return {};
  std::string path;
  char* line = nullptr;
  std::size_t capacity = 0;
  while (getline(&line, &capacity, maps) > 1) {
    std::uintptr_t start = 0;
    std::uintptr_t end = 0;
    if (std::sscanf(line, "%" SCNxPTR "-%" SCNxPTR, &start, &end) != 2 || address - start >= end - start)
      continue;
    const std::string_view mapping = line;
    const std::size_t slash = mapping.find('/');
    if (slash != std::string_view::npos) path = mapping.substr(slash, mapping.size() - slash - 1);
    break;
  }
  std::free(line);
  std::fclose(maps);
  return path;
}

}  // namespace

CallSite locate_call_site(const void* return_address) {
  // One byte back lies within the call instruction; the return address may already be another function's.
  Site site;
  site.address = reinterpret_cast<std::uintptr_t>(return_address) - 1;
  dl_iterate_phdr(find_module, &site);
  if (site.module.empty() || site.module.front() != '/') site.module = file_mapped_at(site.address);
  return {site.module, site.address - site.load_bias};
}

Entry describe_call_site(const CallSite& site, std::string_view kind) {
  // The file's date shows whether it is still the same file when its symbols are read.
  struct stat file{};
  stat(site.module.c_str(), &file);
  return Entry(kind)
      .text("module", site.module)
      .number("modified_ns", (file.st_mtim.tv_sec * std::int64_t{1'000'000'000}) + file.st_mtim.tv_nsec)
      .number("address", static_cast<std::int64_t>(site.address));
}

}  // namespace tracewind::recorder
