#include "cli/signal/output.hpp"

#include <fmt/core.h>

#include "base/output_file.hpp"
#include "base/text.hpp"
#include "cli/signal/flags.hpp"
#include "cli/terminal.hpp"

namespace warpglass::cli {
namespace {

std::string json_document(const Forms& forms) { return json_object(forms.json) + '\n'; }

}  // namespace

std::vector<Option> OutputFlags::options() {
  std::vector<Option> all{
      flag("--json", "Print JSON instead of text", json_),
      option("-o,--output", "OUT", "Write the result to " + joined(endings_, ", "), path_, some_text),
      flag("--force", "Replace OUT even if it holds something else", force_)};
  if (std::find(endings_.begin(), endings_.end(), ".png") == endings_.end()) return all;
  all.push_back(
      option("--size", "WxH", "Of a picture: 1400x600 unless given, or 1400x600@2", picture_.size, chart::parse_size));
  all.push_back(option("--theme", "NAME", "Of a picture: dark or light", picture_.theme, parse_named<chart::Theme>));
  return all;
}

bool OutputFlags::wants(std::string_view ending) const { return lowercased(path_).ends_with(ending); }

Status OutputFlags::check(const std::vector<std::string>& inputs) const {
  if (path_.empty()) return {};
  if (std::none_of(endings_.begin(), endings_.end(), [&](const std::string& ending) { return wants(ending); }))
    return Error{"cannot tell the format from the name " + path_, "end its name in " + joined(endings_, ", ")};
  // Metadata is added to, and never replaced.
  if (!wants(".sigmf-meta")) {
    for (const std::string& input : inputs) {
      if (real_path(input) == real_path(path_)) return Error{path_ + " is the input", "choose another name with -o"};
    }
    const Status status = check_replaceable(path_, "a result of warpglass signal", [&](std::string_view start) {
      if (wants_picture()) return force_ || chart::format_of_bytes(start).has_value();
      return force_ || start.starts_with(wants(".npy")   ? "\x93NUMPY"
                                         : wants(".csv") ? "frequency_hz,"
                                                         : "{\"sample_rate_hz\"");
    });
    if (!status)
      return Error{status.error().message,
                   is_regular_file(path_) ? "choose another name with -o, or add --force" : status.error().fix};
  }
  const auto trial = OutputFile::create(path_);
  return trial ? Status{} : trial.error();
}

Result<std::string> OutputFlags::file_of(const Forms& forms) const {
  if (const auto format = chart::format_of_path(path_)) return forms.picture({picture_.size, picture_.theme, *format});
  return wants(".npy") ? forms.npy() : wants(".csv") ? forms.csv() : json_document(forms);
}

Status OutputFlags::deliver(const Forms& forms) const {
  const bool has_file = !path_.empty() && !wants(".sigmf-meta");
  if (has_file) {
    const auto bytes = file_of(forms);
    if (!bytes) return bytes.error();
    if (Status status = save_file(path_, *bytes); !status) return status;
  }
  Status status = print(json_ ? json_document(forms) : forms.text());
  if (has_file) remark(fmt::format("Saved {}\n", printable(path_)));
  return status;
}

Status save_file(const std::string& path, std::string_view bytes) {
  remove_output_if_interrupted();
  return save_whole_file(path, bytes);
}

}  // namespace warpglass::cli
