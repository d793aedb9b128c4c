#include "analysis/health/xid_table.hpp"

#include <algorithm>
#include <array>

namespace warpglass::health {
namespace {

using enum Blame;

// NVIDIA's catalog, DCGM and other monitors disagree on many. A line's own Fatal or Nonfatal overrides these.
constexpr auto kXids = std::to_array<Xid>({
    {8, program, "a channel stopped making progress"},
    {13, program, "a kernel raised an exception, such as an access out of range"},
    {31, program, "a program used an invalid address"},
    {32, program, "a program sent a corrupt command stream"},
    {38, watch, "the firmware's watchdog fired"},
    {43, program, "a channel was stopped after a program's fault"},
    {44, watch, "a fault during a context switch"},
    {45, nobody, "channels were cleaned up after another error or a kill"},
    {46, reset, "the GPU stopped responding"},
    {48, reset, "an uncorrectable (double-bit) ECC error"},
    {54, cabling, "auxiliary power is not connected"},
    {62, reset, "an internal microcontroller halted"},
    {63, watch, "a memory row was marked for remapping"},
    {64, replace, "a memory row could not be remapped"},
    {68, program, "a video decoder fault"},
    {69, program, "a graphics engine class error"},
    {74, reset, "an NVLink error"},
    {79, lost, "the GPU has fallen off the bus"},
    {92, watch, "many corrected (single-bit) ECC errors"},
    {93, nobody, "the InfoROM is near its wear limit"},
    {94, watch, "a memory error that was contained to one program"},
    {95, reset, "a memory error that could not be contained"},
    {109, reset, "a context switch timed out"},
    {110, reset, "a security fault"},
    {119, reset, "the GPU's system processor (GSP) timed out"},
    {120, reset, "an error in the GPU's system processor (GSP)"},
    {121, watch, "an error on the chip-to-chip link"},
    {136, reset, "a link failed to train"},
    {137, program, "an NVLink privilege error"},
    {140, reset, "an ECC error that could not be recovered from"},
    {143, reset, "the GPU failed to initialise"},
    {144, reset, "an NVLink error"},
    {145, reset, "an NVLink error"},
    {146, reset, "an NVLink error"},
    {147, reset, "an NVLink error"},
    {148, reset, "an NVLink error"},
    {149, reset, "an NVLink error"},
    {150, reset, "an NVLink error"},
    {154, watch, "the driver's recovery action changed"},
    {156, watch, "a unit of the GPU was retired"},
    {157, watch, "a unit of the GPU could not be retired"},
    {158, reset, "a fatal timeout"},
    {171, reset, "an uncorrectable ECC error in DRAM"},
    {172, reset, "an uncorrectable ECC error in SRAM"},
});

}  // namespace

std::span<const Xid> known_xids() { return kXids; }

Xid xid_with_code(std::int64_t code) {
  const auto* const found = std::find_if(kXids.begin(), kXids.end(), [&](const Xid& xid) { return xid.code == code; });
  return found == kXids.end() ? Xid{code, watch, "an error that warpglass does not know"} : *found;
}

}  // namespace warpglass::health
