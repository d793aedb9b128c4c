#include "capture/stacks/native/call_frames.hpp"

#include <dwarf.h>

#include <array>
#include <cstdlib>

namespace warpglass::stacks {
namespace {

constexpr std::size_t kMostRules = 1 << 16;
constexpr int kFpRegister = 6;
constexpr int kSpRegister = 7;

std::optional<FrameRule::Place> place_at(Dwarf_Word dwarf_register, Dwarf_Word offset) {
  if (dwarf_register != kFpRegister && dwarf_register != kSpRegister) return std::nullopt;
  return FrameRule::Place{dwarf_register == kFpRegister ? FrameRule::Base::fp : FrameRule::Base::sp,
                          static_cast<std::int64_t>(offset)};
}

std::optional<FrameRule::Place> place_of(std::span<const Dwarf_Op> expression) {
  std::optional<FrameRule::Place> place;
  for (const Dwarf_Op& op : expression) {
    if (op.atom == DW_OP_call_frame_cfa) {
      place = FrameRule::Place{FrameRule::Base::frame};
    } else if (op.atom == DW_OP_bregx) {
      place = place_at(op.number, op.number2);
    } else if (op.atom >= DW_OP_breg0 && op.atom <= DW_OP_breg31) {
      place = place_at(op.atom - DW_OP_breg0, op.number);
    } else if (place && !place->is_indirect && op.atom == DW_OP_plus_uconst) {
      place->offset = static_cast<std::int64_t>(place->offset + op.number);
    } else if (place && !place->is_indirect && op.atom == DW_OP_deref) {
      place->is_indirect = true;
    } else {
      return std::nullopt;
    }
    if (!place) break;
  }
  return place;
}

std::optional<FrameRule> rule_of(Dwarf_Frame* frame) {
  FrameRule rule;
  std::array<Dwarf_Op, 3> room{};
  Dwarf_Op* ops = nullptr;
  std::size_t count = 0;
  const int return_register = dwarf_frame_info(frame, nullptr, nullptr, &rule.is_signal);
  if (dwarf_frame_register(frame, return_register, room.data(), &ops, &count) != 0) return std::nullopt;
  if (count == 0) return FrameRule{.is_outermost = true};
  const auto return_address = place_of({ops, count});
  if (!return_address || dwarf_frame_cfa(frame, &ops, &count) != 0) return std::nullopt;
  const auto address = place_of({ops, count});
  if (!address || dwarf_frame_register(frame, kFpRegister, room.data(), &ops, &count) != 0) return std::nullopt;
  rule.frame = *address;
  rule.return_address = *return_address;
  rule.saved_fp = place_of({ops, count});
  return rule;
}

}  // namespace

std::optional<FrameRule> CallFrames::rule_at(Address address) {
  if (rules_.empty()) tables_.reset(dwarf_getcfi_elf(elf_));
  if (rules_.size() >= kMostRules) rules_.clear();
  const auto [rule, is_new] = rules_.try_emplace(address);
  Dwarf_Frame* frame = nullptr;
  if (is_new && tables_ && dwarf_cfi_addrframe(tables_.get(), address, &frame) == 0) {
    rule->second = rule_of(frame);
    std::free(frame);
  }
  return rule->second;
}

}  // namespace warpglass::stacks
