#include "engine/watch/program_stats.hpp"

#include <algorithm>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "engine/destination.hpp"

namespace warpglass {
namespace {

template <class Row>
Row& place_in(std::map<ProgramStats::Key, Row>& rows, std::size_t most, std::string_view command, std::string_view name,
              std::int32_t code) {
  // Cut and spelled as it will be shown, so that no two keys look alike.
  const std::string shown = printable(name.substr(0, 4 * ProgramStats::kLongestName + 4));
  const ProgramStats::Key key{program_of(command), shortened(shown, ProgramStats::kLongestName), code};
  return rows.size() < most || rows.contains(key) ? rows[key] : rows[{ProgramStats::kOther, ProgramStats::kOther}];
}

}  // namespace

void KernelTimes::add(Duration duration, Time time) {
  ++counts[std::lower_bound(kKernelTimeBounds.begin(), kKernelTimeBounds.end(), duration) - kKernelTimeBounds.begin()];
  add_saturating(total, duration);
  last_seen = time;
}

KernelTimes& ProgramStats::times_of(std::string_view command, std::string_view kernel) {
  return place_in(kernels, kMostKernels, command, kernel, 0);
}

void ProgramStats::add_failure(std::string_view command, std::string_view call, std::int32_t code, Time time) {
  CallFailures& row = place_in(failures, kMostFailures, command, call, code);
  row = {row.count + 1, time};
}

void ProgramStats::forget_unused(Time time) {
  const auto is_unused = [&](const auto& entry) { return time - entry.second.last_seen > kKeptUnused; };
  std::erase_if(kernels, is_unused);
  std::erase_if(failures, is_unused);
}

std::string program_of(std::string_view command) {
  if (command.empty()) return "";
  std::vector<std::string> words;
  for (const std::string_view word : split(command, ' ')) std::erase(words.emplace_back(word), '\'');
  return program_stem(words);
}

}  // namespace warpglass
