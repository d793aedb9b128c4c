#pragma once

#include "api/arena.hpp"
#include "model/reader.hpp"
#include "warpglass/recording.h"

namespace warpglass::api {

// Of the timeline's tables, only the rows that touch the range. `columns` has commas between, or is empty for all.
Result<std::unique_ptr<Made<warpglass_table>>> table_of(const Reader& reader, TimeRange range, std::string_view name,
                                                        std::string_view columns);

}  // namespace warpglass::api
