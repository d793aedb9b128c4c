#include "server/feed/snapshot.hpp"

#include <zlib.h>

#include "analysis/intervals.hpp"
#include "net/url.hpp"
#include "server/feed/answers.hpp"
#include "server/feed/feed.hpp"
#include "server/feed/frames.hpp"

namespace warpglass::feed {
namespace {

// These keep the file to a few megabytes, which an issue tracker takes.
constexpr std::int64_t kMostSnapshotRows = 400'000;
constexpr std::int64_t kValuesLikeOneRow = 4;
constexpr std::int64_t kOverviewPixels = 4096;
constexpr std::size_t kMostStretches = 4;

// How many rows start within the range, if each chunk's are spread evenly.
double likely_rows(const History& history, TimeRange range) {
  std::map<SourceId, std::int64_t> series;
  for (const Series& each : history.catalog->series) ++series[each.source];
  double rows = 0;
  for (const SharedChunk& chunk : history.chunks) {
    const std::int64_t weight =
        chunk->info.table == kAllocationsTable ? 0 : 1 + series[chunk->source] / kValuesLikeOneRow;
    rows += chunk->likely_rows(range) * static_cast<double>(weight);
  }
  return rows;
}

// In order and apart.
std::vector<TimeRange> detailed_stretches(const History& history, TimeRange extent, std::vector<TimeRange> examples) {
  if (likely_rows(history, extent) <= kMostSnapshotRows) return {extent};
  if (examples.empty()) examples.push_back(extent);
  examples.resize(std::min(examples.size(), kMostStretches));
  const double rows_for_each = kMostSnapshotRows / static_cast<double>(examples.size());
  std::vector<TimeRange> stretches;
  for (const TimeRange example : examples) {
    const Time middle = example.start + example.length() / 2;
    Duration reach = extent.length();
    while (reach > Duration{1} && likely_rows(history, {middle - reach, middle + reach}) > rows_for_each) reach /= 2;
    stretches.push_back({std::max(middle - reach, extent.start), std::min(middle + reach, extent.end)});
  }
  return Intervals{std::move(stretches)}.ranges();
}

class SnapshotWriter {
 public:
  SnapshotWriter(const History& history, const Verdict& verdict) : history_(history), verdict_(verdict) {}

  void add(std::string_view message, bool is_binary = false) {
    bytes_ += static_cast<char>(is_binary);
    append_varint(bytes_, message.size());
    bytes_ += message;
  }

  Status add_overview(const Window& window) {
    const auto scene = zoom(history_, window, {});
    if (!scene) return scene.error();
    add(writer("overview").scene(*scene, window, {}, true));
    const auto memory = memory_use(history_, window);
    if (!memory) return memory.error();
    add(writer("memory").memory(*memory));
    const auto transfers = tally_transfers(history_, window);
    if (!transfers) return transfers.error();
    add(writer("transfers").transfers(*transfers, window));
    const auto faults = recorded_faults(history_, window.range);
    if (!faults) return faults.error();
    add(writer("faults").faults(*faults));
    const auto stacks = count_stacks(history_, window.range, {});
    if (!stacks) return stacks.error();
    add(writer("stacks").stacks(*stacks));
    return add_idle("overview", window);
  }

  Status add_detail(TimeRange range) {
    add(json_of_type("detail", [&](JsonWriter& json) { write_range(json, range, history_.origin); }));
    // At a nanosecond to the pixel, every row is given as it is.
    const Window window{range, std::max<std::int64_t>(range.length().count(), kMostSnapshotRows)};
    Scene scene;
    Status status = history_.visit<Span>(range, [&](const Span& row) { scene.rows.spans.push_back(row); });
    if (status) status = history_.visit<Event>(range, [&](const Event& row) { scene.rows.events.push_back(row); });
    if (status) status = history_.visit<Sample>(range, [&](const Sample& row) { scene.rows.samples.push_back(row); });
    if (!status) return status;
    scene.sort_rows();
    add(writer("detail").scene(scene, window, {}, true));
    return add_idle("detail", window);
  }

  Result<std::string> finish() const {
    std::string packed(compressBound(bytes_.size()), '\0');
    uLongf size = packed.size();
    if (compress(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(bytes_.data()),
                 bytes_.size()) != Z_OK)
      return Error{"there is no memory to compress the snapshot"};
    return net::base64({packed.data(), size});
  }

 private:
  AnswerWriter writer(const std::string& id) const { return {'"' + id + '"', history_}; }

  void add(const Outgoing& outgoing) {
    if (const auto introduction = acquaintance_.introduce(outgoing.references, *history_.catalog)) add(*introduction);
    add(*outgoing.message.bytes, outgoing.message.is_binary);
  }

  Status add_idle(const std::string& id, const Window& window) {
    const auto idle = zoom_idle(*verdict_.idle, window);
    if (!idle) return idle.error();
    add(writer("idle-" + id).idle(*idle, window));
    return {};
  }

  const History& history_;
  const Verdict& verdict_;
  Acquaintance acquaintance_;
  std::string bytes_;
};

}  // namespace

Result<std::string> feed_snapshot(const Recording& recording, const std::string& title) {
  const auto history = index_recording(recording);
  if (!history) return history.error();
  const auto verdict = make_verdict(**history, Finality::final, title);
  if (!verdict) return verdict.error();
  Greeting greeting = Greeting::of_file({Mode::file, title, {title}}, recording);
  greeting.session = "snapshot";
  const TimeRange extent{greeting.extent.start, greeting.extent.end + Duration{1}};

  SnapshotWriter writer{**history, *verdict};
  writer.add(greeting.message());
  writer.add(whole_catalog_message(recording.catalog(), greeting.origin));
  writer.add(verdict->message);
  Status status = writer.add_overview({extent, kOverviewPixels});
  for (const TimeRange stretch : detailed_stretches(**history, extent, verdict->examples)) {
    if (status) status = writer.add_detail(stretch);
  }
  return status ? writer.finish() : status.error();
}

}  // namespace warpglass::feed
