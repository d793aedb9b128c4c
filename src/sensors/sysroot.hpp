#pragma once

#include <string>

#include "model/machine.hpp"

namespace warpglass {

// What stands in for / when sys/, proc/ and dev/kmsg are read.
class Sysroot {
 public:
  explicit Sysroot(std::string folder = "") : folder_(std::move(folder)) {}
  // From WARPGLASS_SYSROOT.
  static Sysroot from_environment();

  // Takes a path that starts with a slash.
  std::string operator/(std::string_view path) const { return folder_ + std::string(path); }
  bool is_real() const { return folder_.empty() || folder_ == "/"; }
  // Fails when the folder is not there.
  Status check() const;

 private:
  std::string folder_;
};

using Answer = Expected<double, Absent>;

// The kernel's small files. One that is missing or empty is unsupported.
Expected<std::string, Absent> read_attribute(const std::string& path);
// Trimmed and valid UTF-8; empty when it cannot be read.
std::string attribute_text(const std::string& path);
// The number that the file starts with, divided by `per_unit`.
Answer attribute_number(const std::string& path, double per_unit = 1);

// "16.0 GT/s PCIe" gives 16.
std::optional<double> leading_number(std::string_view text);
// The trimmed rest of the first line that starts with the key, such as "DRIVER=" or "MemTotal:".
std::string_view value_after(std::string_view text, std::string_view key);

inline Answer answer_from(std::optional<double> number) { return number ? Answer{*number} : Absent::unsupported; }
inline Answer scaled(Answer answer, double factor) { return answer ? Answer{*answer * factor} : answer; }
inline Answer divided(Answer answer, double divisor) { return answer ? Answer{*answer / divisor} : answer; }

}  // namespace warpglass
