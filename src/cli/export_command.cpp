#include <fmt/core.h>
#include <sys/stat.h>

#include "base/output_file.hpp"
#include "base/units.hpp"
#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "engine/inputs.hpp"
#include "formats/export.hpp"
#include "store/chunk_file.hpp"
#include "store/save_recording.hpp"

namespace warpglass::cli {
namespace {

bool is_same_file(const std::string& path, const std::string& other) {
  struct stat a {};
  struct stat b {};
  return stat(path.c_str(), &a) == 0 && stat(other.c_str(), &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

// What the inputs lost is missing from the export too.
void warn_of_problems(const Catalog& catalog) {
  for (const Problem& problem : catalog.problems) {
    if (problem.kind == ProblemKind::notice) continue;
    const std::string count = problem.count > 1 ? fmt::format(" ({})", format_count(problem.count)) : "";
    remark("warning", {problem.detail + count, problem.fix});
  }
}

class ExportCommand final : public Command {
 public:
  Usage usage() const override {
    return {.name = "export",
            .operands = "FILE...",
            .summary = "Convert recordings or traces for Perfetto, spreadsheets or SQL, or into one recording",
            .examples =
                "  warpglass export train.warp -o train.json.gz    for ui.perfetto.dev\n"
                "  warpglass export train.warp -o power.csv --table samples\n"
                "  warpglass export train.warp -o train.sqlite\n"
                "  warpglass export rank-*.pt.trace.json -o job.warp\n",
            .least_operands = 1};
  }

  std::vector<Option> options() override {
    return {
        option("-o,--output", "OUT", "Where to write: .json, .json.gz, .csv, .csv.gz, .sqlite or .warp", output_,
               some_text),
        option("--table", "NAME", "The table of a CSV: spans (the default), events, allocations, samples, devices...",
               table_, export_table_named),
        flag("--force", "Replace OUT even if warpglass did not write it", force_)};
  }

  Result<int> run(const std::vector<std::string>& operands) override {
    const bool to_recording = lowercased(output_).ends_with(".warp");
    auto options = export_options_for(output_);
    if (!options && !to_recording) {
      return Error{output_.empty() ? "export needs -o OUT" : "cannot tell the format from the name " + output_,
                   "end its name in .json or .json.gz for Perfetto, .csv, .sqlite or .warp"};
    }
    if (table_ && (to_recording || options->format != ExportFormat::csv)) {
      return Error{"--table is for CSV; the other formats hold every table", "leave it out, or write to a .csv"};
    }
    if (table_) options->table = *table_;

    remove_output_if_interrupted();
    const auto files = input_files(operands);
    if (!files) return files.error();
    Status status = check_output(*files, to_recording);
    if (status) status = to_recording ? write_recording(*files) : write_export(*files, *options);
    if (!status) return status.error();
    remark(fmt::format("Saved {}\n", printable(output_)));
    return kDone;
  }

 private:
  Status check_output(const std::vector<std::string>& inputs, bool to_recording) const {
    for (const std::string& input : inputs) {
      if (is_same_file(input, output_)) return Error{output_ + " is one of the inputs", "choose another name with -o"};
    }
    bool holds_recording = false;
    const Status status = check_replaceable(output_, to_recording ? "a recording" : "an export of warpglass",
                                            [&](std::string_view start) {
                                              holds_recording = is_recording(start);
                                              return force_ || (to_recording ? holds_recording : is_export(output_));
                                            });
    if (!status)
      return Error{status.error().message,
                   is_regular_file(output_) ? "choose another name with -o, or add --force" : status.error().fix};
    // Not even --force takes a file from under its recorder.
    if (holds_recording) return check_recording_destination(output_);
    const auto trial = OutputFile::create(output_);
    return trial ? Status{} : trial.error();
  }

  Status write_export(const std::vector<std::string>& inputs, const ExportOptions& options) const {
    const auto recording = open_inputs(inputs);
    if (!recording) return recording.error();
    warn_of_problems(recording->catalog());
    return export_trace(*recording, output_, options);
  }

  Status write_recording(const std::vector<std::string>& inputs) const {
    return save_recording(output_, [&](Sink& sink) {
      Status read = read_inputs(inputs, sink);
      if (read) warn_of_problems(sink.catalog());
      return read;
    });
  }

  std::string output_;
  std::optional<std::string> table_;
  bool force_ = false;
};

}  // namespace

std::unique_ptr<Command> export_command() { return std::make_unique<ExportCommand>(); }

}  // namespace warpglass::cli
