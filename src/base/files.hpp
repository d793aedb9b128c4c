#pragma once

#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/result.hpp"

namespace warpglass {

class FileDescriptor {
 public:
  FileDescriptor() = default;
  explicit FileDescriptor(int fd) : fd_(fd) {}
  FileDescriptor(FileDescriptor&& other) noexcept : fd_(other.release()) {}
  FileDescriptor& operator=(FileDescriptor other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~FileDescriptor();

  explicit operator bool() const { return fd_ >= 0; }
  int get() const { return fd_; }
  int release() { return std::exchange(fd_, -1); }

 private:
  int fd_ = -1;
};

Result<FileDescriptor> open_for_reading(const std::string& path);
// Returns 0 only at the end of the file.
Result<std::size_t> read_some(int fd, char* into, std::size_t size);
Status write_all(int fd, std::string_view bytes);
Result<std::string> read_file(const std::string& path, std::size_t most = std::numeric_limits<std::size_t>::max());

bool path_exists(const std::string& path);
bool is_directory(const std::string& path);
bool is_regular_file(const std::string& path);
// The names in a folder, sorted; none when it cannot be read.
std::vector<std::string> list_directory(const std::string& path);
// With links resolved, or as given when it does not exist.
std::string real_path(const std::string& path);
std::string directory_of(std::string_view path);
std::string_view file_name_of(std::string_view path);

// Empty when unset or set to nothing.
std::optional<std::string> environment_variable(const char* name);

}  // namespace warpglass
