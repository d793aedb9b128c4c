#pragma once

// The part of ONNX Runtime's C interface that a model needs, so that its headers are not needed to build. The table of
// functions is only ever added to, which lets each be known by its place.

#include <cstdint>
#include <memory>

#include "base/result.hpp"

namespace warpglass::scan::onnx {

template <std::size_t kPlace, class... Parameters>
struct Function {};
using Handle = void*;
using Text = const char*;

inline constexpr int kFloat = 1;
inline constexpr int kLogNothing = 4;

inline constexpr Function<3, int, Text, Handle*> kCreateEnv;
inline constexpr Function<6, Handle> kDisableTelemetryEvents;
inline constexpr Function<7, Handle, Text, Handle, Handle*> kCreateSession;
inline constexpr Function<9, Handle, Handle, const Text*, const Handle*, std::size_t, const Text*, std::size_t, Handle*>
    kRun;
inline constexpr Function<10, Handle*> kCreateSessionOptions;
inline constexpr Function<24, Handle, int> kSetIntraOpNumThreads;
inline constexpr Function<30, Handle, std::size_t*> kSessionGetInputCount;
inline constexpr Function<33, Handle, std::size_t, Handle*> kSessionGetInputTypeInfo;
inline constexpr Function<36, Handle, std::size_t, Handle, char**> kSessionGetInputName;
inline constexpr Function<37, Handle, std::size_t, Handle, char**> kSessionGetOutputName;
inline constexpr Function<49, Handle, void*, std::size_t, const std::int64_t*, std::size_t, int, Handle*>
    kCreateTensorWithData;
inline constexpr Function<51, Handle, void**> kGetTensorMutableData;
inline constexpr Function<55, Handle, Handle*> kCastTypeInfoToTensorInfo;
inline constexpr Function<60, Handle, int*> kGetTensorElementType;
inline constexpr Function<61, Handle, std::size_t*> kGetDimensionsCount;
inline constexpr Function<62, Handle, std::int64_t*, std::size_t> kGetDimensions;
inline constexpr Function<64, Handle, std::size_t*> kGetTensorShapeElementCount;
inline constexpr Function<65, Handle, Handle*> kGetTensorTypeAndShape;
inline constexpr Function<69, int, int, Handle*> kCreateCpuMemoryInfo;
inline constexpr Function<76, Handle, void*> kAllocatorFree;
inline constexpr Function<78, Handle*> kGetAllocatorWithDefaultOptions;
inline constexpr Function<111, Handle, Handle*> kSessionGetModelMetadata;
inline constexpr Function<116, Handle, Handle, Text, char**> kLookupCustomMetadata;
inline constexpr Function<204, Handle, Handle> kAppendCudaProvider;
inline constexpr Function<205, Handle*> kCreateCudaProviderOptions;

// By the place of the function that releases each.
enum class Kind : std::uint8_t {
  env = 92,
  status = 93,
  memory_info = 94,
  session = 95,
  value = 96,
  type_info = 98,
  shape = 99,
  session_options = 100,
  metadata = 118,
  cuda_options = 208
};

using Owned = std::unique_ptr<void, void (*)(void*)>;

// Makes calls until one fails, and keeps that failure.
class Calls {
 public:
  // From WARPGLASS_ONNXRUNTIME, the loader's path, or the active conda environment.
  static Result<Calls> load();

  template <std::size_t kPlace, class... Parameters>
  void call(Function<kPlace, Parameters...>, std::type_identity_t<Parameters>... arguments) {
    if (status_) check(reinterpret_cast<Handle (*)(Parameters...)>(table_[kPlace])(arguments...));
  }

  // For a function whose last parameter receives what it made.
  template <class Maker, class... Arguments>
  Owned make(Kind kind, Maker maker, Arguments... arguments) {
    Handle made = nullptr;
    call(maker, arguments..., &made);
    return own(kind, made);
  }

  // For one whose last receives text from the allocator before it. Empty when there is none.
  template <class Getter, class... Arguments>
  std::string text(Handle allocator, Getter getter, Arguments... arguments) {
    char* given = nullptr;
    call(getter, arguments..., &given);
    std::string copy = given ? given : "";
    if (given) call(kAllocatorFree, allocator, given);
    return copy;
  }

  const Status& status() const { return status_; }

 private:
  explicit Calls(void* const* table) : table_(table) {}
  Owned own(Kind kind, Handle handle) const;
  void check(Handle failure);

  void* const* table_;
  Status status_;
};

}  // namespace warpglass::scan::onnx
