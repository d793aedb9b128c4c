#pragma once

#include <optional>
#include <string_view>

namespace warpglass {

// A file that tools/bundle.mjs made: "index.html", "app.js", "market/page.js".
std::optional<std::string_view> web_file(std::string_view name);

}  // namespace warpglass
