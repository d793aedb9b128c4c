#pragma once

#include "base/files.hpp"
#include "base/shared_library.hpp"
#include "gpu/device.hpp"
#include "support/environment.hpp"

namespace warpglass::test {

// Makes the emulator this process's libcuda, unless WARPGLASS_TEST_REAL_GPU is set. False with no CUDA toolkit.
inline bool can_run_kernels() {
  if (environment_variable("WARPGLASS_TEST_REAL_GPU")) return true;
  const std::string emulator = build_path("testing/emulated_gpu/libcuda.so.1");
  if (!path_exists(emulator)) return false;
  must(SharedLibrary::open(emulator));
  return true;
}

#define SKIP_WITHOUT_KERNELS() \
  if (!::warpglass::test::can_run_kernels()) GTEST_SKIP() << "this build has no kernels: it found no CUDA toolkit"

}  // namespace warpglass::test
