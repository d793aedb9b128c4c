#include "tracer/ending_signals.hpp"

#include <array>
#include <atomic>
#include <csignal>

namespace warpglass::tracer {
namespace {

constexpr std::array kEndingSignals{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

std::array<struct sigaction, SIGTERM + 1> programs_actions;
std::atomic<bool> has_signal_come = false;

void note_signal(int signal, siginfo_t* info, void* context) {
  has_signal_come = true;
  const struct sigaction& action = programs_actions[signal];
  (action.sa_flags & SA_SIGINFO) != 0 ? action.sa_sigaction(signal, info, context) : action.sa_handler(signal);
}

struct sigaction action_for(int signal) {
  struct sigaction action {};
  sigaction(signal, nullptr, &action);
  return action;
}

}  // namespace

void watch_ending_signals() {
  has_signal_come = false;
  for (const int signal : kEndingSignals) {
    struct sigaction action = action_for(signal);
    if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN || action.sa_sigaction == note_signal) continue;
    programs_actions[signal] = action;
    action.sa_sigaction = note_signal;
    action.sa_flags |= SA_SIGINFO;
    sigaction(signal, &action, nullptr);
  }
}

void stop_watching_ending_signals() {
  for (const int signal : kEndingSignals) {
    if (action_for(signal).sa_sigaction == note_signal) sigaction(signal, &programs_actions[signal], nullptr);
  }
}

bool has_ending_signal_come() { return has_signal_come; }

}  // namespace warpglass::tracer
