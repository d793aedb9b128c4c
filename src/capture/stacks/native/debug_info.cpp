#include "capture/stacks/native/debug_info.hpp"

#include <dwarf.h>

#include <filesystem>

#include "base/demangle.hpp"
#include "base/text.hpp"

namespace warpglass::stacks {
namespace {

// libdw unpacks every compressed section before it reads any.
constexpr std::uint64_t kMostCompressedBytes = 256 << 20;
constexpr int kDeepestNesting = 64;
constexpr std::size_t kLongestName = 1024;

void add_ranges(RangeIndex<Dwarf_Die>& index, Dwarf_Die die) {
  Dwarf_Addr base = 0;
  Dwarf_Addr start = 0;
  Dwarf_Addr end = 0;
  for (std::ptrdiff_t at = 0; (at = dwarf_ranges(&die, at, &base, &start, &end)) > 0;) {
    // The linker moves what it discards to address 0.
    if (start != 0 && start < end) index.add(start, end, die);
  }
}

// The linker keeps the first copy of an inline function, and the later units describe it too.
bool comes_later(const Dwarf_Die& a, const Dwarf_Die& b) { return a.addr > b.addr; }

template <class Visit>
void for_each_child(Dwarf_Die parent, const Visit& visit) {
  Dwarf_Die child;
  for (int status = dwarf_child(&parent, &child); status == 0; status = dwarf_siblingof(&child, &child)) visit(child);
}

// Lambdas and the methods of local classes lie within the function that defines them.
void add_functions(RangeIndex<Dwarf_Die>& index, Dwarf_Die scope, int depth) {
  for_each_child(scope, [&](Dwarf_Die child) {
    const int tag = dwarf_tag(&child);
    if (tag == DW_TAG_subprogram) add_ranges(index, child);
    const bool can_hold_functions = tag == DW_TAG_subprogram || tag == DW_TAG_namespace || tag == DW_TAG_module ||
                                    tag == DW_TAG_lexical_block || tag == DW_TAG_structure_type ||
                                    tag == DW_TAG_class_type;
    if (can_hold_functions && depth < kDeepestNesting) add_functions(index, child, depth + 1);
  });
}

// Innermost first.
void add_inlined_calls(std::vector<Dwarf_Die>& calls, Dwarf_Die scope, Address address, int depth) {
  bool found = depth >= kDeepestNesting;
  for_each_child(scope, [&](Dwarf_Die child) {
    const int tag = dwarf_tag(&child);
    if (found || (tag != DW_TAG_inlined_subroutine && tag != DW_TAG_lexical_block)) return;
    found = dwarf_haspc(&child, address) > 0;
    if (found) add_inlined_calls(calls, child, address, depth + 1);
    if (found && tag == DW_TAG_inlined_subroutine) calls.push_back(child);
  });
}

const char* text_of(Dwarf_Die die, unsigned name) {
  Dwarf_Attribute attribute;
  return dwarf_formstring(dwarf_attr_integrate(&die, name, &attribute));
}

Dwarf_Word number_of(Dwarf_Die die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  return dwarf_formudata(dwarf_attr(&die, name, &attribute), &number) == 0 ? number : 0;
}

std::string name_of(Dwarf_Die function) {
  if (const char* symbol = text_of(function, DW_AT_linkage_name)) return function_name(symbol);
  const char* name = text_of(function, DW_AT_name);
  return name == nullptr ? "" : name;
}

std::string source_path(Dwarf_Die unit, const char* file) {
  if (file == nullptr) return "";
  const char* folder = text_of(unit, DW_AT_comp_dir);
  return (std::filesystem::path{folder == nullptr ? "" : folder} / file).lexically_normal();
}

}  // namespace

DebugInfo::DebugInfo(const ElfFile& elf) {
  if (elf.compressed_bytes() > kMostCompressedBytes) return;
  dwarf_.reset(dwarf_begin_elf(elf.get(), DWARF_C_READ, nullptr));
  // Clang writes no .debug_aranges, so ask the units themselves.
  Dwarf_CU* unit = nullptr;
  Dwarf_Die die;
  while (dwarf_ && dwarf_get_units(dwarf_.get(), unit, &unit, nullptr, nullptr, &die, nullptr) == 0) {
    add_ranges(units_, die);
  }
  units_.sort(comes_later);
}

const RangeIndex<Dwarf_Die>& DebugInfo::functions_of(Dwarf_Die unit) {
  const auto [functions, is_new] = functions_.try_emplace(dwarf_dieoffset(&unit));
  if (is_new) {
    add_functions(functions->second, unit, 0);
    functions->second.sort(comes_later);
  }
  return functions->second;
}

std::vector<Frame> DebugInfo::frames_at(Address address) {
  auto unit = units_.find(address);
  Dwarf_Line* row = unit ? dwarf_getsrc_die(&*unit, address) : nullptr;
  int line = 0;
  Dwarf_Files* files = nullptr;
  if (row == nullptr || dwarf_lineno(row, &line) != 0 || dwarf_getsrcfiles(&*unit, &files, nullptr) != 0) return {};

  std::vector<Dwarf_Die> calls;
  if (const auto function = functions_of(*unit).find(address)) add_inlined_calls(calls, *function, address, 0);
  std::vector<Frame> frames{{"", source_path(*unit, dwarf_linesrc(row, nullptr, nullptr)), line}};
  for (const Dwarf_Die& call : calls) {
    frames.back().function = name_of(call);
    const char* file = dwarf_filesrc(files, number_of(call, DW_AT_call_file), nullptr, nullptr);
    frames.push_back({"", source_path(*unit, file), static_cast<std::int64_t>(number_of(call, DW_AT_call_line))});
  }
  return frames;
}

std::string function_name(std::string_view symbol) {
  const std::string plain{symbol.substr(0, symbol.find_first_of(".@", 1))};
  return shortened(repaired_utf8(demangled(plain)), kLongestName);
}

}  // namespace warpglass::stacks
