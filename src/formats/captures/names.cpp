#include "formats/captures/names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "base/decimal.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace warpglass::formats {
namespace {

struct NameUnit {
  std::string_view suffix;
  double factor;
  bool is_rate;
};

// rtl_433's rule: a bare M is a frequency, and a bare k a rate.
constexpr auto kNameUnits = std::to_array<NameUnit>({{"m", 1e6, false},
                                                     {"hz", 1, false},
                                                     {"khz", 1e3, false},
                                                     {"mhz", 1e6, false},
                                                     {"ghz", 1e9, false},
                                                     {"k", 1e3, true},
                                                     {"sps", 1, true},
                                                     {"ksps", 1e3, true},
                                                     {"msps", 1e6, true},
                                                     {"gsps", 1e9, true}});

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool are_digits(std::string_view text, std::size_t count) {
  return text.size() == count && std::all_of(text.begin(), text.end(), is_digit);
}

// Runs of letters and digits. A point between a number and a digit is a decimal point.
std::vector<std::string_view> words_in_name(std::string_view name) {
  std::vector<std::string_view> words;
  std::size_t start = 0;
  for (std::size_t at = 0; at <= name.size(); ++at) {
    if (at < name.size() && std::isalnum(static_cast<unsigned char>(name[at])) != 0) continue;
    const std::string_view word = name.substr(start, at - start);
    const bool is_decimal_point = at + 1 < name.size() && name[at] == '.' && is_digit(name[at + 1]) && !word.empty() &&
                                  are_digits(word, word.size());
    if (is_decimal_point) continue;
    if (!word.empty()) words.push_back(word);
    start = at + 1;
  }
  return words;
}

void read_quantity(std::string_view word, NameFacts& facts) {
  const std::size_t unit_start = std::min(word.find_first_not_of("0123456789."), word.size());
  const auto number = parse_double(word.substr(0, unit_start));
  if (!number || *number <= 0) return;
  for (const NameUnit& unit : kNameUnits) {
    if (word.substr(unit_start) != unit.suffix) continue;
    (unit.is_rate ? facts.sample_rate_hz : facts.center_hz) = round_to_digits(*number * unit.factor, 14);
  }
}

std::string iso_time(std::string_view day, std::string_view time) {
  const bool is_utc = time.ends_with('z');
  if (is_utc) time.remove_suffix(1);
  if (!are_digits(day, 8) || !are_digits(time, 6)) return {};
  return fmt::format("{}-{}-{}T{}:{}:{}{}", day.substr(0, 4), day.substr(4, 2), day.substr(6), time.substr(0, 2),
                     time.substr(2, 2), time.substr(4), is_utc ? "Z" : "");
}

// name-f2.411200e+09-s5.000000e+06-t20160807180210
void read_osmocom_name(std::string_view stem, NameFacts& facts) {
  const auto parts = split(stem, '-');
  for (std::size_t index = 0; index + 1 < parts.size(); ++index) {
    if (!parts[index].starts_with('f') || !parts[index + 1].starts_with('s')) continue;
    const auto center = parse_double(parts[index].substr(1));
    const auto rate = parse_double(parts[index + 1].substr(1));
    if (!center || !rate || *rate <= 0) continue;
    facts.center_hz = center;
    facts.sample_rate_hz = rate;
    const std::string_view time = index + 2 < parts.size() ? parts[index + 2] : "";
    if (time.size() == 15 && time.starts_with('t')) facts.started = iso_time(time.substr(1, 8), time.substr(9));
  }
}

}  // namespace

std::string_view unpacked_name(std::string_view path) {
  const std::string name = lowercased(path);
  return name.ends_with(".gz") || name.ends_with(".xz") ? path.substr(0, path.size() - 3) : path;
}

NameFacts facts_in_name(std::string_view path) {
  const std::string name = lowercased(file_name_of(unpacked_name(path)));
  const auto words = words_in_name(name);
  NameFacts facts;
  for (std::size_t index = 0; index < words.size(); ++index) {
    read_quantity(words[index], facts);
    if (index > 0 && facts.started.empty()) facts.started = iso_time(words[index - 1], words[index]);
    // rtl_433 takes the type from anywhere in the name. Only its own spellings are safe to, as "complex" is a word.
    const bool is_type = words[index].size() <= 4 && words[index].size() >= 3 && words[index].starts_with('c') &&
                         !is_digit(words[index][1]);
    if (const auto type = sample_type_named(words[index]); type && is_type) facts.sample_type = *type;
  }
  const std::size_t dot = std::min(name.rfind('.'), name.size());
  const std::string_view stem = std::string_view{name}.substr(0, dot);
  if (const auto type = sample_type_named(name.substr(std::min(dot + 1, name.size())))) facts.sample_type = *type;
  facts.is_audio = stem.ends_with("_af");
  read_osmocom_name(stem, facts);

  // gqrx_20240131_120000_433920000_1800000_fc.raw
  if (words.size() >= 6 && words[0] == "gqrx" && words[5] == "fc" && parse_double(words[4]) > 0.0) {
    facts.sample_type = SampleType{};
    facts.center_hz = parse_double(words[3]);
    facts.sample_rate_hz = parse_double(words[4]);
  }
  return facts;
}

}  // namespace warpglass::formats
