#pragma once

#include <gmock/gmock.h>

#include <optional>
#include <string>

#include "base/result.hpp"

namespace warpglass::test {

std::string fixture_path(const std::string& name);
std::string source_path(const std::string& name);
std::string build_path(const std::string& name);
// A file of the large set of recordings and public traces, which is kept outside the repository: in the folder that
// WARPGLASS_TEST_DATA names, or else in ../shared.
std::string data_path(const std::string& name);
bool has_test_data();

#define SKIP_WITHOUT_TEST_DATA() \
  if (!::warpglass::test::has_test_data()) GTEST_SKIP() << "the large test data is not here; see CONTRIBUTING.md"

// Unpacks files that end in .xz.
std::string contents_of(const std::string& path);

// Removed with all that it holds.
class TemporaryDirectory {
 public:
  TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory();

  std::string path(const std::string& name = "") const { return path_ + "/" + name; }
  std::string write(const std::string& name, std::string_view content) const;

 private:
  std::string path_;
};

// Sets or unsets an environment variable while it lives.
class ScopedVariable {
 public:
  ScopedVariable(std::string name, const std::optional<std::string>& value);
  ScopedVariable(const ScopedVariable&) = delete;
  ~ScopedVariable();

 private:
  std::string name_;
  std::optional<std::string> previous_;
};

// The value, or a failed test that shows the error.
template <class T>
T must(Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message);
  return std::move(*result);
}

template <class T>
std::string error_of(const Result<T>& result) {
  return result ? "(no error)" : result.error().message;
}

}  // namespace warpglass::test
