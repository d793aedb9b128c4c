#pragma once

#include <tuple>

#include "base/numbers.hpp"
#include "model/catalog.hpp"
#include "model/columns.hpp"

namespace warpglass {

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
using NewIds = IdMaps<HostId, ProcessId, DeviceId, TrackId, NameId, ShapeId, StackId, SourceId, SeriesId, CoverageId>;

// Rewrites the rows of one recording for their place in another.
class Translation {
 public:
  Translation(Catalog& target, Duration shift, std::int64_t link_base)
      : target_(target), shift_(shift), link_base_(link_base), highest_link_(link_base) {}

  template <class Id, class Row>
  void copy_table(const Table<Id, Row>& from) {
    for (const Row& row : from) copy_row(from.id_of(row), row);
  }

  // New rows come in the order of their ids. One that came before is replaced.
  template <class Id, class Row>
  void copy_row(Id id, Row row) {
    translate_row(row);
    if constexpr (NewIds::kMaps<Id>) {
      std::vector<Id>& ids = ids_.of<Id>();
      index_of(id) > ids.size() ? ids.push_back(insert(row)) : replace(ids[index_of(id) - 1], row);
    } else {
      insert(row);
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

  template <class Id, class Row>
  void replace(Id id, const Row& row) {
    for_each_table(target_, [&]<class Table>(const char*, Table& table) {
      if constexpr (std::is_same_v<typename Table::Id, Id>) table.edit(id) = row;
    });
  }
  // Other recordings may have told more of it.
  void replace(DeviceId id, const Device& device) {
    Device& known = target_.devices.edit(id);
    if (!device.name.empty()) known.name = device.name;
    if (device.limits.sm_count > 0 || known.limits.sm_count == 0) known.limits = device.limits;
    if (device.measured.fp32_flops > 0) known.measured = device.measured;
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

}  // namespace warpglass
