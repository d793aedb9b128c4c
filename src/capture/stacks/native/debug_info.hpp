#pragma once

#include <elfutils/libdw.h>

#include <algorithm>
#include <map>

#include "capture/stacks/elf_file.hpp"
#include "capture/stacks/messages.hpp"

namespace warpglass::stacks {

// Things that each cover a range of addresses, and do not overlap.
template <class Item>
class RangeIndex {
 public:
  void add(Address start, Address end, Item item) { entries_.push_back({start, end, item}); }
  // Of those that start at the same address, the best comes last.
  template <class IsWorse>
  void sort(IsWorse is_worse) {
    std::sort(entries_.begin(), entries_.end(), [&](const Entry& a, const Entry& b) {
      return a.start != b.start ? a.start < b.start : is_worse(a.item, b.item);
    });
  }
  std::optional<Item> find(Address address) const {
    const auto after = std::partition_point(entries_.begin(), entries_.end(),
                                            [&](const Entry& entry) { return entry.start <= address; });
    if (after == entries_.begin() || address >= after[-1].end) return std::nullopt;
    return after[-1].item;
  }

 private:
  struct Entry {
    Address start;
    Address end;
    Item item;
  };
  std::vector<Entry> entries_;
};

// The DWARF of a file, which must outlive it. It uses libdw alone, which never asks a debuginfod server.
class DebugInfo {
 public:
  explicit DebugInfo(const ElfFile& elf);

  // Innermost first: those that were inlined, then the function that holds them, whose name is left to the symbol
  // table. None when the address has no line.
  std::vector<Frame> frames_at(Address address);

 private:
  struct End {
    void operator()(Dwarf* dwarf) const noexcept { dwarf_end(dwarf); }
  };
  const RangeIndex<Dwarf_Die>& functions_of(Dwarf_Die unit);

  std::unique_ptr<Dwarf, End> dwarf_;
  RangeIndex<Dwarf_Die> units_;
  std::map<Dwarf_Off, RangeIndex<Dwarf_Die>> functions_;
};

// Demangled, without what the compiler appends to the parts and copies of a function.
std::string function_name(std::string_view symbol);

}  // namespace warpglass::stacks
