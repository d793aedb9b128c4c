// The rules for data on its way to a device, from it, or between devices.

#include <fmt/core.h>

#include "analysis/findings/rules.hpp"
#include "base/units.hpp"

namespace warpglass {
namespace {

// Where a trace has no sizes, or the bus is faster than we assume, pinned memory is still about this much faster.
constexpr double kLeastPinnedAdvantage = 2;
constexpr std::int64_t kFewestSmallCopies = 16;
// Of what all ranks held the others up, the share that makes one of them the straggler.
constexpr double kStragglersShare = 0.7;
constexpr std::int64_t kFewestCollectives = 3;
constexpr int kDelaysOverClockError = 2;

double rate_of(const CopyShare& copies) {
  return static_cast<double>(copies.bytes) / std::max(seconds(copies.time), 1e-9);
}

std::string traffic(const TracedRun& run, const CopyShare& copies, std::string_view one, std::string_view many) {
  const std::string count = run.each(copies.count, one, many);
  if (copies.bytes == 0) return count + ", taking " + run.each(copies.time);
  return fmt::format("{}, of {} on average, at {}", count,
                     format_bytes(copies.bytes / std::max<std::int64_t>(copies.count, 1)),
                     format_si(rate_of(copies), "B/s"));
}

// As OpenCL's drivers name them. Such a device copies with the cores that run its kernels.
bool is_cpu(const Device& device) {
  return device.name.starts_with("pthread") || device.name.starts_with("basic") ||
         contains_any(lowercased(device.name), {"cpu", "processor"});
}

void point_to(const CopyShare& copies, Finding& finding) {
  if (copies.where) finding.where = copies.where;
  finding.example = copies.example;
}

}  // namespace

std::optional<Finding> pageable_copy(const TracedRun& run) {
  const CopyShare& copies = run.device.copies[CopyClass::pageable];
  const IdleShare& staging = run.idle(IdleCause::pageable_copy);
  const double pinned = std::max(run.pinned_bytes_per_second(), kLeastPinnedAdvantage * rate_of(copies));
  const double left = copies.bytes > 0 ? rate_of(copies) / pinned : 1 / kLeastPinnedAdvantage;
  const Duration exposed = run.exposed(CopyClass::pageable);
  auto finding = run.finding(Cause::pageable_copy, scaled(exposed, 1 - left) + staging.time);
  if (!finding || copies.count == 0) return std::nullopt;

  const bool uploads = copies.uploads * 2 >= copies.count;
  finding->where = staging.where;
  point_to(copies, *finding);
  finding->summary = fmt::format("Copies {} pageable host memory took {}{}.", uploads ? "from" : "to",
                                 run.share(exposed + staging.time), in_place(finding->where));
  finding->evidence = {
      traffic(run, copies, "copy", "copies"),
      fmt::format("pinned memory should reach about {}, and would not block the host", format_si(pinned, "B/s"))};
  finding->advice = uploads ? "Copy from pinned memory: pin_memory=True in the DataLoader, tensor.pin_memory() or "
                              "cudaHostAlloc, and then .to(device, non_blocking=True)."
                            : "Copy into a pinned buffer that is allocated once (torch.empty(..., pin_memory=True) or "
                              "cudaHostAlloc), with non_blocking=True.";
  return finding;
}

std::optional<Finding> small_copies(const TracedRun& run) {
  const CopyShare& copies = run.device.copies[CopyClass::small];
  const IdleShare& idle = run.idle(IdleCause::small_copies);
  const Duration in_one_piece =
      rounded_duration(1e9 * static_cast<double>(copies.bytes) / run.pinned_bytes_per_second());
  const Duration lost = idle.time + run.exposed(CopyClass::small);
  auto finding = run.finding(Cause::small_copies,
                             run.within_hosts_reach(lost - std::min(in_one_piece, run.exposed(CopyClass::small))));
  if (!finding || copies.count < kFewestSmallCopies || idle.time == Duration{}) return std::nullopt;

  finding->where = idle.where;
  point_to(copies, *finding);
  finding->summary = fmt::format("Many small copies took {}{}.", run.share(lost), in_place(finding->where));
  finding->evidence = {
      traffic(run, copies, "copy", "copies"),
      fmt::format("each costs {}, with the idle time around it", format_duration(lost / copies.count))};
  if (copies.bytes > 0) finding->evidence.push_back("in one piece they would take about " + run.each(in_one_piece));
  finding->advice = "Gather the pieces in one buffer and copy that once, or keep the data on the GPU.";
  return finding;
}

std::optional<Finding> no_overlap(const TracedRun& run) {
  if (is_cpu(run.facts.totals.device(run.judged.device)->device)) return std::nullopt;
  const Duration exposed = run.exposed(CopyClass::large);
  auto finding = run.finding(Cause::no_overlap, std::min(exposed, run.judged.time.compute));
  const CopyShare& copies = run.device.copies[CopyClass::large];
  if (!finding || (!run.facts.steps && copies.count < kFewestSmallCopies)) return std::nullopt;

  point_to(copies, *finding);
  finding->summary =
      fmt::format("Copies ran while no kernel did for {}{}.", run.share(exposed), in_place(finding->where));
  finding->evidence = {traffic(run, copies, "copy", "copies"),
                       fmt::format("kernels run for {}, which could hide {}", run.each(run.judged.time.compute),
                                   exposed <= run.judged.time.compute ? "them" : "part of them")};
  finding->advice =
      "Copy the next input on a second stream or queue, into a second buffer, while kernels work on this one.";
  return finding;
}

std::optional<Finding> page_migration(const TracedRun& run) {
  const CopyShare& pages = run.device.copies[CopyClass::migration];
  const Duration prefetched = rounded_duration(1e9 * static_cast<double>(pages.bytes) / run.pinned_bytes_per_second());
  const Duration lost = std::min(run.device.migrating, run.judged.wall());
  // Pages that move in every step need not move at all; those that move once could at best be prefetched.
  auto finding = run.finding(Cause::page_migration, run.facts.steps ? lost : lost - prefetched);
  if (!finding) return finding;

  point_to(pages, *finding);
  finding->summary = fmt::format("Managed memory was moving between the host and the GPU for {}.", run.share(lost));
  finding->evidence = {traffic(run, pages, "migration", "migrations"),
                       "in all they move " + run.each_in_bytes(pages.bytes)};
  finding->advice =
      "Keep the host from touching the data between kernels, or move it ahead of use with cudaMemPrefetchAsync. If it "
      "does not fit on the GPU, work on it in parts.";
  return finding;
}

std::optional<Finding> exposed_communication(const TracedRun& run) {
  const TimeAccount& time = run.judged.time;
  const RankFacts* rank = run.facts.ranks.on(run.judged.device);
  auto finding = run.finding(Cause::exposed_communication, std::min(time.exposed_communication, time.compute));
  if (!finding || !rank) return std::nullopt;

  const double hidden = hidden_share(*rank, *run.facts.totals.device(run.judged.device));
  finding->summary = fmt::format("The GPU did nothing but communicate for {}.", run.share(time.exposed_communication));
  finding->evidence = {fmt::format("compute hides {} of the communication", whole_percent(hidden)),
                       fmt::format("kernels compute for {}, behind which it could run", run.each(time.compute))};
  if (time.exposed_communication > time.compute)
    finding->evidence.emplace_back("the gain is that of overlap alone; the rest goes only by sending less");
  if (run.facts.ranks.ranks.size() == 1) {
    finding->evidence.emplace_back(
        "some of it may be waiting for another rank: report on the files of all ranks together to tell");
  }
  finding->advice =
      "Overlap communication with compute (async_op=True, DDP's buckets, FSDP's prefetching), send less (bf16 "
      "gradients, no_sync() while accumulating), or give each rank a larger batch.";
  return finding;
}

std::optional<Finding> straggler(const TracedRun& run) {
  const Ranks& ranks = run.facts.ranks;
  if (ranks.collectives < kFewestCollectives) return std::nullopt;
  const RankFacts& late =
      *std::max_element(ranks.ranks.begin(), ranks.ranks.end(),
                        [](const RankFacts& a, const RankFacts& b) { return a.held_up < b.held_up; });
  double all_delays = 0;
  Duration clock_error{};
  Duration most_exposed{};
  for (const RankFacts& rank : ranks.ranks) {
    all_delays += seconds(rank.held_up);
    clock_error = std::max(clock_error, rank.clock_error.value_or(Duration{}));
    const TimeAccount& time = run.facts.totals.device(rank.device)->time;
    if (&rank != &late)
      most_exposed =
          std::max(most_exposed, scaled(run.judged.wall(), fraction(time.exposed_communication, time.known())));
  }
  if (late.arrived_last == 0 || seconds(late.held_up) < kStragglersShare * all_delays) return std::nullopt;
  if (late.held_up / late.arrived_last / kDelaysOverClockError < clock_error) return std::nullopt;
  // A wait that the others hide behind their own compute costs nothing.
  const Duration lost =
      std::min(scaled(run.judged.wall(), std::min(fraction(late.held_up, ranks.matched_span), 1.0)), most_exposed);
  auto finding = run.finding(Cause::straggler, lost);
  if (!finding) return finding;

  const DeviceTotals& device = *run.facts.totals.device(late.device);
  finding->summary = fmt::format("The other ranks waited for {} for {}.", label_of(device), run.share(lost));
  finding->evidence = {fmt::format("it came last to {} of {}, by {} on average", format_count(late.arrived_last),
                                   count_of(ranks.collectives, "collective", "collectives"),
                                   format_duration(late.held_up / late.arrived_last)),
                       fmt::format("it computes for {} of its time, and is idle for {}",
                                   whole_percent(fraction(device.time.compute, device.time.known())),
                                   whole_percent(fraction(device.time.idle, device.time.known())))};
  finding->advice =
      "Look at what sets that rank apart: more or longer data, work that only it does, such as logging, a slower CPU "
      "or disk, or a throttled GPU.";
  finding->device = late.device;
  finding->example = late.worst_delay;
  return finding;
}

}  // namespace warpglass
