#pragma once

#include "base/files.hpp"
#include "sensors/backend.hpp"
#include "sensors/faults/kernel_log.hpp"

namespace warpglass {

// Follows /dev/kmsg, from the oldest line that the kernel still has.
class KernelLogWatch {
 public:
  static Result<KernelLogWatch> open(const Sysroot& root);

  // What has come since the last call. It never waits.
  LogNews read();

 private:
  KernelLogWatch(FileDescriptor file, std::optional<Time> boot) : file_(std::move(file)), boot_(boot) {}

  FileDescriptor file_;
  std::optional<Time> boot_;
  KernelLogReader reader_{KernelLogReader::Reloads::undo_faults};
};

// NVML's Xid events, which need no permission but say only the code, and nothing of the past.
class NvmlEventWatch {
 public:
  // Does nothing for a device that it has, or that is no whole NVIDIA GPU.
  void watch(const FoundDevice& device);
  LogNews read();

 private:
  std::shared_ptr<const nvml::Api> api_;
  std::shared_ptr<nvml::OpaqueEventSet> events_;
  std::map<nvml::Handle, std::string> addresses_;
};

}  // namespace warpglass
