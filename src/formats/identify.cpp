#include "formats/identify.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/sqlite.hpp"
#include "base/text.hpp"
#include "formats/io/tar.hpp"
#include "formats/json/scanner.hpp"
#include "formats/rocprof/csv_tables.hpp"
#include "formats/tables/writers.hpp"

namespace warpglass::formats {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t kLookedAtBytes = 1024;
constexpr std::size_t kApplicationIdOffset = 68;

// A file that we know and cannot read. `{0}` in the fix stands for its path.
struct Foreign {
  std::string_view magic;
  std::string_view extension;  // for those without a magic number
  std::string_view what;
  std::string_view fix;
};

constexpr std::string_view kNsysFix =
    "run `nsys export --type sqlite --output report.sqlite {0}`, then give report.sqlite to warpglass";
constexpr std::string_view kPerfettoFix =
    "convert it with Perfetto's `traceconv json {0} trace.json`, then give trace.json to warpglass";
constexpr const char* kOwnTablesFix = "give the recording itself, or its export as .json or .warp";
constexpr std::string_view kUnpackFix = "unpack it first; only gzip is read as it is";

constexpr auto kForeign = std::to_array<Foreign>({
    {"NVIDIA Tegra Profiler Report", ".nsys-rep", "an Nsight Systems report, whose format is closed", kNsysFix},
    {"", ".qdrep", "an Nsight Systems report, whose format is closed", kNsysFix},
    {"", ".qdstrm", "an unfinished Nsight Systems report",
     "run `nsys import {0}`, then `nsys export --type sqlite` on the report that it makes"},
    {"NVR\0"sv, ".ncu-rep", "an Nsight Compute report, which has no timeline",
     "read it with `ncu --import {0}`; for a timeline, use `warpglass run -- COMMAND`"},
    {"", ".xplane.pb", "an XProf profile", "give warpglass the .trace.json.gz that JAX or TensorFlow writes beside it"},
    {"", ".pftrace", "a Perfetto protobuf trace", kPerfettoFix},
    {"", ".perfetto-trace", "a Perfetto protobuf trace", kPerfettoFix},
    {"PK\3\4", "", "a zip archive", kUnpackFix},
    {"\xFD\x37zXZ", "", "compressed with xz", kUnpackFix},
    {"\x28\xB5\x2F\xFD", "", "compressed with zstd", kUnpackFix},
    {"BZh", "", "compressed with bzip2", kUnpackFix},
    {"\177ELF", "", "a program", "to profile it, use `warpglass run -- {0}`"},
    {"#!", ".py", "a script", "to profile it, use `warpglass run -- COMMAND`"},
    {"version https://git-lfs", "", "a Git LFS pointer", "fetch the file itself with `git lfs pull`"},
});

Error refusal(const Foreign& file, const std::string& path) {
  return {fmt::format("it is {}", file.what), fmt::format(fmt::runtime(file.fix), shell_quoted(path))};
}

bool is_binary(std::string_view start) {
  return std::any_of(start.begin(), start.end(), [](char c) { return c >= 0 && c < '\t'; });
}

// A protobuf trace is a run of field 1, each with a length. Its first byte reads as a line break.
bool is_perfetto(std::string_view start) { return start.starts_with('\n') && is_binary(start); }

bool is_json(std::string_view text) {
  if (!text.starts_with('{') && !text.starts_with('[')) return false;
  const std::string_view rest = after_spaces(text.substr(1));
  return rest.empty() || contains(text[0] == '{' ? "\"}" : "\"{[]-0123456789,", rest.substr(0, 1));
}

Result<TraceFormat> identify_sqlite(std::string_view start) {
  const auto application = sqlite_application_id(start);
  if (application == kTablesApplicationId) {
    return Error{"it holds the plain tables of an export, which are for other programs", kOwnTablesFix};
  }
  if (start.size() > kApplicationIdOffset && start.substr(kApplicationIdOffset).starts_with("WARP")) {
    return Error{"it is a recording that is gzipped or piped", "unpack it to a file, and give that"};
  }
  return TraceFormat::sqlite;
}

}  // namespace

Error not_a_trace(std::string_view why) {
  return {fmt::format("not a trace: {}", why),
          "warpglass reads its own recordings, PyTorch and Chrome JSON, Nsight Systems' SQLite exports, and "
          "rocprofv3's JSON and CSV"};
}

Result<TraceFormat> identify(std::string_view start, const std::string& path) {
  const std::string_view text = after_spaces(start).substr(0, kLookedAtBytes);
  if (text.empty()) return not_a_trace("it is empty");
  if (start.starts_with("SQLite format 3")) return identify_sqlite(start);
  if (is_json(text)) {
    const bool is_rocprof = after_spaces(text.substr(1)).starts_with("\"rocprofiler-sdk-tool\"");
    return is_rocprof ? TraceFormat::rocprof_json : TraceFormat::chrome_json;
  }
  if (!is_binary(text) && rocprof_header(start)) return TraceFormat::rocprof_csv;
  if (start.starts_with(csv_header("spans")))
    return Error{"it is a table of an export, which is for other programs", kOwnTablesFix};

  for (const Foreign& file : kForeign) {
    if (!file.magic.empty() && start.starts_with(file.magic)) return refusal(file, path);
  }
  if (text.starts_with('<')) return not_a_trace("it is HTML or XML, such as a failed download leaves");
  for (const Foreign& file : kForeign) {
    if (!file.extension.empty() && path.ends_with(file.extension)) return refusal(file, path);
  }
  if (is_tar(start)) return refusal({.what = "a tar archive", .fix = kUnpackFix}, path);
  if (is_perfetto(start.substr(0, kLookedAtBytes))) {
    return refusal({.what = "a protobuf, perhaps a Perfetto trace", .fix = kPerfettoFix}, path);
  }
  if (is_binary(text)) return not_a_trace("it is binary data of a kind that we do not know");
  return not_a_trace(
      fmt::format("it is text that starts \"{}\"", shortened(printable(text.substr(0, text.find('\n'))), 40)));
}

}  // namespace warpglass::formats
