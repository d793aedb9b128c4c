#include "capture/untraced_runtimes.hpp"

#include "base/proc.hpp"
#include "base/text.hpp"
#include "capture/injection.hpp"

namespace warpglass {
namespace {

constexpr std::size_t kMostProcBytes = 64 << 20;

std::optional<std::string> mapped_library(std::string_view maps, std::string_view name_prefix) {
  for (const std::string_view line : split(maps, '\n')) {
    const std::string_view path = line.substr(std::min(line.find('/'), line.size()));
    if (file_name_of(path).starts_with(name_prefix)) return std::string(path);
  }
  return std::nullopt;
}

}  // namespace

std::optional<Error> why_untraced(std::int64_t pid) {
  const std::string maps = read_proc(pid, "maps", kMostProcBytes);
  const std::string command = shell_command(process_arguments(pid));
  const auto opencl = mapped_library(maps, "libOpenCL");
  if (mapped_library(maps, "libamdhip64")) {
    return Error{
        "the program uses HIP, whose kernels warpglass does not trace itself",
        "rocprofv3 --kernel-trace --memory-copy-trace --hip-runtime-trace --output-format csv -d hip-trace -- " +
            command + " && warpglass report hip-trace"};
  }
  if (!opencl && !mapped_library(maps, "libcuda.so")) return std::nullopt;
  const std::string environment = read_proc(pid, "environ", kMostProcBytes);
  // A program that profiles itself has the tracer, which then says what it misses.
  if (environment.empty() || mapped_library(maps, kTracerName)) return std::nullopt;
  if (!contains(environment, kTracerName)) {
    return Error{"a process that uses the GPU was started without the tracer's environment",
                 "warpglass run -- " + command};
  }
  if (opencl && !loader_knows_layers(*opencl)) {
    return Error{*opencl + " ignores OpenCL layers", "warpglass run --opencl preload -- " + command};
  }
  return std::nullopt;
}

}  // namespace warpglass
