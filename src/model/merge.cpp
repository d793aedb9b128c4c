#include "model/merge.hpp"

#include "model/translation.hpp"

namespace warpglass {

Duration Merger::shift_for(const Catalog& catalog) {
  if (catalog.clock.empty()) return {};
  const ClockSnapshot& snapshot = *catalog.clock.begin();
  const Duration offset = snapshot.wall.time_since_epoch() - snapshot.time.time_since_epoch();
  if (!wall_offset_) wall_offset_ = offset;
  return Duration{
      std::clamp(wrapping_difference(offset.count(), wall_offset_->count()), -kMaxNanoseconds, kMaxNanoseconds)};
}

Status Merger::add(const Reader& reader) {
  Translation translation{sink_.catalog(), shift_for(reader.catalog()), link_base_};
  for_each_table(reader.catalog(), [&](const char*, const auto& table) { translation.copy_table(table); });

  const auto copy_row = [&](auto row) {
    translation.translate_row(row);
    sink_.add(row);
  };
  Status status = for_each_row(reader.spans({}), copy_row);
  if (status) status = for_each_row(reader.events({}), copy_row);
  if (status) status = for_each_row(reader.allocations({}), copy_row);
  if (status) status = for_each_row(reader.samples({}), copy_row);
  link_base_ = translation.highest_link();
  return status;
}

}  // namespace warpglass
