// The entry points of an OpenCL loader layer, for the library that OPENCL_LAYERS names.

#include <algorithm>
#include <cstring>

#include "tracer/opencl/next.hpp"

cl_int clGetLayerInfo(cl_layer_info param_name, std::size_t param_value_size, void* param_value,
                      std::size_t* param_value_size_ret) {
  const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  if (param_name != CL_LAYER_API_VERSION || (param_value && param_value_size < sizeof version)) return CL_INVALID_VALUE;
  if (param_value) std::memcpy(param_value, &version, sizeof version);
  if (param_value_size_ret) *param_value_size_ret = sizeof version;
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch* target_dispatch, cl_uint* num_entries_ret,
                   const cl_icd_dispatch** layer_dispatch_ret) {
  // A second loader in one process would need a second `next`, so only the first gets the layer.
  if (!target_dispatch || !num_entries_ret || !layer_dispatch_ret || warpglass::tracer::is_layer())
    return CL_INVALID_VALUE;
  static cl_icd_dispatch below;
  static cl_icd_dispatch ours;
  *num_entries_ret = std::min<cl_uint>(num_entries, sizeof below / sizeof(void*));
  std::memcpy(&below, target_dispatch, *num_entries_ret * sizeof(void*));
  ours = below;
#define WARPGLASS_INSTALL(name) ours.name = below.name ? (name) : nullptr;
  WARPGLASS_OPENCL_HOOKS(WARPGLASS_INSTALL)
#undef WARPGLASS_INSTALL
  warpglass::tracer::set_next_layer(below);
  *layer_dispatch_ret = &ours;
  return CL_SUCCESS;
}
