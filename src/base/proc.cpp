#include "base/proc.hpp"

#include "base/decimal.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace warpglass {
namespace {

constexpr std::size_t kMostBytes = 8192;

std::string read_proc(std::int64_t pid, const std::string& file) {
  auto content = read_file("/proc/" + std::to_string(pid) + "/" + file, kMostBytes);
  return content ? std::move(*content) : "";
}

}  // namespace

std::optional<ProcessTimes> process_times(std::int64_t pid) {
  const std::string stat = read_proc(pid, "stat");
  // The second field is the name, which may hold spaces and brackets. Numbers are those of proc(5).
  const auto fields = split(std::string_view{stat}.substr(stat.rfind(')') + 1), ' ');
  const auto field = [&](std::size_t number) { return parse_integer(fields[number - 2]).value_or(0); };
  if (fields.size() <= 20) return std::nullopt;
  return ProcessTimes{field(22), field(14) + field(15) + field(16) + field(17)};
}

std::vector<std::string> process_arguments(std::int64_t pid) {
  std::string line = read_proc(pid, "cmdline");
  line.erase(line.find_last_not_of('\0') + 1);
  if (line.empty()) return {};
  const auto words = split(line, '\0');
  return {words.begin(), words.end()};
}

std::string thread_name(std::int64_t pid, std::int64_t tid) {
  return repaired_utf8(trimmed(read_proc(pid, "task/" + std::to_string(tid) + "/comm")));
}

}  // namespace warpglass
