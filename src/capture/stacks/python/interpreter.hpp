#pragma once

#include <map>

#include "capture/stacks/address_space.hpp"
#include "capture/stacks/messages.hpp"
#include "capture/stacks/python/code_object.hpp"

namespace warpglass::stacks {

// The CPython runtime of another process.
class PythonInterpreter {
 public:
  // Empty when the process has none, and an error when it has one that we cannot read.
  static std::optional<Result<PythonInterpreter>> find(const ProcessMemory& memory, AddressSpace& space);

  // "CPython 3.12"
  std::string name() const;
  // Innermost first, and none for a thread that is not in Python. Empty when the frames changed at every try.
  std::optional<std::vector<Frame>> frames_of(std::int64_t tid);

 private:
  struct RawFrame {
    Address address = 0;
    Address code = 0;
    std::int64_t instruction = 0;
    std::int32_t bytecode_copy = 0;
  };
  using Chain = std::vector<RawFrame>;

  PythonInterpreter(ProcessMemory memory, const PythonLayout& layout, Address runtime, Address code_type)
      : memory_(memory), layout_(layout), runtime_(runtime), code_type_(code_type) {}

  std::optional<Address> state_with_frames(std::int64_t tid);
  void list_threads();
  std::optional<std::int64_t> tid_of(Address state) const;
  std::optional<Address> innermost_frame(Address state) const;
  std::optional<Chain> walk(Address state) const;
  static Chain agreed(const Chain& first, const Chain& second);
  void forget_changed_code(const Chain& chain);
  const CodeObject* code_at(Address address);
  std::optional<std::int64_t> instruction_of(const RawFrame& frame) const;
  std::optional<std::vector<Frame>> describe(const Chain& chain);

  ProcessMemory memory_;
  PythonLayout layout_;
  Address runtime_;
  Address code_type_;
  std::multimap<std::int64_t, Address> states_;
  Time next_listing_;
  std::unordered_map<Address, CodeObject> code_;
  std::size_t code_bytes_ = 0;
};

}  // namespace warpglass::stacks
