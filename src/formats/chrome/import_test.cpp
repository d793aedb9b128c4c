#include <sys/stat.h>

#include <fstream>
#include <thread>

#include "formats/io/input.hpp"
#include "formats/json/scanner.hpp"
#include "formats/stack_text.hpp"
#include "support/imported_trace.hpp"

namespace warpglass::test {

namespace {

using namespace std::literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

std::string event(std::string_view category, std::string_view name, std::string_view ts, std::string_view dur = "1",
                  std::string_view args = "", std::string_view place = R"("pid": 0, "tid": 7)") {
  return fmt::format(R"({{"ph": "X", "cat": "{}", "name": "{}", {}, "ts": {}, "dur": {}, "args": {{{}}}}})", category,
                     name, place, ts, dur, args);
}

std::string kernel(std::string_view name, int ts, std::string_view args = "") {
  return event("kernel", name, std::to_string(ts), "1", args);
}

std::string on_host(std::string_view category, std::string_view name, int ts, std::string_view args = "") {
  return event(category, name, std::to_string(ts), "5", args, R"("pid": 900, "tid": 901)");
}

std::string document(const std::vector<std::string>& events, std::string_view trailer = "") {
  return fmt::format("{{\"traceEvents\": [\n{}\n]{}}}", joined(events, ",\n"), trailer);
}

Imported import_events(const std::vector<std::string>& events, std::string_view trailer = "") {
  return Imported::from_text(document(events, trailer));
}

std::string three_kernels() { return document({kernel("a", 1), kernel("b", 2), kernel("c", 3)}); }

void expect_three_sound_kernels(std::string_view content) {
  const Imported trace = Imported::from_text(content);
  EXPECT_THAT(trace.names(), ElementsAre("a", "b", "c")) << content;
  EXPECT_TRUE(trace.catalog().problems.empty()) << content;
}

TEST(ChromeImport, ReadsAKernelWithItsCallShapeAndDevice) {
  const Imported trace = import_events(
      {kernel("gemm", 20, R"("device": 0, "stream": 7, "correlation": 5, "grid": [8, 2, 1], "block": [128, 1, 1],
                             "registers per thread": 40, "shared memory": 512, "graph id": 3)"),
       on_host("cuda_runtime", "cudaLaunchKernel", 10, R"("correlation": 5)"),
       R"({"ph": "M", "name": "thread_name", "pid": 900, "tid": 901, "args": {"name": "autograd"}})"},
      R"(, "deviceProperties": [{"id": 0, "name": "H100", "numSms": 132}, {"id": 1, "name": "unused"}],
           "distributedInfo": {"rank": 3}, "host_name": "node7", "baseTimeNanoseconds": 1700000000000000001)");
  const Catalog& catalog = trace.catalog();
  const Span& gemm = trace.span("gemm");
  const Span& call = trace.span("cudaLaunchKernel");
  EXPECT_EQ(call.kind, SpanKind::call);
  EXPECT_EQ(gemm.link, Link{5});
  EXPECT_EQ(call.link, Link{5});
  EXPECT_EQ(gemm.graph, 3);
  EXPECT_THAT(catalog.shapes[gemm.shape], testing::FieldsAre(ElementsAre(8, 2, 1), ElementsAre(128, 1, 1), 40, 512, 0));
  EXPECT_EQ(trace.track(gemm).process, trace.track(call).process);
  EXPECT_EQ(trace.track(call).name, "autograd");
  EXPECT_EQ(catalog.processes[trace.track(gemm).process].rank, 3);
  EXPECT_EQ(catalog.devices.last_id(), trace.track(gemm).device);
  EXPECT_EQ(catalog.devices.begin()->limits.sm_count, 132);
  EXPECT_EQ(catalog.hosts.begin()->name, "node7");
  EXPECT_EQ(catalog.clock.begin()->wall, wall_time_at(1700000000000000001));
}

TEST(ChromeImport, KeepsNanosecondsBeyondADoubleAndKnowsUnixTime) {
  const Imported trace = import_events({event("kernel", "k", "1712195498123456.789", "1e-3")});
  EXPECT_EQ(trace.spans.at(0).start, time_at(1712195498123456789));
  EXPECT_EQ(trace.spans.at(0).duration, 1ns);
  EXPECT_THAT(*trace.catalog().clock.begin(),
              testing::FieldsAre(HostId{1}, time_at(1712195498123456789), wall_time_at(1712195498123456789)));
}

TEST(ChromeImport, KnowsTheCategoriesOfEveryAge) {
  using enum SpanKind;
  const std::vector<std::pair<std::string, SpanKind>> categories{{"Kernel", SpanKind::kernel},
                                                                 {"gpu_memcpy", copy},
                                                                 {"Memcpy", copy},
                                                                 {"Memset", set},
                                                                 {"gpu_memset", set},
                                                                 {"Runtime", call},
                                                                 {"cuda_driver", call},
                                                                 {"Operator", op},
                                                                 {"cpu_op", op},
                                                                 {"user_annotation", range},
                                                                 {"gpu_user_annotation", range},
                                                                 {"python_function", frame},
                                                                 {"cuda_sync", SpanKind::sync},
                                                                 {"cuda_profiler_range", other},
                                                                 {"overhead", other}};
  for (const auto& [category, kind] : categories) {
    EXPECT_EQ(import_events({event(category, "x", "1")}).spans.at(0).kind, kind) << category;
  }
}

TEST(ChromeImport, ReadsAnOperatorsInputsAndStack) {
  const Imported trace = import_events({on_host("Operator", "aten::mm", 1, R"("Input dims": [[64, 128], [128, 32]],
      "Input type": ["float", "float"], "Call stack": "my (old)/model.py(9): forward;train.py(41): <module>;")")});
  EXPECT_EQ(trace.catalog().text(trace.spans.at(0).inputs), R"([[[64,128],[128,32]],["float","float"]])");
  const Stack& frame = trace.catalog().stacks[trace.spans.at(0).stack];
  EXPECT_EQ(trace.catalog().text(frame.file), "my (old)/model.py");
  EXPECT_EQ(frame.line, 9);
  EXPECT_EQ(formats::stack_text(trace.catalog(), frame.caller), "train.py(41): <module>");
}

std::string memory_event(std::string_view args) {
  return fmt::format(R"({{"ph": "i", "name": "[memory]", "pid": 900, "tid": 901, "ts": 1, "args": {{{}}}}})", args);
}

TEST(ChromeImport, TellsKindsOfMemoryApart) {
  const Imported trace = import_events(
      {memory_event(R"("Device Type": 0, "Device Id": -1, "Bytes": 4)"),
       memory_event(R"("Device Type": 1, "Device Id": 0, "Bytes": 512)"),
       memory_event(R"("Device Type": 1, "Device Id": 0, "Bytes": -512, "Addr": 4096, "Total Reserved": 2097152)"),
       memory_event(R"("Device Type": 1, "Device Id": 0, "Bytes": 2097152, "Addr": 18446744073709551615)")});
  std::map<std::int64_t, MemoryKind> kinds;
  for (const Allocation& allocation : all_of(trace.recording.allocations({})))
    kinds[allocation.bytes] = allocation.kind;
  using enum MemoryKind;
  EXPECT_EQ(kinds, (std::map<std::int64_t, MemoryKind>{{4, host}, {512, pooled}, {-512, pooled}, {2097152, device}}));
}

TEST(ChromeImport, ReadsCountersAndDiscardsTornOnes) {
  const auto counters = [](int ts, int occupancy) {
    return fmt::format(R"({{"ph": "C", "name": "counters", "pid": 0, "ts": {}, "args": {{"interval_us": 250.5,
                         "sm_active_pct": 50, "warp_occupancy_pct": {}, "l1_hit_pct": nan}}}})",
                       ts, occupancy);
  };
  const Imported trace = import_events({counters(1000, 20), counters(2000, 90)});
  const std::vector<Sample> samples = all_of(trace.recording.samples({}));
  ASSERT_EQ(samples.size(), 1);
  EXPECT_EQ(samples[0].duration, 250500ns);
  EXPECT_THAT(samples[0].values, ElementsAre(SeriesValue{SeriesId{1}, 50}, SeriesValue{SeriesId{2}, 20}));
  EXPECT_EQ(trace.catalog().series[SeriesId{2}].unit, "%");
  EXPECT_EQ(trace.catalog().sources[samples[0].source].kind, SourceKind::counters);
  EXPECT_EQ(trace.count_of(ProblemKind::discarded_samples), 1);
}

TEST(ChromeImport, TakesCountersThatDifferOnlyInBadBytesForOne) {
  const Imported trace = import_events({R"({"ph": "C", "name": "c", "pid": 0, "ts": 1, "args": {"a)"
                                        "\xB9\": 3, \"a\xBC\": 4}}"});
  EXPECT_THAT(all_of(trace.recording.samples({})).at(0).values, ElementsAre(SeriesValue{SeriesId{1}, 3}));
}

TEST(ChromeImport, GivesRocmCopiesTheSizeOfTheirCallAndOneDevice) {
  const Imported trace = import_events({memory_event(R"("Device Type": 1, "Device Id": 0, "Bytes": 512)"),
                                        on_host("cuda_runtime", "hipMemcpy", 1, R"("correlation": 1, "size": "2560")"),
                                        kernel("CopyHostToDevice", 2, R"("correlation": 1, "device": 2)"),
                                        kernel("CopyDeviceToHost", 4, R"("correlation": 2, "device": 2)"),
                                        on_host("cuda_runtime", "hipMemcpy", 3, R"("correlation": 2, "size": "8")")});
  EXPECT_EQ(trace.span("CopyHostToDevice").kind, SpanKind::copy);
  EXPECT_EQ(trace.span("CopyHostToDevice").bytes, 2560);
  EXPECT_EQ(trace.span("CopyDeviceToHost").bytes, 8);
  EXPECT_EQ(trace.catalog().devices.last_id(), DeviceId{1});
  EXPECT_EQ(trace.catalog().devices.begin()->index, 2);
}

TEST(ChromeImport, CoversTheProfilersWindowAndWorkOutsideIt) {
  const Imported trace = import_events(
      {event("Trace", "PyTorch Profiler (0)", "100", "50", "", R"("pid": "Spans", "tid": "PyTorch Profiler")"),
       kernel("early", 90)});
  EXPECT_THAT(trace.names(), ElementsAre("early"));
  EXPECT_EQ(trace.catalog().coverage.begin()->range, (TimeRange{time_at(90'000), time_at(150'000)}));
  EXPECT_THAT(trace.catalog().problems.begin()->detail, HasSubstr("before the profiler's window"));
}

TEST(ChromeImport, PairsBeginAndEndEvents) {
  const auto edge = [](char phase, std::string_view name, int ts) {
    return fmt::format(R"({{"ph": "{}", "name": "{}", "pid": 1, "tid": 1, "ts": {}}})", phase, name, ts);
  };
  const Imported trace = import_events({edge('E', "", 0), edge('B', "outer", 1), edge('B', "inner", 2),
                                        edge('E', "", 3), edge('E', "", 9), edge('B', "open", 10)});
  EXPECT_EQ(trace.span("outer").duration, 8us);
  EXPECT_EQ(trace.span("inner").duration, 1us);
  EXPECT_EQ(trace.count_of(ProblemKind::unreadable), 2);
}

TEST(KnownFaults, InvalidUtf8IsReplacedAndCounted) {
  const Imported trace = import_events({kernel("bad\xFFname", 1)});
  EXPECT_THAT(trace.names(), ElementsAre("bad\uFFFDname"));
  EXPECT_EQ(trace.count_of(ProblemKind::repaired_text), 1);
}

TEST(KnownFaults, RawControlCharactersAreKept) {
  EXPECT_THAT(import_events({kernel("a\x01\nb\0c"sv, 1)}).names(), ElementsAre("a\x01\nb\0c"s));
}

TEST(KnownFaults, AStringWithAnInvalidEscapeKeepsAllItsBackslashes) {
  const Imported trace = import_events({kernel(R"(C:\new\users\train.py)", 1), kernel(R"(D:\data\)", 2),
                                        kernel(R"(\"q\"\t\\\u00e9\ud83d\ude00\ud83d)", 3)});
  EXPECT_THAT(trace.names(), ElementsAre(R"(C:\new\users\train.py)", R"(D:\data\)", "\"q\"\t\\é😀\uFFFD"));
}

TEST(KnownFaults, ReadingResumesAfterADamagedEvent) {
  for (const std::string& damaged : {kernel(R"(say "hi")", 2), kernel("x", 2, R"("text": "never closed)"),
                                     R"({"ph": "X", "name": lost", "args": {"list": [{"a": 1}, {"a": 2}]}})"s,
                                     R"({"ph": "X", "cat": "kernel", "name": "untimed"})"s, "\0\0\0"s, "null"s}) {
    for (const std::ptrdiff_t position : {0, 1, 2}) {
      std::vector events{kernel("a", 1), kernel("c", 3)};
      events.insert(events.begin() + position, damaged);
      const Imported trace = import_events(events, R"(, "distributedInfo": {"rank": 1})");
      EXPECT_THAT(trace.names(), ElementsAre("a", "c")) << damaged;
      EXPECT_EQ(trace.count_of(ProblemKind::unreadable), 1) << damaged;
      EXPECT_EQ(trace.count_of(ProblemKind::truncated), 0) << damaged;
      EXPECT_EQ(trace.catalog().processes.begin()->rank, 1) << damaged;
    }
  }
}

TEST(KnownFaults, DamagedMetadataCostsNoEvents) {
  const Imported trace = Imported::from_text(R"({"note": "a "quoted" word", )" + three_kernels().substr(1));
  EXPECT_THAT(trace.names(), ElementsAre("a", "b", "c"));
  EXPECT_EQ(trace.count_of(ProblemKind::notice), 1);
  const Imported trailing = import_events({kernel("a", 1)}, R"(, "traceName": "a "quoted" word")");
  EXPECT_EQ(trailing.count_of(ProblemKind::truncated), 0);
}

TEST(KnownFaults, ABareListWithWordsForPidsIsRead) {
  const Imported trace = Imported::from_text(
      R"([{"name": "add", "ph": "X", "ts": 1.5, "dur": 2, "tid": 1, "pid": "CPU functions", "args": {}}])");
  EXPECT_EQ(trace.span("add").kind, SpanKind::op);
  EXPECT_EQ(trace.catalog().processes.begin()->command, "CPU functions");
}

TEST(KnownFaults, WorkWithoutTimestampsIsCountedAndLeftOut) {
  const std::string_view place = R"("pid": 1, "tid": "stream 7")";
  const Imported trace = import_events({event("Kernel", "none", "0", "0", "", place),
                                        event("Kernel", "brief", "1606910596288085", "0", "", place),
                                        event("Kernel", "no start", "0", "1606910596288099", "", place)});
  EXPECT_THAT(trace.names(), ElementsAre("brief"));
  EXPECT_EQ(trace.track(trace.spans[0]).number, 7);
  EXPECT_EQ(trace.catalog().devices.begin()->index, 1);
  EXPECT_EQ(trace.count_of(ProblemKind::untimed), 2);
}

TEST(KnownFaults, ImpossibleDurationsAreQuarantined) {
  const Imported trace = import_events({event("kernel", "ends at 0", "5000", "-5000"), kernel("sound", 6000),
                                        event("kernel", "for ever", "9e15", "9e15")});
  EXPECT_THAT(trace.names(), ElementsAre("sound"));
  EXPECT_EQ(trace.count_of(ProblemKind::negative_duration), 1);
  EXPECT_EQ(trace.count_of(ProblemKind::unreadable), 1);
  EXPECT_EQ(trace.catalog().coverage.begin()->range.length(), 1us);
}

TEST(KnownFaults, IdsAndSizesHave64Bits) {
  const Imported trace = import_events({event("cpu_op", "op", "1", "1", "", R"("pid": 5, "tid": -1208846784)"),
                                        event("gpu_memcpy", "copy", "2", "1", R"("bytes": 8589934592)")});
  EXPECT_EQ(trace.track(trace.span("op")).number, -1208846784);
  EXPECT_EQ(trace.span("copy").bytes, 8589934592);
}

TEST(KnownFaults, PythonFramesMayCrossAnnotations) {
  const Imported trace =
      import_events({on_host("python_function", "train.py(41): load", 1), on_host("user_annotation", "step", 3)});
  EXPECT_THAT(trace.names(), ElementsAre("train.py(41): load", "step"));
  EXPECT_EQ(trace.spans[0].end(), time_at(6000));
  EXPECT_EQ(trace.spans[1].end(), time_at(8000));
}

TEST(KnownFaults, TheWindowOnALargeFileStaysSmall) {
  const std::vector<std::string> events(40'000, kernel(R"(a \"name\")", 1));
  const TemporaryDirectory directory;
  formats::Input input = must(formats::Input::open(directory.write("large", "[" + joined(events, ",") + "]")));
  formats::JsonScanner json{input};
  std::size_t count = 0;
  std::size_t widest = 0;
  EXPECT_TRUE(json.for_each_element([&] {
    const formats::JsonValue* value = json.parse();
    widest = std::max(widest, input.window().size());
    return value != nullptr && (*value)["name"].text == "a \"name\"" && ++count > 0;
  }));
  EXPECT_EQ(count, events.size());
  EXPECT_LE(widest, 256 << 10);
}

TEST(KnownFaults, WorkNeedsNoRankStepsOrCalls) {
  const Imported trace = import_events({event("gpu_memset", "Memset (Device)", "1", "1", R"("correlation": 9)")});
  const ProcessId process = trace.track(trace.spans.at(0)).process;
  EXPECT_TRUE(is_set(process));
  EXPECT_EQ(trace.catalog().processes[process].rank, std::nullopt);
}

TEST(KnownFaults, OneGraphLaunchLinksToManyKernels) {
  const std::string_view link = R"("correlation": 4)";
  const Imported trace =
      import_events({on_host("cuda_runtime", "cudaGraphLaunch", 1, link), kernel("a", 2, link), kernel("b", 3, link)});
  EXPECT_THAT(trace.spans, AllOf(testing::SizeIs(3), testing::Each(testing::Field(&Span::link, Link{4}))));
}

TEST(Encodings, AllSpellingsOfJsonReadAlike) {
  const std::vector events{kernel("a", 1), kernel("b", 2), kernel("c", 3)};
  expect_three_sound_kernels("\xEF\xBB\xBF" + three_kernels());
  expect_three_sound_kernels("[" + joined(events, ",\r\n") + ",\r\n{},]\r\n");
  expect_three_sound_kernels(joined(events, "\n") + "\n");
  expect_three_sound_kernels(
      document({kernel("a", 1, R"("x": inf, "y": , "z": [1,],)"), kernel("b", 2),
                R"({"dur":1,"ts":"3","tid":"7","name":"c","pid":"0","cat":"kernel","\u0070h":"X"})"},
               ","));
  std::string little = "\xFF\xFE";
  std::string big;
  for (const char c : three_kernels()) {
    little += {c, '\0'};
    big += {'\0', c};
  }
  expect_three_sound_kernels(little);
  expect_three_sound_kernels(big);
}

TEST(Encodings, GzipMayHaveSeveralMembersOrLayers) {
  const std::string text = three_kernels();
  expect_three_sound_kernels(gzipped(text));
  expect_three_sound_kernels(gzipped(text.substr(0, 77)) + gzipped(text.substr(77)) + "\0\0\0\0"s);
  expect_three_sound_kernels(gzipped(gzipped(text)));
}

TEST(Encodings, APipeIsRead) {
  const TemporaryDirectory directory;
  ASSERT_EQ(mkfifo(directory.path("pipe").c_str(), 0600), 0);
  const std::jthread writer{[&] { std::ofstream{directory.path("pipe")} << gzipped(three_kernels()); }};
  EXPECT_THAT(Imported{{directory.path("pipe")}}.names(), ElementsAre("a", "b", "c"));
}

TEST(CutOff, EveryCutKeepsTheWholeEventsAndIsFlagged) {
  const std::string text = three_kernels();
  for (std::size_t size = text.find('[') + 1; size < text.size(); ++size) {
    const std::string_view part = std::string_view{text}.substr(0, size);
    const Imported trace = Imported::from_text(part);
    EXPECT_EQ(std::ssize(trace.spans), std::count(part.begin(), part.end(), '}') / 2) << part;
    EXPECT_EQ(trace.count_of(ProblemKind::truncated), 1) << part;
  }
  EXPECT_EQ(Imported::from_text("[" + kernel("a", 1) + ",").spans.size(), 1);
}

TEST(CutOff, GzipIsReadAsFarAsItGoes) {
  std::vector<std::string> events;
  for (int ts = 1; ts <= 5000; ++ts) events.push_back(kernel("k", ts));
  std::string packed = gzipped(document(events));
  const Imported half = Imported::from_text(packed.substr(0, packed.size() / 2));
  EXPECT_NEAR(static_cast<double>(half.spans.size()), 2500, 250);
  EXPECT_EQ(half.count_of(ProblemKind::truncated), 1);
  EXPECT_EQ(Imported::from_text(packed.substr(0, packed.size() - 3)).count_of(ProblemKind::truncated), 1);
  packed[packed.size() - 6] ^= 1;
  EXPECT_THAT(Imported::from_text(packed).catalog().problems.begin()->detail, HasSubstr("checksum"));
}

TEST(Refusals, LimitsAreNamed) {
  const auto nested = [](std::size_t depth) { return std::string(depth, '[') + std::string(depth, ']'); };
  EXPECT_EQ(import_events({kernel("k", 1, "\"a\": " + nested(124))}).spans.size(), 1);
  EXPECT_THAT(refusal_of(document({kernel("k", 1, "\"a\": " + nested(125))})), HasSubstr("128 levels"));
  EXPECT_THAT(refusal_of(document({}, ", \"a\": " + nested(100'000))), HasSubstr("128 levels"));
  EXPECT_THAT(refusal_of(nested(100'000)), HasSubstr("128 levels"));

  const std::string longest(4 << 20, 'x');
  EXPECT_EQ(import_events({kernel(longest, 1)}).spans.size(), 1);
  EXPECT_THAT(refusal_of(document({kernel(longest + "x", 1)})), HasSubstr("4 MiB"));
  EXPECT_THAT(refusal_of(document({kernel("k", 1, fmt::format(R"("a": ["{0}", "{0}", "{0}", "{0}"])", longest))})),
              HasSubstr("16 MiB"));
}

TEST(Refusals, OtherFilesAreNamed) {
  EXPECT_THAT(refusal_of(" \n"), HasSubstr("empty"));
  EXPECT_THAT(refusal_of("<!DOCTYPE html>"), HasSubstr("HTML"));
  EXPECT_THAT(refusal_of(R"({"name": "package"})"), HasSubstr("JSON, but has no"));
  EXPECT_THAT(refusal_of(R"([{"a": 1}, {"a": 2}])"), HasSubstr("JSON, but has no"));
  EXPECT_THAT(refusal_of("[1, 2]"), HasSubstr("not a trace"));
  EXPECT_THAT(refusal_of(R"({"schemaVersion": 1, "devi)"), HasSubstr("ends before any trace event"));
  EXPECT_THAT(refusal_of("[INFO] \x1b[1mepoch 1"), AllOf(HasSubstr("text that starts"), Not(HasSubstr("\x1b"))));
  EXPECT_THAT(refusal_of("\x89PNG\r\n\x1a\n\0\0\0\r"sv), HasSubstr("binary"));
  EXPECT_THAT(refusal_of("\x1f\x8b\x08"), HasSubstr("gzip"));
  EXPECT_THAT(refusal_of(three_kernels() + three_kernels()), HasSubstr("several traces"));
  EXPECT_THAT(refusal_of("NVIDIA Tegra Profiler Report\0"sv), HasSubstr("nsys export --type sqlite"));
  EXPECT_THAT(refusal_of("\1\2", "my run.nsys-rep"), HasSubstr("my run.nsys-rep'"));
  EXPECT_THAT(refusal_of("NVR\0\1"sv), HasSubstr("ncu --import"));
  EXPECT_THAT(refusal_of("\n\x06\x40\x01\x50\x02"), HasSubstr("traceconv json"));
  EXPECT_THAT(refusal_of("\n\x06\x40\x01", "host.xplane.pb"), HasSubstr(".trace.json.gz"));
}

}  // namespace
}  // namespace warpglass::test
