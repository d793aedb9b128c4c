#pragma once

// What becomes of rows once they have been read, from whichever source.

#include "model/reader.hpp"

namespace warpglass::fuzz {

// Whether every row can be read. If so, they must be in order.
bool reads_whole(const Reader& reader);
// A recording that reads whole must be analysed, and give reports that are well formed.
void require_report(const Reader& reader);
// Its Chrome JSON must be valid, and give the same rows back.
void require_round_trip(const Reader& reader);

}  // namespace warpglass::fuzz
