#pragma once

#include <deque>
#include <map>
#include <set>
#include <variant>

#include "tracer/opencl/clock_fit.hpp"
#include "tracer/opencl/next.hpp"
#include "tracer/session.hpp"

namespace warpglass::tracer {

struct HostCall {
  const char* name = nullptr;
  TimeRange time;
  cl_int status = CL_SUCCESS;
};

struct KernelLaunch {
  cl_kernel kernel = nullptr;
  cl_uint dimensions = 0;
  const std::size_t* global_size = nullptr;
  const std::size_t* local_size = nullptr;
};

// Keeps an event for each command, and reads its times once the command has run. The driver is never called while
// `mutex_` is held: its threads run the program's callbacks, which may call back in.
class OpenClTracer final : public BufferingTracer {
 public:
  // Null when there is no session.
  static OpenClTracer* current() noexcept;
  static bool has_started();
  explicit OpenClTracer(Session& session) : session_(session) {}

  Session& session() { return session_; }
  std::uint64_t send_call(const HostCall& call);

  // A new queue may have the address of a released one.
  void forget_queue(cl_command_queue handle);
  // Each takes over one reference to the event.
  void add_command(cl_command_queue handle, cl_event event, const HostCall& call, const KernelLaunch& launch);
  void add_command(cl_command_queue handle, cl_event event, const HostCall& call, const wire::Transfer& transfer);

  void add_memory(cl_context context, const void* address, std::size_t bytes, wire::Space space, std::uint64_t link);
  void remove_memory(const void* address);

  void flush() override;
  void flush_by_force() override;
  Backlog backlog() const override { return {taken_, sent_}; }
  void switch_to(wire::Mode mode) override;

 private:
  struct Device {
    std::uint32_t number = 0;
    ClockFit clock;  // for whoever holds `flush_mutex_`
  };
  struct Queue {
    cl_device_id device_handle = nullptr;
    Device* device = nullptr;
    std::uint32_t number = 0;
    bool is_in_order = true;
  };
  struct Command {
    Queue queue;
    cl_event event = nullptr;
    TimeRange call;
    std::variant<wire::Kernel, wire::Transfer> record;
    std::string_view kernel_name;
  };

  Device& device_for(cl_device_id handle);
  Queue queue_for(cl_command_queue handle);
  void hold(Command command, const HostCall& call);
  // Gives up on the commands that are still running when `is_last`.
  void send_finished(bool is_last);
  bool send_if_finished(Command& command, bool is_last);

  Session& session_;
  std::atomic<std::uint64_t> links_ = wire::kFirstOpenClLink;
  std::atomic<std::uint64_t> failures_ = 0;
  std::atomic<std::uint64_t> taken_ = 0;  // commands
  std::atomic<std::uint64_t> sent_ = 0;

  std::mutex mutex_;
  std::map<cl_device_id, Device> devices_;
  std::map<cl_command_queue, Queue> queues_;
  std::uint32_t queue_count_ = 0;
  std::map<const void*, wire::Memory> memory_;
  std::set<std::string> kernel_names_;
  std::vector<Command> enqueued_;

  std::timed_mutex flush_mutex_;
  std::map<std::uint32_t, std::deque<Command>> running_;  // by queue
};

// Runs the body with the tracer, if there is one, and keeps its failures from the program.
template <class Body>
void with_opencl_tracer(Body&& body) noexcept {
  if (OpenClTracer* const tracer = OpenClTracer::current()) tracer->session().guard([&] { body(*tracer); });
}

// Times a call into OpenCL, which returns its status.
template <class Call>
HostCall timed(const char* name, Call&& call) {
  const Time start = now();
  const cl_int status = call();
  return {name, {start, now()}, status};
}

}  // namespace warpglass::tracer
