#include "capture/wrappers.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#include "base/files.hpp"
#include "base/text.hpp"

namespace warpglass {
namespace {

using Words = std::vector<std::string>;

enum class Style : std::uint8_t { scheduler, docker, apptainer };

struct Wrapper {
  std::string_view name;
  Style style;
};

constexpr auto kWrappers = std::to_array<Wrapper>({{"srun", Style::scheduler},
                                                   {"docker", Style::docker},
                                                   {"podman", Style::docker},
                                                   {"apptainer", Style::apptainer},
                                                   {"singularity", Style::apptainer}});

// The options that take no value, each between spaces.
std::string_view flags_of(Style style) {
  switch (style) {
    case Style::scheduler:
      return " -E -H -K -l -O -Q -s -u -v -X --contiguous --exact --exclusive --kill-on-bad-exit --label --no-kill "
             "--overcommit --overlap --oversubscribe --pty --quiet --unbuffered --verbose ";
    case Style::docker:
      return " -d -i -P -q -t --detach --init --interactive --privileged --publish-all --quiet --read-only --rm --tty ";
    default:
      return " -c -C -e -f -i -n -p -u -w --cleanenv --compat --contain --containall --fakeroot --net --no-home --nv "
             "--nvccli --rocm --userns --writable --writable-tmpfs ";
  }
}

Words::const_iterator after_options(Words::const_iterator word, Words::const_iterator end, Style style) {
  while (word != end && word->starts_with('-')) {
    const bool is_bare = word->starts_with("--") ? word->size() > 2 && !contains(*word, "=") : word->size() == 2;
    const bool takes_value = is_bare && !contains(flags_of(style), " " + *word + " ");
    word += takes_value && word + 1 != end ? 2 : 1;
  }
  return word;
}

std::string text_of(Words::const_iterator first, Words::const_iterator last) {
  return first == last ? "COMMAND" : shell_command({first, last});
}

std::string command_inside(const Words& command, Style style, const std::string& installation) {
  const std::string executable = shell_quoted(installation + "/bin/warpglass");
  if (style == Style::scheduler) {
    const auto program = after_options(command.begin() + 1, command.end(), style);
    return text_of(command.begin(), program) + " " + executable + " run -- " + text_of(program, command.end());
  }
  const auto verb =
      std::find_if(command.begin(), command.end(), [](const auto& word) { return word == "run" || word == "exec"; });
  const auto image = verb == command.end() ? verb : after_options(verb + 1, command.end(), style);
  if (image == command.end()) return executable + " run -- COMMAND, inside the container";
  const std::string before = text_of(command.begin(), image);
  const std::string after = " -- " + text_of(image + 1, command.end());
  const std::string name = shell_quoted(*image);
  if (style == Style::apptainer)
    return before + " --bind " + shell_quoted(installation) + " " + name + " " + executable + " run" + after;
  if (*verb == "exec") {
    return command.front() + " cp " + shell_quoted(installation + "/.") + " " +
           shell_quoted(*image + ":/opt/warpglass") + " && " + before + " " + name +
           " /opt/warpglass/bin/warpglass run" + after;
  }
  return before + " -v " + shell_quoted(installation + ":/opt/warpglass:ro") + " -v \"$PWD\":/recordings " + name +
         " /opt/warpglass/bin/warpglass run -o /recordings/" + after;
}

}  // namespace

std::optional<Error> wrapper_warning(const Words& command, const std::string& installation) {
  const std::size_t at = command.size() > 1 && command.front() == "sudo" ? 1 : 0;
  for (const Wrapper& wrapper : kWrappers) {
    if (file_name_of(command[at]) != wrapper.name) continue;
    const std::string inside =
        command_inside({command.begin() + static_cast<std::ptrdiff_t>(at), command.end()}, wrapper.style, installation);
    return Error{
        std::string(wrapper.name) + " starts the program out of the tracer's reach, so warpglass belongs inside it",
        (at > 0 ? "sudo " : "") + inside};
  }
  return std::nullopt;
}

}  // namespace warpglass
