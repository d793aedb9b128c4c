#include "cli/chart/outputs.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <map>
#include <set>

#include "base/output_file.hpp"
#include "base/text.hpp"
#include "cli/terminal.hpp"

namespace warpglass::cli {
namespace {

// In lower case, for the file systems that ignore it. Links are followed, also in the folder of a file that is not
// there.
std::string identity_of(const std::string& path) {
  return lowercased(path_exists(path) ? real_path(path)
                                      : real_path(directory_of(path)) + "/" + std::string(file_name_of(path)));
}

Status make_folders(const std::string& path) {
  std::error_code failure;
  std::filesystem::create_directories(path, failure);
  return failure ? os_error("cannot make the folder " + path, failure.value()) : Status{};
}

// Inputs of one name get their folder's name in front, and failing that a number.
std::vector<std::string> names_in_folder(const std::string& prefix, const std::vector<std::string>& inputs,
                                         std::string_view ending, std::set<std::string> taken) {
  std::map<std::string, std::set<std::string>> folders_of_stem;
  for (const std::string& input : inputs)
    folders_of_stem[lowercased(chart_stem(input))].insert(real_path(directory_of(input)));
  std::vector<std::string> paths;
  for (const std::string& input : inputs) {
    std::string stem = chart_stem(input);
    if (folders_of_stem[lowercased(stem)].size() > 1)
      stem = fmt::format("{}-{}", file_name_of(real_path(directory_of(input))), stem);
    std::string path = fmt::format("{}{}.{}", prefix, stem, ending);
    for (int number = 2; !taken.insert(identity_of(path)).second; ++number)
      path = fmt::format("{}{}-{}.{}", prefix, stem, number, ending);
    paths.push_back(std::move(path));
  }
  return paths;
}

}  // namespace

std::string chart_stem(std::string_view path) {
  if (path == "-" || path.starts_with("/dev/fd/") || path == "/dev/stdin") return "chart";
  std::string_view name = file_name_of(path);
  if (name.size() > 3 && lowercased(name).ends_with(".gz")) name.remove_suffix(3);
  const std::size_t dot = name.rfind('.');
  return std::string(dot == 0 ? name : name.substr(0, dot));
}

Result<std::vector<std::string>> picture_paths(const ChartRequest& request, const std::vector<std::string>& inputs,
                                               bool are_many) {
  if (!request.wants_picture()) return std::vector<std::string>{};
  std::set<std::string> taken;
  for (const std::string& input : inputs) taken.insert(identity_of(input));
  const std::string& output = request.output;
  const bool names_picture = output == "-" || (chart::format_of_path(output) && !is_directory(output));
  if (names_picture && inputs.size() > 1)
    return Error{fmt::format("there are {} files, and {} can hold one picture", inputs.size(), output),
                 "give -o a folder"};
  if (output != "-" && !is_directory(output) && taken.contains(identity_of(output)))
    return Error{output + " is one of the inputs", "choose another name with -o"};
  if (names_picture) return std::vector{output};

  const bool is_folder = output.empty() || output.ends_with('/') || is_directory(output) ||
                         (are_many && !contains(file_name_of(output), "."));
  if (!is_folder)
    return Error{"cannot tell the format from the name " + output, "end it in .webp or .png, or in / for a folder"};
  if (const Status made = output.empty() ? Status{} : make_folders(output); !made) return made.error();
  return names_in_folder(output.empty() || output.ends_with('/') ? output : output + "/", inputs,
                         name_of(request.picture().format), std::move(taken));
}

Status check_picture_path(const std::string& path) {
  if (path == "-") return {};
  if (!is_directory(directory_of(path)))
    return Error{fmt::format("cannot write {}: there is no folder {}", path, directory_of(path))};
  return check_replaceable(path, "an image",
                           [](std::string_view start) { return chart::format_of_bytes(start).has_value(); });
}

Status save_chart_picture(const std::string& path, std::string_view bytes) {
  if (path == "-") return print(bytes);
  if (Status checked = check_picture_path(path); !checked) return checked;
  return save_whole_file(path, bytes);
}

}  // namespace warpglass::cli
