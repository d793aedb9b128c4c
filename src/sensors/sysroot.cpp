#include "sensors/sysroot.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

#include "base/decimal.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace warpglass {
namespace {

constexpr std::size_t kMostAttributeBytes = 1 << 20;

Absent absence_for(int code) {
  // amdgpu answers EPERM, and lately EBUSY, while it is suspended or being reset.
  if (code == EACCES) return Absent::no_permission;
  if (code == EPERM || code == EBUSY) return Absent::asleep;
  const bool is_missing = code == ENOENT || code == ENOTDIR || code == EISDIR || code == EOPNOTSUPP || code == EINVAL ||
                          code == ENODATA || code == ENODEV || code == ENXIO;
  return is_missing ? Absent::unsupported : Absent::failed;
}

}  // namespace

Sysroot Sysroot::from_environment() { return Sysroot{environment_variable("WARPGLASS_SYSROOT").value_or("")}; }

Status Sysroot::check() const {
  if (is_real() || is_directory(folder_)) return {};
  return Error{"WARPGLASS_SYSROOT names " + folder_ + ", which is not a folder",
               "unset it, or name the folder that holds sys/ and proc/"};
}

Expected<std::string, Absent> read_attribute(const std::string& path) {
  const FileDescriptor file{open(path.c_str(), O_RDONLY | O_CLOEXEC)};
  if (!file) return absence_for(errno);
  std::string content;
  std::array<char, 4096> block;
  while (content.size() < kMostAttributeBytes) {
    const ssize_t count = TEMP_FAILURE_RETRY(read(file.get(), block.data(), block.size()));
    if (count < 0) return absence_for(errno);
    if (count == 0) break;
    content.append(block.data(), count);
  }
  if (content.empty()) return Absent::unsupported;
  return content;
}

std::string attribute_text(const std::string& path) {
  const auto content = read_attribute(path);
  return content ? repaired_utf8(trimmed(*content)) : "";
}

Answer attribute_number(const std::string& path, double per_unit) {
  const auto content = read_attribute(path);
  if (!content) return content.error();
  const auto number = leading_number(*content);
  if (!number) return Absent::unsupported;
  return *number / per_unit;
}

std::optional<double> leading_number(std::string_view text) {
  text = trimmed(text);
  return parse_double(text.substr(0, text.find_first_not_of("-.0123456789")));
}

std::string_view value_after(std::string_view text, std::string_view key) {
  for (std::size_t at = text.find(key); at != std::string_view::npos; at = text.find(key, at + 1)) {
    if (at > 0 && text[at - 1] != '\n') continue;
    const std::string_view rest = text.substr(at + key.size());
    return trimmed(rest.substr(0, rest.find('\n')));
  }
  return {};
}

}  // namespace warpglass
