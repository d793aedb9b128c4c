#include "server/feed/frames.hpp"

#include <bit>
#include <cmath>
#include <map>

#include "analysis/call_errors.hpp"

namespace warpglass::feed {
namespace {

constexpr std::array kPowersOfTen{1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};
constexpr char kFloatCoding = static_cast<char>(255);
// Steps between such integers are exact as doubles too.
constexpr double kLargestExact = 0x1p52;

std::int64_t nearest_integer(double value) { return static_cast<std::int64_t>(value + std::copysign(0.5, value)); }

bool is_decimal(double value, std::size_t places) {
  const double scaled = value * kPowersOfTen[places];
  return std::abs(scaled) < kLargestExact &&
         static_cast<double>(nearest_integer(scaled)) / kPowersOfTen[places] == value;
}

std::optional<std::size_t> decimal_places(std::span<const double> values) {
  for (std::size_t places = 0; places < kPowersOfTen.size(); ++places) {
    if (std::all_of(values.begin(), values.end(), [&](double value) { return is_decimal(value, places); }))
      return places;
  }
  return std::nullopt;
}

void append_steps(std::string& bytes, std::int64_t step, std::size_t times) {
  constexpr int kLowBits = 5;
  const auto size = static_cast<std::uint64_t>(std::abs(step));
  const std::uint64_t high = size >> kLowBits;
  bytes += static_cast<char>((times > 1 ? 1 : 0) | (step < 0 ? 2 : 0) | (size & 31) << 2 | (high > 0 ? 128 : 0));
  if (high > 0) append_varint(bytes, high);
  if (times > 1) append_varint(bytes, times);
}

void append_decimals(std::string& bytes, std::span<const double> values, double scale) {
  std::int64_t previous = 0;
  std::int64_t step = 0;
  std::size_t times = 0;
  for (const double value : values) {
    const std::int64_t integer = nearest_integer(value * scale);
    if (times > 0 && integer - previous != step) append_steps(bytes, step, std::exchange(times, 0));
    step = integer - std::exchange(previous, integer);
    ++times;
  }
  if (times > 0) append_steps(bytes, step, times);
}

void append_floats(std::string& bytes, std::span<const double> values) {
  using Bytes = std::array<char, sizeof(double)>;
  static_assert(std::endian::native == std::endian::little);
  for (std::size_t first = 0, end = 0; first < values.size(); first = end) {
    const auto bits = std::bit_cast<Bytes>(values[first]);
    while (end < values.size() && std::bit_cast<Bytes>(values[end]) == bits) ++end;
    append_varint(bytes, end - first);
    bytes.append(bits.data(), bits.size());
  }
}

template <class Number>
double cell(Number number) {
  if constexpr (std::is_enum_v<Number>) {
    return static_cast<double>(static_cast<std::underlying_type_t<Number>>(number));
  } else if constexpr (std::is_same_v<Number, Duration>) {
    return static_cast<double>(number.count());
  } else {
    return static_cast<double>(number);
  }
}

// The wanted rows by a key, each group in their order.
template <class Row, class Key>
auto grouped_by(const std::vector<Row>& rows, Key Row::*key, FunctionRef<bool(std::type_identity_t<Key>)> is_wanted) {
  std::map<Key, std::vector<const Row*>> groups;
  for (const Row& row : rows) {
    if (is_wanted(row.*key)) groups[row.*key].push_back(&row);
  }
  return groups;
}

template <class Row, class KeyOf, class Visit>
void for_each_run(std::span<const Row> rows, KeyOf key_of_row, Visit visit) {
  for (auto first = rows.begin(); first != rows.end();) {
    const auto end =
        std::find_if(first, rows.end(), [&](const Row& row) { return key_of_row(row) != key_of_row(*first); });
    visit(key_of_row(*first), std::span<const Row>{first, end});
    first = end;
  }
}

std::uint32_t key_of_bucket(const Bucket& bucket) { return bucket.key; }

}  // namespace

void append_varint(std::string& bytes, std::uint64_t value) {
  for (; value >= 128; value >>= 7) bytes += static_cast<char>(value | 128);
  bytes += static_cast<char>(value);
}

void append_column(std::string& bytes, std::span<const double> values) {
  const auto places = decimal_places(values);
  bytes += places ? static_cast<char>(*places) : kFloatCoding;
  places ? append_decimals(bytes, values, kPowersOfTen[*places]) : append_floats(bytes, values);
}

std::int32_t shown_status(const Span& span) { return is_failed_call(span.status) ? span.status : 0; }

FrameWriter::FrameWriter(std::string_view header, const Catalog& catalog, Time origin)
    : catalog_(catalog), origin_(origin) {
  append_varint(bytes_, header.size());
  bytes_ += header;
}

double FrameWriter::refer(NameId name) {
  if (references_.names.empty() || references_.names.back() != name) references_.names.push_back(name);
  return cell(name);
}

double FrameWriter::refer(StackId stack) {
  if (is_set(stack)) references_.stacks.push_back(stack);
  return cell(stack);
}

void FrameWriter::begin_block(BlockTable table, std::size_t key, Duration width, std::size_t rows,
                              std::size_t columns) {
  bytes_ += static_cast<char>(table);
  for (const std::size_t number : {key, static_cast<std::size_t>(width.count()), rows, columns})
    append_varint(bytes_, number);
}

template <class Rows, class... Getters>
void FrameWriter::add_block(BlockTable table, std::size_t key, Duration width, const Rows& rows,
                            const Getters&... getters) {
  begin_block(table, key, width, rows.size(), sizeof...(getters));
  std::size_t id = 0;
  const auto add_column = [&](const auto& getter) {
    column_.clear();
    for (const auto& row : rows) column_.push_back(cell(std::invoke(getter, row)));
    append_varint(bytes_, id++);
    append_column(bytes_, column_);
  };
  (add_column(getters), ...);
}

void FrameWriter::add_samples(std::span<const Sample* const> samples, const Selection& selection) {
  std::map<std::size_t, std::vector<double>> columns;
  for (std::size_t row = 0; row < samples.size(); ++row) {
    for (const SeriesValue& value : samples[row]->values) {
      if (!selection.wants(catalog_, value.series)) continue;
      columns.try_emplace(index_of(value.series) + 1, samples.size(), NAN).first->second[row] =
          shown_value(catalog_, *samples[row], value);
    }
  }
  if (columns.empty()) return;
  for (const Sample* sample : samples) {
    columns[0].push_back(offset(sample->start));
    columns[1].push_back(cell(sample->duration));
  }
  begin_block(BlockTable::samples, index_of(samples.front()->source), {}, samples.size(), columns.size());
  for (const auto& [id, values] : columns) {
    append_varint(bytes_, id);
    append_column(bytes_, values);
  }
}

void FrameWriter::add_spans(std::span<const Span* const> spans) {
  const auto add = [&](const auto&... more) {
    add_block(
        BlockTable::spans, index_of(spans.front()->track), {}, spans,
        [&](const Span* span) { return offset(span->start); }, &Span::duration, &Span::kind,
        [&](const Span* span) { return refer(span->name); }, &Span::bytes,
        [](const Span* span) { return shown_status(*span); }, more...);
  };
  if (!has_details_) return add();
  add(
      &Span::link, [&](const Span* span) { return references_.shapes.emplace_back(span->shape); },
      [&](const Span* span) { return refer(span->stack); }, [&](const Span* span) { return refer(span->inputs); },
      &Span::graph);
}

void FrameWriter::add_events(std::vector<Bucket> events) {
  const auto track_of = [](const Bucket& event) { return track_in(event.key); };
  std::stable_sort(events.begin(), events.end(), [&](const Bucket& a, const Bucket& b) {
    return std::pair{track_of(a), a.start} < std::pair{track_of(b), b.start};
  });
  for_each_run<Bucket>(events, track_of, [&](TrackId track, std::span<const Bucket> run) {
    add_block(
        BlockTable::events, index_of(track), {}, run, [&](const Bucket& event) { return offset(event.start); },
        [&](const Bucket& event) { return refer(event.name); }, [&](const Bucket& event) { return refer(event.stack); },
        &Bucket::count);
  });
}

void FrameWriter::add(const TimelineRows& rows, const Selection& selection) {
  const auto wants_track = [&](TrackId track) { return selection.wants(catalog_, track); };
  for (const auto& [source, samples] : grouped_by(rows.samples, &Sample::source, [](SourceId) { return true; }))
    add_samples(samples, selection);
  for (const auto& [track, spans] : grouped_by(rows.spans, &Span::track, wants_track)) add_spans(spans);
  std::vector<Bucket> events;
  for (const Event& event : rows.events) {
    if (wants_track(event.track))
      events.push_back({event.start, key_of(event.track, 0), 1, {}, 0, event.name, event.stack});
  }
  add_events(std::move(events));
  const auto wants_device = [&](DeviceId) { return selection.has(Channel::kernels); };
  for (const auto& [device, allocations] : grouped_by(rows.allocations, &Allocation::device, wants_device)) {
    add_block(
        BlockTable::allocations, index_of(device), {}, allocations,
        [&](const Allocation* row) { return offset(row->start); }, &Allocation::bytes, &Allocation::kind,
        &Allocation::process);
  }
}

void FrameWriter::add(const Scene& scene, const Selection& selection) {
  add(scene.rows, selection);
  const auto start = [&](const Bucket& bucket) { return offset(bucket.start); };
  for (const Buckets& level : scene.sample_buckets) {
    for_each_run<Bucket>(level.buckets, key_of_bucket, [&](std::uint32_t series, std::span<const Bucket> run) {
      add_block(
          BlockTable::sample_buckets, series, level.width, run, start, &Bucket::count,
          [](const Bucket& bucket) { return bucket.candle.first; },
          [](const Bucket& bucket) { return bucket.candle.min; },
          [](const Bucket& bucket) { return bucket.candle.max; },
          [](const Bucket& bucket) { return bucket.candle.last; },
          [](const Bucket& bucket) { return bucket.total / bucket.count; });
    });
  }
  for (const Buckets& level : scene.span_buckets) {
    for_each_run<Bucket>(level.buckets, key_of_bucket, [&](std::uint32_t key, std::span<const Bucket> run) {
      add_block(
          BlockTable::span_buckets, key, level.width, run, start, &Bucket::count,
          [&](const Bucket& bucket) { return std::min(bucket.total, cell(level.width)); },
          [&](const Bucket& bucket) { return refer(bucket.name); });
    });
  }
  for (const Buckets& level : scene.event_buckets) add_events(level.buckets);
}

void FrameWriter::add(std::span<const IdleRow> idle) {
  for_each_run<IdleRow>(
      idle, [](const IdleRow& row) { return row.device; },
      [&](DeviceId device, std::span<const IdleRow> run) {
        add_block(
            BlockTable::idle, index_of(device), {}, run, [&](const IdleRow& row) { return offset(row.start); },
            &IdleRow::duration, &IdleRow::covered_ns, &IdleRow::count, &IdleRow::cause);
      });
}

Outgoing FrameWriter::take() {
  references_.remove_repeats();
  return {net::binary_message(std::move(bytes_)), std::move(references_)};
}

}  // namespace warpglass::feed
