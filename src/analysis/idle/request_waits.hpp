#pragma once

#include "analysis/intervals.hpp"
#include "analysis/totals/devices.hpp"
#include "model/reader.hpp"

namespace warpglass {

// When a server had nothing to do, by its sampled stacks.
class RequestWaits {
 public:
  RequestWaits() = default;
  explicit RequestWaits(Intervals waits) : waits_(std::move(waits)) {}

  // Whether a gap in the device's work was mostly such a wait.
  bool explain(TimeRange gap) const {
    return !waits_.empty() && gap.length() >= kShortest && waits_.within(gap) >= gap.length() / 2;
  }
  Duration within(TimeRange range) const { return waits_.within(range); }

 private:
  static constexpr Duration kShortest = std::chrono::milliseconds{1};

  Intervals waits_;
};

// Whether a stack is in a data loader, which waits on pipes and queues as a server does.
bool is_in_data_loader(const Catalog& catalog, StackId stack);

Result<RequestWaits> find_request_waits(const Reader& reader, const DeviceTotals& device, TimeRange window,
                                        Duration stack_period);

}  // namespace warpglass
