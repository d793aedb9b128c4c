// The calls that put work on a queue. Each gets an event, whether or not the program asked for one.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the headers' names would triple each line.

#include "tracer/opencl/opencl_tracer.hpp"

namespace {

using namespace warpglass;
using namespace warpglass::tracer;
using std::size_t;

constexpr CopyKind kRead{CopyDirection::device_to_host, CopyEnd::device, CopyEnd::host};
constexpr CopyKind kWrite{CopyDirection::host_to_device, CopyEnd::host, CopyEnd::device};
constexpr CopyKind kOnDevice{CopyDirection::on_device, CopyEnd::device, CopyEnd::device};
constexpr CopyKind kShared{CopyDirection::unknown, CopyEnd::managed, CopyEnd::managed};
// Mapping may or may not move the data, so it claims no bytes.
constexpr wire::Transfer kMap{.copy = {CopyDirection::device_to_host, CopyEnd::device, CopyEnd::mapped}};
constexpr wire::Transfer kUnmap{.copy = {CopyDirection::host_to_device, CopyEnd::mapped, CopyEnd::device}};

// `describe` runs only once the driver has accepted the arguments that it reads.
template <class Describe, class Call>
cl_int enqueue(const char* name, cl_command_queue queue, cl_event* wanted, Describe describe, Call call) {
  OpenClTracer* const current = OpenClTracer::current();
  if (current) current->session().pass_gate(name);
  if (!current || !current->session().is_tracing()) return call(wanted);
  cl_event event = nullptr;
  const HostCall host_call = timed(name, [&] { return call(&event); });
  if (event && wanted) next().clRetainEvent(*wanted = event);
  with_opencl_tracer([&](OpenClTracer& tracer) {
    if (event && host_call.status == CL_SUCCESS) return tracer.add_command(queue, event, host_call, describe());
    tracer.send_call(host_call);
  });
  return host_call.status;
}

// For the calls that start with the queue, end with the event, and return their status.
template <class Describe, class Function, class... Arguments>
cl_int forward(const char* name, Describe describe, Function* function, cl_event* wanted, cl_command_queue queue,
               Arguments... arguments) {
  return enqueue(name, queue, wanted, describe, [&](cl_event* event) { return function(queue, arguments..., event); });
}

template <class Function, class... Arguments>
void* forward_map(const char* name, Function* function, cl_event* wanted, cl_int* status_wanted, cl_command_queue queue,
                  Arguments... arguments) {
  void* mapped = nullptr;
  const auto call = [&](cl_event* event) {
    cl_int status = CL_SUCCESS;
    mapped = function(queue, arguments..., event, &status);
    return status;
  };
  const cl_int status = enqueue(
      name, queue, wanted, [] { return kMap; }, call);
  if (status_wanted) *status_wanted = status;
  return mapped;
}

auto copying(CopyKind kind, size_t bytes) {
  return [=] { return wire::Transfer{.bytes = bytes, .copy = kind}; };
}

// The region is in bytes, or in the pixels of the image.
auto copying(CopyKind kind, const size_t* region, cl_mem image = nullptr) {
  return [=] {
    const size_t element = image ? query<size_t>(next().clGetImageInfo, image, CL_IMAGE_ELEMENT_SIZE) : 1;
    return wire::Transfer{.bytes = region[0] * region[1] * region[2] * element, .copy = kind};
  };
}

template <class... Extent>
auto setting(Extent... extent) {
  return [=] { return wire::Transfer{.bytes = copying({}, extent...)().bytes, .is_set = 1}; };
}

}  // namespace

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                              const size_t* global_size, const size_t* local_size, cl_uint wait_count,
                              const cl_event* waits, cl_event* event) {
  const auto launch = [&] { return KernelLaunch{kernel, dimensions, global_size, local_size}; };
  return forward(__func__, launch, next().clEnqueueNDRangeKernel, event, queue, kernel, dimensions, offset, global_size,
                 local_size, wait_count, waits);
}

cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count, const cl_event* waits,
                     cl_event* event) {
  const size_t one = 1;
  const auto launch = [&] { return KernelLaunch{kernel, 1, &one, &one}; };
  return forward(__func__, launch, next().clEnqueueTask, event, queue, kernel, wait_count, waits);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                           void* host, cl_uint wait_count, const cl_event* waits, cl_event* event) {
  return forward(__func__, copying(kRead, size), next().clEnqueueReadBuffer, event, queue, buffer, blocking, offset,
                 size, host, wait_count, waits);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                            const void* host, cl_uint wait_count, const cl_event* waits, cl_event* event) {
  return forward(__func__, copying(kWrite, size), next().clEnqueueWriteBuffer, event, queue, buffer, blocking, offset,
                 size, host, wait_count, waits);
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
                           size_t size, cl_uint wait_count, const cl_event* waits, cl_event* event) {
  return forward(__func__, copying(kOnDevice, size), next().clEnqueueCopyBuffer, event, queue, from, to, from_offset,
                 to_offset, size, wait_count, waits);
}

cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const size_t* origin,
                               const size_t* host_origin, const size_t* region, size_t row, size_t slice,
                               size_t host_row, size_t host_slice, void* host, cl_uint wait_count,
                               const cl_event* waits, cl_event* event) {
  return forward(__func__, copying(kRead, region), next().clEnqueueReadBufferRect, event, queue, buffer, blocking,
                 origin, host_origin, region, row, slice, host_row, host_slice, host, wait_count, waits);
}

cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const size_t* origin,
                                const size_t* host_origin, const size_t* region, size_t row, size_t slice,
                                size_t host_row, size_t host_slice, const void* host, cl_uint wait_count,
                                const cl_event* waits, cl_event* event) {
  return forward(__func__, copying(kWrite, region), next().clEnqueueWriteBufferRect, event, queue, buffer, blocking,
                 origin, host_origin, region, row, slice, host_row, host_slice, host, wait_count, waits);
}

cl_int clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem from, cl_mem to, const size_t* from_origin,
                               const size_t* to_origin, const size_t* region, size_t from_row, size_t from_slice,
                               size_t to_row, size_t to_slice, cl_uint wait_count, const cl_event* waits,
                               cl_event* event) {
  return forward(__func__, copying(kOnDevice, region), next().clEnqueueCopyBufferRect, event, queue, from, to,
                 from_origin, to_origin, region, from_row, from_slice, to_row, to_slice, wait_count, waits);
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void* pattern, size_t pattern_size,
                           size_t offset, size_t size, cl_uint wait_count, const cl_event* waits, cl_event* event) {
  return forward(__func__, setting(size), next().clEnqueueFillBuffer, event, queue, buffer, pattern, pattern_size,
                 offset, size, wait_count, waits);
}

cl_int clEnqueueReadImage(cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t* origin,
                          const size_t* region, size_t row, size_t slice, void* host, cl_uint wait_count,
                          const cl_event* waits, cl_event* event) {
  return forward(__func__, copying(kRead, region, image), next().clEnqueueReadImage, event, queue, image, blocking,
                 origin, region, row, slice, host, wait_count, waits);
}

cl_int clEnqueueWriteImage(cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t* origin,
                           const size_t* region, size_t row, size_t slice, const void* host, cl_uint wait_count,
                           const cl_event* waits, cl_event* event) {
  return forward(__func__, copying(kWrite, region, image), next().clEnqueueWriteImage, event, queue, image, blocking,
                 origin, region, row, slice, host, wait_count, waits);
}

cl_int clEnqueueCopyImage(cl_command_queue queue, cl_mem from, cl_mem to, const size_t* from_origin,
                          const size_t* to_origin, const size_t* region, cl_uint wait_count, const cl_event* waits,
                          cl_event* event) {
  return forward(__func__, copying(kOnDevice, region, from), next().clEnqueueCopyImage, event, queue, from, to,
                 from_origin, to_origin, region, wait_count, waits);
}

cl_int clEnqueueFillImage(cl_command_queue queue, cl_mem image, const void* colour, const size_t* origin,
                          const size_t* region, cl_uint wait_count, const cl_event* waits, cl_event* event) {
  return forward(__func__, setting(region, image), next().clEnqueueFillImage, event, queue, image, colour, origin,
                 region, wait_count, waits);
}

cl_int clEnqueueCopyImageToBuffer(cl_command_queue queue, cl_mem image, cl_mem buffer, const size_t* origin,
                                  const size_t* region, size_t offset, cl_uint wait_count, const cl_event* waits,
                                  cl_event* event) {
  return forward(__func__, copying(kOnDevice, region, image), next().clEnqueueCopyImageToBuffer, event, queue, image,
                 buffer, origin, region, offset, wait_count, waits);
}

cl_int clEnqueueCopyBufferToImage(cl_command_queue queue, cl_mem buffer, cl_mem image, size_t offset,
                                  const size_t* origin, const size_t* region, cl_uint wait_count, const cl_event* waits,
                                  cl_event* event) {
  return forward(__func__, copying(kOnDevice, region, image), next().clEnqueueCopyBufferToImage, event, queue, buffer,
                 image, offset, origin, region, wait_count, waits);
}

void* clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags, size_t offset,
                         size_t size, cl_uint wait_count, const cl_event* waits, cl_event* event, cl_int* status) {
  return forward_map(__func__, next().clEnqueueMapBuffer, event, status, queue, buffer, blocking, flags, offset, size,
                     wait_count, waits);
}

void* clEnqueueMapImage(cl_command_queue queue, cl_mem image, cl_bool blocking, cl_map_flags flags,
                        const size_t* origin, const size_t* region, size_t* row, size_t* slice, cl_uint wait_count,
                        const cl_event* waits, cl_event* event, cl_int* status) {
  return forward_map(__func__, next().clEnqueueMapImage, event, status, queue, image, blocking, flags, origin, region,
                     row, slice, wait_count, waits);
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem memory, void* mapped, cl_uint wait_count,
                               const cl_event* waits, cl_event* event) {
  const auto unmap = [] { return kUnmap; };
  return forward(__func__, unmap, next().clEnqueueUnmapMemObject, event, queue, memory, mapped, wait_count, waits);
}

cl_int clEnqueueSVMMemcpy(cl_command_queue queue, cl_bool blocking, void* to, const void* from, size_t size,
                          cl_uint wait_count, const cl_event* waits, cl_event* event) {
  return forward(__func__, copying(kShared, size), next().clEnqueueSVMMemcpy, event, queue, blocking, to, from, size,
                 wait_count, waits);
}

cl_int clEnqueueSVMMemFill(cl_command_queue queue, void* memory, const void* pattern, size_t pattern_size, size_t size,
                           cl_uint wait_count, const cl_event* waits, cl_event* event) {
  return forward(__func__, setting(size), next().clEnqueueSVMMemFill, event, queue, memory, pattern, pattern_size, size,
                 wait_count, waits);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
