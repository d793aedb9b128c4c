#pragma once

#include <array>
#include <string_view>

#include "model/sensor_table.hpp"

namespace warpglass {

using CounterNames = std::array<std::string_view, 4>;

// A metric's name is a counter's name, which differs by chip, followed by how to roll it up over the chip's units.
struct MetricCandidates {
  Sensor sensor;
  std::string_view rollup;
  CounterNames counters;  // best first
};

inline constexpr std::string_view kOfPeak = ".avg.pct_of_peak_sustained_elapsed";
inline constexpr CounterNames kSmActive{"TPC.TriageCompute.sm__cycles_active", "sm__cycles_active"};
inline constexpr CounterNames kWarpInstructions{"TPC.TriageCompute.sm__inst_executed_realtime",
                                                "sm__inst_executed_realtime"};

// Most useful first, since a chip that cannot count all in one pass keeps the earlier ones. Occupancy has no second
// name on purpose: tpc__warps_active_realtime reads double and wraps.
inline constexpr auto kMetricCandidates = std::to_array<MetricCandidates>({
    {Sensor::sm_active, kOfPeak, kSmActive},
    {Sensor::warp_occupancy, kOfPeak, {"sm__warps_active_realtime"}},
    {Sensor::tensor_active,
     kOfPeak,
     {"TPC.TriageCompute.sm__pipe_tensor_cycles_active_realtime", "sm__pipe_tensor_cycles_active_realtime",
      "sm__pipe_tensor_cycles_active"}},
    {Sensor::dram_read, kOfPeak, {"dram__read_throughput", "FBPA.TriageA.dramc__read_throughput"}},
    {Sensor::dram_write, kOfPeak, {"dram__write_throughput", "FBPA.TriageA.dramc__write_throughput"}},
    {Sensor::issue_active, kOfPeak, kWarpInstructions},
    {Sensor::warp_instructions, ".sum", kWarpInstructions},
    {Sensor::thread_instructions,
     ".sum",
     {"SM_A.TriageCompute.sm__thread_inst_executed_pred_on_realtime", "sm__thread_inst_executed_pred_on_realtime"}},
    {Sensor::sm_active_min, ".min.pct_of_peak_sustained_elapsed", kSmActive},
    {Sensor::sm_active_max, ".max.pct_of_peak_sustained_elapsed", kSmActive},
    {Sensor::dram_read_bytes, ".sum", {"dram__bytes_read", "dram__bytes_op_read"}},
    {Sensor::dram_write_bytes, ".sum", {"dram__bytes_write", "dram__bytes_op_write"}},
    {Sensor::pcie_read_bytes, ".sum", {"pcie__read_bytes", "PCI.TriageCompute.pcie__read_bytes"}},
    {Sensor::pcie_write_bytes, ".sum", {"pcie__write_bytes", "PCI.TriageCompute.pcie__write_bytes"}},
    {Sensor::engine_active, kOfPeak, {"gr__cycles_active"}},
    {Sensor::sm_clock_hz, ".avg.per_second", {"gpc__cycles_elapsed"}},
    {Sensor::fp32_active,
     kOfPeak,
     {"TPC.TriageCompute.sm__inst_executed_pipe_fma_realtime", "TPC.TriageCompute.sm__pipe_fma_cycles_active_realtime",
      "sm__inst_executed_pipe_fma_realtime"}},
    {Sensor::fp64_active,
     kOfPeak,
     {"TPC.TriageCompute.sm__pipe_fp64_cycles_active_realtime", "sm__pipe_fp64_cycles_active",
      "smsp__inst_executed_pipe_fp64"}},
    {Sensor::l2_hit,
     ".pct",
     {"LTS.TriageCompute.lts__average_t_sector_hit_rate_realtime", "lts__average_t_sector_hit_rate_realtime"}},
    {Sensor::l2_throughput,
     kOfPeak,
     {"LTS.TriageCompute.lts__t_sector_throughput", "lts__t_sector_throughput", "TriageA.lts__t_sector_throughput",
      "lts__t_sectors"}},
    {Sensor::l1_hit,
     ".pct",
     {"SM_B.TriageCompute.l1tex__t_sector_hit_rate", "l1tex__t_sector_hit_rate",
      "TriageA.l1tex__t_sector_hit_rate_realtime"}},
    {Sensor::l1_sectors, ".sum", {"SM_B.TriageCompute.l1tex__t_sectors", "l1tex__t_sectors"}},
});

// What a dashboard needs of a GPU that nobody is profiling.
inline constexpr std::array kRestingMetrics{Sensor::sm_active, Sensor::warp_occupancy, Sensor::tensor_active,
                                            Sensor::dram_read, Sensor::dram_write,     Sensor::engine_active};

}  // namespace warpglass
