#pragma once

#include <algorithm>
#include <vector>

namespace warpglass {

// One of the values: the lower, where two are in the middle. Zero when there are none.
template <class Value>
Value median_of(std::vector<Value> values) {
  if (values.empty()) return {};
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>((values.size() - 1) / 2);
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

template <class Items, class Measure>
auto median_of(const Items& items, Measure measure) {
  std::vector<decltype(measure(*items.begin()))> values;
  values.reserve(items.size());
  for (const auto& item : items) values.push_back(measure(item));
  return median_of(std::move(values));
}

// The value that half the weight lies below. No item counts for more than a few average ones.
template <class Value>
Value weighted_median_of(std::vector<std::pair<Value, double>> weighted) {
  constexpr double kHeaviest = 4;
  double sum = 0;
  for (const auto& item : weighted) sum += item.second;
  const double most = kHeaviest * sum / static_cast<double>(weighted.size());
  double half = 0;
  for (const auto& item : weighted) half += std::min(item.second, most) / 2;
  std::sort(weighted.begin(), weighted.end());
  for (const auto& item : weighted) {
    half -= std::min(item.second, most);
    if (half <= 0) return item.first;
  }
  return {};
}

}  // namespace warpglass
