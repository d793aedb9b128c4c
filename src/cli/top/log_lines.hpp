#pragma once

#include "cli/top/model.hpp"

namespace warpglass::top {

// One JSON document on one line. Its devices are those of `health --json`.
std::string json_line(const Moment& moment, bool is_replay);

std::string csv_header();
// A row for each device. An absent reading is an empty cell.
std::string csv_rows(const Moment& moment);

}  // namespace warpglass::top
