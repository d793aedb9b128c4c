#include "sensors/drm/clients.hpp"

#include <algorithm>

#include "base/decimal.hpp"
#include "base/files.hpp"
#include "base/function_ref.hpp"
#include "base/numbers.hpp"
#include "base/proc.hpp"
#include "base/text.hpp"

namespace warpglass::drm {
namespace {

constexpr Duration kListingPeriod = std::chrono::seconds{3};
constexpr std::string_view kNodeFolder = "/dev/dri/";

bool is_video(std::string_view engine) {
  constexpr auto kStarts = std::to_array<std::string_view>({"video", "vcs", "vecs", "dec", "enc", "jpeg"});
  return std::any_of(kStarts.begin(), kStarts.end(), [&](std::string_view start) { return engine.starts_with(start); });
}

// The rest of the key, if it starts so.
std::optional<std::string> after(std::string_view key, std::string_view start) {
  return key.starts_with(start) ? std::optional{std::string(key.substr(start.size()))} : std::nullopt;
}

// Drivers tell a region's memory in up to three ways. What is resident is preferred.
class Regions {
 public:
  void take(std::string_view key, std::string_view value, double number) {
    constexpr auto kWays = std::to_array<std::string_view>({"drm-total-", "drm-memory-", "drm-resident-"});
    const double bytes = number * (value.ends_with("MiB") ? 1 << 20 : value.ends_with("KiB") ? 1 << 10 : 1);
    if (!info_of(Sensor::memory_used).range.holds(bytes)) return;
    for (std::size_t rank = 0; rank < kWays.size(); ++rank) {
      const auto region = after(key, kWays[rank]);
      if (region) best_[*region] = std::max(best_[*region], {rank, static_cast<std::int64_t>(bytes)});
    }
  }

  void give_to(Client& client) const {
    for (const auto& [region, best] : best_) {
      auto& sum = region.starts_with("vram") || region.starts_with("local") ? client.device_bytes : client.host_bytes;
      if (!sum) sum = 0;
      add_saturating(*sum, best.second);
    }
  }

 private:
  std::map<std::string, std::pair<std::size_t, std::int64_t>> best_;
};

std::optional<double> busiest(const std::map<std::string, double>& shares, FunctionRef<bool(std::string_view)> counts) {
  std::optional<double> most;
  for (const auto& [engine, share] : shares) {
    // Counters are read a moment apart from the clock, so a full engine can come out a little over.
    if (counts(engine)) most = std::max(most.value_or(0), round_to_digits(std::min(100 * share, 100.0), 3));
  }
  return most;
}

}  // namespace

std::optional<Client> parse_client(std::string_view fdinfo) {
  Client client{std::string(value_after(fdinfo, "drm-pdev:")), std::string(value_after(fdinfo, "drm-client-id:"))};
  if (client.id.empty()) return std::nullopt;
  const bool counts_cycles = contains(fdinfo, "drm-total-cycles-");
  Regions regions;
  for (const std::string_view line : split(fdinfo, '\n')) {
    const std::string_view key = line.substr(0, line.find(':'));
    const std::string_view value = trimmed(line.substr(std::min(key.size() + 1, line.size())));
    const auto number = leading_number(value);
    if (!number) continue;
    if (const auto engine = after(key, "drm-engine-capacity-")) {
      client.engines[*engine].capacity = std::max(*number, 1.0);
    } else if (const auto timed = after(key, counts_cycles ? "drm-cycles-" : "drm-engine-")) {
      client.engines[*timed].busy = *number;
    } else if (const auto clocked = after(key, "drm-total-cycles-")) {
      client.engines[*clocked].total_cycles = *number;
    } else {
      regions.take(key, value, *number);
    }
  }
  regions.give_to(client);
  return client;
}

std::vector<OpenFile> OpenFiles::list() {
  const std::lock_guard lock{mutex_};
  if (listed_at_ && now() - *listed_at_ < kListingPeriod) return files_;
  files_.clear();
  std::vector<std::int64_t> pids = all_pids(proc_);
  std::sort(pids.begin(), pids.end());
  for (const std::int64_t pid : pids) {
    const std::string folder = proc_ + "/" + std::to_string(pid);
    const std::string fdinfo = folder + "/fdinfo/";
    for (const OpenDescriptor& open : descriptors_of(folder, kNodeFolder)) {
      files_.push_back({pid, fdinfo + open.number, open.target.substr(kNodeFolder.size())});
    }
    if (is_directory(folder + "/fd")) continue;
    for (const std::string& number : list_directory(fdinfo)) files_.push_back({pid, fdinfo + number});
  }
  listed_at_ = now();
  return files_;
}

ClientWatch::ClientWatch(std::shared_ptr<OpenFiles> files, const DeviceIdentity& card, const std::string& device_folder)
    : files_(std::move(files)),
      pci_address_(card.pci_address),
      is_integrated_(card.is_integrated),
      nodes_(list_directory(device_folder + "/drm")) {}

std::optional<ClientWatch::Shares> ClientWatch::shares_of(Client& client, Duration interval) const {
  const auto earlier = earlier_.find(client.id);
  if (earlier == earlier_.end()) return std::nullopt;
  Shares shares;
  for (auto& [name, engine] : client.engines) {
    const auto known = earlier->second.engines.find(name);
    if (known == earlier->second.engines.end()) continue;
    const Client::Engine& before = known->second;
    // A counter may step back for a while.
    engine.busy = std::max(engine.busy, before.busy);
    const double span = engine.total_cycles ? *engine.total_cycles - before.total_cycles.value_or(0)
                                            : static_cast<double>(interval.count());
    shares[name] = span > 0 ? (engine.busy - before.busy) / span / engine.capacity : 0;
  }
  return shares;
}

Usage ClientWatch::read(Time time) {
  Usage usage;
  std::map<std::string, Client> clients;
  std::map<std::int64_t, Shares> shares_by_pid;
  Shares of_card;
  for (const OpenFile& file : files_->list()) {
    // Reading another card's file could wake it.
    if (!file.node.empty() && !nodes_.empty() && std::count(nodes_.begin(), nodes_.end(), file.node) == 0) continue;
    auto client = parse_client(attribute_text(file.fdinfo_path));
    if (!client || client->pci_address != pci_address_ || clients.contains(client->id)) continue;

    if (usage.processes.empty() || usage.processes.back().pid != file.pid) usage.processes.push_back({.pid = file.pid});
    if (const auto bytes = is_integrated_ && !client->device_bytes ? client->host_bytes : client->device_bytes) {
      auto& sum = usage.processes.back().memory_bytes;
      if (!sum) sum = 0;
      add_saturating(*sum, *bytes);
      usage.memory_bytes = usage.memory_bytes.value_or(0) + static_cast<double>(*bytes);
    }
    for (const auto& [engine, share] : shares_of(*client, time - earlier_time_).value_or(Shares{})) {
      shares_by_pid[file.pid][engine] += share;
      of_card[engine] += share;
    }
    clients.emplace(client->id, *client);
  }
  for (DeviceProcess& process : usage.processes) {
    process.busy_pct = busiest(shares_by_pid[process.pid], [](std::string_view) { return true; });
  }
  usage.busy_pct = busiest(of_card, [](std::string_view engine) { return !is_video(engine); });
  usage.video_pct = busiest(of_card, is_video);
  earlier_ = std::move(clients);
  earlier_time_ = time;
  return usage;
}

}  // namespace warpglass::drm
