#pragma once

#include <string>
#include <string_view>

namespace warpglass {

inline constexpr std::string_view kHtmlReportStart = "<!doctype html>";

// The dashboard as one file that loads nothing. `snapshot` is the base64 from which the page answers its own requests.
std::string html_report(std::string_view title, std::string_view snapshot);

// Safe within an element and within a quoted attribute.
std::string html_escaped(std::string_view text);

}  // namespace warpglass
