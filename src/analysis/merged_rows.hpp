#pragma once

#include <algorithm>
#include <tuple>

#include "model/reader.hpp"

namespace warpglass {

// Visits the rows of several cursors in order of their start. Of rows that start together, an earlier cursor's go
// first.
template <class Visit, class... Row>
Status for_each_merged(Visit&& visit, const Rows<Row>&... rows) {
  std::tuple<const Row*...> heads{rows->next()...};
  const auto start_of = [](const auto* row) { return row ? row->start : Time::max(); };
  while (true) {
    const Time earliest = std::min({start_of(std::get<const Row*>(heads))...});
    if (earliest == Time::max()) break;
    const auto take = [&](const auto*& head, const auto& cursor) {
      for (; start_of(head) == earliest; head = cursor->next()) visit(*head);
    };
    (take(std::get<const Row*>(heads), rows), ...);
  }
  for (const Status& status : {rows->status()...}) {
    if (!status) return status;
  }
  return {};
}

}  // namespace warpglass
