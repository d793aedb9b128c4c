#include "cli/arguments.hpp"

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <algorithm>

#include "base/near_name.hpp"
#include "base/text.hpp"

// The only home of CLI11, which takes as long to compile as all the commands together.

namespace warpglass::cli {
namespace {

std::string help_text(const Usage& usage, const std::vector<Option>& options) {
  std::string text =
      fmt::format("{}.\n\nUsage: warpglass {} [OPTION...] {}\n\n", usage.summary, usage.name, usage.operands);
  std::vector<std::string> forms;
  std::size_t width = 0;
  for (const Option& each : options) {
    forms.push_back(CLI::detail::find_and_replace(each.names, ",", ", ") + " " + each.value_name);
    width = std::max(width, forms.back().size());
  }
  for (std::size_t at = 0; at < options.size(); ++at)
    text += fmt::format("  {:{}}  {}\n", forms[at], width, options[at].help);
  return usage.examples.empty() ? text : text + "\n" + usage.examples + "\n";
}

void declare(CLI::App& parser, const Option& declared, Status& status) {
  const auto set = [&](const std::string& text) {
    const Status result = declared.set(text);
    if (status && !result) status = result.error().while_doing(declared.names.substr(declared.names.rfind(',') + 1));
  };
  if (declared.value_name.empty()) {
    parser.add_flag_callback(declared.names, [set] { set(""); });
  } else {
    parser.add_option_function<std::string>(declared.names, set)
        ->type_name(declared.value_name)
        ->take_last()
        ->trigger_on_parse(declared.repeats);
  }
}

Error unknown_option(const std::string& written, const std::vector<Option>& options, const std::string& see_help) {
  std::vector<std::string_view> known;
  for (const Option& each : options) {
    for (const std::string_view name : split(each.names, ',')) {
      if (name.starts_with("--")) known.push_back(name.substr(2));
    }
  }
  std::string_view name = std::string_view{written}.substr(0, written.find('='));
  name.remove_prefix(std::min(name.find_first_not_of('-'), name.size()));
  const auto near = nearest_name(name, known);
  return {"unknown option " + written, near ? fmt::format("did you mean --{}?", *near) : see_help};
}

}  // namespace

Result<Arguments> parse_arguments(Command& command, const std::vector<std::string>& words) {
  const Usage usage = command.usage();
  const std::vector<Option> options = command.options();
  const std::string see_help = "see warpglass " + usage.name + " --help";

  // Operands are taken as CLI11's leftovers, since it would split one that looks like "[a,b]".
  CLI::App parser;
  parser.allow_extras()->prefix_command(usage.wraps_program);
  Status status;
  for (const Option& each : options) declare(parser, each, status);
  auto rest = std::find(words.begin(), words.end(), "--");
  try {
    parser.parse(std::vector<std::string>(std::make_reverse_iterator(rest), words.rend()));
  } catch (const CLI::CallForHelp&) {
    return Arguments{.help = help_text(usage, options)};
  } catch (const CLI::Error& error) {
    return Error{error.what(), see_help};
  }
  if (!status) return status.error();

  std::vector<std::string> operands = parser.remaining();
  for (const std::string& operand : operands) {
    if (operand.size() > 1 && operand.front() == '-') return unknown_option(operand, options, see_help);
    if (usage.wraps_program) break;
  }
  const bool is_separator_ours = rest != words.end() && (operands.empty() || !usage.wraps_program);
  operands.insert(operands.end(), is_separator_ours ? rest + 1 : rest, words.end());
  if (operands.size() < usage.least_operands) return Error{usage.name + " needs " + usage.operands, see_help};
  if (operands.size() > usage.most_operands) return Error{"unexpected " + operands[usage.most_operands], see_help};
  return Arguments{std::move(operands)};
}

}  // namespace warpglass::cli
