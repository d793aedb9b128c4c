#include "engine/debug/excerpt_saver.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "base/output_file.hpp"
#include "base/wall_clock.hpp"
#include "engine/private_folder.hpp"
#include "model/clipped_reader.hpp"
#include "model/merge.hpp"
#include "probe/saved_ceilings.hpp"
#include "store/file_writer.hpp"
#include "store/recording_builder.hpp"

namespace warpglass::debug {
namespace {

// Rows are committed once a second, and counters at rest are collected as often.
constexpr Duration kLastRowsLag = std::chrono::seconds{2};

Status write_excerpt(const std::string& path, const std::vector<Recording>& parts, TimeRange range,
                     const std::string& reason) {
  auto file = ChunkFile::create(path);
  if (!file) return file.error();
  FileWriter writer{std::move(*file)};
  RecordingBuilder builder{writer};
  Merger merger{builder};
  for (const Recording& part : parts) {
    if (Status added = merger.add(ClippedReader{part, range}); !added) return added;
  }
  Catalog& catalog = builder.catalog();
  const ClockPair clocks = read_clocks();
  if (catalog.clock.empty()) catalog.clock.add({catalog.hosts.last_id(), clocks.time, clocks.wall});
  catalog.report({ProblemKind::notice, 1, reason});
  apply_saved_ceilings(catalog);
  builder.commit();
  return writer.finish();
}

Result<std::string> save_excerpt(const std::string& stem, const Result<std::vector<Recording>>& parts, TimeRange range,
                                 const std::string& reason) {
  if (!parts) return parts.error();
  make_private_folder(directory_of(stem));
  auto path = claim_free_path([&](int number) { return fmt::format("{}-{}.warp", stem, number); });
  if (!path) return path;
  const Status status = write_excerpt(*path, *parts, range, reason);
  if (status) return path;
  unlink(path->c_str());
  return status.error();
}

}  // namespace

bool ExcerptSaver::will_hold(Time time) const {
  const std::size_t started = writing_.valid() ? 1 : 0;
  return jobs_.size() > started && jobs_.back().range.touches(time, time);
}

void ExcerptSaver::save_around(Time time, std::string reason) {
  jobs_.push_back({{time - kBefore, time + kAfter}, std::move(reason)});
}

void ExcerptSaver::step(Time time, OnSaved on_saved) {
  if (writing_.valid() && writing_.wait_for(Duration{}) == std::future_status::ready) {
    on_saved(jobs_.front().range, writing_.get());
    jobs_.pop_front();
  }
  if (writing_.valid() || jobs_.empty() || time < jobs_.front().range.end + kLastRowsLag) return;
  const Job& job = jobs_.front();
  writing_ = std::async(std::launch::async, save_excerpt, stem_, excerpts_(job.range), job.range, job.reason);
}

void ExcerptSaver::finish(OnSaved on_saved) {
  for (; !jobs_.empty(); step(TimeRange{}.end, on_saved)) {
    if (writing_.valid()) writing_.wait();
  }
}

}  // namespace warpglass::debug
