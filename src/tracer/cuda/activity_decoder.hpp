#pragma once

#include <string_view>
#include <vector>

#include "tracer/cuda/cupti_abi.hpp"
#include "wire/producer.hpp"

namespace warpglass::tracer {

// The calls worth a record, by callback id: those that launch, copy, wait, allocate or load. The rest outnumber them
// ten to one. They are chosen by name, so calls of a later CUDA are covered too.
class TracedCalls {
 public:
  TracedCalls(const cupti::Api& api, cupti::Domain domain);

  // Empty for a call that is not traced.
  std::string_view name(std::uint32_t callback) const { return callback < names_.size() ? names_[callback] : ""; }
  std::vector<std::uint32_t> callbacks() const;

 private:
  std::vector<std::string_view> names_;
};

// Correlation ids wrap at 32 bits, and arrive a little out of order.
class CorrelationUnwrapper {
 public:
  std::uint64_t unwrap(std::uint32_t correlation);

 private:
  std::uint64_t newest_ = 0;
};

// Turns CUPTI's records into ours.
class ActivityDecoder {
 public:
  ActivityDecoder(const TracedCalls& runtime, const TracedCalls& driver) : runtime_(runtime), driver_(driver) {}

  void decode(const cupti::Kind& record, wire::Producer::Batch& batch);
  // For any thread.
  bool has_seen_managed_memory() const { return has_seen_managed_memory_; }

 private:
  template <class Record>
  wire::Work work_of(const Record& record);
  template <class Record>
  wire::Transfer copy_of(const Record& record);
  void send(const cupti::Kernel& kernel, wire::Producer::Batch& batch);
  void send(const cupti::Call& call, wire::Producer::Batch& batch);
  void send(const cupti::Memory& memory, wire::Producer::Batch& batch);

  const TracedCalls& runtime_;
  const TracedCalls& driver_;
  CorrelationUnwrapper links_;
  std::atomic<bool> has_seen_managed_memory_ = false;
};

}  // namespace warpglass::tracer
