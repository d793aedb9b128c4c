#include "signal/scan/onnx_runtime.hpp"

#include <dlfcn.h>

#include "base/files.hpp"
#include "base/shared_library.hpp"
#include "base/text.hpp"

namespace warpglass::scan::onnx {
namespace {

constexpr std::uint32_t kInterfaceVersion = 11;  // of ONNX Runtime 1.11, the first with all that is used here
constexpr std::size_t kGetErrorMessage = 2;

struct ApiBase {
  void* const* (*get_api)(std::uint32_t version);
};

// conda-forge's build needs a newer C++ library than this process may have, which a namespace of its own lets it load.
Result<void*> entry_point_of(const std::string& path) {
  constexpr const char* kEntryPoint = "OrtGetApiBase";
  const auto library = SharedLibrary::open(path);
  if (library) return library->find(kEntryPoint);
  void* apart = dlmopen(LM_ID_NEWLM, path.c_str(), RTLD_NOW);
  if (apart) return dlsym(apart, kEntryPoint);
  return library.error();
}

Result<void*> find_entry_point() {
  if (const auto chosen = environment_variable("WARPGLASS_ONNXRUNTIME")) return entry_point_of(*chosen);
  for (const std::string& folder :
       {std::string{}, environment_variable("CONDA_PREFIX").value_or("/usr/local") + "/lib/"}) {
    for (const char* name : {"libonnxruntime.so.1", "libonnxruntime.so"}) {
      if (auto entry = entry_point_of(folder + name)) return entry;
    }
  }
  return Error{"libonnxruntime.so was not found"};
}

}  // namespace

Result<Calls> Calls::load() {
  const std::string fix =
      "install ONNX Runtime 1.11 or later (onnxruntime-cpp on conda-forge), or set WARPGLASS_ONNXRUNTIME to its "
      "library";
  const auto entry = find_entry_point();
  if (!entry) return Error{"a model needs ONNX Runtime: " + entry.error().message, fix};
  const auto get_base = reinterpret_cast<const ApiBase* (*)()>(*entry);
  void* const* table = get_base ? get_base()->get_api(kInterfaceVersion) : nullptr;
  if (!table) return Error{"the library that was found is not ONNX Runtime, or is too old", fix};
  return Calls{table};
}

Owned Calls::own(Kind kind, Handle handle) const {
  return {handle, reinterpret_cast<void (*)(void*)>(table_[static_cast<std::size_t>(kind)])};
}

void Calls::check(Handle failure) {
  const Owned owned = own(Kind::status, failure);
  if (owned)
    status_ = Error{std::string{trimmed(reinterpret_cast<Text (*)(Handle)>(table_[kGetErrorMessage])(failure))}};
}

}  // namespace warpglass::scan::onnx
