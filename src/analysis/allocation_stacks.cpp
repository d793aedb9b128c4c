#include "analysis/allocation_stacks.hpp"

#include "analysis/merged_rows.hpp"

namespace warpglass {
namespace {

class StackLender {
 public:
  StackLender(const Catalog& catalog, Places& places, FunctionRef<void(const Allocation&)> visit)
      : catalog_(catalog), places_(places), visit_(visit), latest_(catalog.processes.id_limit()) {}

  void operator()(const Event& sample) {
    if (catalog_.text(sample.name) != kRunningSample || !is_set(places_.of_stack(sample.stack))) return;
    latest_[index_of(catalog_.tracks[sample.track].process)] = sample;
  }

  void operator()(Allocation allocation) const {
    const Event& latest = latest_[index_of(allocation.process)];
    if (!is_set(allocation.stack) && allocation.start - latest.start <= kNearSample) allocation.stack = latest.stack;
    visit_(allocation);
  }

 private:
  const Catalog& catalog_;
  Places& places_;
  FunctionRef<void(const Allocation&)> visit_;
  std::vector<Event> latest_;  // by process
};

}  // namespace

Status for_each_allocation(const Reader& reader, TimeRange range, Places& places,
                           FunctionRef<void(const Allocation&)> visit) {
  const Query query{.range = range};
  return for_each_merged(StackLender{reader.catalog(), places, visit}, reader.events(query), reader.allocations(query));
}

}  // namespace warpglass
