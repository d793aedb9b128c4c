#include "capture/stacks/process_memory.hpp"

#include <fmt/core.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "base/decimal.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace warpglass::stacks {
namespace {

iovec piece_at(Address address, std::size_t size) { return {reinterpret_cast<void*>(address), size}; }

// Sets errno when it reads nothing.
std::size_t read_pieces(std::int64_t pid, std::span<const iovec> pieces, std::string& into) {
  const iovec local{into.data(), into.size()};
  const ssize_t count = process_vm_readv(static_cast<pid_t>(pid), &local, 1, pieces.data(), pieces.size(), 0);
  return count < 0 ? 0 : count;
}

// Address 0 is never mapped, and the kernel checks permission first.
bool is_forbidden(std::int64_t pid) {
  std::string byte(1, '\0');
  const iovec piece = piece_at(0, 1);
  return read_pieces(pid, {&piece, 1}, byte) == 0 && (errno == EPERM || errno == EACCES || errno == ENOSYS);
}

}  // namespace

std::string ProcessMemory::up_to(Address address, std::size_t size) const {
  std::string bytes(size, '\0');
  const iovec piece = piece_at(address, size);
  bytes.resize(read_pieces(pid_, {&piece, 1}, bytes));
  return bytes;
}

std::optional<Excerpt> ProcessMemory::excerpt(Address address, std::size_t size) const {
  Excerpt read{address, up_to(address, size)};
  if (read.bytes.size() != size) return std::nullopt;
  return read;
}

bool ProcessMemory::still_holds(std::span<const Excerpt* const> excerpts) const {
  while (!excerpts.empty()) {
    std::vector<iovec> pieces;
    std::string expected;
    for (const Excerpt* each : excerpts.first(std::min<std::size_t>(excerpts.size(), UIO_MAXIOV))) {
      pieces.push_back(piece_at(each->address, each->bytes.size()));
      expected += each->bytes;
    }
    std::string found(expected.size(), '\0');
    if (read_pieces(pid_, pieces, found) != found.size() || found != expected) return false;
    excerpts = excerpts.subspan(pieces.size());
  }
  return true;
}

std::optional<Error> ProcessMemory::refusal() const {
  if (!is_forbidden(pid_)) return std::nullopt;
  if (is_forbidden(getpid())) {
    return Error{"a seccomp filter or a sandbox forbids process_vm_readv",
                 "allow that system call; for Docker, add --cap-add SYS_PTRACE"};
  }
  const auto users = status_numbers(proc_path(pid_, "status"), "Uid");
  const auto other = std::find_if(users.begin(), users.end(), [](std::int64_t user) { return user != getuid(); });
  if (other != users.end()) {
    return Error{fmt::format("the process belongs to user {}", *other), "run warpglass as that user"};
  }
  const std::int64_t scope = kernel_setting("yama/ptrace_scope").value_or(0);
  if (scope > 0) return ptrace_scope_refusal(scope);
  return Error{"the process is marked as not dumpable, or a security module shields it",
               "run warpglass with CAP_SYS_PTRACE; for Docker, add --cap-add SYS_PTRACE"};
}

Error ptrace_scope_refusal(std::int64_t scope) {
  constexpr std::int64_t kLockedScope = 3;
  return Error{fmt::format("kernel.yama.ptrace_scope is {}", scope),
               scope == kLockedScope ? "set it to 1 in /etc/sysctl.d, and restart the machine"
                                     : "sudo sysctl kernel.yama.ptrace_scope=0"};
}

std::vector<std::int64_t> status_numbers(const std::string& path, std::string_view key) {
  std::vector<std::int64_t> numbers;
  const auto status = read_file(path);
  if (!status) return numbers;
  for (const std::string_view line : split(*status, '\n')) {
    if (line.substr(0, line.find(':')) != key) continue;
    for (const std::string_view word : split(line, '\t')) {
      if (const auto number = parse_integer(word)) numbers.push_back(*number);
    }
  }
  return numbers;
}

std::optional<std::int64_t> kernel_setting(const std::string& name) {
  const auto text = read_file("/proc/sys/kernel/" + name);
  return text ? parse_integer(trimmed(*text)) : std::nullopt;
}

}  // namespace warpglass::stacks
