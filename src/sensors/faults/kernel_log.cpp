#include "sensors/faults/kernel_log.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "base/decimal.hpp"
#include "base/text.hpp"
#include "base/uuid.hpp"

namespace warpglass {
namespace {

constexpr std::size_t kLongestLine = 4096;
constexpr std::size_t kLongestText = 400;
constexpr std::size_t kMostUuids = 1024;

// Walks along a line.
class Cursor {
 public:
  explicit Cursor(std::string_view text) : rest_(text) {}

  std::string_view rest() const { return rest_; }
  bool skip(std::string_view word) { return rest_.starts_with(word) && skip_past(word); }
  bool skip_past(std::string_view word) {
    const std::size_t at = rest_.find(word);
    if (at != std::string_view::npos) rest_.remove_prefix(at + word.size());
    return at != std::string_view::npos;
  }
  std::optional<std::uint32_t> number(int base = 10) {
    std::uint32_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value, base);
    if (error != std::errc{}) return std::nullopt;
    rest_.remove_prefix(end - rest_.data());
    return value;
  }
  // "0000:9b:00.0", where the domain and the function may be left out. Empty for anything else.
  std::string pci_address() {
    std::vector<std::uint32_t> parts;
    for (Cursor next = *this; const auto part = parts.size() < 3 ? next.number(16) : std::nullopt;) {
      parts.push_back(*part);
      *this = next;
      if (!next.skip(":")) break;
    }
    if (parts.size() == 2) parts.insert(parts.begin(), 0);
    if (parts.size() != 3 || parts[1] > 0xFF || parts[2] > 0x1F) return "";
    return format_pci_address(parts[0], parts[1], parts[2], skip(".") ? number().value_or(0) : 0);
  }

 private:
  std::string_view rest_;
};

std::optional<std::uint32_t> number_after(std::string_view text, std::string_view word) {
  Cursor cursor{text};
  return cursor.skip_past(word) ? cursor.number() : std::nullopt;
}

// /dev/kmsg's "6,3964,206764307,-;" or dmesg's "[ 206.764307]".
std::optional<Duration> stamp_of(std::string_view line) {
  std::optional<std::int64_t> nanoseconds;
  if (line.starts_with('[')) {
    nanoseconds = parse_scaled(trimmed(line.substr(1, line.find(']') - 1)), 9);
  } else if (const auto fields = split(line.substr(0, line.find(';')), ',');
             fields.size() >= 4 && parse_integer(fields[0])) {
    nanoseconds = parse_scaled(fields[2], 3);
  }
  return nanoseconds && *nanoseconds >= 0 && *nanoseconds <= kMaxNanoseconds ? std::optional{Duration{*nanoseconds}}
                                                                             : std::nullopt;
}

// Takes what follows "Xid (": "PCI:0000:9b:00 GPU-I:05): 119, pid=20, name=python, Timeout...".
std::optional<LoggedFault> read_xid(Cursor cursor, FaultKind kind) {
  cursor.skip("PCI:");
  LoggedFault fault{cursor.pci_address(), kind == FaultKind::xid ? "nvidia" : "nvswitch", {.kind = kind}};
  FaultEvent& event = fault.event;
  if (cursor.skip(" GPU-I:")) event.mig_instance = cursor.number();
  const auto code = cursor.skip_past("): ") ? cursor.number() : std::nullopt;
  if (fault.pci_address.empty() || !code) return std::nullopt;
  event.code = *code;

  if (cursor.skip(", pid=")) {
    cursor.skip("'");
    event.pid = cursor.number();
    if (event.pid && cursor.skip_past(", ") && cursor.skip("name=")) {
      event.process_name = repaired_utf8(cursor.rest().substr(0, cursor.rest().find(',')));
    }
  }
  const std::string_view text = cursor.rest();
  event.caused_by = number_after(text, "caused by previous Xid ");
  if (contains(text, " Fatal ") || contains(text, " Fatal,")) event.is_fatal = true;
  if (contains(text, " Nonfatal") || contains(text, " Non-fatal")) event.is_fatal = false;
  return fault;
}

// "amdgpu 0000:03:00.0: amdgpu: GPU reset begin!"
std::optional<LoggedFault> read_drm(std::string_view line) {
  const bool is_hang =
      contains(line, "GPU HANG") || contains(line, "timeout, signaled seq") || contains(line, "Engine reset");
  if (!is_hang && !contains(line, "GPU reset begin")) return std::nullopt;
  for (const std::string driver : {"amdgpu", "i915", "xe"}) {
    for (Cursor cursor{line}; cursor.skip_past(driver + " ");) {
      const std::string address = cursor.pci_address();
      if (!address.empty()) return LoggedFault{address, driver, {.kind = is_hang ? FaultKind::hang : FaultKind::reset}};
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<LoggedFault> KernelLogReader::read_nvidia(std::string_view message) {
  if (Cursor cursor{message}; cursor.skip_past("Xid (")) return read_xid(cursor, FaultKind::xid);
  if (contains(message, "loading NVIDIA UNIX") && reloads_ == Reloads::undo_faults) {
    news_.has_nvidia_reloaded = true;
    std::erase_if(news_.faults, [](const LoggedFault& fault) { return fault.event.kind == FaultKind::xid; });
  }
  if (Cursor cursor{message}; cursor.skip_past("GPU ")) {
    cursor.skip("at ");
    cursor.skip("PCI:");
    if (const std::string address = cursor.pci_address(); !address.empty()) {
      doubted_address_ = address;
      doubted_line_ = lines_;
      constexpr std::size_t kUuidLength = 36;
      if (cursor.skip(": GPU-") && uuids_.size() < kMostUuids) {
        uuids_[address] = "GPU-" + repaired_utf8(cursor.rest().substr(0, kUuidLength));
      }
    }
  }
  // Other drivers' lines may come between the three.
  constexpr std::int64_t kMostLinesApart = 10;
  if (!contains(message, "fallen off the bus") || doubted_address_.empty() ||
      lines_ - doubted_line_ > kMostLinesApart) {
    return std::nullopt;
  }
  return LoggedFault{
      std::exchange(doubted_address_, ""), "nvidia", {.kind = FaultKind::xid, .code = kOffTheBusXid}, true};
}

void KernelLogReader::read_line(std::string_view line) {
  if (line.empty()) return;
  ++lines_;
  for (const std::string_view name : {"NVRM", "nvidia", "amdgpu", "[drm]"})
    has_met_a_driver_ = has_met_a_driver_ || contains(line, name);
  std::optional<LoggedFault> fault;
  if (Cursor cursor{line}; cursor.skip_past("NVRM:")) {
    fault = read_nvidia(cursor.rest());
  } else {
    fault = cursor.skip_past("SXid (") ? read_xid(cursor, FaultKind::sxid) : read_drm(line);
  }
  if (!fault) return;
  fault->since_boot = stamp_of(line);
  if (fault->since_boot && !line.starts_with('[')) line.remove_prefix(line.find(';') + 1);
  fault->event.origin = Origin::kernel_log;
  fault->event.text = shortened(repaired_utf8(line), kLongestText);
  news_.faults.push_back(std::move(*fault));
}

// Zero bytes are dropped: a crash leaves runs of them in a log, and UTF-16 has one beside each ASCII character.
void KernelLogReader::feed(std::string_view bytes) {
  for (const char byte : bytes) {
    if (byte == '\n' || byte == '\r') {
      read_line(trimmed(line_));
      line_.clear();
      is_in_colour_code_ = false;
    } else if (byte == '\x1b' || is_in_colour_code_) {
      is_in_colour_code_ = std::isalpha(static_cast<unsigned char>(byte)) == 0;
    } else if (byte != '\0' && line_.size() < kLongestLine) {
      line_ += byte;
    }
  }
}

std::string KernelLogReader::uuid_at(const std::string& pci_address) const {
  const auto found = uuids_.find(pci_address);
  return found == uuids_.end() ? "" : found->second;
}

}  // namespace warpglass
