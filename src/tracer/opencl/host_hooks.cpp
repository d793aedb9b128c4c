// The calls that allocate, build and wait.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the headers' names would triple each line.

#include "tracer/opencl/opencl_tracer.hpp"

namespace {

using namespace warpglass;
using namespace warpglass::tracer;
using std::size_t;
using BuildDone = void(CL_CALLBACK*)(cl_program, void*);

template <class Function, class... Arguments>
cl_int record(const char* name, Function* function, Arguments... arguments) {
  const HostCall call = timed(name, [&] { return function(arguments...); });
  with_opencl_tracer([&](OpenClTracer& tracer) { tracer.send_call(call); });
  return call.status;
}

// What has been waited for is sent at once, so that it survives a program that now leaves by _exit or a crash.
cl_int flushed(cl_int status) {
  with_opencl_tracer([](OpenClTracer& tracer) { tracer.flush(); });
  return status;
}

// For the calls that return an object, and their status through their last argument.
template <class Function, class... Arguments>
auto timed_creation(const char* name, Function* function, cl_int* status_wanted, Arguments... arguments) {
  decltype(function(arguments..., nullptr)) object = nullptr;
  const HostCall call = timed(name, [&] {
    cl_int status = CL_SUCCESS;
    object = function(arguments..., &status);
    return status;
  });
  if (status_wanted) *status_wanted = call.status;
  return std::pair{object, call};
}

void CL_CALLBACK on_memory_destroyed(cl_mem memory, void*) {
  with_opencl_tracer([&](OpenClTracer& tracer) { tracer.remove_memory(memory); });
}

cl_mem record_memory(const std::pair<cl_mem, HostCall>& created, cl_context context, cl_mem_flags flags) {
  cl_mem memory = created.first;
  with_opencl_tracer([&](OpenClTracer& tracer) {
    const std::uint64_t link = tracer.send_call(created.second);
    // An image made from a buffer is a view of memory that has been counted.
    if (!memory || query<cl_mem>(next().clGetMemObjectInfo, memory, CL_MEM_ASSOCIATED_MEMOBJECT)) return;
    const wire::Space space = (flags & CL_MEM_USE_HOST_PTR) != 0     ? wire::Space::host
                              : (flags & CL_MEM_ALLOC_HOST_PTR) != 0 ? wire::Space::pinned
                                                                     : wire::Space::device;
    tracer.add_memory(context, memory, query<size_t>(next().clGetMemObjectInfo, memory, CL_MEM_SIZE), space, link);
    next().clSetMemObjectDestructorCallback(memory, on_memory_destroyed, nullptr);
  });
  return memory;
}

}  // namespace

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host, cl_int* status) {
  return record_memory(timed_creation(__func__, next().clCreateBuffer, status, context, flags, size, host), context,
                       flags);
}

cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties* list, cl_mem_flags flags, size_t size,
                                    void* host, cl_int* status) {
  return record_memory(
      timed_creation(__func__, next().clCreateBufferWithProperties, status, context, list, flags, size, host), context,
      flags);
}

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format* format, const cl_image_desc* layout,
                     void* host, cl_int* status) {
  return record_memory(timed_creation(__func__, next().clCreateImage, status, context, flags, format, layout, host),
                       context, flags);
}

void* clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
  void* memory = nullptr;
  const HostCall call = timed(__func__, [&] {
    memory = next().clSVMAlloc(context, flags, size, alignment);
    return memory ? CL_SUCCESS : CL_OUT_OF_RESOURCES;
  });
  with_opencl_tracer([&](OpenClTracer& tracer) {
    const std::uint64_t link = tracer.send_call(call);
    if (memory) tracer.add_memory(context, memory, size, wire::Space::managed, link);
  });
  return memory;
}

void clSVMFree(cl_context context, void* memory) {
  with_opencl_tracer([&](OpenClTracer& tracer) { tracer.remove_memory(memory); });
  next().clSVMFree(context, memory);
}

cl_int clBuildProgram(cl_program program, cl_uint device_count, const cl_device_id* devices, const char* options,
                      BuildDone done, void* argument) {
  return record(__func__, next().clBuildProgram, program, device_count, devices, options, done, argument);
}

cl_int clCompileProgram(cl_program program, cl_uint device_count, const cl_device_id* devices, const char* options,
                        cl_uint header_count, const cl_program* headers, const char** header_names, BuildDone done,
                        void* argument) {
  return record(__func__, next().clCompileProgram, program, device_count, devices, options, header_count, headers,
                header_names, done, argument);
}

cl_program clLinkProgram(cl_context context, cl_uint device_count, const cl_device_id* devices, const char* options,
                         cl_uint input_count, const cl_program* inputs, BuildDone done, void* argument,
                         cl_int* status) {
  const auto linked = timed_creation(__func__, next().clLinkProgram, status, context, device_count, devices, options,
                                     input_count, inputs, done, argument);
  with_opencl_tracer([&](OpenClTracer& tracer) { tracer.send_call(linked.second); });
  return linked.first;
}

cl_int clFinish(cl_command_queue queue) { return flushed(record(__func__, next().clFinish, queue)); }

cl_int clWaitForEvents(cl_uint count, const cl_event* events) {
  return flushed(record(__func__, next().clWaitForEvents, count, events));
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
