#include <random>

#include "server/feed/history/idle_history.hpp"
#include "server/feed/history/lookups.hpp"
#include "server/feed/history/tallies.hpp"
#include "store/memory_chunks.hpp"
#include "store/recording_builder.hpp"
#include "support/environment.hpp"

namespace warpglass::feed {
namespace {

using namespace std::chrono_literals;
using warpglass::test::error_of;
using warpglass::test::must;

// Launches of uneven length within steps, a counter with one spike, and what the indexes must agree with.
class Timeline : public testing::Test {
 protected:
  static constexpr int kLaunches = 60'000;
  static constexpr int kSamples = 6000;

  static void SetUpTestSuite() {
    const auto chunks = std::make_shared<MemoryChunks>();
    RecordingBuilder builder{*chunks};
    Catalog& catalog = builder.catalog();
    const DeviceId device = catalog.devices.add({});
    thread = catalog.tracks.add({});
    stream = catalog.tracks.add({.device = device});
    const SourceId source = catalog.sources.add({.kind = SourceKind::counters, .device = device});
    busy = catalog.series_named(source, "sm_active_pct");
    read = catalog.series_named(source, "dram_read_bytes");
    const std::array names{catalog.intern("Gemm"), catalog.intern("relu"), catalog.intern("launch"),
                           catalog.intern("step")};
    std::minstd_rand random;
    for (int at = 0; at < kLaunches; ++at) {
      const Time start = time_at(5'000'000'000) + at * 100us;
      const Duration length = at % 1000 == 7 ? 90us : Duration{1000 + random() % 20'000};
      if (at % 1000 == 0)
        builder.add(Span{.start = start, .duration = 99ms, .track = thread, .name = names[3], .kind = SpanKind::range});
      builder.add(Span{start, 3us, Link{at + 1}, 0, thread, names[2], {}, {}, {}, 0, at == 42 ? 2 : 0, SpanKind::call});
      kernels.push_back({start + 5us,
                         length,
                         Link{at + 1},
                         0,
                         stream,
                         names[at % 1000 == 7 ? 0 : 1],
                         {},
                         {},
                         {},
                         0,
                         0,
                         SpanKind::kernel});
      builder.add(kernels.back());
    }
    for (int at = 0; at < kSamples; ++at) {
      builder.add(
          Sample{time_at(5'000'000'000) + at * 1ms, 1ms, source, {{busy, at == 4321 ? 99.0 : at % 10}, {read, 500}}});
      // As a recorder does, which leaves chunks too small to be worth indexing alone.
      if (at % 100 == 0) builder.commit(time_at(5'000'000'000) + at * 1ms);
    }
    builder.commit();
    history = must(index_recording(must(Recording::open(chunks))));
  }

  static inline TrackId thread, stream;
  static inline SeriesId busy, read;
  static inline std::vector<Span> kernels;
  static inline SharedHistory history;
};

double covered_in(const Scene& scene, TrackId track, TimeRange range) {
  double covered = 0;
  for (const Buckets& level : scene.span_buckets) {
    for (const Bucket& bucket : level.buckets) covered += track_in(bucket.key) == track ? bucket.total : 0;
  }
  for (const Span& span : scene.rows.spans) {
    const Duration shared = std::min(span.end(), range.end) - std::max(span.start, range.start);
    covered += span.track == track ? static_cast<double>(shared.count()) : 0;
  }
  return covered;
}

TEST_F(Timeline, EveryZoomShowsExactlyTheTimeThatKernelsRan) {
  for (int bits = 34; bits >= 12; bits -= 2) {
    const Duration length{std::int64_t{1} << bits};
    const Time start = time_at(nanoseconds(kernels[30'007].start) & -length.count());
    const TimeRange range{start, start + length};
    const double expected = covered_in({{kernels}}, stream, {});
    double within = 0;
    for (const Span& span : kernels)
      within += range.touches(span.start, span.end()) ? covered_in({{{span}}}, stream, range) : 0;
    const Scene scene = must(zoom(*history, {range, 256}, {.series = std::vector<SeriesId>{}}));
    EXPECT_EQ(covered_in(scene, stream, range), within) << bits;
    EXPECT_TRUE(bits < 34 || within == expected);
    EXPECT_LT(scene.rows.size(), 1100);
  }
}

TEST_F(Timeline, ZoomedOutItKeepsPeaksNamesAndLongSpans) {
  const Scene scene = must(zoom(*history, {{history->origin, history->origin + 6s}, 100}, {}));
  EXPECT_EQ(scene.rows.spans.size(), kLaunches / 1000);
  std::int64_t samples = 0;
  double peak = 0;
  for (const Bucket& bucket : scene.sample_buckets.at(0).buckets) {
    if (SeriesId{bucket.key} == read) {
      EXPECT_EQ(bucket.total / bucket.count, 500'000) << "an amount is shown as a rate";
      continue;
    }
    samples += bucket.count;
    peak = std::max(peak, bucket.candle.max);
  }
  EXPECT_EQ(samples, kSamples);
  EXPECT_EQ(peak, 99);
  const std::vector<Bucket>& buckets = scene.span_buckets.at(0).buckets;
  EXPECT_EQ(std::count_if(buckets.begin(), buckets.end(),
                          [](const Bucket& at) { return history->catalog->text(at.name) == "Gemm"; }),
            kLaunches / 1000);
}

TEST_F(Timeline, ZoomedInItGivesTheSamplesAroundTheWindow) {
  // The second lies where two chunks meet.
  for (const int at : {4321, 1024}) {
    const Time start = history->origin + at * 1ms + 10us;
    const Scene scene = must(zoom(*history, {{start, start + 1us}, 1000}, {.tracks = std::vector<TrackId>{}}));
    ASSERT_GE(scene.rows.samples.size(), 2);
    EXPECT_LE(scene.rows.samples.front().start, start);
    EXPECT_EQ(scene.rows.samples.back().start, start - 10us + 1ms);
    EXPECT_TRUE(scene.rows.spans.empty());
  }
}

TEST_F(Timeline, AKernelLeadsToItsLaunchItsStepAndItsCounters) {
  const Span& kernel = kernels[43'212];
  const SpanDetails details = must(span_details(*history, {stream, kernel.start - 1us, 2us}));
  EXPECT_EQ(details.span, kernel);
  EXPECT_EQ(details.launch.value().start, kernel.start - 5us);
  EXPECT_EQ(history->catalog->text(details.within.at(0).name), "step");
  EXPECT_EQ(details.readings.at(0).mean, 99);
  EXPECT_EQ(must(span_details(*history, {thread, kernel.start - 4us})).work, std::vector{kernel});
  EXPECT_THAT(error_of(span_details(*history, {stream, kernel.start - 1us})), testing::HasSubstr("no span"));
}

TEST_F(Timeline, SearchGoesBothWaysInAnyCase) {
  const Found next = must(search_spans(*history, {"gEM", kernels[20'007].start, false, 2}));
  EXPECT_EQ(next.count, kLaunches / 1000);
  EXPECT_EQ(next.names.at(0).time, 90us * next.count);
  EXPECT_EQ(next.spans, (std::vector{kernels[20'007], kernels[21'007]}));
  EXPECT_EQ(must(search_spans(*history, {"gem", kernels[20'007].start, true})).spans, std::vector{kernels[19'007]});
  EXPECT_TRUE(must(search_spans(*history, {"nothing", history->origin})).spans.empty());
}

TEST_F(Timeline, AFailedCallIsAFault) {
  const auto faults = must(recorded_faults(*history, {}));
  ASSERT_EQ(faults.size(), 1);
  EXPECT_EQ(faults[0].text, "launch failed with code 2");
}

TEST(Shelf, StaysWithinItsMemoryAndKeepsThePastAsBuckets) {
  constexpr std::size_t kBudget = 200'000;
  constexpr int kCount = 60'000;
  const auto catalog = std::make_shared<Catalog>();
  const SourceId source = catalog->sources.add({.kind = SourceKind::sensors});
  const SeriesId power = catalog->series_named(source, "power_watts");
  Shelf shelf{kBudget};
  for (int at = 0; at < kCount; ++at)
    shelf.add(Sample{Time{at * 100ms}, {}, source, {{power, at == 5 ? 700.0 : 100 + at % 50}}}, *catalog);
  EXPECT_LE(shelf.bytes(), kBudget);
  EXPECT_GT(shelf.whole_from(), Time{1min});

  History history{catalog, shelf.chunks()};
  history.sort_chunks();
  const Scene all = must(zoom(history, {{Time{}, Time{2h}}, 1000}, {}));
  std::int64_t count = 0;
  for (const Buckets& level : all.sample_buckets) {
    for (const Bucket& bucket : level.buckets) count += bucket.count;
  }
  EXPECT_EQ(count, kCount);
  const Scene start = must(zoom(history, {{Time{}, Time{1s}}, 1000}, {}));
  EXPECT_EQ(start.sample_buckets.at(0).buckets.at(0).candle.max, 700);
  EXPECT_GT(start.sample_buckets.at(0).width, 1s);
}

TEST(Transfers, AreTalliedByDirectionAndBucket) {
  const auto catalog = std::make_shared<Catalog>();
  const DeviceId device = catalog->devices.add({});
  const TrackId stream = catalog->tracks.add({.device = device});
  Shelf shelf{SIZE_MAX};
  for (const auto& [start, name] : {std::pair{10, "Memcpy HtoD (Pinned -> Device)"},
                                    {20, "Memcpy HtoD (Pageable -> Device)"},
                                    {70, "Memcpy HtoD (Pinned -> Device)"},
                                    {30, "Memcpy DtoH (Device -> Pinned)"}})
    shelf.add(Span{time_at(start), 5ns, {}, 100, stream, catalog->intern(name), {}, {}, {}, 0, 0, SpanKind::copy},
              *catalog);
  const Transfers transfers = must(tally_transfers({catalog, shelf.chunks()}, {{time_at(0), time_at(128)}, 2}));
  const auto& uploads = transfers.at({device, CopyDirection::host_to_device});
  EXPECT_EQ(transfers.size(), 2);
  EXPECT_EQ(std::pair(uploads.at(time_at(0)).bytes, uploads.at(time_at(0)).busy), std::pair(200L, 10ns));
  EXPECT_EQ(uploads.at(time_at(64)).count, 1);
}

TEST(MemoryUse, FollowsBlocksAcrossTheWindow) {
  const auto catalog = std::make_shared<Catalog>();
  Shelf shelf{SIZE_MAX};
  for (const Allocation& row :
       {Allocation{Time{1s}, 0xA, 100}, Allocation{Time{2s}, 0xB, 10}, Allocation{Time{3s}, 0xB, 0},
        Allocation{Time{5s}, 0xC, 1000}, Allocation{Time{5s + 1us}, 0xC, -1000}, Allocation{Time{6s}, 0xD, -7},
        Allocation{Time{9s}, 0xA, -100}})
    shelf.add(row, *catalog);
  const MemoryUse use = must(memory_use({catalog, shelf.chunks()}, {{Time{4s}, Time{8s}}, 10}));
  const MemoryLevel& level = use.levels.begin()->second;
  EXPECT_EQ(level.before, 100);
  ASSERT_EQ(level.steps.size(), 1);
  EXPECT_EQ(std::pair(level.steps[0].max, level.steps[0].last), std::pair(1100L, 100L));
  EXPECT_EQ(use.block_count, 2);
  EXPECT_EQ(use.largest.at(1).end, Time{9s});
}

}  // namespace
}  // namespace warpglass::feed
