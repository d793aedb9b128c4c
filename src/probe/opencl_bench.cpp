#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "base/function_ref.hpp"
#include "base/opencl_api.hpp"
#include "probe/bench.hpp"

namespace warpglass::probe {
namespace {

template <class Handle>
using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;

constexpr int kSumsPerItem = 12;
constexpr int kRepeatsPerRound = 16;
constexpr int kLoadsPerItem = 64;
constexpr std::size_t kWantedMemoryBytes = 1 << 30;

// Each work-item stores how many multiply-adds it did in one lane, or how many vectors it read. A GPU wants
// neighbouring work-items to read neighbouring addresses, and a CPU wants each to read a stretch of its own.
constexpr const char* kSource = R"(
#define EACH(DO) DO(0) DO(1) DO(2) DO(3) DO(4) DO(5) DO(6) DO(7) DO(8) DO(9) DO(10) DO(11)
#define START(n) VECTOR sum##n = ones * n;
#define STEP(n) sum##n = sum##n * ones + ones;
#define TOTAL(n) + (sum##n - n)
#define FOUR(code) code code code code

kernel void multiply_add(global VECTOR* counts, uint rounds, global const VECTOR* data) {
  const VECTOR ones = data[get_global_id(0)];
  EACH(START)
  for (uint round = 0; round < rounds; ++round) { FOUR(FOUR(EACH(STEP))) }
  counts[get_global_id(0)] = EACH(TOTAL);
}

kernel void read_all(global VECTOR* counts, uint rounds, global const VECTOR* data) {
  const size_t stride = IS_CPU ? 1 : get_local_size(0);
  data += get_group_id(0) * get_local_size(0) * LOADS + get_local_id(0) * (IS_CPU ? LOADS : 1);
  VECTOR sum = 0;
  #pragma unroll 8
  for (int load = 0; load < LOADS; ++load) sum += data[load * stride];
  counts[get_global_id(0)] = sum;
}

kernel void nothing(global VECTOR* counts, uint rounds, global const VECTOR* data) {}
)";

Status check(const char* doing, cl_int code) {
  return code == CL_SUCCESS ? Status{} : Error{fmt::format("{} failed (OpenCL error {})", doing, code)};
}

// Calls make(arguments..., &code), and gives the handle an owner.
template <class Handle, class Make, class... Arguments>
Result<Owned<Handle>> own(const char* doing, cl_int (*release)(Handle), Make make, Arguments... arguments) {
  cl_int code = CL_SUCCESS;
  const Handle handle = make(arguments..., &code);
  if (const Status made = check(doing, code); !made) return made.error();
  return Owned<Handle>{handle, release};
}

struct Kernel {
  Owned<cl_kernel> function;
  std::size_t items = 0;
  Owned<cl_mem> counts;
  Owned<cl_mem> ones;
};

class OpenClBench final : public Bench {
 public:
  static Result<std::unique_ptr<Bench>> open(const OpenClApi& cl, cl_device_id device) {
    const auto context =
        own("making a context", cl.clReleaseContext, cl.clCreateContext, nullptr, 1, &device, nullptr, nullptr);
    if (!context) return context.error();
    const auto queue =
        own("making a queue", cl.clReleaseCommandQueue, cl.clCreateCommandQueue, context->get(), device, 0);
    if (!queue) return queue.error();
    return {std::make_unique<OpenClBench>(cl, device, *context, *queue)};
  }
  OpenClBench(const OpenClApi& cl, cl_device_id device, Owned<cl_context> context, Owned<cl_command_queue> queue)
      : cl_(cl), device_(device), context_(std::move(context)), queue_(std::move(queue)) {}

  Workloads prepare(Ceiling ceiling) override {
    if (ceiling == Ceiling::memory) return memory();
    if (ceiling == Ceiling::launch) return launches();
    if (ceiling == Ceiling::fp32) return arithmetic();
    if (ceiling == Ceiling::tensor) return Error{"OpenCL has no tensor instructions"};
    return transfer(ceiling == Ceiling::upload);
  }

 private:
  Workloads memory() {
    const std::size_t free = std::min(cl_.info<cl_ulong>(device_, CL_DEVICE_GLOBAL_MEM_SIZE),
                                      2 * cl_.info<cl_ulong>(device_, CL_DEVICE_MAX_MEM_ALLOC_SIZE));
    const auto room = uncached_bytes(free, cl_.info<cl_ulong>(device_, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE),
                                     kWantedMemoryBytes / (is_cpu_ ? 4 : 1));
    if (!room) return room.error();
    const auto kernel =
        make_kernel("read_all", *room / (kLoadsPerItem * vector_bytes() * group_size_) * group_size_, kLoadsPerItem);
    if (!kernel) return kernel.error();
    const std::size_t bytes = kernel->items * kLoadsPerItem * vector_bytes();
    const auto read = [this, kernel = *kernel](std::int64_t passes) {
      return checked(kernel, kLoadsPerItem, timed(passes, [&] { return launch(kernel, 1); }));
    };
    const auto copy = [this, buffer = kernel->ones, half = bytes / 2](std::int64_t passes) {
      return timed(passes, [&] {
        return cl_.clEnqueueCopyBuffer(queue_.get(), buffer.get(), buffer.get(), 0, half, half, 0, nullptr, nullptr);
      });
    };
    return memory_workloads(bytes, read, copy);
  }

  Workloads arithmetic() {
    constexpr std::size_t kGroupsPerUnit = 24;
    constexpr std::int64_t kMostRounds = (1 << 23) / kRepeatsPerRound;  // past which a float would stop counting
    const std::size_t units = cl_.info<cl_uint>(device_, CL_DEVICE_MAX_COMPUTE_UNITS);
    const auto kernel = make_kernel("multiply_add", units * kGroupsPerUnit * group_size_, 1);
    if (!kernel) return kernel.error();
    const auto run = [this, kernel = *kernel](std::int64_t rounds) {
      return checked(kernel, static_cast<double>(rounds * kSumsPerItem * kRepeatsPerRound),
                     timed(1, [&] { return launch(kernel, static_cast<cl_uint>(rounds)); }));
    };
    const auto operations = static_cast<double>(kernel->items * width_ * kSumsPerItem * kRepeatsPerRound * 2);
    return std::vector<Workload>{{fmt::format("multiply-adds on float{}", width_), operations, kMostRounds, run}};
  }

  // Drivers pin the memory of a buffer that is made for the host.
  Workloads transfer(bool is_upload) const {
    const auto device = make_ones(kTransferBytes);
    const auto pinned = make_ones(kTransferBytes, CL_MEM_ALLOC_HOST_PTR);
    if (!device || !pinned) return (device ? pinned : device).error();
    cl_int code = CL_SUCCESS;
    void* mapped = cl_.clEnqueueMapBuffer(queue_.get(), pinned->get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                          kTransferBytes, 0, nullptr, nullptr, &code);
    if (const Status status = check("mapping a buffer", code); !status) return status.error();
    const std::shared_ptr<void> host{mapped, [this, buffer = *pinned](void* address) {
                                       cl_.clEnqueueUnmapMemObject(queue_.get(), buffer.get(), address, 0, nullptr,
                                                                   nullptr);
                                       cl_.clFinish(queue_.get());
                                     }};
    const auto run = [this, is_upload, host, device = *device](std::int64_t copies) {
      const auto enqueue = [&](auto* function) {
        return function(queue_.get(), device.get(), CL_FALSE, 0, kTransferBytes, host.get(), 0, nullptr, nullptr);
      };
      return timed(copies,
                   [&] { return is_upload ? enqueue(cl_.clEnqueueWriteBuffer) : enqueue(cl_.clEnqueueReadBuffer); });
    };
    return transfer_workloads(run);
  }

  Workloads launches() {
    const auto kernel = make_kernel("nothing", 1, 1);
    if (!kernel) return kernel.error();
    return launch_workloads(
        [this, kernel = *kernel](std::int64_t count) { return timed(count, [&] { return launch(kernel, 1); }); });
  }

  Status build() {
    if (program_) return {};
    const char* source = kSource;
    const auto program = own("making a program", cl_.clReleaseProgram, cl_.clCreateProgramWithSource, context_.get(), 1,
                             &source, nullptr);
    if (!program) return program.error();
    const std::string options =
        fmt::format("-w -cl-mad-enable -DVECTOR=float{} -DLOADS={} -DIS_CPU={:d}", width_, kLoadsPerItem, is_cpu_);
    Status built = check("compiling the kernels",
                         cl_.clBuildProgram(program->get(), 1, &device_, options.c_str(), nullptr, nullptr));
    if (built) program_ = *program;
    return built;
  }

  Result<Kernel> make_kernel(const char* name, std::size_t items, std::size_t ones_per_item) {
    if (const Status built = build(); !built) return built.error();
    const auto function = own("making a kernel", cl_.clReleaseKernel, cl_.clCreateKernel, program_.get(), name);
    if (!function) return function.error();
    const auto counts = make_ones(items * vector_bytes());
    const auto ones = make_ones(items * ones_per_item * vector_bytes());
    if (!counts || !ones) return (counts ? ones : counts).error();
    const std::array buffers{counts->get(), ones->get()};
    cl_int code = cl_.clSetKernelArg(function->get(), 0, sizeof(void*), buffers.data());
    if (code == CL_SUCCESS) code = cl_.clSetKernelArg(function->get(), 2, sizeof(void*), &buffers[1]);
    if (const Status set = check("setting arguments", code); !set) return set.error();
    return Kernel{*function, items, *counts, *ones};
  }

  Result<Owned<cl_mem>> make_ones(std::size_t bytes, cl_mem_flags flags = 0) const {
    auto buffer = own("making a buffer", cl_.clReleaseMemObject, cl_.clCreateBuffer, context_.get(),
                      CL_MEM_READ_WRITE | flags, bytes, nullptr);
    if (!buffer) return buffer;
    const float one = 1;
    const auto filled = timed(1, [&] {
      return cl_.clEnqueueFillBuffer(queue_.get(), buffer->get(), &one, sizeof one, 0, bytes, 0, nullptr, nullptr);
    });
    return filled ? buffer : filled.error();
  }

  cl_int launch(const Kernel& kernel, cl_uint rounds) const {
    const std::size_t group = std::min(group_size_, kernel.items);
    const cl_int code = cl_.clSetKernelArg(kernel.function.get(), 1, sizeof rounds, &rounds);
    if (code != CL_SUCCESS) return code;
    return cl_.clEnqueueNDRangeKernel(queue_.get(), kernel.function.get(), 1, nullptr, &kernel.items, &group, 0,
                                      nullptr, nullptr);
  }

  // By the host's clock, since a queue that keeps times launches more slowly.
  Result<Duration> timed(std::int64_t times, FunctionRef<cl_int()> enqueue) const {
    const Time start = now();
    cl_int code = CL_SUCCESS;
    for (std::int64_t done = 0; code == CL_SUCCESS && done < times; ++done) code = enqueue();
    const cl_int finished = cl_.clFinish(queue_.get());
    const Status status = check("work on the device", code == CL_SUCCESS ? finished : code);
    return status ? Result<Duration>{now() - start} : status.error();
  }

  // The last work-item's count shows that the whole range ran.
  Result<Duration> checked(const Kernel& kernel, double expected, Result<Duration> time) const {
    if (!time) return time;
    float counted = 0;
    const std::size_t last = kernel.items * vector_bytes() - sizeof counted;
    Status status = check("reading a result", cl_.clEnqueueReadBuffer(queue_.get(), kernel.counts.get(), CL_TRUE, last,
                                                                      sizeof counted, &counted, 0, nullptr, nullptr));
    if (status) status = check_count(counted, expected);
    return status ? time : status.error();
  }

  std::size_t vector_bytes() const { return width_ * sizeof(float); }

  OpenClApi cl_;
  cl_device_id device_;
  Owned<cl_context> context_;
  Owned<cl_command_queue> queue_;
  Owned<cl_program> program_;
  bool is_cpu_ = (cl_.info<cl_device_type>(device_, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0;
  std::size_t width_ =
      std::bit_floor(std::clamp(cl_.info<cl_uint>(device_, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT), 4U, 16U));
  // PoCL runs a larger group's work-items in turn within each round, and keeps their sums in memory between.
  std::size_t group_size_ =
      is_cpu_ ? 1 : std::clamp<std::size_t>(cl_.info<std::size_t>(device_, CL_DEVICE_MAX_WORK_GROUP_SIZE), 1, 128);
};

}  // namespace

FoundDevices find_opencl_devices() {
  const auto cl = load_opencl();
  if (!cl) return cl.error().while_doing("no OpenCL devices");
  std::vector<FoundDevice> found;
  for (const ListedOpenClDevice& device : list_opencl_devices(*cl)) {
    found.push_back({.id = fmt::format("opencl:{}", found.size()),
                     .name = device.identity.name,
                     .uuid = device.identity.uuid,
                     .compute_units = cl->info<cl_uint>(device.handle, CL_DEVICE_MAX_COMPUTE_UNITS),
                     .open = [api = *cl, handle = device.handle] { return OpenClBench::open(api, handle); }});
  }
  if (found.empty()) return Error{"no OpenCL devices: no installed driver offers one"};
  return found;
}

}  // namespace warpglass::probe
