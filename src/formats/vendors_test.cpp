#include <filesystem>

#include "base/api_calls.hpp"
#include "base/copy_kind.hpp"
#include "base/decimal.hpp"
#include "base/sqlite.hpp"
#include "formats/io/csv_scanner.hpp"
#include "support/imported_trace.hpp"

namespace warpglass::test {
namespace {

using namespace std::literals;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;

std::string database_of(const std::string& sql) {
  const TemporaryDirectory directory;
  must(must(Database::open(directory.write("export", ""), 1s)).execute(sql));
  return contents_of(directory.path("export"));
}

// Pids 5 and 6 each call their own GPU device 0, and count their calls from 1.
constexpr const char* kNsysExport = R"(
  CREATE TABLE StringIds(id INTEGER PRIMARY KEY, value);
  INSERT INTO StringIds VALUES(1, 'gemm'), (2, 'cudaLaunchKernel_v7000'), (3, 'cudaEventQuery_v3020'), (4, 'step');
  CREATE TABLE TARGET_INFO_CUDA_DEVICE(gpuId, cudaId, pid);
  INSERT INTO TARGET_INFO_CUDA_DEVICE VALUES(0, 0, 5), (1, 0, 6);
  CREATE TABLE TARGET_INFO_GPU(id, name, smCount, threadsPerWarp, maxWarpsPerSm);
  INSERT INTO TARGET_INFO_GPU VALUES(0, 'A100', 108, 32, 64), (1, 'H100', 132, 32, 64);
  CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL(start, end, deviceId, streamId, correlationId, globalPid, shortName);
  INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES(20, 30, 0, 7, 1, 5 << 24, 1), (21, 31, 0, 7, 1, 6 << 24, 1);
  CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME(start, end, globalTid, correlationId, nameId, returnValue);
  INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES(10, 12, (6 << 24) + 9, 1, 2, 0), (13, 14, (6 << 24) + 9, 2, 3, 600);
)";

Imported nsys_export_with(const std::string& sql) { return Imported::from_text(database_of(kNsysExport + sql)); }

TEST(Nsys, KeepsProcessesAndTheirDevicesApart) {
  const std::string database = database_of(kNsysExport);
  for (const std::string& file : {database, gzipped(database)}) {
    const Imported trace = Imported::from_text(file);
    ASSERT_THAT(trace.names(), ElementsAre("cudaLaunchKernel", "cudaEventQuery", "gemm", "gemm"));
    EXPECT_EQ(trace.spans[1].status, 0);
    EXPECT_NE(trace.spans[2].link, trace.spans[0].link);
    EXPECT_EQ(trace.spans[3].link, trace.spans[0].link);
    const Device& device = trace.catalog().devices[trace.track(trace.spans[3]).device];
    EXPECT_EQ(device.name, "H100");
    EXPECT_EQ(device.limits.threads_per_sm, 2048);
    EXPECT_EQ(trace.track(trace.spans[0]).number, 9);
  }
}

TEST(Nsys, ReadsNvtxAndPyTorchsOperatorsInIt) {
  const Imported trace = nsys_export_with(R"(
    CREATE TABLE NVTX_EVENTS(start, end, eventType, globalTid, text, textId);
    INSERT INTO NVTX_EVENTS VALUES(1, 99, 59, 9, NULL, 4), (2, NULL, 34, 9, 'mark', NULL), (3, NULL, 59, 9, 'open', NULL),
      (4, 5, 59, 9, 'aten::mm, seq = 7, op_id = 81, sizes = [[64, 8], [8, 32]], input_op_ids = [(1,0)]', NULL);)");
  EXPECT_EQ(trace.span("step").kind, SpanKind::range);
  EXPECT_EQ(trace.span("aten::mm").kind, SpanKind::op);
  EXPECT_EQ(trace.catalog().text(trace.span("aten::mm").inputs), "[[[64,8],[8,32]],[]]");
  EXPECT_EQ(trace.catalog().text(all_of(trace.recording.events({})).at(0).name), "mark");
  EXPECT_EQ(trace.count_of(ProblemKind::notice), 1);
}

TEST(Nsys, ReadsCopiesMigrationsGraphsAndMemory) {
  const Imported trace = nsys_export_with(R"(
    CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY(start, end, bytes, copyKind, srcKind, dstKind);
    INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES(40, 41, 64, 1, 0, 2), (42, 43, 4096, 12, NULL, NULL), (NULL, 1, 1, 1, 1, 1);
    CREATE TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE(start, end, graphId);
    INSERT INTO CUPTI_ACTIVITY_KIND_GRAPH_TRACE VALUES(50, 60, 2);
    CREATE TABLE CUDA_GPU_MEMORY_USAGE_EVENTS(start, address, bytes, memKind, memoryOperationType);
    INSERT INTO CUDA_GPU_MEMORY_USAGE_EVENTS VALUES(1, 4096, 512, 1, 1);)");
  EXPECT_EQ(trace.span("Memcpy HtoD (Pageable -> Device)").bytes, 64);
  EXPECT_EQ(trace.span("Migration DtoH").bytes, 4096);
  EXPECT_EQ(trace.span("CUDA graph 2").kind, SpanKind::kernel);
  EXPECT_EQ(trace.count_of(ProblemKind::unreadable), 1);
  const Allocation freed = all_of(trace.recording.allocations({})).at(0);
  EXPECT_EQ(freed.bytes, -512);
  EXPECT_EQ(freed.kind, MemoryKind::pinned);
}

TEST(Nsys, GpuMetricsCoverTheIntervalBeforeTheirStamp) {
  const Imported trace = nsys_export_with(R"(
    CREATE TABLE TARGET_INFO_GPU_METRICS(typeId, metricId, metricName);
    INSERT INTO TARGET_INFO_GPU_METRICS VALUES(65537, 3, 'SMs Active [Throughput %]');
    CREATE TABLE GPU_METRICS(timestamp, typeId, metricId, value);
    INSERT INTO GPU_METRICS VALUES(100, 65537, 3, 10), (200, 65537, 3, 20), (900, 65537, 3, 30);)");
  const auto sample = [](int start, int duration, double value) {
    return Sample{time_at(start), Duration{duration}, SourceId{1}, {{SeriesId{1}, value}}};
  };
  EXPECT_THAT(all_of(trace.recording.samples({})),
              ElementsAre(sample(100, 100, 20), sample(100, 0, 10), sample(800, 100, 30)));
  EXPECT_EQ(trace.catalog().series.begin()->name, "sm_active_pct");
  EXPECT_EQ(trace.catalog().devices[trace.catalog().sources.begin()->device].name, "H100");
}

TEST(Nsys, ACutOffDatabaseIsReadAsFarAsItGoes) {
  const std::string database = database_of(kNsysExport + R"(
    WITH RECURSIVE times(at) AS (SELECT 100 UNION ALL SELECT at + 1 FROM times LIMIT 20000)
    INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL SELECT at, at + 1, 0, 7, at, 5 << 24, 1 FROM times;)"s);
  const Imported trace = Imported::from_text(database.substr(0, database.size() / 2));
  EXPECT_NEAR(static_cast<double>(trace.spans.size()), 10'000, 1500);
  EXPECT_EQ(trace.count_of(ProblemKind::truncated), 1);
}

TEST(Nsys, OtherDatabasesAreNamed) {
  EXPECT_THAT(refusal_of(database_of("CREATE TABLE songs(title)")), HasSubstr("no export of Nsight Systems"));
  EXPECT_THAT(refusal_of(database_of("CREATE TABLE rocpd_metadata(tag)")), HasSubstr("rocpd convert"));
  EXPECT_THAT(refusal_of(database_of(kNsysExport).substr(0, 200)), HasSubstr("damaged or cut off"));
}

constexpr std::string_view kRocprofJson = R"({"rocprofiler-sdk-tool": [{
  "metadata": {"pid": 238, "command": ["./saxpy"], "node": {"hostname": "node3"}},
  "agents": [{"id": {"handle": 50}, "type": 1},
             {"id": {"handle": 51}, "type": 2, "product_name": "MI300X", "cu_count": 304, "wave_front_size": 64}],
  "strings": {"buffer_records": [{"kind": "HIP_RUNTIME_API", "operations": ["hipLaunchKernel"]},
                                 {"kind": "MEMORY_COPY", "operations": ["MEMORY_COPY_HOST_TO_DEVICE"]},
                                 {"kind": "MARKER_CORE_API", "operations": ["roctxRangePushA"]},
                                 {"kind": "MEMORY_ALLOCATION", "operations": ["ALLOCATE", "FREE"]}],
              "marker_api": [{"key": 3, "value": "step"}]},
  "kernel_symbols": [{"kernel_id": 16, "formatted_kernel_name": "saxpy<float, 2>", "arch_vgpr_count": 8}],
  "buffer_records": {
    "kernel_dispatch": [{"correlation_id": {"internal": 2}, "start_timestamp": 30, "end_timestamp": 40,
      "dispatch_info": {"agent_id": {"handle": 51}, "queue_id": {"handle": 1}, "kernel_id": 16,
        "group_segment_size": 512, "workgroup_size": {"x": 64, "y": 1, "z": 1},
        "grid_size": {"x": 1000, "y": 2, "z": 1}}}],
    "hip_api": [{"kind": 0, "correlation_id": {"internal": 2}, "start_timestamp": 20, "end_timestamp": 25}],
    "marker_api": [{"kind": 2, "correlation_id": {"internal": 3}, "start_timestamp": 5, "end_timestamp": 50}],
    "memory_copy": [{"kind": 1, "operation": 0, "src_agent_id": {"handle": 50}, "dst_agent_id": {"handle": 51},
                     "bytes": 4000, "start_timestamp": 10, "end_timestamp": 15}],
    "memory_allocation": [
      {"kind": 3, "operation": 0, "agent_id": {"handle": 51}, "address": "0x7f00", "allocation_size": 4096,
       "start_timestamp": 1, "end_timestamp": 2},
      {"kind": 3, "operation": 1, "address": "0x7f00", "start_timestamp": 60, "end_timestamp": 61}]}}]})";

constexpr std::string_view kKernelCsv =
    "Kind,Agent_Id,Queue_Id,Kernel_Name,Correlation_Id,Start_Timestamp,End_Timestamp,LDS_Block_Size,VGPR_Count,"
    "Workgroup_Size_X,Workgroup_Size_Y,Workgroup_Size_Z,Grid_Size_X,Grid_Size_Y,Grid_Size_Z\n"
    R"("KERNEL_DISPATCH","Agent 1",1,"saxpy<float, 2>",2,30,40,512,8,64,1,1,1000,2,1)";

void expect_saxpy_run(const Imported& trace) {
  ASSERT_THAT(trace.names(), ElementsAre("step", "Memcpy HtoD (Host -> Device)", "hipLaunchKernel", "saxpy<float, 2>"));
  const Catalog& catalog = trace.catalog();
  const Span& kernel = trace.spans[3];
  EXPECT_EQ(trace.spans[0].kind, SpanKind::range);
  EXPECT_EQ(trace.track(trace.spans[1]).device, trace.track(kernel).device);
  EXPECT_EQ(trace.spans[2].link, Link{2});
  EXPECT_EQ(kernel.link, Link{2});
  EXPECT_THAT(catalog.shapes[kernel.shape], FieldsAre(ElementsAre(16, 2, 1), ElementsAre(64, 1, 1), 8, 512, 0));
  EXPECT_EQ(catalog.processes[trace.track(kernel).process].pid, 238);
  const Device& device = catalog.devices[trace.track(kernel).device];
  EXPECT_THAT(std::tie(device.index, device.name, device.limits.sm_count), FieldsAre(0, "MI300X", 304));
}

TEST(Rocprof, ReadsJson) {
  const Imported trace = Imported::from_text(kRocprofJson);
  expect_saxpy_run(trace);
  EXPECT_EQ(trace.spans.at(1).bytes, 4000);
  EXPECT_EQ(all_of(trace.recording.allocations({})).at(1).bytes, -4096);

  const Imported cut = Imported::from_text(kRocprofJson.substr(0, kRocprofJson.find("hip_api")));
  EXPECT_EQ(cut.spans.size(), 1);
  EXPECT_EQ(cut.count_of(ProblemKind::truncated), 1);
}

TEST(Rocprof, RecordsMayComeBeforeTheirNames) {
  const std::size_t names = kRocprofJson.find("\"metadata");
  const std::size_t records = kRocprofJson.rfind("\"buffer_records");
  const std::size_t end = kRocprofJson.rfind("}]}");
  expect_saxpy_run(Imported::from_text(fmt::format("{}{},{}}}]}}", kRocprofJson.substr(0, names),
                                                   kRocprofJson.substr(records, end - records),
                                                   kRocprofJson.substr(names, records - names))));
}

TEST(Rocprof, JoinsTheTablesOfOneProcess) {
  const TemporaryDirectory directory;
  const std::string calls = "Domain,Function,Process_Id,Thread_Id,Correlation_Id,Start_Timestamp,End_Timestamp\n";
  std::vector paths{
      directory.write("238_kernel_trace.csv", kKernelCsv),
      directory.write("239_kernel_trace.csv", kKernelCsv),
      directory.write("238_kernel_stats.csv", "Name,Calls,TotalDurationNs\nsaxpy,1,10\n"),
      directory.write("238_hip_api_trace.csv", calls + "HIP_RUNTIME_API,hipLaunchKernel,238,238,2,20,25"),
      directory.write("238_marker_api_trace.csv.gz", gzipped(calls + "MARKER_CORE_API,step,238,238,3,5,50")),
      directory.write("238_memory_copy_trace.csv",
                      "Direction,Source_Agent_Id,Destination_Agent_Id,Start_Timestamp,End_Timestamp\n"
                      "MEMORY_COPY_HOST_TO_DEVICE,0,1,10,15\n"),
      directory.write("238_agent_info.csv",
                      "Node_Id,Agent_Type,Cu_Count,Product_Name\n0,CPU,96,EPYC\n1,GPU,304,MI300X\n")};
  const std::vector<TraceFiles> traces = group_trace_files(paths);
  ASSERT_EQ(traces.size(), 2);
  expect_saxpy_run(Imported{traces[0]});
  EXPECT_THAT(traces[1], ElementsAre(paths[1]));

  paths.push_back(directory.write("238_results.json", kRocprofJson));
  EXPECT_THAT(group_trace_files(paths), ElementsAre(ElementsAre(paths[1]), ElementsAre(paths.back())));
}

TEST(Rocprof, ReadsTablesAsSpreadsheetsSaveThem) {
  const Imported trace = Imported::from_text(
      "\xEF\xBB\xBFMy kernels;;\r\n;;\r\nkernel_name; start_timestamp ;end_timestamp;\r\n\"a;\"\"b\"\"\";1;2;\r\n\r\n"
      "\"say \"hi\" twice\";3;4\r\nlost;x;6\r\nshort;7\r\nshifted;1;2;3\r\n;4;6\r\ncut;8");
  EXPECT_THAT(trace.names(), ElementsAre("a;\"b\"", "say \"hi\" twice"));
  EXPECT_EQ(trace.count_of(ProblemKind::unreadable), 4);
  EXPECT_EQ(trace.count_of(ProblemKind::truncated), 1);
  EXPECT_THAT(refusal_of("Kernel_Name,Start_Timestamp,End_Timestamp\nk,8.81933E+15,8.81933E+15"),
              HasSubstr("formatted by a spreadsheet"));
  EXPECT_THAT(refusal_of("Kernel_Name;Start_Timestamp;End_Timestamp\nk;8.819.330;8.819.331"), HasSubstr("spreadsheet"));
  EXPECT_THAT(refusal_of("Kernel_Name;Start_Timestamp;End_Timestamp\nk;8\u00A0819;8\u00A0820"),
              HasSubstr("spreadsheet"));
  EXPECT_THAT(refusal_of("Kernel_Name,Start_Timestamp\nk,1"), HasSubstr("lacks the column end_timestamp"));
  EXPECT_THAT(refusal_of("Name,Calls,TotalDurationNs\nsaxpy,1,10\n"), HasSubstr("kernel_trace.csv"));
}

// Looking through the blanks again at each quotation mark would take hours.
TEST(Csv, ACellOfBlanksAndQuotationMarksIsReadOnce) {
  const std::string cell = std::string(1 << 20, ' ') + "x" + std::string(1 << 20, '"');
  std::vector<std::string> cells;
  formats::split_csv_row(cell + ", \"a,b\"\n", ',', cells);
  EXPECT_TRUE(cells == (std::vector<std::string>{cell, " a,b"}));
}

// The count and the total nanoseconds of each name.
using Totals = std::map<std::string, std::pair<std::int64_t, std::int64_t>>;

void add_to(Totals& totals, std::string_view name, std::int64_t count, std::int64_t nanoseconds) {
  totals[std::string(name)].first += count;
  totals[std::string(name)].second += nanoseconds;
}

Totals nsys_totals(const std::string& path, FunctionRef<std::string(const std::string&)> our_name) {
  formats::Input input = must(formats::Input::open(path));
  formats::CsvScanner csv{input, ','};
  Totals totals;
  for (csv.next_row(); csv.next_row();) {
    add_to(totals, our_name(csv.cells().back()), parse_integer(csv.cells()[2]).value(),
           parse_integer(csv.cells()[1]).value());
  }
  return totals;
}

std::string operation_named(const std::string& name) {
  if (!contains(name, "memcpy")) return "set";
  if (contains(name, "Host-to")) return "host_to_device";
  return contains(name, "to-Host") ? "device_to_host" : "on_device";
}

TEST(PublicTraces, NsysTablesEqualThoseOfNsightSystems) {
  SKIP_WITHOUT_TEST_DATA();
  for (const std::string name : {"h100_2gpu_1s", "mfu_2gpu_before"}) {
    const Imported trace{{data_path("public/traces/nsys-ai/" + name + ".sqlite.gz")}};
    std::map<SpanKind, Totals> ours;
    for (const Span& span : trace.spans) {
      std::string_view text = trace.catalog().text(span.name);
      if (span.kind == SpanKind::copy) text = direction_name(copy_kind_of(text).direction);
      if (span.kind == SpanKind::set) text = "set";
      add_to(ours[span.kind == SpanKind::set ? SpanKind::copy : span.kind], text, 1, span.duration.count());
    }
    const std::string stats = data_path("public/traces/nsys-ai/nsys-stats/" + name);
    EXPECT_EQ(ours[SpanKind::kernel],
              nsys_totals(stats + ".cuda_gpu_kern_sum.csv", [](const std::string& text) { return text; }));
    EXPECT_EQ(ours[SpanKind::copy], nsys_totals(stats + ".cuda_gpu_mem_time_sum.csv", operation_named));
    EXPECT_EQ(ours[SpanKind::call], nsys_totals(stats + ".cuda_api_sum.csv", [](const std::string& text) {
                return std::string(without_call_suffixes(text));
              }));
  }
}

TEST(PublicTraces, AllOpenWithNothingLost) {
  SKIP_WITHOUT_TEST_DATA();
  int count = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(data_path("public/traces"))) {
    if (entry.path().extension() != ".gz") continue;
    const Imported trace{{entry.path()}};
    EXPECT_FALSE(trace.spans.empty()) << entry.path();
    for (const Problem& problem : trace.catalog().problems)
      EXPECT_EQ(problem.kind, ProblemKind::notice) << entry.path();
    ++count;
  }
  EXPECT_GT(count, 40);
}

}  // namespace
}  // namespace warpglass::test
