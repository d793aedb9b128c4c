#include "base/proc.hpp"

#include <unistd.h>

#include <array>

#include "base/decimal.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace warpglass {
namespace {

constexpr std::size_t kMostBytes = 8192;

}  // namespace

std::string proc_path(std::int64_t pid, std::string_view file, const std::string& proc_folder) {
  return proc_folder + "/" + std::to_string(pid) + "/" + std::string{file};
}

std::string read_proc(std::int64_t pid, std::string_view file, std::size_t most_bytes, const std::string& proc_folder) {
  auto content = read_file(proc_path(pid, file, proc_folder), most_bytes);
  return content ? std::move(*content) : "";
}

std::optional<ProcessStat> process_stat(std::int64_t pid, const std::string& proc_folder) {
  const std::string text = read_proc(pid, "stat", kMostBytes, proc_folder);
  // The second field is the name in brackets, which may itself hold spaces and brackets.
  const std::size_t name_end = text.rfind(") ");
  if (name_end == std::string::npos) return std::nullopt;
  const auto fields = split(std::string_view{text}.substr(name_end + 2), ' ');

  // As proc(5) numbers them.
  enum Field : std::size_t { state = 3, ppid = 4, utime = 14, stime, cutime, cstime, threads = 20, starttime = 22 };
  if (fields.size() <= starttime - state) return std::nullopt;
  const auto number = [&](Field field) { return parse_integer(fields[field - state]).value_or(0); };
  return ProcessStat{number(ppid), number(starttime), number(utime) + number(stime) + number(cutime) + number(cstime),
                     fields.front() == "Z" && number(threads) <= 1};
}

std::vector<std::string> process_arguments(std::int64_t pid, const std::string& proc_folder) {
  std::string line = read_proc(pid, "cmdline", kMostBytes, proc_folder);
  line.erase(line.find_last_not_of('\0') + 1);
  if (line.empty()) return {};
  const auto words = split(line, '\0');
  return {words.begin(), words.end()};
}

std::string thread_name(std::int64_t pid, std::int64_t tid) {
  return repaired_utf8(trimmed(read_proc(pid, "task/" + std::to_string(tid) + "/comm", kMostBytes)));
}

std::vector<std::int64_t> all_pids(const std::string& proc_folder) {
  std::vector<std::int64_t> pids;
  for (const std::string& name : list_directory(proc_folder)) {
    if (const auto pid = parse_integer(name)) pids.push_back(*pid);
  }
  return pids;
}

void add_descendants(ProcessStats& family, const ProcessStats& others) {
  // Pids wrap around, so a child can come before its parent.
  for (bool grew = true; grew;) {
    grew = false;
    for (const auto& [pid, stat] : others) {
      if (family.contains(stat.parent) && family.emplace(pid, stat).second) grew = true;
    }
  }
}

std::vector<std::int64_t> family_of(std::int64_t pid) {
  ProcessStats all;
  for (const std::int64_t other : all_pids()) {
    if (const auto stat = process_stat(other)) all[other] = *stat;
  }
  ProcessStats family{{pid, {}}};
  add_descendants(family, all);
  std::vector<std::int64_t> pids;
  for (const auto& [member, stat] : family) pids.push_back(member);
  return pids;
}

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return repaired_utf8(name.data());
}

}  // namespace warpglass
