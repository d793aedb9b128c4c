#pragma once

#include "base/uuid.hpp"
#include "sensors/backend.hpp"

namespace warpglass {

// Each takes a PCI device's folder in sysfs.

// Reading anything else of a suspended device may wake it.
bool is_asleep(const std::string& folder);
// The link's generation and width, and the errors that the kernel has counted.
void read_pcie(const std::string& folder, Round& round);
void read_pcie_errors(const std::string& folder, Round& round);

Answer pcie_generation_at(const Answer& gigatransfers);

Vendor vendor_with_id(std::uint32_t pci_vendor_id);
// From pci.ids, where the machine has that; else "AMD GPU 1002:7550". `id` is "1002:7550".
std::string pci_name(std::string_view id);

}  // namespace warpglass
