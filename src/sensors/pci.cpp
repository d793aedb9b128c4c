#include "sensors/pci.hpp"

#include <algorithm>
#include <charconv>

#include "base/files.hpp"
#include "base/text.hpp"

namespace warpglass {
namespace {

Answer generation_in(const std::string& path) { return pcie_generation_at(attribute_number(path)); }

// A device with no link of its own says 0 or 255.
Answer width_in(const std::string& path) {
  const Answer lanes = attribute_number(path);
  return lanes && !info_of(Sensor::pcie_width).range.holds(*lanes) ? Absent::unsupported : lanes;
}

Answer lesser(const Answer& own, const Answer& other) { return own && other && *other < *own ? other : own; }

// Arc and Navi cards hold a PCIe switch, behind which the GPU's own link is a fiction. The switch is two bridges of the
// card's vendor; the card's link is the outer one's. A CPU's root port may be of that vendor too, but has no parent.
std::string outer_end_of(const std::string& folder) {
  const std::string own = real_path(folder);
  const std::string outer = directory_of(directory_of(own));
  const std::string vendor = attribute_text(own + "/vendor");
  const bool has_switch = !vendor.empty() && attribute_text(directory_of(own) + "/vendor") == vendor &&
                          attribute_text(outer + "/vendor") == vendor && path_exists(directory_of(outer) + "/vendor");
  return has_switch ? outer : own;
}

Answer total_in(const std::string& path, std::string_view key) {
  return answer_from(leading_number(value_after(attribute_text(path), key)));
}

std::string listed_name(std::string_view list, const std::string& vendor, const std::string& device) {
  const std::size_t start = list.find("\n" + vendor + "  ");
  if (start == std::string_view::npos) return "";
  for (std::size_t end = list.find('\n', start + 1); end != std::string_view::npos; end = list.find('\n', end + 1)) {
    const std::string_view rest = list.substr(end + 1);
    if (!rest.starts_with('\t') && !rest.starts_with('#')) break;
    if (!rest.starts_with("\t" + device + "  ")) continue;
    // "Navi 48 [Radeon RX 9070]"
    const std::string_view name = trimmed(rest.substr(0, rest.find('\n')).substr(device.size() + 1));
    const std::size_t open = name.find('[');
    return repaired_utf8(
        name.ends_with(']') && open != std::string_view::npos ? name.substr(open + 1, name.size() - open - 2) : name);
  }
  return "";
}

}  // namespace

Answer pcie_generation_at(const Answer& gigatransfers) {
  if (!gigatransfers) return gigatransfers;
  const auto* const found = std::find(kPcieGigatransfers.begin(), kPcieGigatransfers.end(), *gigatransfers);
  if (found == kPcieGigatransfers.end()) return Absent::unsupported;
  return static_cast<double>(found - kPcieGigatransfers.begin() + 1);
}

bool is_asleep(const std::string& folder) {
  return attribute_text(folder + "/power/runtime_status").starts_with("suspend");
}

void read_pcie(const std::string& folder, Round& round) {
  if (!round.wants(Sensor::pcie_width, kSteadyPeriod)) return;
  const std::string end = outer_end_of(folder);
  round.put(Sensor::pcie_generation, generation_in(end + "/current_link_speed"), Origin::sysfs);
  round.put(Sensor::pcie_width, width_in(end + "/current_link_width"), Origin::sysfs);
  if (round.is_due(kRarePeriod)) {
    const std::string slot = directory_of(end);
    round.put(Sensor::pcie_generation_max,
              lesser(generation_in(end + "/max_link_speed"), generation_in(slot + "/max_link_speed")), Origin::sysfs);
    round.put(Sensor::pcie_width_max, lesser(width_in(end + "/max_link_width"), width_in(slot + "/max_link_width")),
              Origin::sysfs);
  }
  read_pcie_errors(folder, round);
}

void read_pcie_errors(const std::string& folder, Round& round) {
  if (!round.wants(Sensor::pcie_fatal, kSlowPeriod)) return;
  round.put(Sensor::pcie_corrected, total_in(folder + "/aer_dev_correctable", "TOTAL_ERR_COR"), Origin::sysfs);
  round.put(Sensor::pcie_fatal, total_in(folder + "/aer_dev_fatal", "TOTAL_ERR_FATAL"), Origin::sysfs);
}

Vendor vendor_with_id(std::uint32_t pci_vendor_id) {
  if (pci_vendor_id == 0x10DE) return Vendor::nvidia;
  if (pci_vendor_id == 0x1002 || pci_vendor_id == 0x1022) return Vendor::amd;
  return pci_vendor_id == 0x8086 ? Vendor::intel : Vendor::other;
}

std::string pci_name(std::string_view id) {
  const std::string lower = lowercased(id);
  std::uint32_t vendor_id = 0;
  std::from_chars(lower.data(), lower.data() + lower.size(), vendor_id, 16);
  constexpr auto kMakers = std::to_array<std::string_view>({"", "NVIDIA ", "AMD ", "Intel "});
  const std::string maker{kMakers[index_of(vendor_with_id(vendor_id))]};

  const std::size_t colon = lower.find(':');
  for (const char* path : {"/usr/share/misc/pci.ids", "/usr/share/hwdata/pci.ids"}) {
    const auto list = read_file(path);
    const std::string name = list ? listed_name(*list, lower.substr(0, colon), lower.substr(colon + 1)) : "";
    if (!name.empty()) return maker + name;
  }
  return std::string(trimmed(maker + "GPU " + lower));
}

}  // namespace warpglass
