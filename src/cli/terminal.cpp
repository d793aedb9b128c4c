#include "cli/terminal.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <tuple>

#include "base/files.hpp"
#include "base/text.hpp"

namespace warpglass::cli {

Status print(std::string_view text) {
  const Status status = write_all(STDOUT_FILENO, text);
  return status ? status : status.error().while_doing("standard output");
}

void remark(std::string_view text) { std::ignore = write_all(STDERR_FILENO, text); }

void remark(std::string_view label, const Error& error) {
  remark(std::string(label) + ": " + printable(error.message) + "\n" +
         (error.fix.empty() ? "" : "  fix: " + printable(error.fix) + "\n"));
}

std::size_t terminal_width(int descriptor) {
  constexpr std::size_t kPlainWidth = 120;
  winsize size{};
  return ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : kPlainWidth;
}

bool wants_colour(int descriptor) {
  return isatty(descriptor) != 0 && !environment_variable("NO_COLOR") && environment_variable("TERM") != "dumb";
}

}  // namespace warpglass::cli
