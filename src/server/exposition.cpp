#include "server/exposition.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace warpglass {

void Labels::append(Pairs pairs) {
  for (const auto& [name, value] : pairs) {
    if (value.empty()) continue;
    text_.append(text_.empty() ? "" : ",").append(name).append("=\"");
    for (const char letter : printable(value)) {
      if (letter == '"' || letter == '\\') text_ += '\\';
      text_ += letter;
    }
    text_ += '"';
  }
}

Labels Labels::with(Pairs pairs) const {
  Labels more = *this;
  more.append(pairs);
  return more;
}

void Exposition::Family::add(const Labels& labels, double value, std::string_view suffix) {
  samples_.append(name_).append(suffix);
  if (!labels.text().empty()) samples_.append("{").append(labels.text()).append("}");
  // Fifteen digits hide the rounding that a change of unit leaves.
  fmt::format_to(std::back_inserter(samples_), " {:.15g}\n", value);
}

Exposition::Family& Exposition::family(std::string_view name, std::string_view type, std::string_view help) {
  return families_.emplace_back(std::string(name), fmt::format("# HELP {0} {1}.\n# TYPE {0} {2}\n", name, help, type));
}

std::string Exposition::text() const {
  std::string text;
  for (const Family& family : families_) {
    if (!family.samples_.empty()) text.append(family.head_).append(family.samples_);
  }
  return text;
}

}  // namespace warpglass
