#include "engine/debug/breakpoints.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/units.hpp"

namespace warpglass::debug {
namespace {

using rules::Truth;
using rules::Value;

constexpr std::size_t kMostTriggers = 4096;

// One frame of a stack, under one of the names that a user may give its file.
struct Place {
  std::string line;
  std::string_view function;
};

template <class Number>
Value known(const std::optional<Number>& number) {
  return number ? Value{static_cast<double>(*number)} : Value{};
}

Value product_of(const std::array<std::int64_t, 3>& sides) {
  const double product = static_cast<double>(sides[0]) * static_cast<double>(sides[1]) * static_cast<double>(sides[2]);
  return product > 0 ? Value{product} : Value{};
}

Value value_of(const BreakField& field, const Moment& moment, const Place& place) {
  if (!field.known_at.has(moment.occasion)) return {};
  const Catalog& catalog = moment.catalog;
  const Span& span = moment.span;
  switch (field.fact) {
    // clang-format off
    case Fact::name:      return catalog.text(span.name);
    case Fact::duration:
    case Fact::idle:      return static_cast<double>(span.duration.count()) / 1e9;
    case Fact::bytes:     return span.bytes > 0 ? Value{static_cast<double>(span.bytes)} : Value{};
    case Fact::blocks:    return product_of(catalog.shapes[span.shape].grid);
    case Fact::threads:   return product_of(catalog.shapes[span.shape].block);
    case Fact::status:    return static_cast<double>(span.status);
    case Fact::stream:    return static_cast<double>(catalog.tracks[span.track].number);
    case Fact::device:    return static_cast<double>(catalog.devices[moment.device].index);
    case Fact::line:      return place.line.empty() ? Value{} : std::string_view{place.line};
    case Fact::function:  return place.function;
    case Fact::allocated: return static_cast<double>(moment.program->device_bytes());
    case Fact::logged:    return known(moment.program->value(field.series()));
    case Fact::pid:       return static_cast<double>(catalog.processes[moment.process].pid);
    case Fact::rank:      return known(catalog.processes[moment.process].rank);
    case Fact::sensor:    return moment.sensors ? known((*moment.sensors)[field.sensor]) : Value{};
      // clang-format on
    case Fact::step:
      const auto logged_step = moment.program->value("step");
      return logged_step ? *logged_step : known(moment.program->estimated_step);
  }
  return {};
}

Truth truth_at(Breakpoint& breakpoint, const Moment& moment, const Place& place) {
  return breakpoint.rule.rule.truth([&](std::size_t field) {
    const Value value = value_of(breakpoint.rule.fields[field], moment, place);
    if (!breakpoint.unknown_fields.empty() && value.index() != 0) breakpoint.unknown_fields.erase(field);
    return value;
  });
}

// True when it is of any frame, which is then left in `place`.
Truth truth_in_stack(Breakpoint& breakpoint, const Moment& moment, Place& place) {
  const Catalog& catalog = moment.catalog;
  Truth truth = Truth::no;
  for (StackId id = moment.span.stack; is_set(id); id = catalog.stacks[id].caller) {
    const Stack& frame = catalog.stacks[id];
    const std::string_view file = catalog.text(frame.file);
    place.function = catalog.text(frame.function);
    for (std::size_t start = file.size(); start != std::string_view::npos;) {
      start = start == 0 ? std::string_view::npos : file.rfind('/', start - 1);
      place.line = frame.line > 0 ? fmt::format("{}:{}", file.substr(start + 1), frame.line) : "";
      const Truth here = truth_at(breakpoint, moment, place);
      if (here == Truth::yes) return here;
      if (frame.line > 0) truth = std::max(truth, here);
    }
  }
  return truth;
}

bool becomes_true(Breakpoint& breakpoint, const Moment& moment, Truth truth) {
  const Catalog& catalog = moment.catalog;
  const std::array<std::int64_t, 3> subject{
      static_cast<std::int64_t>(moment.occasion), catalog.processes[moment.process].pid,
      moment.program ? catalog.tracks[moment.span.track].number : catalog.devices[moment.device].index};
  if (breakpoint.triggers.size() >= kMostTriggers) breakpoint.triggers.clear();
  return breakpoint.triggers.try_emplace(subject, breakpoint.rule.rule.hold).first->second.fires(moment.time, truth);
}

std::string number_text(const BreakField& field, double number) {
  if (field.fact == Fact::sensor) return format_reading(field.sensor, number);
  if (field.unit == "s") return format_duration(Duration{std::llround(number * 1e9)});
  if (field.unit == "B") return format_bytes(std::llround(number));
  return number == std::floor(number) ? fmt::format("{:.15g}", number) : fmt::format("{:.4g}", number);
}

std::string summary_of(const BreakRule& rule, const Moment& moment, const Place& place) {
  constexpr std::size_t kWidestName = 120;
  const auto text_of = [](std::string_view text) { return shortened(printable(text), kWidestName); };
  std::vector<std::string> parts;
  bool has_name = !is_instant(moment.occasion) || moment.occasion == Occasion::idle;
  for (const std::size_t index : rule.rule.fields) {
    const BreakField& field = rule.fields[index];
    const Value value = value_of(field, moment, place);
    if (const auto* text = std::get_if<std::string_view>(&value)) {
      parts.push_back(field.name + " " + text_of(*text));
      has_name = true;
    } else if (const auto* number = std::get_if<double>(&value)) {
      const bool is_estimate = field.fact == Fact::step && !moment.program->value("step");
      parts.push_back(field.name + (is_estimate ? " about " : " ") + number_text(field, *number));
    }
  }
  if (!has_name) parts.insert(parts.begin(), text_of(moment.catalog.text(moment.span.name)));
  if (!moment.program) parts.push_back(fmt::format("on device {}", moment.catalog.devices[moment.device].index));
  return joined(parts, ", ");
}

Error no_such_breakpoint(std::int64_t id) { return {fmt::format("there is no breakpoint {}", id)}; }

}  // namespace

BreakpointView Breakpoint::view() const {
  BreakpointView shown{id, rule.rule.text, action, pid, on, hits};
  for (const std::size_t index : unknown_fields)
    shown.waiting_for.push_back({rule.fields[index].name, std::string(rule.fields[index].fix)});
  return shown;
}

Status Breakpoints::add(BreakRule rule, Action action, std::optional<std::int64_t> pid) {
  if (all_.size() == kMostBreakpoints)
    return Error{fmt::format("there may be {} breakpoints at most", kMostBreakpoints), "remove one"};
  Breakpoint& added = all_.emplace_back(Breakpoint{++last_id_, std::move(rule), action, pid});
  for (const std::size_t index : added.rule.rule.fields) {
    if (!added.rule.fields[index].fix.empty()) added.unknown_fields.insert(index);
  }
  gather_occasions();
  return {};
}

Status Breakpoints::enable(std::int64_t id, bool on) {
  const auto found = std::find_if(all_.begin(), all_.end(), [&](const Breakpoint& each) { return each.id == id; });
  if (found == all_.end()) return no_such_breakpoint(id);
  if (std::exchange(found->on, on) != on) found->triggers.clear();
  gather_occasions();
  return {};
}

Status Breakpoints::remove(std::int64_t id) {
  if (all_.remove_if([&](const Breakpoint& each) { return each.id == id; }) == 0) return no_such_breakpoint(id);
  gather_occasions();
  return {};
}

void Breakpoints::gather_occasions() {
  occasions_ = {};
  need_sensors_ = false;
  for (const Breakpoint& breakpoint : all_) {
    if (!breakpoint.on) continue;
    occasions_.add(breakpoint.rule.occasions);
    for (const std::size_t index : breakpoint.rule.rule.fields)
      need_sensors_ |= breakpoint.rule.fields[index].fact == Fact::sensor;
  }
}

bool Breakpoints::need_stacks_of(std::int64_t pid) const {
  return std::any_of(all_.begin(), all_.end(), [&](const Breakpoint& each) {
    return each.on && each.rule.occasions.has(Occasion::stack) && each.pid.value_or(pid) == pid;
  });
}

void Breakpoints::try_all(const Moment& moment, OnHit on_hit) {
  for (Breakpoint& breakpoint : all_) {
    if (!breakpoint.on || !breakpoint.rule.occasions.has(moment.occasion)) continue;
    if (breakpoint.pid && moment.program && *breakpoint.pid != moment.catalog.processes[moment.process].pid) continue;
    Place place;
    const Truth truth = moment.occasion == Occasion::stack ? truth_in_stack(breakpoint, moment, place)
                                                           : truth_at(breakpoint, moment, place);
    if (is_instant(moment.occasion) ? truth != Truth::yes : !becomes_true(breakpoint, moment, truth)) continue;
    ++breakpoint.hits;
    on_hit(breakpoint, summary_of(breakpoint.rule, moment, place));
  }
}

}  // namespace warpglass::debug
