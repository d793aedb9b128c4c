#pragma once

#include <tuple>
#include <vector>

#include "model/catalog.hpp"
#include "model/timeline.hpp"

namespace warpglass {

// Some rows of each table of the timeline.
struct TimelineRows {
  std::vector<Span> spans;
  std::vector<Event> events;
  std::vector<Allocation> allocations;
  std::vector<Sample> samples;

  std::size_t size() const { return spans.size() + events.size() + allocations.size() + samples.size(); }

  template <class Row>
  std::vector<Row>& of() {
    return std::get<std::vector<Row>&>(std::tie(spans, events, allocations, samples));
  }
};

template <class AnyRows, class Visit>
void for_each_row_list(AnyRows& rows, Visit&& visit) {
  visit(rows.spans);
  visit(rows.events);
  visit(rows.allocations);
  visit(rows.samples);
}

template <class Id, class Row>
using ChangedRows = std::vector<std::pair<Id, Row>>;

// New and edited rows, in an order where a table refers only to itself and to those before it. A problem's count is
// what has been added to it.
using CatalogChanges =
    std::tuple<ChangedRows<HostId, Host>, ChangedRows<ProcessId, Process>, ChangedRows<DeviceId, Device>,
               ChangedRows<TrackId, Track>, ChangedRows<NameId, Name>, ChangedRows<ShapeId, LaunchShape>,
               ChangedRows<StackId, Stack>, ChangedRows<SourceId, Source>, ChangedRows<SeriesId, Series>,
               ChangedRows<CoverageId, Coverage>, ChangedRows<ProblemId, Problem>>;

// What one sink has been given since its last parcel.
struct Parcel {
  std::int64_t sender = 0;  // each has a catalog of its own
  std::int64_t epoch = 0;
  bool is_last = false;
  CatalogChanges changes;
  TimelineRows rows;
};

// Where rows go to be shown as they come. Any thread may call it, and it never waits.
class LiveOutlet {
 public:
  virtual ~LiveOutlet() = default;

  virtual void deliver(Parcel parcel) = 0;
  // Whether anyone is looking, which makes it worth delivering every few milliseconds.
  virtual bool is_watched() const = 0;
  // It changes when the outlet has forgotten all catalogs, and parcels of an earlier one are thrown away.
  virtual std::int64_t epoch() const = 0;
};

// How often a recorder should deliver while it is watched.
inline constexpr Duration kLiveInterval = std::chrono::milliseconds{5};

}  // namespace warpglass
