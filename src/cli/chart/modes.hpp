#pragma once

#include "cli/chart/request.hpp"
#include "cli/chart/table_chart.hpp"

namespace warpglass::cli {

// Tables, recordings and folders of them. One that is bad does not stop the others, and makes the status 2.
Result<int> chart_files(const ChartRequest& request, const std::vector<std::string>& operands);
// --coinbase or --replay, served or not.
Result<int> chart_market(const ChartRequest& request);
// Until a signal or the end of --duration.
Status serve_table(const ChartRequest& request, const TableChart& table);

}  // namespace warpglass::cli
