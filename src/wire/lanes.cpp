#include "wire/lanes.hpp"

#include <algorithm>

namespace warpglass::wire {

bool Lane::write(Clock clock, RangeBegin record, LastingName name) {
  record.name = key_of(name);
  if (const char*& known = names_[slot_of(name)]; known != name.text) {
    const Name definition{record.name};
    if (!writer_.write({Name::kType}, &definition, sizeof definition, name.text, Priority::event)) return false;
    known = name.text;
  }
  return writer_.write({RangeBegin::kType, clock}, &record, sizeof record, {}, Priority::event);
}

bool Lane::write(Clock clock, const RangeEnd& record) {
  return writer_.write({RangeEnd::kType, clock}, &record, sizeof record, {}, Priority::event);
}

std::unique_ptr<Lane> LanePool::borrow() {
  const std::scoped_lock lock{mutex_};
  const auto roomy = std::find_if(spare_.begin(), spare_.end(), [](const auto& lane) { return lane->is_half_empty(); });
  if (roomy != spare_.end()) {
    std::unique_ptr<Lane> lane = std::move(*roomy);
    spare_.erase(roomy);
    return lane;
  }
  if (made_ == kLanes) return nullptr;
  auto lane = std::make_unique<Lane>(memory_.lane(made_), made_);
  state().lanes_in_use = ++made_;
  return lane;
}

void LanePool::give_back(std::unique_ptr<Lane> lane) {
  if (!lane) return;
  const std::scoped_lock lock{mutex_};
  spare_.push_back(std::move(lane));
}

}  // namespace warpglass::wire
