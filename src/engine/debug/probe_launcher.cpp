#include "engine/debug/probe_launcher.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>

#include "base/text.hpp"
#include "capture/injection.hpp"
#include "probe/sized_run.hpp"
#include "wire/channel.hpp"

namespace warpglass::debug {
namespace {

constexpr std::size_t kListedLaunches = 10;
constexpr std::size_t kMostPrintedBytes = 64 << 10;

std::vector<std::string> environment_with(const Variables& changes) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry; ++entry) {
    const std::string_view text{*entry};
    if (!changes.contains(std::string(text.substr(0, text.find('='))))) entries.emplace_back(text);
  }
  for (const auto& [name, value] : changes) {
    if (!value.empty()) entries.push_back(std::string(name).append("=").append(value));
  }
  return entries;
}

std::vector<char*> as_c_array(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::transform(texts.begin(), texts.end(), pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

// Gives errno. The child gets none of our blocked signals, and neither our terminal's input nor our viewers' sockets.
int spawn_self(pid_t& pid, std::vector<std::string> words, std::vector<std::string> environment, int output) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, output, STDERR_FILENO);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
#if __GLIBC_PREREQ(2, 34)
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
#endif
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  const int code = posix_spawn(&pid, "/proc/self/exe", &files, &attributes, as_c_array(words).data(),
                               as_c_array(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return code;
}

// Each line is an id, a tab and a name. The CPU's own kernels are not traced, so nothing would arrive.
std::vector<ProbeDevice> devices_in(std::string_view listing) {
  std::vector<ProbeDevice> devices;
  for (const std::string_view line : split(listing, '\n')) {
    const auto cells = split(line, '\t');
    if (cells.size() == 2 && (cells[0].starts_with("cuda:") || cells[0].starts_with("opencl:")))
      devices.push_back({std::string(cells[0]), std::string(cells[1])});
  }
  return devices;
}

}  // namespace

ProbeProcess::~ProbeProcess() {
  if (pid_ <= 0) return;
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, WNOHANG);  // one that is stuck in a driver must not hold us up
}

Status ProbeProcess::start(std::vector<std::string> words, const Variables& variables) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK) != 0) return os_error("cannot make a pipe");
  output_ = FileDescriptor{ends[0]};
  const FileDescriptor childs_end{ends[1]};
  words.insert(words.begin(), {"warpglass", "probe"});
  const int code = spawn_self(pid_, std::move(words), environment_with(variables), childs_end.get());
  return code == 0 ? Status{} : os_error("cannot start the probe", code);
}

std::optional<Result<std::string>> ProbeProcess::outcome() {
  int status = 0;
  const bool has_ended = waitpid(pid_, &status, WNOHANG) != 0;
  std::array<char, 4096> bytes{};
  for (ssize_t count = 0; (count = read(output_.get(), bytes.data(), bytes.size())) > 0;) {
    if (printed_.size() < kMostPrintedBytes) printed_.append(bytes.data(), count);
  }
  if (!has_ended) return std::nullopt;
  pid_ = 0;
  const std::string printed = repaired_utf8(trimmed(printed_));
  if (status == 0) return printed;
  constexpr std::string_view kLabel = "error: ";
  const std::size_t label = printed.rfind(kLabel);
  if (WIFSIGNALED(status) || label == std::string::npos) return Error{"the probe was killed, or crashed"};
  return Error{printed.substr(label + kLabel.size())};
}

Status ProbeLauncher::find_devices() {
  if (survey_) return {};
  Status status = survey_.emplace().start({"--list"}, {{wire::kAddressVariable, ""}, {wire::kWakeableVariable, ""}});
  if (!status) survey_.reset();
  return status;
}

Result<std::int64_t> ProbeLauncher::launch(const Request& request, const std::string& recorder) {
  const auto kernel = probe::sized_kernel_named(request.kernel);
  if (!kernel) return kernel.error();
  if (const Status fits = probe::check_size(*kernel, request.size); !fits) return fits.error();
  if (!devices_) return Error{"the devices are not known yet", "send find_devices first"};
  const auto device = std::find_if(devices_->begin(), devices_->end(),
                                   [&](const ProbeDevice& each) { return each.id == request.device; });
  if (device == devices_->end()) return Error{"there is no such device", "choose one of those that were found"};
  if (run_) return Error{"a probe is still running", "wait for it, or continue it if it is held"};

  auto injection = plan_injection({});
  if (!injection) return injection.error();
  injection->variables[wire::kAddressVariable] = recorder;
  injection->variables[wire::kWakeableVariable] = "";
  const std::string name{kernel->name};
  const Status started = run_.emplace().start(
      {"--device", device->id, "--kernel", name, "--size", std::to_string(request.size)}, injection->variables);
  if (!started) {
    run_.reset();
    return started.error();
  }
  launches_.push_front({run_->pid(), device->id, name, request.size, now()});
  if (launches_.size() > kListedLaunches) launches_.pop_back();
  return run_->pid();
}

void ProbeLauncher::step() {
  if (const auto listing = survey_ ? survey_->outcome() : std::nullopt) {
    devices_ = devices_in(*listing ? **listing : "");
    survey_.reset();
  }
  if (const auto printed = run_ ? run_->outcome() : std::nullopt) {
    LaunchView& launch = launches_.front();
    launch.state = *printed ? LaunchState::done : LaunchState::failed;
    // A driver may have printed something of its own first.
    launch.message = *printed ? (*printed)->substr((*printed)->rfind('\n') + 1) : printed->error().message;
    run_.reset();
  }
}

}  // namespace warpglass::debug
