#pragma once

#include "cli/chart/request.hpp"

namespace warpglass::cli {

// Without its folder, and without endings such as ".csv.gz".
std::string chart_stem(std::string_view path);

// Where the picture of each input goes: all different, and none of them an input. Empty when no pictures are wanted.
// A folder that is named and missing is made.
Result<std::vector<std::string>> picture_paths(const ChartRequest& request, const std::vector<std::string>& inputs,
                                               bool are_many);

// Replaces nothing but an image.
Status check_picture_path(const std::string& path);
Status save_chart_picture(const std::string& path, std::string_view bytes);

}  // namespace warpglass::cli
