#include "base/near_name.hpp"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include "base/text.hpp"

namespace warpglass {
namespace {

constexpr std::size_t kShortestPart = 3;
constexpr std::size_t kLettersPerSlip = 4;

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t at = 1; at < row.size(); ++at) {
      const std::size_t replaced = diagonal + (letter == to[at - 1] ? 0 : 1);
      diagonal = row[at];
      row[at] = std::min({replaced, row[at] + 1, row[at - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::optional<std::string_view> nearest_name(std::string_view written, std::span<const std::string_view> known) {
  const std::string name = lowercased(written);
  const std::size_t slips = name.size() / kLettersPerSlip + 1;
  std::optional<std::string_view> best;
  std::size_t least = SIZE_MAX;
  for (const std::string_view candidate : known) {
    const std::size_t distance = edit_distance(name, candidate);
    // People leave out the unit, and may slip in the rest.
    const bool is_part = name.size() >= kShortestPart &&
                         (contains(candidate, name) || edit_distance(name, candidate.substr(0, name.size())) < slips);
    if ((distance > slips && !is_part) || distance >= least) continue;
    best = candidate;
    least = distance;
  }
  return best;
}

std::string suggestion_for(std::string_view written, std::span<const std::string_view> known) {
  if (const auto near = nearest_name(written, known)) return "did you mean " + std::string(*near) + "?";
  return "use one of " + joined(std::vector<std::string>(known.begin(), known.end()), ", ");
}

}  // namespace warpglass
