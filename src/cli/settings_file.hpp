#pragma once

#include <set>

#include "cli/command.hpp"

namespace warpglass::cli {

// Sets options from a TOML file whose keys are their long names, but for those that the command line has `given`.
Status read_settings_file(const std::string& path, const std::vector<Option>& options,
                          const std::set<std::string>& given);

}  // namespace warpglass::cli
