#pragma once

#include <libelf.h>

#include <memory>
#include <optional>
#include <string_view>

#include "base/function_ref.hpp"
#include "capture/stacks/process_memory.hpp"

namespace warpglass::stacks {

struct ElfSymbol {
  const char* name = nullptr;
  Address address = 0;
  std::uint64_t size = 0;
  bool is_function = false;
};

// A 64-bit ELF file, mapped into memory. libelf fills its tables in lazily, so only one thread may use each.
class ElfFile {
 public:
  // It keeps no hold of the descriptor.
  static std::optional<ElfFile> open(int descriptor);

  Elf* get() const { return elf_.get(); }
  // Those that the file defines.
  void for_each_symbol(FunctionRef<void(const ElfSymbol&)> visit) const;
  // The address in the file's own terms of the first byte of an executable mapping.
  std::optional<Address> address_of_code(std::uint64_t offset, std::uint64_t size) const;
  // The file's bytes from this address to the end of its segment.
  std::string_view bytes_at(Address address) const;
  // From the index of the unwinding tables, which stripped files keep.
  std::optional<Address> start_of_function(Address address) const;
  // What reading its debug information would have to unpack first.
  std::uint64_t compressed_bytes() const;

 private:
  struct End {
    void operator()(Elf* elf) const noexcept { elf_end(elf); }
  };
  explicit ElfFile(Elf* elf) : elf_(elf) {}
  std::span<const Elf64_Phdr> segments() const;

  std::unique_ptr<Elf, End> elf_;
};

}  // namespace warpglass::stacks
