#pragma once

// The environment that gets the tracer into a program.

#include <array>

#include "base/enum_names.hpp"
#include "capture/program.hpp"
#include "wire/channel.hpp"

namespace warpglass {

using wire::kTracerName;

enum class OpenClMethod : std::uint8_t { automatic, layer, preload, off };
constexpr auto enum_names(OpenClMethod) { return std::array{"auto", "layer", "preload", "off"}; }

struct InjectionOptions {
  OpenClMethod opencl = OpenClMethod::automatic;
  std::optional<std::int64_t> buffer_bytes;
};

struct Injection {
  Variables variables;
  std::vector<Error> warnings;
};

// The folder that holds our bin/ and lib/.
std::string installation_folder();
Result<Injection> plan_injection(const InjectionOptions& options);

// The CUDA toolkit's libOpenCL, for one, ignores them.
bool loader_knows_layers(const std::string& path);

}  // namespace warpglass
