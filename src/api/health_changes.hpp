#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

#include "report/health_report.hpp"
#include "warpglass/devices.h"

namespace warpglass::api {

// Tells its listeners how each judgement of a machine differs from the one before.
class HealthChanges {
 public:
  struct Listener {
    warpglass_change_callback callback;
    void* context;
  };

  explicit HealthChanges(MachineHealth first) : latest_(std::move(first)) {}

  std::uint64_t add(Listener listener);
  // These wait for a call of the listener that is under way on another thread.
  void remove(std::uint64_t id);
  void remove_all();

  // From one thread.
  void note(MachineHealth health);

 private:
  void tell(const warpglass_device* before, const warpglass_device* after);

  MachineHealth latest_;
  std::mutex mutex_;
  std::condition_variable call_ended_;
  std::map<std::uint64_t, Listener> listeners_;
  std::uint64_t last_id_ = 0;
  std::uint64_t being_called_ = 0;
  std::thread::id caller_;
};

}  // namespace warpglass::api
