#include "capture/stacks/address_space.hpp"

#include <elfutils/libdwelf.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cinttypes>
#include <climits>
#include <cstdio>

#include "base/text.hpp"

namespace warpglass::stacks {
namespace {

constexpr std::size_t kMostLibraries = 4096;
constexpr std::size_t kMostMapsBytes = 64 << 20;
// Reading the mappings holds up the program's own mmap calls.
constexpr int kPauseForEachCost = 200;
constexpr std::string_view kKernelLibrary = "[vdso]";
constexpr std::size_t kMostKernelLibraryBytes = 1 << 20;

// Opening a device or a pipe could have effects, or block.
FileDescriptor open_regular(const std::string& path, std::optional<std::uint64_t> inode = std::nullopt) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) || (inode && status.st_ino != *inode)) return {};
  auto file = open_for_reading(path);
  return file ? std::move(*file) : FileDescriptor{};
}

std::string_view build_id(const ElfFile& elf) {
  const void* bytes = nullptr;
  const ssize_t size = dwelf_elf_gnu_build_id(elf.get(), &bytes);
  return size > 0 ? std::string_view{static_cast<const char*>(bytes), static_cast<std::size_t>(size)} : "";
}

// What `objcopy --add-gnu-debuglink` names, when it lies beside the library and comes from the same build.
std::optional<ElfFile> debug_file_of(const ElfFile& elf, const std::string& folder) {
  GElf_Word checksum = 0;
  const char* name = dwelf_elf_gnu_debuglink(elf.get(), &checksum);
  if (name == nullptr || build_id(elf).empty()) return std::nullopt;
  for (const char* place : {"/", "/.debug/"}) {
    auto debug = ElfFile::open(open_regular(folder + place + name).get());
    if (debug && build_id(*debug) == build_id(elf)) return debug;
  }
  return std::nullopt;
}

std::string link_target(const std::string& path) {
  std::string target(PATH_MAX, '\0');
  target.resize(std::max<ssize_t>(readlink(path.c_str(), target.data(), target.size()), 0));
  return target;
}

}  // namespace

std::shared_ptr<Library> Libraries::open(const FileDescriptor& file, const std::string& root, const std::string& path) {
  struct stat status {};
  if (!file || fstat(file.get(), &status) != 0) return nullptr;
  const std::int64_t changed_ns = status.st_mtim.tv_sec * std::nano::den + status.st_mtim.tv_nsec;
  const Identity identity = path == kKernelLibrary ? Identity{path, 0, status.st_size, 0}
                                                   : Identity{path, status.st_ino, status.st_size, changed_ns};
  if (const auto known = opened_.find(identity); known != opened_.end()) return known->second;
  if (opened_.size() >= kMostLibraries) return nullptr;

  auto elf = ElfFile::open(file.get());
  if (!elf) return nullptr;
  auto symbols = debug_file_of(*elf, root + directory_of(path));
  if (!symbols) symbols = ElfFile::open(file.get());
  if (!symbols) return nullptr;
  CallFrames call_frames{*elf};
  Library library{path, std::move(*elf), std::move(call_frames), std::move(*symbols)};
  return opened_[identity] = std::make_shared<Library>(std::move(library));
}

std::optional<AddressSpace::Mapping> AddressSpace::parse(std::string_view line) {
  constexpr std::size_t kExecutableFlag = 3;
  if (value_in<char>(line, line.find(' ') + kExecutableFlag) != 'x') return std::nullopt;
  Mapping mapping{.line = std::string{line}};
  int path_at = 0;
  const int fields = std::sscanf(mapping.line.c_str(), "%" SCNx64 "-%" SCNx64 " %*s %" SCNx64 " %*s %" SCNu64 " %n",
                                 &mapping.start, &mapping.end, &mapping.offset, &mapping.inode, &path_at);
  if (fields != 4) return std::nullopt;
  mapping.path = line.substr(path_at);
  return mapping;
}

bool AddressSpace::refresh() {
  if (age() < kPauseForEachCost * read_cost_) return false;
  const Duration cpu_before = thread_cpu_time();
  const auto maps = read_file(proc_path(pid_, "maps"), kMostMapsBytes);
  bool changed = false;
  if (maps && !maps->empty()) {
    executable_ = link_target(proc_path(pid_, "exe"));
    auto before = std::exchange(by_end_, {});
    for (const std::string_view line : split(*maps, '\n')) {
      auto mapping = parse(line);
      if (!mapping) continue;
      const auto old = before.find(mapping->end);
      const bool is_same = old != before.end() && old->second.line == line;
      const Address end = mapping->end;
      by_end_[end] = std::move(is_same ? old->second : *mapping);
      changed |= !is_same;
    }
  }
  read_at_ = now();
  read_cost_ = thread_cpu_time() - cpu_before;
  return changed;
}

const LoadedLibrary* AddressSpace::library_at(Address address) {
  const auto found = by_end_.upper_bound(address);
  return found == by_end_.end() || address < found->second.start ? nullptr : load(found->second);
}

std::vector<LoadedLibrary> AddressSpace::executable_and(std::string_view name_prefix) {
  std::vector<LoadedLibrary> found;
  for (auto& [end, mapping] : by_end_) {
    const bool is_executable = mapping.path == executable_;
    if (!is_executable && !file_name_of(mapping.path).starts_with(name_prefix)) continue;
    if (const LoadedLibrary* loaded = load(mapping)) found.insert(is_executable ? found.begin() : found.end(), *loaded);
  }
  return found;
}

const LoadedLibrary* AddressSpace::load(Mapping& mapping) {
  if (!mapping.loaded) {
    auto library = libraries_.open(open(mapping), proc_path(pid_, "root"), mapping.path);
    const auto address =
        library ? library->elf.address_of_code(mapping.offset, mapping.end - mapping.start) : std::nullopt;
    mapping.loaded = address ? LoadedLibrary{std::move(library), mapping.start - *address} : LoadedLibrary{};
  }
  return mapping.loaded->library ? &*mapping.loaded : nullptr;
}

FileDescriptor AddressSpace::open(const Mapping& mapping) const {
  if (mapping.path == kKernelLibrary) {
    FileDescriptor copy{memfd_create("vdso", MFD_CLOEXEC)};
    const std::size_t size = std::min<std::size_t>(mapping.end - mapping.start, kMostKernelLibraryBytes);
    return write_all(copy.get(), ProcessMemory{pid_}.up_to(mapping.start, size)) ? std::move(copy) : FileDescriptor{};
  }
  if (!mapping.path.starts_with('/')) return {};
  if (mapping.path == executable_) return open_regular(proc_path(pid_, "exe"));
  // The path is in the process's terms in another mount namespace, and in ours under chroot. A file that was deleted
  // is only in map_files, which takes privilege.
  FileDescriptor file = open_regular(proc_path(pid_, "root") + mapping.path);
  if (!file) file = open_regular(mapping.path, mapping.inode);
  if (!file) file = open_regular(proc_path(pid_, fmt::format("map_files/{:x}-{:x}", mapping.start, mapping.end)));
  return file;
}

Duration thread_cpu_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds{time.tv_sec} + Duration{time.tv_nsec};
}

}  // namespace warpglass::stacks
