// Holds our declarations to the toolkit's headers, and our assumptions to its library.

#include "tracer/cuda/cupti_abi.hpp"

#include "support/environment.hpp"

#ifndef WARPGLASS_TOOLKIT_CUPTI
TEST(Toolkit, IsHere) { GTEST_SKIP() << "no CUDA toolkit, so the tracer's declarations are not checked"; }
#else
#include <cupti.h>
#include <nvtx3/nvToolsExt.h>

#include <set>

#include "base/shared_library.hpp"
#include "tracer/cuda/activity_decoder.hpp"
#include "tracer/cuda/callback_watch.hpp"
#include "tracer/nvtx_abi.hpp"

namespace warpglass::tracer {
namespace {

using test::must;

#define SAME(ours, field, theirs, their_field) static_assert(offsetof(ours, field) == offsetof(theirs, their_field))
#define EQUAL(ours, theirs) static_assert(static_cast<int>(ours) == static_cast<int>(theirs))
#define SAME_WORK(ours, theirs)                   \
  SAME(ours, start, theirs, start);               \
  SAME(ours, end, theirs, end);                   \
  SAME(ours, device, theirs, deviceId);           \
  SAME(ours, stream, theirs, streamId);           \
  SAME(ours, correlation, theirs, correlationId); \
  SAME(ours, graph, theirs, graphId)

// Later versions of a record only add fields.
SAME_WORK(cupti::Kernel, CUpti_ActivityKernel9);
SAME(cupti::Kernel, registers, CUpti_ActivityKernel9, registersPerThread);
SAME(cupti::Kernel, grid, CUpti_ActivityKernel9, gridX);
SAME(cupti::Kernel, block, CUpti_ActivityKernel9, blockX);
SAME(cupti::Kernel, static_shared_bytes, CUpti_ActivityKernel9, staticSharedMemory);
SAME(cupti::Kernel, dynamic_shared_bytes, CUpti_ActivityKernel9, dynamicSharedMemory);
SAME(cupti::Kernel, local_bytes_per_thread, CUpti_ActivityKernel9, localMemoryPerThread);
SAME(cupti::Kernel, name, CUpti_ActivityKernel9, name);
SAME_WORK(cupti::Memcpy, CUpti_ActivityMemcpy5);
SAME(cupti::Memcpy, direction, CUpti_ActivityMemcpy5, copyKind);
SAME(cupti::Memcpy, from, CUpti_ActivityMemcpy5, srcKind);
SAME(cupti::Memcpy, to, CUpti_ActivityMemcpy5, dstKind);
SAME(cupti::Memcpy, bytes, CUpti_ActivityMemcpy5, bytes);
SAME_WORK(cupti::PeerMemcpy, CUpti_ActivityMemcpyPtoP4);
SAME(cupti::PeerMemcpy, bytes, CUpti_ActivityMemcpyPtoP4, bytes);
SAME_WORK(cupti::Memset, CUpti_ActivityMemset4);
SAME(cupti::Memset, bytes, CUpti_ActivityMemset4, bytes);
SAME(cupti::Call, callback, CUpti_ActivityAPI, cbid);
SAME(cupti::Call, end, CUpti_ActivityAPI, end);
SAME(cupti::Call, thread, CUpti_ActivityAPI, threadId);
SAME(cupti::Call, correlation, CUpti_ActivityAPI, correlationId);
SAME(cupti::Call, status, CUpti_ActivityAPI, returnValue);
SAME(cupti::Memory, operation, CUpti_ActivityMemory3, memoryOperationType);
SAME(cupti::Memory, memory_kind, CUpti_ActivityMemory3, memoryKind);
SAME(cupti::Memory, correlation, CUpti_ActivityMemory3, correlationId);
SAME(cupti::Memory, bytes, CUpti_ActivityMemory3, bytes);
SAME(cupti::Memory, time, CUpti_ActivityMemory3, timestamp);
SAME(cupti::Memory, device, CUpti_ActivityMemory3, deviceId);
SAME(cupti::Migration, direction, CUpti_ActivityUnifiedMemoryCounter2, counterKind);
SAME(cupti::Migration, bytes, CUpti_ActivityUnifiedMemoryCounter2, value);
SAME(cupti::Migration, end, CUpti_ActivityUnifiedMemoryCounter2, end);
SAME(cupti::Migration, to, CUpti_ActivityUnifiedMemoryCounter2, dstId);
SAME(cupti::MigrationSwitch, is_on, CUpti_ActivityUnifiedMemoryCounterConfig, enable);
SAME(cupti::Marker, id, CUpti_ActivityMarker2, id);
SAME(cupti::Marker, thread, CUpti_ActivityMarker2, objectId.pt.threadId);
SAME(cupti::Marker, name, CUpti_ActivityMarker2, name);
SAME(cupti::Context, device, CUpti_ActivityContext, deviceId);
SAME(cupti::Device, sm_count, CUpti_ActivityDevice4, numMultiprocessors);
SAME(cupti::Device, warps_per_sm, CUpti_ActivityDevice4, maxWarpsPerMultiprocessor);
SAME(cupti::Device, registers_per_sm, CUpti_ActivityDevice4, maxRegistersPerMultiprocessor);
SAME(cupti::Device, compute_major, CUpti_ActivityDevice4, computeCapabilityMajor);
SAME(cupti::Device, ordinal, CUpti_ActivityDevice4, id);
SAME(cupti::Device, name, CUpti_ActivityDevice4, name);
SAME(cupti::Device, is_visible, CUpti_ActivityDevice4, isCudaVisible);
SAME(cupti::Device, mig_uuid, CUpti_ActivityDevice4, migUuid);
SAME(nvtx::Attributes, message_type, nvtxEventAttributes_t, messageType);
SAME(nvtx::Attributes, message, nvtxEventAttributes_t, message);

EQUAL(cupti::Kind::concurrent_kernel, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
EQUAL(cupti::Kind::peer_memcpy, CUPTI_ACTIVITY_KIND_MEMCPY2);
EQUAL(cupti::Kind::memory, CUPTI_ACTIVITY_KIND_MEMORY2);
EQUAL(cupti::Kind::migration, CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER);
EQUAL(cupti::MigrationKind::between_devices, CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOD);
EQUAL(cupti::MemoryKind::managed_static, CUPTI_ACTIVITY_MEMORY_KIND_MANAGED_STATIC);
EQUAL(cupti::Code::multiple_subscribers, CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED);
EQUAL(cupti::CallSite::enter, CUPTI_API_ENTER);
EQUAL(cupti::CallSite::exit, CUPTI_API_EXIT);
EQUAL(offsetof(cupti::CallbackData, function), offsetof(CUpti_CallbackData, functionName));
EQUAL(cupti::kForcedFlush, CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
EQUAL(cupti::kSystemThreadIds, CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM);
EQUAL(nvtx::kNameOsThreadA, NVTX_CBID_CORE_NameOsThreadA);
EQUAL(nvtx::kDomainRangePushEx, NVTX_CBID_CORE2_DomainRangePushEx);
EQUAL(nvtx::kDomainRegisterStringA, NVTX_CBID_CORE2_DomainRegisterStringA);

class RealCupti : public testing::Test {
 protected:
  void SetUp() override {
    if (CUPTI_API_VERSION >= 130200 && !SharedLibrary::open("libcuda.so.1"))
      GTEST_SKIP() << "this CUPTI needs a driver";
    const SharedLibrary library = must(SharedLibrary::open(WARPGLASS_TOOLKIT_CUPTI));
    library.bind("cuptiGetCallbackName", api.callback_name);
    library.bind("cuptiActivityRegisterCallbacks", api.register_callbacks);
  }

  std::set<std::string_view> traced(cupti::Domain domain) const {
    const TracedCalls calls{api, domain};
    std::set<std::string_view> names;
    for (const std::uint32_t callback : calls.callbacks()) names.insert(calls.name(callback));
    return names;
  }

  cupti::Api api{};
};

TEST_F(RealCupti, NamesEveryFormOfLaunchAndNoChatter) {
  const auto runtime = traced(cupti::Domain::runtime);
  EXPECT_THAT(runtime, testing::IsSupersetOf({"cudaLaunchKernel", "cudaLaunchKernelExC", "cudaLaunchCooperativeKernel",
                                              "cudaGraphLaunch", "cudaMemcpyAsync", "cudaMallocAsync",
                                              "cudaMallocManaged", "cudaEventSynchronize"}));
  EXPECT_THAT(
      traced(cupti::Domain::driver),
      testing::IsSupersetOf({"cuLaunchKernel", "cuLaunchKernelEx", "cuGraphLaunch", "cuModuleLoadData", "cuMemAlloc"}));
  EXPECT_FALSE(runtime.contains("cudaGetDevice") || runtime.contains("cudaGetLastError"));
}

TEST_F(RealCupti, KeepsItsCallbackWhereTheWatchFindsIt) {
  const cupti::RequestBuffer request = [](std::uint8_t**, std::size_t*, std::size_t*) {};
  const cupti::CompleteBuffer ours = [](void*, std::uint32_t, std::uint8_t*, std::size_t, std::size_t) {};
  ASSERT_EQ(api.register_callbacks(request, ours), cupti::Code::success);
  const CallbackWatch watch{reinterpret_cast<const void*>(api.register_callbacks), reinterpret_cast<const void*>(ours)};
  EXPECT_EQ(watch.usurper(), std::nullopt);
  api.register_callbacks(request, [](void*, std::uint32_t, std::uint8_t*, std::size_t, std::size_t) { std::abort(); });
  EXPECT_NE(watch.usurper(), std::nullopt);
}

}  // namespace
}  // namespace warpglass::tracer
#endif
