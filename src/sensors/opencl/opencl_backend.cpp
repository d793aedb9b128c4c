#include "sensors/opencl/opencl_backend.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "base/opencl_api.hpp"
#include "base/text.hpp"
#include "sensors/pci.hpp"

namespace warpglass {
namespace {

// OpenCL has no sensors, only these two figures.
class OpenClReader : public DeviceReader {
 public:
  OpenClReader(double memory_bytes, double highest_mhz) : memory_bytes_(memory_bytes), highest_mhz_(highest_mhz) {}

  void read(Round& round) override {
    if (!round.is_due(kSteadyPeriod)) return;
    if (memory_bytes_ > 0) round.put(Sensor::memory_total, memory_bytes_, Origin::opencl);
    if (highest_mhz_ > 0) round.put(Sensor::sm_clock_max, highest_mhz_, Origin::opencl);
  }

 private:
  double memory_bytes_;
  double highest_mhz_;
};

FoundDevice describe(const OpenClApi& cl, const ListedOpenClDevice& device, std::int64_t index) {
  auto version = cl.info<std::array<char, 256>>(device.handle, CL_DRIVER_VERSION);
  version.back() = '\0';
  const bool is_gpu = (cl.info<cl_device_type>(device.handle, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0;
  const auto bytes = static_cast<double>(cl.info<cl_ulong>(device.handle, CL_DEVICE_GLOBAL_MEM_SIZE));
  const double megahertz = cl.info<cl_uint>(device.handle, CL_DEVICE_MAX_CLOCK_FREQUENCY);
  return {.identity = {.vendor = vendor_with_id(device.identity.vendor_id),
                       .kind = is_gpu ? DeviceKind::gpu : DeviceKind::accelerator,
                       .index = index,
                       .uuid = repaired_utf8(device.identity.uuid),
                       .name = repaired_utf8(device.identity.name),
                       .pci_address = device.identity.pci_address,
                       .driver = "opencl",
                       .driver_version = repaired_utf8(version.data()),
                       .is_integrated = cl.info<cl_bool>(device.handle, CL_DEVICE_HOST_UNIFIED_MEMORY) == CL_TRUE},
          .method = "OpenCL",
          .open = [bytes, megahertz] { return std::make_unique<OpenClReader>(bytes, megahertz); }};
}

}  // namespace

Survey survey_opencl() {
  const auto cl = load_opencl();
  if (!cl) return {};
  Survey survey;
  for (const ListedOpenClDevice& device : list_opencl_devices(*cl)) {
    if (cl->info<cl_device_type>(device.handle, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) continue;
    survey.devices.push_back(describe(*cl, device, std::ssize(survey.devices)));
  }
  return survey;
}

std::vector<std::string> opencl_drivers() {
  const std::string folder = environment_variable("OCL_ICD_VENDORS").value_or("/etc/OpenCL/vendors");
  if (!is_directory(folder)) return path_exists(folder) ? std::vector{folder} : std::vector<std::string>{};
  std::vector<std::string> names = list_directory(folder);
  std::erase_if(names, [](const std::string& name) { return !name.ends_with(".icd"); });
  return names;
}

bool may_opencl_add_a_device(bool has_found_a_gpu) {
  const std::vector<std::string> drivers = opencl_drivers();
  return std::any_of(drivers.begin(), drivers.end(), [&](const std::string& path) {
    const std::string name = lowercased(file_name_of(path));
    if (name.starts_with("pocl")) return false;
    const bool is_familiar = name.starts_with("nvidia") || name.starts_with("amd") || name.starts_with("intel") ||
                             name.starts_with("mesa") || name.starts_with("rusticl");
    return !is_familiar || !has_found_a_gpu;
  });
}

}  // namespace warpglass
