#pragma once

#include <map>
#include <mutex>

#include "sensors/backend.hpp"
#include "sensors/processes.hpp"

namespace warpglass::drm {

// What /proc/PID/fdinfo says of one open GPU file.
struct Client {
  struct Engine {
    double busy = 0;                     // nanoseconds, or cycles where there is a total
    std::optional<double> total_cycles;  // xe's clock
    double capacity = 1;
  };

  std::string pci_address;
  std::string id;
  std::map<std::string, Engine> engines;
  std::optional<std::int64_t> device_bytes;
  std::optional<std::int64_t> host_bytes;
};
std::optional<Client> parse_client(std::string_view fdinfo);

struct OpenFile {
  std::int64_t pid = 0;
  std::string fdinfo_path;
  std::string node;  // "renderD128"; empty in a copy of /proc that has lost its links
};

// The machine's open GPU files. All cards share one, since finding them means looking at every descriptor there is.
class OpenFiles {
 public:
  explicit OpenFiles(const Sysroot& root) : proc_(root / "/proc") {}

  std::vector<OpenFile> list();

 private:
  std::string proc_;
  std::mutex mutex_;
  std::optional<Time> listed_at_;
  std::vector<OpenFile> files_;
};

struct Usage {
  std::vector<DeviceProcess> processes;  // with pid, memory and activity
  std::optional<double> busy_pct;        // of the busiest engine for graphics or computing
  std::optional<double> video_pct;
  std::optional<double> memory_bytes;
};

// Follows one card's clients from look to look.
class ClientWatch {
 public:
  ClientWatch(std::shared_ptr<OpenFiles> files, const DeviceIdentity& card, const std::string& device_folder);

  Usage read(Time time);

 private:
  using Shares = std::map<std::string, double>;  // by engine

  std::optional<Shares> shares_of(Client& client, Duration interval) const;

  std::shared_ptr<OpenFiles> files_;
  std::string pci_address_;
  bool is_integrated_;
  std::vector<std::string> nodes_;
  std::map<std::string, Client> earlier_;
  Time earlier_time_;
};

}  // namespace warpglass::drm
