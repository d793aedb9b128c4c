#include "formats/nsys/reader.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include "base/output_file.hpp"
#include "formats/identify.hpp"
#include "formats/nsys/readers.hpp"

namespace warpglass::formats {
namespace {

constexpr Duration kLockPatience = std::chrono::seconds{5};
constexpr std::size_t kMostUnpackedBytes = std::size_t{64} << 30;
constexpr std::int64_t kWarning = 2;
constexpr std::int64_t kError = 3;

// Never published, so it goes when it is dropped.
Result<OutputFile> unpacked_copy(Input& input) {
  constexpr const char* kFix = "set TMPDIR to a folder with room for the unpacked database";
  auto file = OutputFile::create(environment_variable("TMPDIR").value_or("/tmp") + "/unpacked.sqlite");
  if (!file) return Error{file.error().message, kFix};
  fchmod(file->descriptor(), S_IRUSR | S_IWUSR);
  std::size_t bytes = 0;
  do {
    if ((bytes += input.window().size()) > kMostUnpackedBytes)
      return Error{"it unpacks to more than the limit of 64 GiB", "unpack it into a file, and name that"};
    if (auto status = write_all(file->descriptor(), input.window()); !status)
      return Error{status.error().message, kFix};
    input.consume(input.window().size());
  } while (input.extend());
  if (!input.status()) return input.status().error();
  return file;
}

Error refusal(NsysTables& tables, const std::string& path) {
  if (tables.has("rocpd_metadata")) {
    return {"it is a rocpd database of rocprofv3",
            fmt::format("run `rocpd convert -i {} --output-format csv`, then give its folder to warpglass",
                        shell_quoted(path))};
  }
  return not_a_trace("it is a SQLite database, but no export of Nsight Systems");
}

void read_diagnostics(NsysImport& nsys) {
  nsys.tables.for_each("DIAGNOSTIC_EVENT", {"severity", "text"}, [&](const NsysRow& row) {
    if ((row["severity"] == kWarning || row["severity"] == kError) && contains(row.text("text"), "CUDA")) {
      nsys.trace.catalog().report({ProblemKind::notice, 1, "Nsight Systems says: " + std::string(row.text("text"))});
    }
  });
}

Status read_database(const std::string& file, const std::string& path, std::string_view damage, Sink& sink) {
  auto database = Database::open(file, kLockPatience);
  if (!database) return database.error();
  // SQLite refuses all of a file that is shorter than its header says, unless its schema is writable.
  const auto schema = database->query_integer("SELECT count(*) FROM sqlite_master");
  if (!schema && is_lock_timeout(schema.error())) return Error{"it is being written", "wait for the export to finish"};
  if (auto status = database->execute("PRAGMA writable_schema = ON; PRAGMA query_only = ON"); !status) return status;

  NsysImport nsys{*database, sink};
  if (!nsys.tables.has("StringIds")) {
    if (schema) return refusal(nsys.tables, path);
    return Error{"its SQLite data is damaged or cut off: " + schema.error().message, "copy or export it again"};
  }
  read_cuda(nsys);
  read_nvtx(nsys);
  read_gpu_metrics(nsys);
  read_diagnostics(nsys);
  nsys.target.describe();
  const bool is_unreadable = damage.empty() && (!schema || !nsys.tables.status());
  nsys.trace.report_end(is_unreadable ? "the database is damaged or cut off, and was read as far as it goes" : damage,
                        true);
  return nsys.trace.finish("Nsight Systems");
}

}  // namespace

void NsysImport::add_span(const Span& span, const NsysRow& row) {
  if (!row.has("start") || !row.has("end")) return trace.report_unreadable("rows had no times, and were left out");
  trace.add_span(span, time_at(row["start"]), time_at(row["end"]));
}

Status import_nsys(Input& input, const std::string& path, Sink& sink) {
  if (input.is_plain_file()) return read_database(path, path, {}, sink);
  const auto copy = unpacked_copy(input);
  return copy ? read_database(copy->temporary_path(), path, input.damage(), sink) : copy.error();
}

}  // namespace warpglass::formats
