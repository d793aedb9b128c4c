#include "base/csv.hpp"

#include "base/text.hpp"

namespace warpglass {

std::string csv_text(std::string_view text) {
  const bool formula = text.find_first_of("\t\r") == 0 || trimmed(text).find_first_of("=+-@") == 0;
  std::string cell = (formula ? "'" : "") + repaired_utf8(text);
  if (cell.find_first_of(",;\"\t\r\n") == std::string::npos) return cell;
  std::string quoted = "\"";
  for (const char c : cell) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace warpglass
