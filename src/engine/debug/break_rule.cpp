#include "engine/debug/break_rule.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/decimal.hpp"
#include "base/text.hpp"
#include "rules/tokens.hpp"

namespace warpglass::debug {
namespace {

constexpr std::string_view kLoggedPrefix = "logged.";

constexpr Occasions kOfProgram{Occasion::kernel, Occasion::copy,  Occasion::call,   Occasion::range, Occasion::mark,
                               Occasion::idle,   Occasion::stack, Occasion::values, Occasion::memory};

BreakField passing(std::string name, std::string_view unit, Fact fact, Occasions at, std::string_view help) {
  const bool is_text = fact == Fact::name || fact == Fact::line || fact == Fact::function;
  const std::string_view fix = at.has(Occasion::stack) ? "stacks must be sampled" : "";
  return {std::move(name), unit, is_text, fact, at, at, help, fix};
}

BreakField logged(std::string name, std::string_view help, std::string_view fix) {
  return {std::move(name), "", false, Fact::logged, {Occasion::values}, kOfProgram, help, fix};
}

constexpr std::string_view kLogIt = "the program must give it to warpglass.log";
constexpr std::string_view kWatchIt = "the program must call warpglass.watch(model, optimizer)";

std::vector<BreakField> make_break_fields() {
  using enum Occasion;
  std::vector<BreakField> all{
      passing("kernel", "", Fact::name, {kernel}, "The name of a kernel that has finished"),
      passing("copy", "", Fact::name, {copy}, "The name of a copy or a set that has finished"),
      passing("call", "", Fact::name, {call}, "The name of a CUDA or OpenCL call that has returned"),
      passing("range", "", Fact::name, {range}, "The name of a range that has ended"),
      passing("mark", "", Fact::name, {mark}, "The name of a mark"),
      passing("duration", "s", Fact::duration, {kernel, copy, call, range}, "How long it took"),
      passing("bytes", "B", Fact::bytes, {copy}, "The size of the copy"),
      passing("blocks", "", Fact::blocks, {kernel}, "The blocks in the kernel's grid"),
      passing("threads", "", Fact::threads, {kernel}, "The threads in each of its blocks"),
      passing("status", "", Fact::status, {call}, "The call's error code"),
      passing("idle", "s", Fact::idle, {idle}, "A gap, just ended, in the program's work on a device"),
      passing("line", "", Fact::line, {stack}, "A frame of a sampled stack, as \"train.py:41\""),
      passing("function", "", Fact::function, {stack}, "The function of that frame"),
      {"allocated_bytes", "B", false, Fact::allocated, {memory}, kOfProgram, "The program's device memory"},
      {"step",
       "",
       false,
       Fact::step,
       {values},
       kOfProgram,
       "The training step: as logged, or else estimated from how kernels repeat",
       kWatchIt},
      logged("loss", "The latest that was logged", kLogIt),
      logged("accuracy", "The latest that was logged", kLogIt),
      logged("learning_rate", "Of the optimizer's first group", kWatchIt),
      logged("gradient_norm", "At the latest step that was measured", kWatchIt),
      logged("nonfinite", "How many of the values just logged were NaN or infinite", kWatchIt),
      {"stream", "", false, Fact::stream, {}, {kernel, copy}, "The stream's number"},
      {"device", "", false, Fact::device, {}, {kernel, copy, idle, sensors}, "The device's index"},
      {"pid", "", false, Fact::pid, {}, kOfProgram, "The process's id"},
      {"rank",
       "",
       false,
       Fact::rank,
       {},
       kOfProgram,
       "The process's rank in a distributed job",
       "a launcher such as torchrun must start the program"}};
  Occasions always = kOfProgram;
  always.add({sensors});
  for (const SensorInfo& info : kSensors) {
    all.push_back({std::string(info.name),
                   info.unit,
                   false,
                   Fact::sensor,
                   {sensors},
                   always,
                   info.label,
                   "no device has given this reading",
                   info.sensor});
  }
  return all;
}

// Whether the condition can come out as `wanted` on this occasion. What is not known then is neither true nor false.
bool can_be(bool wanted, const rules::Condition& condition, const std::vector<BreakField>& fields, Occasion occasion) {
  if (const auto* comparison = std::get_if<rules::Comparison>(&condition.test)) {
    const auto* other = std::get_if<std::size_t>(&comparison->other);
    return fields[comparison->field].known_at.has(occasion) && (!other || fields[*other].known_at.has(occasion));
  }
  const auto connective = std::get<rules::Connective>(condition.test);
  if (connective == rules::Connective::opposite) return can_be(!wanted, condition.parts.front(), fields, occasion);
  const auto can = [&](const rules::Condition& part) { return can_be(wanted, part, fields, occasion); };
  return (connective == rules::Connective::all) == wanted
             ? std::all_of(condition.parts.begin(), condition.parts.end(), can)
             : std::any_of(condition.parts.begin(), condition.parts.end(), can);
}

Status check_lines(const rules::Condition& condition, const std::vector<BreakField>& fields) {
  for (const rules::Condition& part : condition.parts) {
    if (Status status = check_lines(part, fields); !status) return status;
  }
  const auto* comparison = std::get_if<rules::Comparison>(&condition.test);
  if (!comparison || fields[comparison->field].fact != Fact::line || comparison->relation > rules::Relation::unequal)
    return {};
  const std::string& place = std::get<std::string>(comparison->other);
  const std::size_t colon = place.rfind(':');
  if (colon != std::string::npos && colon > 0 && parse_integer(place.substr(colon + 1))) return {};
  return Error{fmt::format("line is never \"{}\"", printable(place)), "write the file and the line: \"train.py:41\""};
}

Status choose_occasions(BreakRule& parsed) {
  Occasions changes;
  std::vector<std::string> names;
  for (const std::size_t place : parsed.rule.fields) {
    changes.add(parsed.fields[place].changes_at);
    names.push_back(parsed.fields[place].name);
  }
  if (changes.empty()) return Error{"the rule names nothing that happens", "add such as: and duration > 5ms"};
  for (std::size_t index = 0; index < index_of(Occasion::count); ++index) {
    const auto occasion = static_cast<Occasion>(index);
    if (!changes.has(occasion) || !can_be(true, parsed.rule.condition, parsed.fields, occasion)) continue;
    if (is_instant(occasion) && parsed.rule.hold > Duration{})
      return Error{"'for' needs a condition that lasts, such as a reading or a line", "compare duration or idle"};
    parsed.occasions.add({occasion});
  }
  if (!parsed.occasions.empty()) return {};
  return Error{fmt::format("the rule can never be true: no one event has all of {}", joined(names, ", ")),
               "join them with 'or', or make a breakpoint of each"};
}

}  // namespace

std::string_view BreakField::series() const {
  return std::string_view{name}.substr(name.starts_with(kLoggedPrefix) ? kLoggedPrefix.size() : 0);
}

const std::vector<BreakField>& break_fields() {
  static const std::vector<BreakField> fields = make_break_fields();
  return fields;
}

Result<BreakRule> parse_break_rule(std::string_view text) {
  BreakRule parsed{.fields = break_fields()};
  for (const rules::Token& token : rules::tokens_of(text.substr(0, rules::kLongestRule))) {
    if (token.kind == rules::Token::Kind::word && token.written.starts_with(kLoggedPrefix))
      parsed.fields.push_back(logged(std::string(token.written), "", kLogIt));
  }
  std::vector<rules::Field> vocabulary;
  vocabulary.reserve(parsed.fields.size());
  for (const BreakField& field : parsed.fields) vocabulary.push_back({field.name, field.unit, field.is_text});
  auto rule = rules::parse_rule(text, vocabulary);
  if (!rule) {
    Error error = rule.error();
    // The list of every name is too long to help.
    if (contains(error.message, ": unknown name '") && !error.fix.starts_with("did you mean"))
      error.fix = "use kernel, duration, idle, line, step, loss or a sensor, or logged.NAME for another logged value";
    return error;
  }
  parsed.rule = std::move(*rule);
  if (const Status status = check_lines(parsed.rule.condition, parsed.fields); !status) return status.error();
  if (const Status status = choose_occasions(parsed); !status) return status.error();
  return parsed;
}

}  // namespace warpglass::debug
