#include <sys/resource.h>

#include <csignal>
#include <random>

#include "store/file_writer.hpp"
#include "store/save_recording.hpp"
#include "support/memory_recording.hpp"

namespace warpglass::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

class RecordingFile : public testing::Test {
 protected:
  Recording read() const { return must(Recording::open(must(ChunkFile::open(path)))); }

  // Noise, so that each takes several bytes.
  void add_spans(RecordingBuilder& builder, int count) {
    for (int row = 0; row < count; ++row) builder.add(Span{Time{Duration{random()}}, Duration{random()} % kLongSpan});
    builder.commit();
  }

  void wait_for_rows(std::int64_t rows) const {
    for (const Time deadline = now() + 30s; read().row_count() < rows && now() < deadline;) {
      std::this_thread::sleep_for(10ms);
    }
  }

  TemporaryDirectory directory;
  std::string path = directory.path("run.warp");
  std::mt19937 random{1};
};

TEST_F(RecordingFile, IsReadableWhileWrittenAndSaysThatItHasNoEnd) {
  FileWriter writer{must(ChunkFile::create(path))};
  RecordingBuilder builder{writer};
  add_spans(builder, 100);
  wait_for_rows(100);
  EXPECT_EQ(all_of(read().spans({})).size(), 100);
  EXPECT_EQ(read().catalog().count_of(ProblemKind::truncated), 1);
  EXPECT_THAT(error_of(ChunkFile::create(path)), HasSubstr("being written by another recorder"));

  must(writer.finish());
  EXPECT_TRUE(read().catalog().problems.empty());
  EXPECT_THAT(list_directory(directory.path()), testing::ElementsAre("run.warp"));
}

TEST_F(RecordingFile, IsSavedWholeOrNotAtAll) {
  const auto add_event = [](Sink& sink) {
    sink.add(Event{});
    return Status{};
  };
  must(save_recording(path, add_event));
  EXPECT_EQ(error_of(save_recording(path, [](Sink&) -> Status { return Error{"no rows"}; })), "no rows");
  EXPECT_EQ(read().row_count(), 1);
  EXPECT_THAT(list_directory(directory.path()), testing::ElementsAre("run.warp"));
}

TEST_F(RecordingFile, QueuesBehindAReaderAndCountsWhatOverflows) {
  FileWriter writer{must(ChunkFile::create(path)), {.queued_bytes = 20'000}};
  RecordingBuilder builder{writer};
  Database reader = must(Database::open(path, 10s));
  must(reader.execute("BEGIN; SELECT * FROM state"));
  for (int batch = 0; batch < 10; ++batch) add_spans(builder, 1000);
  must(reader.execute("COMMIT"));
  must(writer.finish());

  const Recording recording = read();
  EXPECT_EQ(recording.row_count(), 2000);
  EXPECT_EQ(recording.catalog().count_of(ProblemKind::dropped), 8000);
}

TEST_F(RecordingFile, AtItsSizeLimitKeepsTheStartAStallTheEndAndRollups) {
  constexpr int kSeconds = 400;
  constexpr int kStall = 150;
  constexpr std::int64_t kLimit = 1'000'000;
  struct Limited final : ChunkSink {
    void commit(std::vector<Chunk> chunks) override {
      must(file->make_room(static_cast<std::int64_t>(chunks.back().size()), kLimit));
      must(file->append(chunks));
    }
    std::unique_ptr<ChunkFile> file;
  } limited;
  limited.file = must(ChunkFile::create(path));
  RecordingBuilder builder{limited};
  builder.catalog().sources.add({.kind = SourceKind::trace});
  builder.add(Span{Time{}, kSeconds * 1s});
  for (int second = 0; second < kSeconds; ++second) {
    const int rows = second == kStall ? 400 : 2000;
    for (int row = 0; row < rows; ++row)
      builder.add(Span{Time{second * 1s + row * 1'000'000us / rows}, Duration{random() % 400'000}});
    builder.commit();
  }
  must(limited.file->close(true, 0));

  EXPECT_LE(contents_of(path).size(), kLimit * 1.02);
  const Recording recording = read();
  const auto spans_in = [&](int second) {
    return all_of(recording.spans({{Time{second * 1s}, Time{(second + 1) * 1s}}})).size();
  };
  EXPECT_EQ(spans_in(0), 2001);
  EXPECT_EQ(spans_in(100), 1);
  EXPECT_EQ(spans_in(kStall), 401);
  EXPECT_EQ(spans_in(kSeconds - 1), 2001);
  const std::int64_t written = (kSeconds - 1) * 2000 + 401;
  EXPECT_EQ(recording.row_count() + recording.catalog().count_of(ProblemKind::dropped), written);
  std::int64_t rolled_up = 0;
  for (const Rollup& rollup : must(recording.span_rollups({}, 10s))) rolled_up += rollup.count;
  EXPECT_GT(rolled_up, recording.row_count() + written / 4);
  const Catalog& catalog = recording.catalog();
  const auto is_unknown = [&](Time time) {
    return is_set(catalog.coverage.find(
        [&](const Coverage& row) { return row.state == CoverageState::off && row.range.touches(time, time); }));
  };
  EXPECT_TRUE(is_unknown(Time{100s}));
  EXPECT_FALSE(is_unknown(Time{kStall * 1s + 500ms}));
}

TEST_F(RecordingFile, OnAFullDiskKeepsWhatItHasAndCountsTheRest) {
  FileWriter writer{must(ChunkFile::create(path))};
  RecordingBuilder builder{writer};
  add_spans(builder, 1000);
  wait_for_rows(1000);

  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{64 << 10, usual.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tight);
  add_spans(builder, 30'000);
  const Status status = writer.finish();
  setrlimit(RLIMIT_FSIZE, &usual);

  EXPECT_THAT(error_of(status), HasSubstr("30,000 events were not written"));
  const Recording recording = read();
  EXPECT_EQ(all_of(recording.spans({})).size(), 1000);
  EXPECT_EQ(recording.catalog().count_of(ProblemKind::dropped), 30'000);
  EXPECT_EQ(recording.catalog().count_of(ProblemKind::truncated), 1);
}

TEST_F(RecordingFile, ThatIsCutOffIsReadAsFarAsItGoes) {
  FileWriter writer{must(ChunkFile::create(path))};
  RecordingBuilder builder{writer};
  for (int batch = 0; batch < 100; ++batch) add_spans(builder, 500);
  must(writer.finish());
  const std::string whole = contents_of(path);
  for (const unsigned percent : {10, 21, 33, 42, 50, 68, 77, 99}) {
    directory.write("run.warp", whole.substr(0, whole.size() * percent / 100));
    const Recording recording = read();
    EXPECT_NEAR(static_cast<double>(all_of(recording.spans({})).size()) / 500, percent, 4);
    EXPECT_EQ(recording.catalog().count_of(ProblemKind::truncated), 1);
  }
}

TEST(RecordingOfFormat1, OpensWhole) {
  const Recording recording = must(Recording::open(must(ChunkFile::open(fixture_path("format-1.warp")))));
  const Catalog& catalog = recording.catalog();
  std::int64_t kernels = 0;
  Duration kernel_time{};
  for (const Span& span : all_of(recording.spans({}))) {
    if (catalog.text(span.name) != "scale") continue;
    ++kernels;
    kernel_time += span.duration;
    EXPECT_EQ(catalog.shapes[span.shape].grid[0], 8);
  }
  EXPECT_EQ(kernels, 28);
  EXPECT_EQ(kernel_time.count(), 171468960);
  EXPECT_EQ(all_of(recording.samples({})).size() + catalog.count_of(ProblemKind::discarded_samples), 849);
  EXPECT_EQ(catalog.devices.begin()->name, "NVIDIA H100 80GB HBM3");
}

TEST_F(RecordingFile, NeverReplacesAnotherKindOfFile) {
  directory.write("run.warp", "print('hello')");
  EXPECT_THAT(error_of(ChunkFile::create(path)), HasSubstr("is not a recording"));
  EXPECT_EQ(contents_of(path), "print('hello')");

  const std::string other = directory.write("other.sqlite", "");
  must(must(Database::open(other, 1s)).execute("CREATE TABLE mine(x)"));
  EXPECT_THAT(error_of(ChunkFile::create(other)), HasSubstr("is not a recording"));
  EXPECT_THAT(error_of(ChunkFile::create(directory.path())), HasSubstr("not a regular file"));
}

TEST_F(RecordingFile, OfALaterFormatIsRefused) {
  must(FileWriter{must(ChunkFile::create(path))}.finish());
  must(must(Database::open(path, 1s)).execute("PRAGMA user_version = 2"));
  EXPECT_THAT(error_of(ChunkFile::open(path)), HasSubstr("format version 2"));
}

}  // namespace
}  // namespace warpglass::test
