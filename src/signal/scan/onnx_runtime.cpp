#include "signal/scan/onnx_runtime.hpp"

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

Result<SharedLibrary> open_runtime() {
  if (const auto chosen = environment_variable("WARPGLASS_ONNXRUNTIME")) return SharedLibrary::open(*chosen);
  for (const std::string& folder :
       {std::string{}, environment_variable("CONDA_PREFIX").value_or("/usr/local") + "/lib/"}) {
    for (const char* name : {"libonnxruntime.so.1", "libonnxruntime.so"}) {
      if (auto library = SharedLibrary::open(folder + name)) return library;
    }
  }
  return Error{"libonnxruntime.so was not found"};
}

}  // namespace

Result<Calls> Calls::load() {
  const std::string fix =
      "install ONNX Runtime 1.11 or later (onnxruntime-cpp on conda-forge), or set WARPGLASS_ONNXRUNTIME to its "
      "library";
  const auto library = open_runtime();
  if (!library) return Error{"a model needs ONNX Runtime: " + library.error().message, fix};
  const ApiBase* (*get_base)() = nullptr;
  void* const* table = library->bind("OrtGetApiBase", get_base) ? get_base()->get_api(kInterfaceVersion) : nullptr;
  if (!table) return Error{library->path() + " is not ONNX Runtime, or is too old", fix};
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
