#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace warpglass {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::string_view without_byte_order_mark(std::string_view text) {
  return text.substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

bool is_valid_utf8(std::string_view text);
// Each invalid byte becomes U+FFFD.
std::string repaired_utf8(std::string_view text);
void append_utf8(std::string& text, char32_t code_point);

// Safe to show in a terminal: valid UTF-8, with control and direction-changing characters spelled out.
std::string printable(std::string_view text);
// In code points, which is the width on a terminal for all but wide and combining characters.
std::size_t text_width(std::string_view text);
// Cuts valid UTF-8 to a width, ending it with "..." when something was cut.
std::string shortened(std::string_view text, std::size_t width);

std::string_view trimmed(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string joined(std::span<const std::string> parts, std::string_view separator);
std::string lowercased(std::string_view text);
inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

// A command as it could be pasted into a shell.
std::string shell_quoted(std::string_view word);
std::string shell_command(std::span<const std::string> words);

// Lets a map keyed by std::string be searched with a string_view.
struct TextHash {
  using is_transparent = void;
  std::size_t operator()(std::string_view text) const { return std::hash<std::string_view>{}(text); }
};

}  // namespace warpglass
