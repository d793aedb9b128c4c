#pragma once

#include <fstream>

#include "base/files.hpp"
#include "support/environment.hpp"

namespace warpglass::test {

// Compares with a file in tests/golden. With WARPGLASS_UPDATE_GOLDEN set, writes the file first.
inline testing::AssertionResult matches_golden(const std::string& name, const std::string& actual) {
  const std::string path = source_path("tests/golden/" + name);
  if (environment_variable("WARPGLASS_UPDATE_GOLDEN")) std::ofstream{path, std::ios::binary} << actual;
  if (contents_of(path) == actual) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "the text differs from " << path
                                     << "; if it should, set WARPGLASS_UPDATE_GOLDEN=1 and read the diff:\n"
                                     << actual;
}

}  // namespace warpglass::test
