#pragma once

#include <map>
#include <tuple>

#include "base/files.hpp"
#include "base/time.hpp"
#include "capture/stacks/elf_file.hpp"
#include "capture/stacks/native/call_frames.hpp"

namespace warpglass::stacks {

// An executable or a shared library.
struct Library {
  std::string path;
  ElfFile elf;  // for the sampling thread, as `call_frames` is
  CallFrames call_frames;
  ElfFile symbols;  // for the naming thread: the same file, or the one that holds its debug information
};

// Opens each file once, however many processes map it.
class Libraries {
 public:
  // Null for what is not an ELF file. `root` is where the process's own "/" is to be found.
  std::shared_ptr<Library> open(const FileDescriptor& file, const std::string& root, const std::string& path);

 private:
  using Identity = std::tuple<std::string, std::uint64_t, std::int64_t, std::int64_t>;
  std::map<Identity, std::shared_ptr<Library>> opened_;
};

// A library where one process has it.
struct LoadedLibrary {
  std::shared_ptr<Library> library;
  Address bias = 0;  // added to the file's addresses
};

// The executable mappings of a process.
class AddressSpace {
 public:
  AddressSpace(std::int64_t pid, Libraries& libraries) : pid_(pid), libraries_(libraries) {}

  // Reads the mappings again, unless that would take more than a small share of the time. Returns whether they changed.
  bool refresh();
  Duration age() const { return now() - read_at_; }

  // Null for data and for generated code.
  const LoadedLibrary* library_at(Address address);
  // The executable, and then the libraries whose file name starts so.
  std::vector<LoadedLibrary> executable_and(std::string_view name_prefix);

 private:
  struct Mapping {
    std::string line;
    Address start = 0;
    Address end = 0;
    std::uint64_t offset = 0;
    std::uint64_t inode = 0;
    std::string path;
    std::optional<LoadedLibrary> loaded;  // once it was asked for
  };

  static std::optional<Mapping> parse(std::string_view line);
  const LoadedLibrary* load(Mapping& mapping);
  FileDescriptor open(const Mapping& mapping) const;

  std::int64_t pid_;
  Libraries& libraries_;
  std::string executable_;
  std::map<Address, Mapping> by_end_;
  Time read_at_;
  Duration read_cost_{};
};

// The time that the calling thread has spent on a core.
Duration thread_cpu_time();

}  // namespace warpglass::stacks
