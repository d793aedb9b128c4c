#pragma once

#include <cstdint>
#include <string>

#include "base/function_ref.hpp"

namespace warpglass {

struct OpenClIdentity {
  std::string name;
  std::string uuid;         // the same in every process, and as the sensors' back ends give it for the same card
  std::string pci_address;  // empty when the driver does not say
  std::uint32_t vendor_id = 0;
};

// clGetDeviceInfo for one device. Returns whether it answered.
using OpenClQuery = FunctionRef<bool(std::uint32_t what, std::size_t size, void* into)>;

OpenClIdentity identify_opencl_device(OpenClQuery query, std::size_t place_in_platform);

}  // namespace warpglass
