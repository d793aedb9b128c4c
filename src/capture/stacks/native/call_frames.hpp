#pragma once

#include <elfutils/libdw.h>

#include "capture/stacks/elf_file.hpp"

namespace warpglass::stacks {

// How to get from a frame to its caller, in the forms that compilers write for x86-64.
struct FrameRule {
  enum class Base : std::uint8_t { frame, sp, fp };
  struct Place {
    Base base{};
    std::int64_t offset = 0;
    bool is_indirect = false;
  };

  Place frame;  // the canonical frame address, which is the caller's stack pointer
  Place return_address{Base::frame, -8};
  std::optional<Place> saved_fp;  // empty when the function has left the register alone
  bool is_outermost = false;
  bool is_signal = false;
};

// The .eh_frame of a file, which must outlive it.
class CallFrames {
 public:
  explicit CallFrames(const ElfFile& elf) : elf_(elf.get()) {}

  std::optional<FrameRule> rule_at(Address address);

 private:
  struct End {
    void operator()(Dwarf_CFI* tables) const noexcept { dwarf_cfi_end(tables); }
  };

  Elf* elf_;
  std::unique_ptr<Dwarf_CFI, End> tables_;
  std::unordered_map<Address, std::optional<FrameRule>> rules_;
};

}  // namespace warpglass::stacks
