#pragma once

#include "formats/prices/timestamps.hpp"

namespace warpglass::formats {

// 1 to 12 for a month's name or its abbreviation in a language of western Europe, and else 0.
int month_named(std::string_view word);
// A weekday, the "th" of "4th", the "T" of ISO 8601 and the like.
bool is_filler_in_date(std::string_view word);
// For the abbreviations that have one meaning.
std::optional<UtcOffset> offset_of_zone(std::string_view name);

}  // namespace warpglass::formats
