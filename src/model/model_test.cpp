#include "model/merge.hpp"
#include "model/sensor_table.hpp"
#include "support/memory_recording.hpp"

namespace warpglass::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

TEST(Table, TellsWhatChanged) {
  Table<HostId, Host> hosts;
  const HostId first = hosts.add({"a"});
  const HostId second = hosts.add({"b"});
  EXPECT_THAT(hosts.take_changes(), ElementsAre(first, second));
  EXPECT_THAT(hosts.take_changes(), ElementsAre());
  const HostId third = hosts.add({"c"});
  hosts.edit(third).name = "d";
  hosts.edit(first).name = "e";
  EXPECT_THAT(hosts.take_changes(), ElementsAre(first, third));
}

TEST(Catalog, CountsEachUseOfABrokenName) {
  Catalog catalog;
  EXPECT_EQ(catalog.intern("k\xFF"), catalog.intern("k\xFE"));
  EXPECT_EQ(catalog.text(catalog.intern("k\uFFFD")), "k\uFFFD");
  EXPECT_EQ(catalog.count_of(ProblemKind::repaired_text), 2);
}

TEST(Catalog, KnowsDevicesByUuidWhateverTheirOrdinal) {
  Catalog catalog;
  const DeviceId first = catalog.device_with_uuid({}, "GPU-a", 0);
  const DeviceId second = catalog.device_with_uuid({}, "GPU-b", 0);
  EXPECT_EQ(catalog.device_with_uuid({}, "GPU-a", 3), first);
  EXPECT_EQ(catalog.devices[second].index, 1);
}

TEST(Catalog, KeepsCountingPastTheLimitOfProblems) {
  Catalog catalog;
  for (int problem = 0; problem < 3000; ++problem) catalog.report({ProblemKind::dropped, 2, std::to_string(problem)});
  EXPECT_LE(catalog.problems.id_limit(), kMostProblems + 2);
  EXPECT_EQ(catalog.count_of(ProblemKind::dropped), 6000);
}

TEST(SensorTable, RejectsTornSamples) {
  SensorValues values;
  values[Sensor::sm_active] = 17.6;
  values[Sensor::warp_occupancy] = 14.4;
  EXPECT_TRUE(is_possible(values));
  values[Sensor::warp_occupancy] = 40.4;
  EXPECT_FALSE(is_possible(values));
}

TEST(Rollup, SpreadsASpanOverItsBuckets) {
  RollupBuilder builder{bucket_width_for(20ns)};
  builder.add(Span{.start = Time{10ns}, .duration = 30ns, .track = TrackId{1}});
  EXPECT_THAT(builder.take(), ElementsAre(Rollup{1, Time{0ns}, 1, {30, 30, 30, 30}, 6ns},
                                          Rollup{1, Time{16ns}, 0, {}, 16ns}, Rollup{1, Time{32ns}, 0, {}, 8ns}));
}

Recording one_kernel(const std::string& name, Duration boot_time) {
  MemoryRecording recording;
  Catalog& catalog = recording.catalog();
  const HostId host = catalog.hosts.add({"node"});
  catalog.clock.add({host, Time{}, WallTime{boot_time}});
  const TrackId stream = catalog.tracks.add({.device = catalog.device_with_uuid(host, "GPU-a", 0)});
  recording.sink().add(Span{.start = Time{5s}, .link = Link{7}, .track = stream, .name = catalog.intern(name)});
  return recording.read();
}

TEST(Merger, AlignsClocksAndKeepsLinksApart) {
  MemoryRecording target;
  Merger merger{target.sink()};
  must(merger.add(one_kernel("late", 100s)));
  must(merger.add(one_kernel("early", 98s)));
  const Recording merged = target.read();
  const std::vector<Span> spans = all_of(merged.spans({}));
  ASSERT_EQ(spans.size(), 2);
  EXPECT_EQ(merged.catalog().text(spans[0].name), "early");
  EXPECT_EQ(spans[0].start, Time{3s});
  EXPECT_NE(spans[0].link, spans[1].link);
  EXPECT_EQ(merged.catalog().tracks[spans[0].track].device, merged.catalog().tracks[spans[1].track].device);
}

}  // namespace
}  // namespace warpglass::test
