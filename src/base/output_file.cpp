#include "base/output_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <csignal>

#include "base/time.hpp"

namespace warpglass {
namespace {

// For a signal handler, which may take no lock. Empty unless an interruption is to remove the latest temporary file.
std::array<char, PATH_MAX> latest_temporary{};
bool removes_on_interruption = false;

}  // namespace

void remove_output_if_interrupted() {
  removes_on_interruption = true;
  for (const int signal : {SIGHUP, SIGINT, SIGTERM}) {
    const auto remove_and_end = [](int caught) {
      unlink(latest_temporary.data());
      std::signal(caught, SIG_DFL);
      raise(caught);
    };
    if (std::signal(signal, remove_and_end) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

Status check_replaceable(const std::string& path, std::string_view what, FunctionRef<bool(std::string_view)> is_ours) {
  constexpr const char* kFix = "choose another name with -o";
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return errno == ENOENT ? Status{} : os_error("cannot write " + path);
  if (!S_ISREG(status.st_mode)) return Error{path + " is not a regular file", kFix};
  const auto start = read_file(path, 4096);
  if (!start) return start.error();
  if (start->empty() || is_ours(*start)) return {};
  return Error{fmt::format("{} exists and is not {}, so it was left alone", path, what), kFix};
}

OutputFile::OutputFile(std::string path, std::string temporary_path, FileDescriptor file)
    : path_(std::move(path)), temporary_path_(std::move(temporary_path)), file_(std::move(file)) {}

Result<OutputFile> OutputFile::create(const std::string& path) {
  std::string target = real_path(path);
  std::string temporary = fmt::format("{}/.warpglass-{}-{:x}", directory_of(target), getpid(), nanoseconds(now()));
  if (removes_on_interruption) latest_temporary[temporary.copy(latest_temporary.data(), PATH_MAX - 1)] = '\0';
  FileDescriptor file{open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)};
  if (!file) return os_error("cannot create " + path);
  // It takes the place of a file that its owner may have made private.
  if (struct stat replaced{}; stat(target.c_str(), &replaced) == 0) fchmod(file.get(), replaced.st_mode & ACCESSPERMS);
  return OutputFile{std::move(target), std::move(temporary), std::move(file)};
}

OutputFile::~OutputFile() {
  if (file_) unlink(temporary_path_.c_str());
}

Status OutputFile::publish() {
  // A network file system may report a full disk only now.
  if (fdatasync(file_.get()) != 0 || rename(temporary_path_.c_str(), path_.c_str()) != 0) {
    return os_error("cannot write " + path_);
  }
  file_ = {};
  return {};
}

Status save_whole_file(const std::string& path, std::string_view bytes) {
  auto file = OutputFile::create(path);
  if (!file) return file.error();
  const Status written = write_all(file->descriptor(), bytes);
  return written ? file->publish() : written.error().while_doing("writing " + path);
}

Result<std::string> claim_free_path(FunctionRef<std::string(int)> path_of) {
  for (int number = 1;; ++number) {
    std::string path = path_of(number);
    if (FileDescriptor{open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE)}) return path;
    if (errno != EEXIST) return os_error("cannot create " + path);
  }
}

}  // namespace warpglass
