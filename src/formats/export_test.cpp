#include "formats/export.hpp"

#include <boost/json.hpp>
#include <sqlite3.h>

#include <set>

#include "base/files.hpp"
#include "formats/tables/plain_table.hpp"
#include "support/imported_trace.hpp"

namespace warpglass::test {
namespace {

using namespace std::literals;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view kOddName = "=cmd(\"a,b\")\x01\\é";

// Two ranks on two hosts with the same pid, two processes on one device, and a value in every column.
void fill_catalog(Catalog& catalog) {
  const HostId host = catalog.hosts.add({"node0"});
  const HostId other_host = catalog.hosts.add({"node1"});
  const ProcessId first = catalog.processes.add({host, 1, 77, 0, "python train.py", 0, 9});
  const ProcessId second = catalog.processes.add({host, 40});
  catalog.processes.add({other_host, 1, 0, 1});
  const DeviceId gpu =
      catalog.devices.add({host, 1, "GPU-a", "GPU-b", "H100", {1, 2, 3, 4, 5, 6, 7, 8, 9, 10}, {1, 2, 3, 4, 5, 6}});
  catalog.devices.add({other_host, 1});
  catalog.tracks.add({first, {}, 1, "main"});
  catalog.tracks.add({first, gpu, 7});
  catalog.tracks.add({second, gpu, 7});
  const StackId outer = catalog.intern(Stack{{}, catalog.intern("main"), catalog.intern("a;b.py"), 80});
  catalog.intern(Stack{outer, catalog.intern("memcpy")});
  const SourceId source = catalog.sources.add({SourceKind::counters, "counters", {}, gpu, "GPM", "no permission"});
  catalog.series_named(source, "sm_active_pct");
  catalog.series.add({source, "loss", "nats", SeriesKind::cumulative, "not supported"});
  catalog.coverage.add({source, CoverageState::losing, {time_at(-5), time_at(1'700'000'000'000'000'001)}});
  catalog.report({ProblemKind::dropped, 12, "events were dropped", "use a faster disk"});
  catalog.clock.add({host, time_at(10), wall_time_at(1'700'000'000'000'000'001)});
}

Recording live_recording() {
  MemoryRecording memory;
  Catalog& catalog = memory.catalog();
  Sink& sink = memory.sink();
  fill_catalog(catalog);
  const auto add = [&](SpanKind kind, std::string_view name, std::uint32_t track, int start, int duration,
                       Span span = {}) {
    span.kind = kind;
    span.name = catalog.intern(name);
    span.track = TrackId{track};
    add_timed(sink, span, time_at(start), time_at(start + duration));
  };
  const ShapeId shape = catalog.intern(LaunchShape{{8, 2, 1}, {}, 40, 512, 16});
  add(SpanKind::op, "aten::mm", 1, 1, 900, {.stack = StackId{2}, .inputs = catalog.intern(R"([[[64,8]],["float"]])")});
  add(SpanKind::range, "step", 1, 2, 800, {.inputs = catalog.intern("not JSON")});
  add(SpanKind::call, "cudaGraphLaunch", 1, 100, 50, {.link = Link{1}});
  add(SpanKind::call, "cudaMalloc", 1, 200, 50, {.link = Link{2}, .status = 2});
  add(SpanKind::kernel, "gemm", 2, 1000, 1001, {.link = Link{1}, .shape = shape, .graph = 3});
  add(SpanKind::kernel, kOddName, 2, 2000, 500, {.link = Link{1}, .graph = 3});
  add(SpanKind::kernel, "CopyHostToDevice", 3, 1500, 0);
  add(SpanKind::copy, "Memcpy HtoD (Pinned -> Device)", 2, 2500, 100, {.bytes = 8589934592});
  int start = 3000;
  for (const SpanKind kind : {SpanKind::set, SpanKind::frame, SpanKind::sync, SpanKind::other})
    add(kind, "", 3, ++start, 1);
  sink.add(Event{time_at(7), TrackId{1}, catalog.intern("waiting in read"), StackId{2}});
  sink.add(Event{time_at(8), TrackId{1}, catalog.intern("[memory]")});
  for (std::uint8_t kind = 0; is_known(MemoryKind{kind}); ++kind) {
    sink.add(Allocation{time_at(kind), ~std::uint64_t{kind}, 2 - kind, Link{2}, ProcessId{2}, DeviceId{1}, StackId{1},
                        MemoryKind{kind}});
  }
  sink.add(Sample{time_at(0), 250'001ns, SourceId{1}, {{SeriesId{1}, 0.1 + 0.2}, {SeriesId{2}, -1e300}}});
  return memory.read();
}

std::string exported(const Reader& reader, const ExportOptions& options = {}) {
  const TemporaryDirectory directory;
  must(export_trace(reader, directory.path("out"), options));
  return contents_of(directory.path("out"));
}

// Rows that start together may swap.
void expect_same_tables(const Reader& original, const Reader& copy) {
  for (const std::string& table : formats::plain_table_names()) {
    const auto rows_of = [&](const Reader& reader) {
      const std::string text = exported(reader, {ExportFormat::csv, false, table});
      const std::vector<std::string_view> lines = split(text, '\n');
      return std::multiset<std::string>(lines.begin(), lines.end());
    };
    EXPECT_EQ(rows_of(original), rows_of(copy)) << table;
  }
}

std::vector<boost::json::object> events_with_phase(const std::string& json, std::string_view phase) {
  std::vector<boost::json::object> events;
  const boost::json::value document = boost::json::parse(json);
  for (const boost::json::value& event : document.at("traceEvents").as_array()) {
    if (event.at("ph").as_string() == phase) events.push_back(event.as_object());
  }
  return events;
}

TEST(ChromeExport, KeepsAValueThatWasLoggedUnderTheNameOfTheInterval) {
  MemoryRecording memory;
  const SourceId source = memory.catalog().sources.add({.name = "training"});
  const Sample sample{time_at(5), {}, source, {{memory.catalog().series_named(source, "interval_us"), 2.5}}};
  memory.sink().add(sample);
  EXPECT_THAT(all_of(Imported::from_text(exported(memory.read())).recording.samples({})), ElementsAre(sample));
}

TEST(ChromeExport, ImportGivesBackEveryRowOfALiveRecording) {
  const Recording original = live_recording();
  for (const bool gzip : {false, true}) {
    const std::string file = exported(original, {.gzip = gzip});
    EXPECT_EQ(file.starts_with("\x1f\x8b"), gzip);
    const Imported copy = Imported::from_text(file);
    expect_same_tables(original, copy.recording);
    EXPECT_EQ(exported(copy.recording), exported(original));
  }
}

TEST(ChromeExport, ImportGivesBackEveryRowOfRealTraces) {
  SKIP_WITHOUT_TEST_DATA();
  for (const char* name :
       {"recordings/healthy-with-nvtx/run.trace.json.gz", "public/traces/nsys-ai/h100_2gpu_1s.sqlite.gz",
        "public/traces/tracelens/mi300/gaunernst_bert-small-uncased__1016001.json.gz"}) {
    const Imported original{{data_path(name)}};
    expect_same_tables(original.recording, Imported::from_text(exported(original.recording)).recording);
  }
}

TEST(ChromeExport, IsStrictJsonWithLanesForOverlapsAndDistinctPids) {
  const std::string json = exported(live_recording());
  std::map<std::string, std::pair<std::int64_t, std::int64_t>> places;
  for (const auto& event : events_with_phase(json, "X")) {
    places[std::string(event.at("name").as_string())] = {event.at("pid").as_int64(), event.at("tid").as_int64()};
  }
  const auto gemm = places.at("gemm");
  EXPECT_EQ(gemm, std::pair(1L, 7L));
  EXPECT_EQ(places.at("Memcpy HtoD (Pinned -> Device)"), gemm);
  EXPECT_NE(places.at(std::string(kOddName)).second, gemm.second);
  EXPECT_NE(places.at("CopyHostToDevice").second, gemm.second);
  EXPECT_EQ(places.at("step"), places.at("aten::mm"));
  EXPECT_NE(places.at("step").first, gemm.first);
}

TEST(ChromeExport, DrawsOneFlowFromALaunchToItsWork) {
  const std::string json = exported(live_recording());
  const auto starts = events_with_phase(json, "s");
  const auto ends = events_with_phase(json, "f");
  ASSERT_EQ(starts.size(), 1);
  ASSERT_EQ(ends.size(), 1);
  EXPECT_EQ(starts[0].at("id"), ends[0].at("id"));
  EXPECT_EQ(starts[0].at("ts").to_number<double>(), 0.1);
  EXPECT_EQ(ends[0].at("ts").to_number<double>(), 1);
}

TEST(ChromeExport, ReadsAsAPyTorchTraceWithoutOurMember) {
  boost::json::object document = boost::json::parse(exported(live_recording())).as_object();
  document.erase("warpglass");
  const Imported plain = Imported::from_text(boost::json::serialize(document));
  EXPECT_EQ(plain.span("gemm").duration, 1001ns);
  EXPECT_EQ(plain.span("gemm").link, plain.span("cudaGraphLaunch").link);
  EXPECT_EQ(plain.catalog().text(plain.span("aten::mm").inputs), R"([[[64,8]],["float"]])");
  EXPECT_EQ(all_of(plain.recording.samples({})).at(0).duration, 250'001ns);
}

TEST(ChromeExport, DamageToAnExportIsCountedOrRefused) {
  const std::string json = exported(live_recording());
  const auto with = [&](std::string_view from, std::string_view to) {
    return std::string(json).replace(json.find(from), from.size(), to);
  };
  EXPECT_EQ(Imported::from_text(with(R"("track":2)", R"("track":99)")).count_of(ProblemKind::unreadable), 1);
  EXPECT_EQ(Imported::from_text(with(R"("args":{"interval)", R"("lost":{"interval)")).count_of(ProblemKind::unreadable),
            1);
  EXPECT_EQ(Imported::from_text(json.substr(0, json.size() - 50)).count_of(ProblemKind::truncated), 1);
  EXPECT_THAT(refusal_of(with(R"("caller":1)", R"("caller":2)")), HasSubstr("member is damaged"));
  EXPECT_THAT(refusal_of(with(R"("version":1)", R"("version":2)")), HasSubstr("newer warpglass"));
}

TEST(CsvExport, HasNamesEmptyCellsForWhatIsAbsentAndNoFormulas) {
  const std::string spans = exported(live_recording(), {ExportFormat::csv});
  EXPECT_THAT(spans,
              testing::StartsWith("pid,rank,thread,device,stream,kind,name,start_ns,duration_ns,link,bytes,grid_x,"));
  EXPECT_THAT(spans, HasSubstr("\n1,0,,1,7,kernel,gemm,1000,1001,1,,8,2,1,,,,40,512,16,,,3,0\n"));
  EXPECT_THAT(spans, HasSubstr(R"(,"'=cmd(""a,b""))"));
  EXPECT_THAT(split(exported(live_recording(), {ExportFormat::csv, false, "samples"}), '\n')[1],
              "counters,,,1,0,250001,sm_active_pct,%,0.30000000000000004"sv);
  EXPECT_THAT(error_of(export_table_named("kernel")), HasSubstr("no table kernel"));
}

TEST(SqliteExport, HasPlainTablesAndViews) {
  const TemporaryDirectory directory;
  must(export_trace(live_recording(), directory.path("out"), {ExportFormat::sqlite}));
  sqlite3* database = nullptr;
  ASSERT_EQ(sqlite3_open(directory.path("out").c_str(), &database), SQLITE_OK);
  const auto query = [&](const char* sql) {
    std::vector<std::string> cells;
    const auto add_row = [](void* into, int count, char** values, char**) {
      for (const char* value : std::span(values, count))
        static_cast<std::vector<std::string>*>(into)->emplace_back(value ? value : "NULL");
      return 0;
    };
    EXPECT_EQ(sqlite3_exec(database, sql, add_row, &cells, nullptr), SQLITE_OK) << sqlite3_errmsg(database);
    return cells;
  };
  EXPECT_THAT(query("SELECT count(*), count(bytes) FROM spans"), ElementsAre("12", "1"));
  EXPECT_THAT(query("SELECT name, count, total_ns FROM kernels LIMIT 1"), ElementsAre("gemm", "1", "1001"));
  EXPECT_THAT(query("SELECT call, delay_ns FROM launches WHERE name = 'gemm'"), ElementsAre("cudaGraphLaunch", "900"));
  EXPECT_THAT(query("SELECT unit, device_index FROM readings WHERE name = 'loss'"), ElementsAre("nats", "1"));
  EXPECT_THAT(query("SELECT rank FROM processes"), ElementsAre("0", "NULL", "1"));
  sqlite3_close(database);
  EXPECT_THAT(refusal_of(contents_of(directory.path("out"))), HasSubstr("plain tables of an export"));
}

TEST(Export, KnowsItsOwnFilesAndLeavesNothingElse) {
  const TemporaryDirectory directory;
  const std::vector<std::string> names{"a.csv", "a.csv.gz", "a.json", "a.json.gz", "a.sqlite"};
  for (const std::string& name : names) {
    must(export_trace(live_recording(), directory.path(name), export_options_for(name).value()));
    EXPECT_TRUE(is_export(directory.path(name))) << name;
  }
  EXPECT_EQ(list_directory(directory.path()), names);
  EXPECT_FALSE(is_export(directory.write("theirs.json", R"({"traceEvents": []})")));
  EXPECT_FALSE(is_export(directory.write("theirs.csv", "id,name,price\n")));
  EXPECT_FALSE(export_options_for("a.txt"));
}

}  // namespace
}  // namespace warpglass::test
