#pragma once

#include <optional>

#include "model/reader.hpp"

namespace warpglass {

// Of the first row, which is what times in reports count from.
inline Time start_of(const Reader& reader) {
  std::optional<Time> first;
  const auto lower_to_first = [&](const auto& rows) {
    if (const auto* row = rows->next()) first = std::min(first.value_or(row->start), row->start);
  };
  lower_to_first(reader.spans({}));
  lower_to_first(reader.events({}));
  lower_to_first(reader.allocations({}));
  lower_to_first(reader.samples({}));
  return first.value_or(Time{});
}

}  // namespace warpglass
