#include "formats/prices/characters.hpp"

#include <array>

#include "base/text.hpp"

namespace warpglass::formats {
namespace {

struct LookAlike {
  std::string_view written;
  std::string_view plain;
};

constexpr auto kLookAlikes = std::to_array<LookAlike>({
    {"\u00A0", " "},
    {"\u202F", " "},
    {"\u2009", " "},
    {"\u2007", " "},
    {"\u3000", " "},
    {"\u2212", "-"},
    {"\u2013", "-"},
    {"\u2011", "-"},
    {"\u2019", "'"},
    {"\u200B", ""},
    {"\uFEFF", ""},
});

// U+FF01 to U+FF5E repeat ASCII.
char from_full_width(std::string_view text) {
  if (text.size() < 3 || text[0] != '\xEF' || (text[1] != '\xBC' && text[1] != '\xBD')) return '\0';
  const int offset = (text[1] & 1) << 6 | (text[2] & 0x3F);
  return offset >= 1 && offset <= 0x5E ? static_cast<char>(' ' + offset) : '\0';
}

}  // namespace

std::string_view with_plain_characters(std::string_view cell, std::string& storage) {
  if (cell.size() > 2 && cell.starts_with("=\"") && cell.ends_with('"')) cell = cell.substr(2, cell.size() - 3);
  if (cell.starts_with('\'')) cell.remove_prefix(1);
  if (std::all_of(cell.begin(), cell.end(), [](char c) { return static_cast<unsigned char>(c) < 0x80; })) return cell;
  storage.clear();
  while (!cell.empty()) {
    const auto* alike = std::find_if(kLookAlikes.begin(), kLookAlikes.end(),
                                     [&](const LookAlike& each) { return cell.starts_with(each.written); });
    if (alike != kLookAlikes.end()) {
      storage += alike->plain;
      cell.remove_prefix(alike->written.size());
    } else {
      const char narrow = from_full_width(cell);
      storage += narrow != '\0' ? narrow : cell.front();
      cell.remove_prefix(narrow != '\0' ? 3 : 1);
    }
  }
  return trimmed(storage);
}

}  // namespace warpglass::formats
