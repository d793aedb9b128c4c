#pragma once

// What the signal commands write: text or JSON on standard output, and a file whose name chooses its form.

#include "base/json_writer.hpp"
#include "chart/chart.hpp"
#include "chart/options.hpp"
#include "cli/command.hpp"

namespace warpglass::cli {

// The forms of one result. Each is made only if it is asked for.
struct Forms {
  std::function<std::string()> text;
  std::function<void(JsonWriter&)> json;  // the members of an open object
  std::function<std::string()> npy;
  std::function<std::string()> csv;
  std::function<Result<std::string>(const chart::Options&)> picture;
};

class OutputFlags {
 public:
  // The endings that -o takes, such as ".npy".
  explicit OutputFlags(std::vector<std::string> endings) : endings_(std::move(endings)) {}

  std::vector<Option> options();
  const std::string& path() const { return path_; }
  bool wants(std::string_view ending) const;
  bool wants_picture() const { return chart::format_of_path(path_).has_value(); }
  const chart::Size& size() const { return picture_.size; }

  // Before the work, so that none is done in vain.
  Status check(const std::vector<std::string>& inputs) const;
  Status deliver(const Forms& forms) const;

 private:
  Result<std::string> file_of(const Forms& forms) const;

  std::vector<std::string> endings_;
  std::string path_;
  chart::Options picture_;
  bool json_ = false;
  bool force_ = false;
};

// Whole or not at all.
Status save_file(const std::string& path, std::string_view bytes);

}  // namespace warpglass::cli
