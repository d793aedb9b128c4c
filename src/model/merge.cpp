#include "model/merge.hpp"

#include <tuple>

#include "base/numbers.hpp"
#include "model/columns.hpp"

namespace warpglass {
namespace {

// For each table that others refer to, the new id of each old row.
template <class... Ids>
struct IdMaps {
  template <class Id>
  static constexpr bool kMaps = (std::is_same_v<Id, Ids> || ...);

  template <class Id>
  std::vector<Id>& of() {
    return std::get<std::vector<Id>>(maps);
  }

  std::tuple<std::vector<Ids>...> maps;
};
using NewIds = IdMaps<HostId, ProcessId, DeviceId, TrackId, NameId, ShapeId, StackId, SourceId, SeriesId>;

// Rewrites the rows of one recording for their place in another.
class Translation {
 public:
  Translation(Catalog& target, Duration shift, std::int64_t link_base)
      : target_(target), shift_(shift), link_base_(link_base), highest_link_(link_base) {}

  template <class Id, class Row>
  void copy_table(const Table<Id, Row>& from) {
    for (Row row : from) {
      translate_row(row);
      [[maybe_unused]] const Id id = insert(row);
      if constexpr (NewIds::kMaps<Id>) ids_.of<Id>().push_back(id);
    }
  }

  template <class Row>
  void translate_row(Row& row) {
    for_each_column(row, [this](const char*, auto& field) { this->translate(field); });
    if constexpr (std::is_same_v<Row, Sample>) {
      for (SeriesValue& value : row.values) translate(value.series);
    }
  }

  std::int64_t highest_link() const { return highest_link_; }

 private:
  template <class Field>
  void translate(Field& field) {
    if constexpr (NewIds::kMaps<Field>) {
      const std::vector<Field>& ids = ids_.of<Field>();
      field = is_set(field) && index_of(field) <= ids.size() ? ids[index_of(field) - 1] : Field{};
    } else if constexpr (std::is_same_v<Field, Time>) {
      field += shift_;
    } else if constexpr (std::is_same_v<Field, Link>) {
      if (is_set(field)) field = Link{wrapping_sum(static_cast<std::int64_t>(field), link_base_)};
      highest_link_ = std::max(highest_link_, static_cast<std::int64_t>(field));
    }
  }

  HostId insert(const Host& host) {
    const HostId known = target_.hosts.find([&](const Host& other) { return other.name == host.name; });
    return is_set(known) && !host.name.empty() ? known : target_.hosts.add(host);
  }
  DeviceId insert(const Device& device) {
    const DeviceId known = target_.devices.find(
        [&](const Device& other) { return other.host == device.host && other.uuid == device.uuid; });
    if (!is_set(known) || device.uuid.empty()) return target_.devices.add(device);
    // A rank that never used the device knows it from its sensors alone.
    if (device.limits.sm_count > 0) target_.devices.edit(known).limits = device.limits;
    return known;
  }
  ProcessId insert(const Process& row) { return target_.processes.add(row); }
  TrackId insert(const Track& row) { return target_.tracks.add(row); }
  NameId insert(const Name& name) { return target_.intern(name.text); }
  ShapeId insert(const LaunchShape& shape) { return target_.intern(shape); }
  StackId insert(const Stack& stack) { return target_.intern(stack); }
  SourceId insert(const Source& row) { return target_.sources.add(row); }
  SeriesId insert(const Series& row) { return target_.series.add(row); }
  CoverageId insert(const Coverage& row) { return target_.coverage.add(row); }
  SnapshotId insert(const ClockSnapshot& row) { return target_.clock.add(row); }
  ProblemId insert(const Problem& problem) {
    target_.report(problem);
    return {};
  }

  Catalog& target_;
  Duration shift_;
  std::int64_t link_base_;
  std::int64_t highest_link_;
  NewIds ids_;
};

}  // namespace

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
