#include <bit>

#include "base/function_ref.hpp"
#include "base/text.hpp"
#include "base/uuid.hpp"
#include "gpu/driver_api.hpp"
#include "probe/bench.hpp"
#include "probe/ptx.hpp"

namespace warpglass::probe {
namespace {

using gpu::CudaApi;
using gpu::CudaAttribute;
using gpu::CudaCall;
using gpu::CudaJitOption;
using CudaOwned = std::shared_ptr<void>;

constexpr std::size_t kWantedCudaBytes = std::size_t{2} << 30;
// Enough that the counts which the kernel stores are a small part of its traffic.
constexpr unsigned kReadRounds = 16;

// Calls make(&handle, arguments...), and gives the handle an owner.
template <class Make, class... Arguments>
Result<CudaOwned> own(const CudaCall<void*>& release, const Make& make, Arguments... arguments) {
  void* handle = nullptr;
  if (const Status made = make(&handle, arguments...); !made) return made.error();
  return CudaOwned{handle, [release](void* owned) { static_cast<void>(release(owned)); }};
}

struct Card {
  int device = 0;
  int sm_count = 0;
  int l2_bytes = 0;
  int major = 0;
  int minor = 0;
};

// A compiled kernel, with room for the counts of its threads.
struct CudaKernel {
  CudaOwned module;
  void* function = nullptr;
  unsigned blocks = 0;
  CudaOwned counts;
  CudaOwned ones;

  std::size_t threads() const { return std::size_t{blocks} * kThreadsPerBlock; }
};

class CudaBench final : public Bench {
 public:
  static Result<std::unique_ptr<Bench>> open(const CudaApi& cuda, const Card& card) {
    void* context = nullptr;
    if (const Status retained = cuda.retain_context(&context, card.device); !retained) return retained.error();
    std::unique_ptr<Bench> bench = std::make_unique<CudaBench>(cuda, card);
    if (const Status set = cuda.set_context(context); !set) return set.error();
    return bench;
  }
  CudaBench(const CudaApi& cuda, const Card& card) : cuda_(cuda), card_(card) {}
  CudaBench(const CudaBench&) = delete;
  ~CudaBench() override { static_cast<void>(cuda_.release_context(card_.device)); }

  Workloads prepare(Ceiling ceiling) override {
    if (ceiling == Ceiling::memory) return memory();
    if (ceiling == Ceiling::launch) return launches();
    if (ceiling == Ceiling::fp32) return arithmetic(fp32_kernel());
    if (ceiling != Ceiling::tensor) return transfer(ceiling == Ceiling::upload);
    const auto kernel = tensor_kernel(card_.major, card_.minor);
    return kernel ? arithmetic(*kernel) : kernel.error();
  }

 private:
  Workloads memory() const {
    std::size_t free = 0;
    std::size_t total = 0;
    if (const Status known = cuda_.memory_info(&free, &total); !known) return known.error();
    const auto room = uncached_bytes(free, card_.l2_bytes, kWantedCudaBytes);
    if (!room) return room.error();
    const PtxKernel ptx = read_kernel();
    const std::size_t floats_per_thread = ptx.count_per_round * kReadRounds;
    auto kernel = compile(ptx, *room / (floats_per_thread * sizeof(float) * kThreadsPerBlock));
    if (!kernel) return kernel.error();
    const std::size_t bytes = kernel->threads() * floats_per_thread * sizeof(float);
    const auto ones = own(cuda_.free, cuda_.allocate, bytes);
    if (!ones) return ones.error();
    kernel->ones = *ones;
    const Status filled = cuda_.fill(ones->get(), std::bit_cast<unsigned>(1.0F), bytes / sizeof(float));
    if (!filled) return filled.error();

    const auto read = [this, kernel = *kernel, floats_per_thread](std::int64_t passes) {
      return checked(kernel, static_cast<double>(floats_per_thread),
                     timed(passes, [&] { return launch(kernel, kReadRounds); }));
    };
    const auto copy = [this, buffer = *ones, half = bytes / 2](std::int64_t passes) {
      return timed(passes,
                   [&] { return cuda_.copy(static_cast<char*>(buffer.get()) + half, buffer.get(), half, nullptr); });
    };
    return memory_workloads(bytes, read, copy);
  }

  Workloads arithmetic(const PtxKernel& ptx) const {
    const auto kernel = compile(ptx, static_cast<std::size_t>(card_.sm_count) * ptx.blocks_per_sm);
    if (!kernel) return kernel.error();
    const auto count = static_cast<double>(ptx.count_per_round);
    const auto run = [this, kernel = *kernel, count](std::int64_t rounds) {
      return checked(kernel, count * static_cast<double>(rounds),
                     timed(1, [&] { return launch(kernel, static_cast<unsigned>(rounds)); }));
    };
    return std::vector<Workload>{
        {ptx.method, 2 * count * static_cast<double>(kernel->threads()), ptx.most_rounds, run}};
  }

  Workloads transfer(bool is_upload) const {
    const auto host = own(cuda_.free_pinned, cuda_.allocate_pinned, kTransferBytes);
    if (!host) return host.error();
    const auto device = own(cuda_.free, cuda_.allocate, kTransferBytes);
    if (!device) return device.error();
    const auto run = [this, is_upload, host = *host, device = *device](std::int64_t copies) {
      return timed(copies, [&] {
        return is_upload ? cuda_.upload(device.get(), host.get(), kTransferBytes, nullptr)
                         : cuda_.download(host.get(), device.get(), kTransferBytes, nullptr);
      });
    };
    return transfer_workloads(run);
  }

  Workloads launches() const {
    const auto kernel = compile(empty_kernel(), 1);
    if (!kernel) return kernel.error();
    const auto run = [this, kernel = *kernel](std::int64_t count) {
      return timed(count, [&] { return launch(kernel, 1); });
    };
    return launch_workloads(run);
  }

  Result<CudaKernel> compile(const PtxKernel& ptx, std::size_t blocks) const {
    std::array<char, 512> log{};
    std::array options{CudaJitOption::error_log, CudaJitOption::error_log_bytes};
    std::array<void*, 2> values{log.data(), reinterpret_cast<void*>(log.size() - 1)};
    const auto module = own(cuda_.unload_module, cuda_.load_module, ptx.text.c_str(), unsigned{options.size()},
                            options.data(), values.data());
    if (!module) {
      const std::string_view first_line = split(log.data(), '\n').front();
      return first_line.empty() ? module.error() : Error{fmt::format("{}: {}", module.error().message, first_line)};
    }
    CudaKernel kernel{.module = *module, .blocks = static_cast<unsigned>(blocks)};
    if (const Status found = cuda_.function(&kernel.function, module->get(), kPtxEntry); !found) return found.error();
    const auto counts = own(cuda_.free, cuda_.allocate, kernel.threads() * sizeof(float));
    if (!counts) return counts.error();
    kernel.counts = *counts;
    return kernel;
  }

  Status launch(const CudaKernel& kernel, unsigned rounds) const {
    void* counts = kernel.counts.get();
    float one = 1;
    void* ones = kernel.ones.get();
    std::array<void*, 4> arguments{&counts, &rounds, &one, &ones};
    return cuda_.launch(kernel.function, kernel.blocks, 1, 1, kThreadsPerBlock, 1, 1, 0, nullptr, arguments.data(),
                        nullptr);
  }

  // By the device's own clock.
  Result<Duration> timed(std::int64_t times, FunctionRef<Status()> enqueue) const {
    const auto start = own(cuda_.destroy_event, cuda_.create_event, 0U);
    const auto end = own(cuda_.destroy_event, cuda_.create_event, 0U);
    if (!start || !end) return (start ? end : start).error();
    Status status = cuda_.record_event(start->get(), nullptr);
    for (std::int64_t done = 0; status && done < times; ++done) status = enqueue();
    float milliseconds = 0;
    if (status) status = cuda_.record_event(end->get(), nullptr);
    if (status) status = cuda_.await_event(end->get());
    if (status) status = cuda_.elapsed_ms(&milliseconds, start->get(), end->get());
    if (!status) return status.error();
    return std::chrono::round<Duration>(std::chrono::duration<double, std::milli>{milliseconds});
  }

  // The last thread's count shows that the whole grid ran.
  Result<Duration> checked(const CudaKernel& kernel, double expected, Result<Duration> time) const {
    if (!time) return time;
    float counted = 0;
    Status status =
        cuda_.read(&counted, static_cast<float*>(kernel.counts.get()) + kernel.threads() - 1, sizeof counted);
    if (status) status = check_count(counted, expected);
    return status ? time : status.error();
  }

  CudaApi cuda_;
  Card card_;
};

// A card that does not answer is still listed, and says why when it is opened.
FoundDevice describe(const CudaApi& cuda, int ordinal) {
  Card card;
  std::array<char, 256> name{};
  std::array<std::uint8_t, 16> uuid{};
  Status status = cuda.device_at(&card.device, ordinal);
  if (status) status = cuda.name(name.data(), name.size() - 1, card.device);
  if (status) status = cuda.uuid(&uuid, card.device);
  if (status) status = cuda.attribute(&card.sm_count, CudaAttribute::sm_count, card.device);
  if (status) status = cuda.attribute(&card.l2_bytes, CudaAttribute::l2_bytes, card.device);
  if (status) status = cuda.attribute(&card.major, CudaAttribute::major, card.device);
  if (status) status = cuda.attribute(&card.minor, CudaAttribute::minor, card.device);
  return {fmt::format("cuda:{}", ordinal), name.data(), status ? "GPU-" + format_uuid(uuid) : "", card.sm_count,
          [cuda, card, status] { return status ? CudaBench::open(cuda, card) : status.error(); }};
}

}  // namespace

FoundDevices find_cuda_devices() {
  const auto library = SharedLibrary::open("libcuda.so.1");
  if (!library) return Error{"no CUDA devices: NVIDIA's driver (libcuda.so.1) cannot be loaded"};
  const CudaApi cuda{*library};
  int count = 0;
  Status status = cuda.init(0);
  if (status) status = cuda.device_count(&count);
  if (!status) return Error{"no CUDA devices: " + status.error().message};
  std::vector<FoundDevice> devices;
  devices.reserve(count);
  for (int ordinal = 0; ordinal < count; ++ordinal) devices.push_back(describe(cuda, ordinal));
  return devices;
}

}  // namespace warpglass::probe
