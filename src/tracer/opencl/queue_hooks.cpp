// Every queue gets profiling turned on. A program that did not ask for it is not shown it.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the headers' names would triple each line.

#include <algorithm>

#include "tracer/opencl/opencl_tracer.hpp"

namespace {

using namespace warpglass::tracer;
using std::size_t;
using PropertyList = std::vector<cl_queue_properties>;

// For each queue whose profiling is ours, the list that the program gave. It outlasts the recorder.
class HiddenProfiling {
 public:
  static HiddenProfiling& instance() {
    return *per_process(+[] { return new HiddenProfiling; });
  }

  void set(cl_command_queue queue, std::optional<PropertyList> asked) {
    const std::scoped_lock lock{mutex_};
    queues_[queue] = std::move(asked);
  }

  static std::optional<PropertyList> asked_for(cl_command_queue queue) noexcept {
    try {
      const std::scoped_lock lock{instance().mutex_};
      const auto found = instance().queues_.find(queue);
      return found == instance().queues_.end() ? std::nullopt : found->second;
    } catch (...) {
      return std::nullopt;
    }
  }

 private:
  std::mutex mutex_;
  std::map<cl_command_queue, std::optional<PropertyList>> queues_;
};

PropertyList copy_of(const cl_queue_properties* list) {
  if (!list) return {};
  const cl_queue_properties* end = list;
  while (*end != 0) end += 2;
  return {list, end + 1};
}

PropertyList with_profiling(PropertyList list) {
  if (list.empty()) list.push_back(0);
  size_t at = 0;
  while (list[at] != 0 && list[at] != CL_QUEUE_PROPERTIES) at += 2;
  if (list[at] == 0) list.insert(list.end() - 1, {CL_QUEUE_PROPERTIES, 0});
  list[at + 1] |= CL_QUEUE_PROFILING_ENABLE;
  return list;
}

// `create_profiled` gives null when the program has asked for profiling itself, or the driver refuses it.
template <class CreateProfiled, class CreateAsAsked>
cl_command_queue create_queue(const cl_queue_properties* asked, CreateProfiled create_profiled,
                              CreateAsAsked create_as_asked) {
  cl_command_queue profiled = nullptr;
  with_opencl_tracer([&](OpenClTracer&) { profiled = create_profiled(); });
  cl_command_queue queue = profiled ? profiled : create_as_asked();
  with_opencl_tracer([&](OpenClTracer& tracer) {
    tracer.forget_queue(queue);
    HiddenProfiling::instance().set(queue, profiled ? std::optional{copy_of(asked)} : std::nullopt);
  });
  return queue;
}

}  // namespace

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device, cl_command_queue_properties flags,
                                      cl_int* status) {
  const auto create = [&](cl_command_queue_properties with) {
    return next().clCreateCommandQueue(context, device, with, status);
  };
  const cl_command_queue_properties profiled = flags | CL_QUEUE_PROFILING_ENABLE;
  return create_queue(
      nullptr, [&] { return profiled == flags ? nullptr : create(profiled); }, [&] { return create(flags); });
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties* list, cl_int* status) {
  const auto create = [&](const cl_queue_properties* with) {
    return next().clCreateCommandQueueWithProperties(context, device, with, status);
  };
  const auto create_profiled = [&] {
    const PropertyList profiled = with_profiling(copy_of(list));
    return profiled == copy_of(list) ? nullptr : create(profiled.data());
  };
  return create_queue(list, create_profiled, [&] { return create(list); });
}

cl_int clGetCommandQueueInfo(cl_command_queue queue, cl_command_queue_info property, size_t size, void* value,
                             size_t* size_needed) {
  const bool shows_profiling = property == CL_QUEUE_PROPERTIES || property == CL_QUEUE_PROPERTIES_ARRAY;
  const auto asked = shows_profiling ? HiddenProfiling::asked_for(queue) : std::nullopt;
  if (asked && property == CL_QUEUE_PROPERTIES_ARRAY) {
    const size_t bytes = asked->size() * sizeof(cl_queue_properties);
    if (value && size < bytes) return CL_INVALID_VALUE;
    if (value) std::copy(asked->begin(), asked->end(), static_cast<cl_queue_properties*>(value));
    if (size_needed) *size_needed = bytes;
    return CL_SUCCESS;
  }
  const cl_int status = next().clGetCommandQueueInfo(queue, property, size, value, size_needed);
  if (asked && value && status == CL_SUCCESS)
    *static_cast<cl_command_queue_properties*>(value) &= ~CL_QUEUE_PROFILING_ENABLE;
  return status;
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info property, size_t size, void* value,
                               size_t* size_needed) {
  if (HiddenProfiling::asked_for(query<cl_command_queue>(next().clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE))) {
    return CL_PROFILING_INFO_NOT_AVAILABLE;
  }
  return next().clGetEventProfilingInfo(event, property, size, value, size_needed);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
