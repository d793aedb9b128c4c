#include "tracer/opencl/opencl_tracer.hpp"

#include <thread>

#include "base/numbers.hpp"
#include "tracer/opencl/devices.hpp"
#include "tracer/quiet_visit.hpp"

namespace warpglass::tracer {
namespace {

// Each costs an event in the driver. A program that is further ahead of its device than this has the rest dropped.
constexpr std::size_t kMostHeldCommands = 1 << 20;
constexpr Duration kPatienceWithCommands = std::chrono::seconds{1};
// A call that fails returns at once, and often ends the program. Held this long, it is seen by the stack sampler.
constexpr Duration kHoldAfterFailure = std::chrono::milliseconds{40};
constexpr std::uint64_t kMostHeldFailures = 3;

std::atomic<bool> has_opencl_tracer = false;

std::uint32_t clamped(std::uint64_t value) {
  return static_cast<std::uint32_t>(std::min<std::uint64_t>(value, UINT32_MAX));
}

// Where the program leaves the work-group size to the driver, the grid is in work-items and the block is zeros.
wire::Shape shape_of(const KernelLaunch& launch, cl_device_id device) {
  wire::Shape shape{.grid = {1, 1, 1}};
  if (launch.local_size) shape.block = {1, 1, 1};
  for (std::size_t axis = 0; launch.global_size && axis < std::min<std::size_t>(launch.dimensions, 3); ++axis) {
    if (launch.local_size) shape.block[axis] = clamped(launch.local_size[axis]);
    shape.grid[axis] = clamped(divided_up<std::size_t>(launch.global_size[axis], std::max(shape.block[axis], 1U)));
  }
  shape.shared_bytes =
      clamped(query<cl_ulong>(next().clGetKernelWorkGroupInfo, launch.kernel, device, CL_KERNEL_LOCAL_MEM_SIZE));
  return shape;
}

std::optional<DeviceTime> stamp_of(cl_event event, cl_profiling_info which) {
  const auto ns = query<std::int64_t>(next().clGetEventProfilingInfo, event, which);
  return ns > 0 ? std::optional{DeviceTime{Duration{ns}}} : std::nullopt;
}

OpenClTracer* start() {
  Session* const session = Session::current();
  if (!session) return nullptr;
  auto* tracer = new OpenClTracer{*session};
  session->adopt(*tracer, is_layer() ? "OpenCL loader layer" : "OpenCL preload");
  has_opencl_tracer = true;
  return tracer;
}

}  // namespace

OpenClTracer* OpenClTracer::current() noexcept {
  try {
    OpenClTracer* const tracer = per_process(start);
    return tracer && tracer->session_.is_live() ? tracer : nullptr;
  } catch (...) {
    return nullptr;
  }
}

bool OpenClTracer::has_started() { return has_opencl_tracer; }

std::uint64_t OpenClTracer::send_call(const HostCall& call) {
  const std::uint64_t link = ++links_;
  if (!session_.is_tracing()) return link;
  Time end = call.time.end;
  if (call.status != CL_SUCCESS && failures_++ < kMostHeldFailures) {
    const QuietVisit visit;
    std::this_thread::sleep_for(kHoldAfterFailure);
    end = now();
  }
  session_.producer().batch().event(
      wire::Call{nanoseconds(call.time.start), nanoseconds(end), link, thread_id(), call.status}, call.name);
  return link;
}

OpenClTracer::Device& OpenClTracer::device_for(cl_device_id handle) {
  std::unique_lock lock{mutex_};
  if (const auto known = devices_.find(handle); known != devices_.end()) return known->second;
  lock.unlock();
  const OpenClDevice described = describe_device(handle);
  lock.lock();
  const auto number = static_cast<std::uint32_t>(wire::kFirstOpenClDevice + devices_.size());
  const auto [entry, is_new] = devices_.try_emplace(handle, Device{number});
  if (is_new) {
    auto batch = session_.producer().batch();
    batch.standing(wire::Device{described.limits, number}, wire::join_texts({described.uuid, "", described.name}));
    batch.standing(wire::DeviceInUse{number});
  }
  return entry->second;
}

void OpenClTracer::forget_queue(cl_command_queue handle) {
  const std::scoped_lock lock{mutex_};
  queues_.erase(handle);
}

OpenClTracer::Queue OpenClTracer::queue_for(cl_command_queue handle) {
  std::unique_lock lock{mutex_};
  if (const auto known = queues_.find(handle); known != queues_.end()) return known->second;
  lock.unlock();
  auto* const device = query<cl_device_id>(next().clGetCommandQueueInfo, handle, CL_QUEUE_DEVICE);
  const auto flags = query<cl_command_queue_properties>(next().clGetCommandQueueInfo, handle, CL_QUEUE_PROPERTIES);
  Queue queue{device, &device_for(device), 0, (flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0};
  lock.lock();
  queue.number = ++queue_count_;
  return queues_.try_emplace(handle, queue).first->second;
}

void OpenClTracer::add_command(cl_command_queue handle, cl_event event, const HostCall& call,
                               const KernelLaunch& launch) {
  const Queue queue = queue_for(handle);
  Command command{queue, event, call.time, wire::Kernel{.shape = shape_of(launch, queue.device_handle)}};
  std::string name = query_text(next().clGetKernelInfo, launch.kernel, CL_KERNEL_FUNCTION_NAME);
  {
    const std::scoped_lock lock{mutex_};
    command.kernel_name = *kernel_names_.insert(std::move(name)).first;
  }
  hold(command, call);
}

void OpenClTracer::add_command(cl_command_queue handle, cl_event event, const HostCall& call,
                               const wire::Transfer& transfer) {
  hold({queue_for(handle), event, call.time, transfer}, call);
}

void OpenClTracer::hold(Command command, const HostCall& call) {
  const wire::Work work{
      .link = send_call(call), .device = command.queue.device->number, .stream = command.queue.number};
  std::visit([&](auto& record) { record.work = work; }, command.record);
  if (const std::uint64_t sent = sent_; taken_ - sent >= kMostHeldCommands) {
    session_.producer().count_dropped(1);
    next().clReleaseEvent(command.event);
    return;
  }
  ++taken_;
  const std::scoped_lock lock{mutex_};
  enqueued_.push_back(command);
}

void OpenClTracer::add_memory(cl_context context, const void* address, std::size_t bytes, wire::Space space,
                              std::uint64_t link) {
  const wire::Memory memory{nanoseconds(now()),
                            reinterpret_cast<std::uintptr_t>(address),
                            static_cast<std::int64_t>(bytes),
                            link,
                            device_for(first_device_of(context)).number,
                            space};
  const std::scoped_lock lock{mutex_};
  memory_[address] = memory;
  session_.producer().batch().event(memory);
}

void OpenClTracer::remove_memory(const void* address) {
  const std::scoped_lock lock{mutex_};
  const auto entry = memory_.extract(address);
  if (!entry) return;
  const wire::Memory& memory = entry.mapped();
  session_.producer().batch().event(
      wire::Memory{nanoseconds(now()), memory.address, -memory.bytes, 0, memory.device, memory.space});
}

bool OpenClTracer::send_if_finished(Command& command, bool is_last) {
  const auto state = query<cl_int>(next().clGetEventInfo, command.event, CL_EVENT_COMMAND_EXECUTION_STATUS);
  if (state > CL_COMPLETE && !is_last) return false;

  const auto queued = stamp_of(command.event, CL_PROFILING_COMMAND_QUEUED);
  const auto start = stamp_of(command.event, CL_PROFILING_COMMAND_START);
  const auto end = stamp_of(command.event, CL_PROFILING_COMMAND_END);
  next().clReleaseEvent(command.event);
  if (queued && start && end) {
    ClockFit& clock = command.queue.device->clock;
    clock.observe(*queued, command.call);
    wire::Work& work = std::visit([](auto& record) -> wire::Work& { return record.work; }, command.record);
    work.start = nanoseconds(clock.to_host(*start));
    work.end = nanoseconds(clock.to_host(*end));
  }
  if (const auto* kernel = std::get_if<wire::Kernel>(&command.record)) {
    session_.producer().batch().event(*kernel, command.kernel_name);
  } else {
    session_.producer().batch().event(std::get<wire::Transfer>(command.record));
  }
  ++sent_;
  return true;
}

void OpenClTracer::send_finished(bool is_last) {
  const std::unique_lock flushing{flush_mutex_, is_last ? kPatienceWithCommands : Duration{}};
  if (!flushing) return;
  {
    const std::scoped_lock lock{mutex_};
    for (const Command& command : enqueued_) running_[command.queue.number].push_back(command);
    enqueued_.clear();
  }
  for (auto& [number, commands] : running_) {
    const bool is_in_order = commands.front().queue.is_in_order;
    for (std::size_t unseen = commands.size(); unseen > 0; --unseen) {
      if (!send_if_finished(commands.front(), is_last)) {
        if (is_in_order) break;
        commands.push_back(commands.front());
      }
      commands.pop_front();
    }
  }
  std::erase_if(running_, [](const auto& entry) { return entry.second.empty(); });
}

void OpenClTracer::flush() { send_finished(false); }

void OpenClTracer::flush_by_force() { send_finished(true); }

void OpenClTracer::switch_to(wire::Mode mode) {
  if (mode == wire::Mode::dormant) send_finished(true);
}

}  // namespace warpglass::tracer
