#include "cli/signal/progress_bar.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "base/files.hpp"
#include "cli/terminal.hpp"

namespace warpglass::cli {
namespace {

constexpr Duration kProgressPatience = std::chrono::milliseconds{400};
constexpr Duration kProgressPeriod = std::chrono::milliseconds{100};
constexpr std::string_view kWipeLine = "\r\x1b[K";

}  // namespace

ProgressBar::ProgressBar(std::string label)
    : label_(std::move(label)),
      next_(start_ + kProgressPatience),
      is_wanted_(isatty(STDERR_FILENO) != 0 && environment_variable("TERM") != "dumb") {}

ProgressBar::~ProgressBar() {
  if (is_shown_) remark(kWipeLine);
}

void ProgressBar::show(double share) {
  if (!is_wanted_ || share <= 0 || now() < next_) return;
  next_ = now() + kProgressPeriod;
  is_shown_ = true;
  const std::string tail =
      fmt::format("{:3.0f}%, {:.0f} s left", 100 * share, seconds(now() - start_) * (1 - share) / share);
  const std::size_t words = label_.size() + tail.size() + 5;
  const std::size_t width = std::min<std::size_t>(std::max(terminal_width(STDERR_FILENO), words) - words, 40);
  const auto filled = static_cast<std::size_t>(std::min(share, 1.0) * static_cast<double>(width));
  remark(fmt::format("{}{} [{}{}] {}", kWipeLine, label_, std::string(filled, '#'), std::string(width - filled, '.'),
                     tail));
}

}  // namespace warpglass::cli
