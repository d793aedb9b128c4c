#include "capture/injection.hpp"

#include "base/shared_library.hpp"
#include "base/text.hpp"

namespace warpglass {
namespace {

// Without the tracer of a warpglass around this one.
std::vector<std::string> others_in(const char* variable) {
  std::vector<std::string> entries;
  const std::string list = environment_variable(variable).value_or("");
  for (const std::string_view entry : split(list, ':')) {
    if (!entry.empty() && !entry.ends_with(kTracerName)) entries.emplace_back(entry);
  }
  return entries;
}

void add_to_list(Injection& injection, const char* variable, const std::string& entry) {
  std::vector<std::string> entries = others_in(variable);
  entries.push_back(entry);
  injection.variables[variable] = joined(entries, ":");
}

// There is room for one library, and whoever set it wanted it there.
void claim(Injection& injection, const char* variable, const std::string& tracer, std::string_view what) {
  const auto others = others_in(variable);
  if (others.empty()) {
    injection.variables[variable] = tracer;
  } else if (!contains(others.front(), "libcupti")) {
    injection.warnings.push_back(
        {std::string(variable) + " names " + others.front() + ", so " + std::string(what) + " not traced",
         "run one profiler at a time, or unset " + std::string(variable)});
  }
}

bool system_loader_ignores_layers() {
  const auto loader = SharedLibrary::open("libOpenCL.so.1");
  return loader && !loader_knows_layers(loader->path());
}

void inject_opencl(Injection& injection, OpenClMethod method, const std::string& tracer) {
  if (method == OpenClMethod::off) return;
  const bool preloads =
      method == OpenClMethod::preload || (method == OpenClMethod::automatic && system_loader_ignores_layers());
  if (tracer.find_first_of(preloads ? ": " : ":") != std::string::npos) {
    injection.warnings.push_back({"OpenCL is not traced: the loader cannot take a colon or a space in " + tracer,
                                  "move warpglass to a plainer path"});
    return;
  }
  add_to_list(injection, preloads ? "LD_PRELOAD" : "OPENCL_LAYERS", tracer);
  // A program built with AddressSanitizer would refuse to start behind a preloaded library.
  if (preloads) add_to_list(injection, "ASAN_OPTIONS", "verify_asan_link_order=0");
}

// The folder holds nothing but our package. An empty entry means the working folder, so the list is kept as it is.
void offer_python_package(Injection& injection, const std::string& folder) {
  const auto list = environment_variable("PYTHONPATH");
  if (!is_directory(folder) || contains(folder, ":") || (list && contains(*list + ":", folder + ":"))) return;
  injection.variables["PYTHONPATH"] = list ? *list + ":" + folder : folder;
}

}  // namespace

std::string installation_folder() { return directory_of(directory_of(real_path("/proc/self/exe"))); }

bool loader_knows_layers(const std::string& path) {
  const auto content = read_file(path);
  return !content || contains(*content, "OPENCL_LAYERS");
}

Result<Injection> plan_injection(const InjectionOptions& options) {
  const std::string tracer = installation_folder() + "/lib/warpglass/" + std::string(kTracerName);
  if (!is_regular_file(tracer)) {
    return Error{"the tracer is missing: " + tracer,
                 "keep bin/ and lib/ together, and link to the executable instead of copying it"};
  }
  Injection injection{.variables = {{wire::kAddressVariable, ""}, {wire::kPausedVariable, ""}}};
  if (options.buffer_bytes) injection.variables[wire::kRingBytesVariable] = std::to_string(*options.buffer_bytes);
  injection.variables[wire::kTracerVariable] = tracer;
  offer_python_package(injection, directory_of(tracer) + "/python");
  claim(injection, "CUDA_INJECTION64_PATH", tracer, "CUDA work is");
  claim(injection, "NVTX_INJECTION64_PATH", tracer, "NVTX ranges are");
  inject_opencl(injection, options.opencl, tracer);
  return injection;
}

}  // namespace warpglass
