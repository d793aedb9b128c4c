#include "stand_ins/machine.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <numeric>

#include "base/decimal.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace warpglass::stand_in {
namespace {

constexpr int kHang = -1;

int number_in(std::string_view text) { return static_cast<int>(parse_integer(text).value()); }

struct Rule {
  std::string call;
  int outcome = 0;
  int gpu = kNoGpu;
  int successes_left = 0;

  bool matches(std::string_view name, int asked_gpu) const {
    const bool named = call.ends_with('*') ? name.starts_with(call.substr(0, call.size() - 1)) : name == call;
    return named && (gpu == kNoGpu || gpu == asked_gpu);
  }
};

std::vector<Rule> parse_rules(std::string_view text) {
  std::vector<Rule> rules;
  for (const std::string_view entry : split(text, ',')) {
    if (entry.empty()) continue;
    const auto parts = split(entry, ':');
    Rule rule{std::string(parts.at(0)), parts.at(1) == "hang" ? kHang : number_in(parts.at(1))};
    for (const std::string_view part : parts) {
      const std::string_view value = part.substr(part.find('=') + 1);
      if (part.starts_with("gpu=")) rule.gpu = number_in(value);
      if (part.starts_with("after=")) rule.successes_left = number_in(value);
    }
    rules.push_back(rule);
  }
  return rules;
}

int outcome_of(std::string_view call, int gpu) {
  struct Plan {
    std::mutex mutex;
    std::string text;
    std::vector<Rule> rules;
  };
  static Plan& plan = *new Plan;  // a thread that was given up on may call while the process exits
  const std::lock_guard lock{plan.mutex};
  if (const std::string text = environment_variable("STAND_IN_FAIL").value_or(""); text != plan.text) {
    plan.text = text;
    plan.rules = parse_rules(text);
  }
  for (Rule& rule : plan.rules) {
    if (rule.matches(call, gpu) && rule.successes_left-- <= 0) return rule.outcome;
  }
  return 0;
}

}  // namespace

bool is_on(const char* variable) { return environment_variable(variable) == "1"; }

int gpu_count() { return std::min(number_in(environment_variable("STAND_IN_GPUS").value_or("1")), kMostGpus); }

std::string uuid_of(int gpu) { return "GPU-00000000-0000-0000-0000-00000000000" + std::to_string(gpu); }

std::vector<int> cuda_gpus() {
  std::vector<int> all(gpu_count());
  std::iota(all.begin(), all.end(), 0);
  if (is_on("STAND_IN_MIXED")) std::reverse(all.begin(), all.end());
  const char* list = std::getenv("CUDA_VISIBLE_DEVICES");
  if (!list) return all;

  std::vector<int> visible;
  for (const std::string_view entry : split(list, ',')) {
    std::size_t at = 0;
    while (at < all.size() && entry != std::to_string(at) && entry != uuid_of(all[at])) ++at;
    if (at == all.size()) break;
    visible.push_back(all[at]);
  }
  return visible;
}

int fault(std::string_view call, int gpu) {
  const int outcome = outcome_of(call, gpu);
  if (outcome != kHang) return outcome;
  for (;;) pause();
}

}  // namespace warpglass::stand_in
