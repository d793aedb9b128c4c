#pragma once

#include "analysis/analysis.hpp"
#include "report/page.hpp"

namespace warpglass {

// All that is known of the kernels that match a pattern, for someone who is tuning one.
Result<std::string> kernel_text_report(const Analysis& analysis, std::string_view pattern, const TextOptions& options);
Result<std::string> kernel_json_report(const Analysis& analysis, std::string_view pattern);

}  // namespace warpglass
