#include "support/environment.hpp"

#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "base/files.hpp"
#include "base/local_socket.hpp"
#include "support/xz.hpp"

namespace warpglass::test {
namespace {

void set_variable(const std::string& name, const std::optional<std::string>& value) {
  value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
}

// Tests that run side by side have stand-in GPUs of the same UUIDs, and must not share their counters.
const ScopedVariable kOwnNamespace{kNamespaceVariable, "test-" + std::to_string(getpid())};

}  // namespace

std::string source_path(const std::string& name) { return WARPGLASS_SOURCE_DIR "/" + name; }
std::string fixture_path(const std::string& name) { return source_path("tests/fixtures/" + name); }
std::string build_path(const std::string& name) { return WARPGLASS_BUILD_DIR "/" + name; }

std::string data_path(const std::string& name) {
  return environment_variable("WARPGLASS_TEST_DATA").value_or(source_path("../shared")) + "/" + name;
}

bool has_test_data() { return path_exists(data_path("recordings")) && path_exists(data_path("public")); }

std::string contents_of(const std::string& path) {
  const std::string bytes = must(read_file(path));
  return path.ends_with(".xz") ? unpack_xz(bytes) : bytes;
}

TemporaryDirectory::TemporaryDirectory() : path_(testing::TempDir() + "warpglass-test-XXXXXX") {
  if (!mkdtemp(path_.data())) throw std::runtime_error(os_error(path_).message);
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TemporaryDirectory::write(const std::string& name, std::string_view content) const {
  std::filesystem::create_directories(directory_of(path(name)));
  std::ofstream{path(name), std::ios::binary} << content;
  return path(name);
}

ScopedVariable::ScopedVariable(std::string name, const std::optional<std::string>& value)
    : name_(std::move(name)), previous_(environment_variable(name_.c_str())) {
  set_variable(name_, value);
}

ScopedVariable::~ScopedVariable() { set_variable(name_, previous_); }

}  // namespace warpglass::test
