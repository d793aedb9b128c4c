#include "engine/destination.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <climits>

#include "base/files.hpp"
#include "base/launcher.hpp"
#include "base/output_file.hpp"
#include "base/proc.hpp"
#include "base/text.hpp"
#include "store/chunk_file.hpp"

namespace warpglass {
namespace {

std::string safe_in_name(std::string_view text) {
  constexpr std::size_t kLongest = 64;
  std::string name{text.substr(0, kLongest)};
  const bool is_text = printable(name) == name;
  const auto is_unsafe = [&](unsigned char letter) {
    return letter > SCHAR_MAX ? !is_text : std::isalnum(letter) == 0 && letter != '.' && letter != '-';
  };
  std::replace_if(name.begin(), name.end(), is_unsafe, '_');
  name.erase(0, name.find_first_not_of(".-"));
  return name;
}

std::string expanded(std::string_view pattern) {
  const std::map<char, std::string> fields{{'j', safe_in_name(launcher_job().value_or("local"))},
                                           {'h', safe_in_name(host_name())},
                                           {'r', std::to_string(launcher_rank().value_or(0))},
                                           {'p', std::to_string(getpid())},
                                           {'%', "%"}};
  std::string path;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const bool is_field = pattern[at] == '%' && at + 1 < pattern.size() && fields.contains(pattern[at + 1]);
    is_field ? path.append(fields.at(pattern[++at])) : path.append(1, pattern[at]);
  }
  return path;
}

void make_folders_for(const std::string& path) {
  for (std::size_t slash = path.find('/', 1); slash != std::string::npos; slash = path.find('/', slash + 1)) {
    mkdir(path.substr(0, slash).c_str(), ACCESSPERMS);
  }
}

// Makes the file, so that two recorders that start together cannot choose the same one.
Result<std::string> claim_free_name(const std::string& folder, const std::string& stem) {
  const std::string base = folder + stem +
                           expanded(!is_one_of_several_ranks() ? ""
                                    : launcher_job()           ? "-%j-rank%r"
                                                               : "-rank%r");
  return claim_free_path([&](int number) {
    return base + (number > 1 ? "-" + std::to_string(number) : "") + std::string(kRecordingExtension);
  });
}

Result<std::string> destination_as_asked(std::string pattern, const std::string& stem) {
  std::string path = expanded(pattern);
  if (path.ends_with('/') || directory_of(path) != directory_of(pattern)) make_folders_for(path);
  if (is_directory(path)) return claim_free_name(path.ends_with('/') ? path : path + "/", stem);
  if (is_one_of_several_ranks() && !contains(pattern, "%r") && !contains(pattern, "%p")) {
    path = expanded(pattern.insert(
        pattern.size() - (pattern.ends_with(kRecordingExtension) ? kRecordingExtension.size() : 0), "-rank%r"));
  }
  if (auto status = check_recording_destination(path); !status) return status.error();
  return path;
}

}  // namespace

std::string program_stem(const std::vector<std::string>& command) {
  std::string_view name = command.empty() ? "" : file_name_of(command.front());
  const bool is_python = name.starts_with("python") || name == "torchrun";
  for (std::size_t at = 1; at < command.size(); ++at) {
    const bool is_module = is_python && command[at - 1] == "-m" && !command[at].starts_with("torch.distributed");
    if (!is_module && !command[at].ends_with(".py")) continue;
    name = file_name_of(command[at]);
    break;
  }
  const std::string stem = safe_in_name(name.substr(0, name.find('.', 1)));
  return stem.empty() ? "recording" : stem;
}

Result<std::string> choose_destination(const std::optional<std::string>& asked, const std::string& stem) {
  if (asked) return destination_as_asked(*asked, stem);
  for (const std::string& folder :
       {std::string(), environment_variable("TMPDIR").value_or("/tmp") + "/", std::string("/tmp/")}) {
    if (auto path = claim_free_name(folder, stem)) return path;
  }
  return std::string();
}

}  // namespace warpglass
