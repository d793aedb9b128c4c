#pragma once

// The binary frames of docs/protocol.md.

#include <span>

#include "server/feed/history/idle_history.hpp"
#include "server/feed/messages.hpp"

namespace warpglass::feed {

void append_varint(std::string& bytes, std::uint64_t value);
// Its coding, and its values. No value is changed by it.
void append_column(std::string& bytes, std::span<const double> values);

// 0 too for an answer that is routine, such as "not ready" to a query, so that no viewer shows it as a failure.
std::int32_t shown_status(const Span& span);

class FrameWriter {
 public:
  FrameWriter(std::string_view header, const Catalog& catalog, Time origin);

  // Spans then also have what `span` would tell of them, for a reader that has no server to ask.
  void include_details() { has_details_ = true; }
  void add(const TimelineRows& rows, const Selection& selection);
  void add(const Scene& scene, const Selection& selection);
  // By device, then by time.
  void add(std::span<const IdleRow> idle);
  Outgoing take();

 private:
  enum class BlockTable : std::uint8_t { samples, sample_buckets, spans, span_buckets, events, allocations, idle };

  void begin_block(BlockTable table, std::size_t key, Duration width, std::size_t rows, std::size_t columns);
  // Each getter gives one column of a row.
  template <class Rows, class... Getters>
  void add_block(BlockTable table, std::size_t key, Duration width, const Rows& rows, const Getters&... getters);
  void add_samples(std::span<const Sample* const> samples, const Selection& selection);
  void add_spans(std::span<const Span* const> spans);
  void add_events(std::vector<Bucket> events);
  double offset(Time time) const { return static_cast<double>((time - origin_).count()); }
  double refer(NameId name);
  double refer(StackId stack);

  const Catalog& catalog_;
  Time origin_;
  bool has_details_ = false;
  std::string bytes_;
  References references_;
  std::vector<double> column_;
};

}  // namespace warpglass::feed
