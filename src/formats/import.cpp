#include "formats/import.hpp"

#include <set>

#include "base/files.hpp"
#include "formats/chrome/reader.hpp"
#include "formats/identify.hpp"
#include "formats/nsys/reader.hpp"
#include "formats/rocprof/csv_tables.hpp"
#include "formats/rocprof/readers.hpp"

namespace warpglass {
namespace {

using formats::Input;
using formats::RocprofTable;
using formats::TraceFormat;

std::optional<RocprofTable> rocprof_table_at(const std::string& path) {
  // Looking into a pipe would use up its start.
  if (!is_regular_file(path)) return std::nullopt;
  const auto input = Input::open(path);
  if (!input) return std::nullopt;
  const auto format = formats::identify(input->window(), path);
  if (!format || *format != TraceFormat::rocprof_csv) return std::nullopt;
  return formats::rocprof_header(input->window())->table;
}

Status import_single_file(TraceFormat format, Input& input, const std::string& path, Sink& sink) {
  if (format == TraceFormat::sqlite) return formats::import_nsys(input, path, sink);
  return format == TraceFormat::rocprof_json ? formats::import_rocprof_json(input, sink)
                                             : formats::import_chrome(input, sink);
}

}  // namespace

Status import_trace(const std::string& path, Sink& sink) { return import_trace_files({path}, sink); }

Status import_trace_files(const TraceFiles& files, Sink& sink) {
  std::vector<formats::NamedInput> inputs;
  for (const std::string& path : files) {
    auto input = Input::open(path);
    if (!input) return input.error();
    inputs.push_back({path, std::move(*input)});
  }
  if (inputs.empty()) return {};

  auto& [path, input] = inputs.front();
  if (input.window().empty() && !input.damage().empty())
    return Error{path + ": its gzip data is damaged or cut off at the start"};
  const auto format = formats::identify(input.window(), path);
  if (!format) return format.error().while_doing(path);
  if (*format == TraceFormat::rocprof_csv || inputs.size() > 1) return formats::import_rocprof_csv(inputs, sink);
  const Status status = import_single_file(*format, input, path, sink);
  return status ? status : status.error().while_doing(path);
}

std::vector<TraceFiles> group_trace_files(const std::vector<std::string>& paths) {
  if (paths.size() == 1) return {paths};
  std::set<std::string> given;
  for (const std::string& path : paths) given.insert(real_path(path));

  std::vector<TraceFiles> groups;
  std::map<std::string, std::size_t> group_of_run;
  std::set<std::size_t> with_dispatches;
  for (const std::string& path : paths) {
    const auto table = rocprof_table_at(path);
    if (!table) {
      groups.push_back({path});
      continue;
    }
    const std::string run = formats::rocprof_run_of(path);
    if (given.contains(run + "results.json") || given.contains(run + "results.json.gz")) continue;
    std::size_t& group = group_of_run.try_emplace(run, groups.size()).first->second;
    // Files that were renamed have no prefix to go by, but a process has one table of kernels.
    if (table == RocprofTable::dispatches && with_dispatches.contains(group)) group = groups.size();
    if (table == RocprofTable::dispatches) with_dispatches.insert(group);
    if (group == groups.size()) groups.emplace_back();
    groups[group].push_back(path);
  }
  return groups;
}

}  // namespace warpglass
