#include "cli/top/screen.hpp"

#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>

#include "cli/top/frame.hpp"
#include "cli/top/signal_pipe.hpp"

#define NCURSES_NOMACROS
#include <curses.h>

namespace warpglass::top {
namespace {

constexpr int kEscape = 27;
constexpr int kEscapeDelayMs = 50;
constexpr int kRedrawKey = 'L' & 0x1F;
constexpr int kSignalledStatus = 128;
constexpr Size kLargest{1000, 500};
constexpr const char* kWithoutScreen = "add --once for one picture, or --json or --csv for a log";

Action action_of(int key) {
  // clang-format off
  switch (key) {
    case 'q': case 'Q':                   return Action::quit;
    case KEY_UP: case 'k':                return Action::up;
    case KEY_DOWN: case 'j':              return Action::down;
    case KEY_PPAGE:                       return Action::page_up;
    case KEY_NPAGE:                       return Action::page_down;
    case '\t':                            return Action::next_tab;
    case KEY_BTAB:                        return Action::previous_tab;
    case '\n': case '\r': case KEY_ENTER: return Action::details;
    case '?': case KEY_F(1):              return Action::help;
    case kEscape:                         return Action::back;
    case 's':                             return Action::sort;
    case 'r':                             return Action::reverse;
    case 'f':                             return Action::filter;
    case '+': case '=':                   return Action::zoom_in;
    case '-':                             return Action::zoom_out;
    case ' ':                             return Action::pause;
    case ',':                             return Action::step_back;
    case '.':                             return Action::step_forward;
    case KEY_LEFT: case 'h':              return Action::seek_back;
    case KEY_RIGHT: case 'l':             return Action::seek_forward;
    case KEY_HOME: case 'g':              return Action::seek_start;
    case KEY_END: case 'G':               return Action::seek_end;
    case '[':                             return Action::slower;
    case ']':                             return Action::faster;
    default:                              return Action::none;
  }
  // clang-format on
}

struct CloseScreen {
  void operator()(SCREEN* screen) const noexcept {
    endwin();
    delscreen(screen);
  }
};
using Curses = std::unique_ptr<SCREEN, CloseScreen>;

// A new terminal is often unknown to an old server, and nearly all of them act as an xterm.
Curses start_curses() {
  const std::string named = environment_variable("TERM").value_or("xterm");
  for (const char* type : {named.c_str(), "xterm-256color", "xterm", "vt100"}) {
    if (SCREEN* screen = newterm(type, stdout, stdin)) return Curses{screen};
  }
  return nullptr;
}

void start_keys() {
  cbreak();
  noecho();
  keypad(stdscr, true);
  nodelay(stdscr, true);
  set_escdelay(kEscapeDelayMs);
  // What terminals send when TERM does not describe them well.
  constexpr auto kSpellings = std::to_array<std::pair<const char*, int>>({{"\x1b[A", KEY_UP},
                                                                          {"\x1b[B", KEY_DOWN},
                                                                          {"\x1b[C", KEY_RIGHT},
                                                                          {"\x1b[D", KEY_LEFT},
                                                                          {"\x1b[H", KEY_HOME},
                                                                          {"\x1b[1~", KEY_HOME},
                                                                          {"\x1b[F", KEY_END},
                                                                          {"\x1b[4~", KEY_END}});
  for (const auto& [spelling, key] : kSpellings) {
    if (key_defined(spelling) == 0) define_key(spelling, key);
  }
}

bool start_colours() {
  if (!has_colors() || start_color() == ERR || use_default_colors() == ERR) return false;
  for (short ink = 1; ink < kInks; ++ink) {
    const Colour colour = colour_of(static_cast<Ink>(ink));
    // On a terminal of direct colour, a number is no place in the palette.
    init_pair(ink, COLORS == 256 ? colour.of_256 : colour.of_8, -1);
  }
  return true;
}

attr_t attributes_of(Style style, bool colour) {
  const bool is_faint = style.ink == Ink::faint || style.ink == Ink::rule;
  return (style.bold ? A_BOLD : 0) | (style.reverse ? A_REVERSE : 0) |
         (colour ? COLOR_PAIR(static_cast<int>(style.ink)) : 0) | (is_faint && (!colour || COLORS != 256) ? A_DIM : 0);
}

// The terminal's own word counts for more than LINES and COLUMNS, which do not follow it.
Size follow_size() {
  winsize size{};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row > 0 && size.ws_col > 0) {
    const Size wanted{std::min<int>(size.ws_col, kLargest.width), std::min<int>(size.ws_row, kLargest.height)};
    if (is_term_resized(wanted.height, wanted.width)) resizeterm(wanted.height, wanted.width);
  }
  return {COLS, LINES};
}

void show(const Canvas& canvas, bool colour) {
  const bool was_suspended = isendwin();
  werase(stdscr);
  for (int y = 0; y < canvas.size().height; ++y) {
    for (int x = 0; x < canvas.size().width; ++x) {
      const Canvas::Cell& cell = canvas.at(x, y);
      if (cell.text.empty() || (cell.text == " " && !cell.style.reverse)) continue;
      wattrset(stdscr, static_cast<int>(attributes_of(cell.style, colour)));
      mvwaddstr(stdscr, y, x, cell.text.c_str());
    }
  }
  wrefresh(stdscr);
  // Being suspended turns it off, and curses would wait for the next key to turn it on.
  if (was_suspended) keypad(stdscr, true);
}

// Gives the exit status when it is time to end.
std::optional<int> take_signals(const SignalPipe& signals) {
  while (const auto signal = signals.take()) {
    if (*signal == SIGTSTP) {
      endwin();
      SignalPipe::suspend();
    } else if (*signal == SIGCONT || *signal == SIGWINCH) {
      clearok(curscr, true);
    } else {
      return *signal == SIGINT ? 0 : kSignalledStatus + *signal;
    }
  }
  return std::nullopt;
}

// False when the user quits.
bool take_keys(Feed& feed, View& view) {
  for (int key = wgetch(stdscr); key != ERR; key = wgetch(stdscr)) {
    const Action action = action_of(key);
    if (action == Action::quit) return false;
    if (key == kRedrawKey) clearok(curscr, true);
    feed.act(action);
    view = after(action, view, feed.model());
  }
  return true;
}

}  // namespace

Status check_terminal() {
  if (isatty(STDOUT_FILENO) == 0) return Error{"standard output is not a terminal", kWithoutScreen};
  if (isatty(STDIN_FILENO) == 0)
    return Error{"standard input is not a terminal, so no key could be read", kWithoutScreen};
  if (environment_variable("TERM") == "dumb")
    return Error{"TERM is dumb, so the cursor cannot be moved", kWithoutScreen};
  return {};
}

Result<int> run_screen(Feed& feed, View view, bool colour) {
  const SignalPipe signals;
  const Curses curses = start_curses();
  if (!curses)
    return Error{"terminfo knows neither TERM nor xterm", std::string("install ncurses-base, or ") + kWithoutScreen};
  start_keys();
  curs_set(0);
  colour = colour && start_colours();

  while (true) {
    const auto pause = std::chrono::ceil<std::chrono::milliseconds>(feed.advance(now()));
    const Frame frame = draw_frame(feed.model(), view, follow_size());
    view.scroll = std::min(view.scroll, frame.most_scroll);
    show(frame.canvas, colour);

    std::array<pollfd, 2> inputs{{{STDIN_FILENO, POLLIN, 0}, {signals.descriptor(), POLLIN, 0}}};
    poll(inputs.data(), inputs.size(), static_cast<int>(pause.count()));
    if (const auto status = take_signals(signals)) return *status;
    if ((inputs[0].revents & (POLLHUP | POLLERR | POLLNVAL)) != 0) return kSignalledStatus + SIGHUP;
    if (!isendwin() && !take_keys(feed, view)) return 0;
  }
}

}  // namespace warpglass::top
