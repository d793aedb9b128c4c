#include "engine/debug/excerpt_saver.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/wall_clock.hpp"
#include "engine/private_folder.hpp"
#include "model/merge.hpp"
#include "probe/saved_ceilings.hpp"
#include "store/file_writer.hpp"
#include "store/recording_builder.hpp"

namespace warpglass::debug {
namespace {

// Rows are committed once a second, and counters at rest are collected as often.
constexpr Duration kLastRowsLag = std::chrono::seconds{2};

// The rows of a recording that touch a range.
class ClippedReader final : public Reader {
 public:
  ClippedReader(const Reader& whole, TimeRange range) : whole_(whole), range_(range), catalog_(whole.catalog()) {
    for (Coverage row : std::exchange(catalog_.coverage, {})) {
      row.range = {std::max(row.range.start, range.start), std::min(row.range.end, range.end)};
      if (row.range.start < row.range.end) catalog_.coverage.add(row);
    }
  }

  const Catalog& catalog() const override { return catalog_; }
  Rows<Span> spans(const Query& query) const override { return whole_.spans(clipped(query)); }
  Rows<Event> events(const Query& query) const override { return whole_.events(clipped(query)); }
  Rows<Allocation> allocations(const Query& query) const override { return whole_.allocations(clipped(query)); }
  Rows<Sample> samples(const Query& query) const override { return whole_.samples(clipped(query)); }
  Result<std::vector<Rollup>> span_rollups(const Query& query, Duration resolution) const override {
    return whole_.span_rollups(clipped(query), resolution);
  }
  Result<std::vector<Rollup>> sample_rollups(const Query& query, Duration resolution) const override {
    return whole_.sample_rollups(clipped(query), resolution);
  }

 private:
  Query clipped(Query query) const {
    query.range = {std::max(query.range.start, range_.start), std::min(query.range.end, range_.end)};
    return query;
  }

  const Reader& whole_;
  TimeRange range_;
  Catalog catalog_;
};

Result<std::string> claim_free_path(const std::string& stem) {
  make_private_folder(directory_of(stem));
  for (int number = 1;; ++number) {
    std::string path = fmt::format("{}-{}.warp", stem, number);
    if (FileDescriptor{open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE)}) return path;
    if (errno != EEXIST) return os_error("cannot write " + path);
  }
}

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
  auto path = claim_free_path(stem);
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
