#include "base/opencl_identity.hpp"

#include <array>

#include "base/opencl_api.hpp"
#include "base/uuid.hpp"

namespace warpglass {
namespace {

constexpr cl_uint kNvidiaVendor = 0x10DE;

// The answer to CL_DEVICE_TOPOLOGY_AMD.
struct AmdTopology {
  static constexpr cl_uint kPcie = 1;

  cl_uint type = 0;
  std::array<std::uint8_t, 17> unused{};
  std::uint8_t bus = 0;
  std::uint8_t device = 0;
  std::uint8_t function = 0;
};

std::string pci_address_from(OpenClQuery query) {
  if (cl_device_pci_bus_info_khr pci{}; query(CL_DEVICE_PCI_BUS_INFO_KHR, sizeof pci, &pci)) {
    return format_pci_address(pci.pci_domain, pci.pci_bus, pci.pci_device, pci.pci_function);
  }
  if (AmdTopology place; query(CL_DEVICE_TOPOLOGY_AMD, sizeof place, &place) && place.type == AmdTopology::kPcie) {
    return format_pci_address(0, place.bus, place.device, place.function);
  }
  return "";
}

}  // namespace

OpenClIdentity identify_opencl_device(OpenClQuery query, std::size_t place_in_platform) {
  OpenClIdentity identity{.pci_address = pci_address_from(query)};
  if (std::array<char, 1024> name{}; query(CL_DEVICE_NAME, name.size() - 1, name.data())) identity.name = name.data();
  query(CL_DEVICE_VENDOR_ID, sizeof identity.vendor_id, &identity.vendor_id);

  std::array<std::uint8_t, CL_UUID_SIZE_KHR> uuid{};
  const bool has_uuid = query(CL_DEVICE_UUID_KHR, uuid.size(), uuid.data()) && uuid != decltype(uuid){};
  if (has_uuid && identity.vendor_id == kNvidiaVendor) {
    identity.uuid = "GPU-" + format_uuid(uuid);
  } else if (!identity.pci_address.empty()) {
    identity.uuid = uuid_from_address(identity.pci_address);
  } else {
    identity.uuid =
        "OpenCL-" + (has_uuid ? format_uuid(uuid) : std::to_string(place_in_platform) + "-" + identity.name);
  }
  return identity;
}

}  // namespace warpglass
