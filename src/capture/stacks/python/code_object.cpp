#include "capture/stacks/python/code_object.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace warpglass::stacks {
namespace {

constexpr std::size_t kMostCharacters = 4096;
constexpr std::size_t kMostLineTableBytes = 4 << 20;
constexpr std::size_t kLineTableEvidenceBytes = 512;
constexpr std::size_t kMostHeaderBytes = 512;

std::string as_utf8(std::string_view units, std::size_t width) {
  constexpr char32_t kReplacement = 0xfffd;
  std::string text;
  for (std::size_t at = 0; at < units.size(); at += width) {
    char32_t point = 0;
    std::memcpy(&point, units.data() + at, width);
    const bool is_character = point < 0xd800 || (point > 0xdfff && point <= 0x10ffff);
    append_utf8(text, is_character ? point : kReplacement);
  }
  return text;
}

std::optional<std::string> read_text(const ProcessMemory& memory, const PythonLayout::Object& layout, Address address,
                                     std::vector<Excerpt>& evidence) {
  const std::string header =
      memory.up_to(address, std::min<std::size_t>(layout.wide_data + sizeof(Address), kMostHeaderBytes));
  const auto length = value_in<std::uint64_t>(header, layout.text_length);
  const auto state = value_in<std::uint32_t>(header, layout.text_state);
  if (!length || !state) return std::nullopt;
  const std::uint32_t bits = *state >> layout.text_kind_shift;
  const std::size_t width = bits & 7;
  const bool is_compact = (bits & 8) != 0;
  const bool is_ascii = (bits & 16) != 0;
  if (width != 1 && width != 2 && width != 4) return std::nullopt;

  const Address data = is_compact ? address + (is_ascii ? layout.ascii_data : layout.wide_data)
                                  : value_in<Address>(header, layout.wide_data).value_or(0);
  const std::size_t size = std::min<std::size_t>(*length, kMostCharacters) * width;
  auto units = memory.excerpt(data, size + width);
  if (!units || (*length <= kMostCharacters && units->bytes.find_first_not_of('\0', size) != std::string::npos)) {
    return std::nullopt;
  }
  evidence.push_back(std::move(*units));
  return as_utf8(std::string_view{evidence.back().bytes}.substr(0, size), width);
}

std::optional<Excerpt> read_bytes(const ProcessMemory& memory, const PythonLayout::Object& layout, Address address) {
  const auto size = memory.value<std::uint64_t>(address + layout.bytes_size);
  if (!size || *size > kMostLineTableBytes) return std::nullopt;
  return memory.excerpt(address + layout.bytes_data, *size);
}

// Pairs of a length in bytes and a change of line: Objects/lnotab_notes.txt.
std::optional<std::int64_t> line_in_pairs(std::string_view table, std::int64_t line, std::int64_t instruction) {
  constexpr std::int8_t kNoLine = -128;
  std::int64_t end = 0;
  for (std::size_t at = 0; at + 1 < table.size(); at += 2) {
    end += static_cast<std::uint8_t>(table[at]);
    if (const auto change = static_cast<std::int8_t>(table[at + 1]); change != kNoLine) line += change;
    if (instruction * 2 < end) return line;
  }
  return std::nullopt;
}

// Six bits to a byte, lowest first, and the sign in the lowest bit of all.
std::int64_t signed_varint(std::string_view bytes) {
  constexpr std::size_t kMostBytes = 6;
  std::int64_t value = 0;
  for (std::size_t at = 0; at < std::min(bytes.size(), kMostBytes); ++at) {
    value |= std::int64_t{bytes[at] & 63} << (6 * at);
    if ((bytes[at] & 64) == 0) break;
  }
  return (value & 1) != 0 ? -(value >> 1) : value >> 1;
}

// Only an entry's first byte has its top bit set. It holds the entry's form and length: Objects/locations.md.
std::optional<std::int64_t> line_in_locations(std::string_view table, std::int64_t line, std::int64_t instruction) {
  constexpr int kSameLine = 10;
  constexpr int kNoColumns = 13;
  constexpr int kLong = 14;
  std::int64_t end = 0;
  for (std::size_t at = 0; at < table.size(); ++at) {
    const auto first = static_cast<std::uint8_t>(table[at]);
    if (first < 128) continue;
    const int form = (first >> 3) & 15;
    if (form == kNoColumns || form == kLong) line += signed_varint(table.substr(at + 1));
    if (form > kSameLine && form < kNoColumns) line += form - kSameLine;
    end += (first & 7) + 1;
    if (instruction < end) return line;
  }
  return std::nullopt;
}

}  // namespace

std::optional<CodeObject> read_code_object(const ProcessMemory& memory, const PythonLayout& layout, Address code_type,
                                           Address address) {
  const PythonLayout::Code& at = layout.code;
  const auto [first, last] = std::minmax({at.first_line, at.file, at.name, at.line_table});
  const auto header = memory.excerpt(address, std::min<std::size_t>(last + sizeof(Address), kMostHeaderBytes));
  if (!header || first >= header->bytes.size() || value_in<Address>(header->bytes, layout.object.type) != code_type) {
    return std::nullopt;
  }
  const auto pointer = [&](std::size_t offset) { return value_in<Address>(header->bytes, offset).value_or(0); };

  std::vector<Excerpt> evidence{{address + first, header->bytes.substr(first)}};
  auto function = read_text(memory, layout.object, pointer(at.name), evidence);
  auto file = read_text(memory, layout.object, pointer(at.file), evidence);
  auto table = read_bytes(memory, layout.object, pointer(at.line_table));
  if (!function || !file || !table) return std::nullopt;
  evidence.push_back({table->address, table->bytes.substr(0, kLineTableEvidenceBytes)});
  const bool is_shim = *function == "__init__" && *file == *function;
  return CodeObject{.function = std::move(*function),
                    .file = std::move(*file),
                    .first_line = value_in<std::int32_t>(header->bytes, at.first_line).value_or(0),
                    .line_table = std::move(table->bytes),
                    .is_shim = is_shim,
                    .evidence = std::move(evidence)};
}

std::optional<std::int64_t> line_of(const CodeObject& code, int minor, std::int64_t instruction) {
  if (instruction < -1) return std::nullopt;
  if (instruction == -1 || code.line_table.empty()) return code.first_line;
  return (minor == 10 ? line_in_pairs : line_in_locations)(code.line_table, code.first_line, instruction);
}

}  // namespace warpglass::stacks
