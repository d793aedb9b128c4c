#include "analysis/places.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/vocabulary.hpp"
#include "model/frame_text.hpp"

namespace warpglass {
namespace {

constexpr std::size_t kMostFrames = 512;

// torch.profiler cuts the search path off its file names, which leaves only the first folder or the module to go by.
constexpr std::string_view kLibraryRoots =
    " torch torchvision torchaudio torchrec torchao triton transformers accelerate diffusers datasets peft timm "
    "deepspeed lightning pytorch_lightning lightning_fabric megatron apex transformer_engine flash_attn flashinfer "
    "xformers vllm sglang aiter jax jaxlib flax tensorflow keras cupy cupyx numba pyopencl pycuda numpy scipy pandas "
    "PIL cv2 tqdm ray zmq einops safetensors tokenizers asyncio collections concurrent ctypes encodings http importlib "
    "json logging multiprocessing re unittest urllib abc.py _collections_abc.py _weakrefset.py codecs.py contextlib.py "
    "copy.py copyreg.py dataclasses.py enum.py functools.py genericpath.py gzip.py inspect.py os.py pathlib.py "
    "pickle.py posixpath.py queue.py random.py re.py runpy.py selectors.py signal.py socket.py socketserver.py ssl.py "
    "subprocess.py threading.py traceback.py types.py typing.py warnings.py weakref.py zipfile.py ";

std::string_view base_name(std::string_view path) { return path.substr(path.find_last_of("/\\") + 1); }

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::any_of(starts.begin(), starts.end(), [&](std::string_view start) { return text.starts_with(start); });
}

bool is_runtime_binary(std::string_view name) {
  const bool is_interpreter =
      name.starts_with("python") && name.find_first_not_of("0123456789.t", 6) == std::string_view::npos;
  return is_interpreter ||
         (contains(name, ".so") &&
          starts_with_any(name, {"libc.", "libc-", "libm.", "ld-", "libpthread", "libstdc++", "libgcc", "libgomp",
                                 "libpython", "libcu", "libnv", "libnccl", "libOpenCL", "libpocl", "libamd", "libhsa",
                                 "libtorch", "libc10", "libwarpglass"}));
}

std::string_view bare_function(std::string_view function) {
  if (function.ends_with(") const")) function.remove_suffix(6);
  if (!function.ends_with(')') || function.ends_with("operator()")) return function;
  int depth = 0;
  for (std::size_t at = function.size(); at-- > 1;) {
    depth += function[at] == ')' ? 1 : function[at] == '(' ? -1 : 0;
    if (depth == 0) return function.substr(0, at);
  }
  return function;
}

// What the compiler leaves of a statically linked runtime in the user's own program.
bool is_runtime_function(std::string_view function) {
  return function.empty() || role_of_call(function) != CallRole::other ||
         starts_with_any(function,
                         {"_start", "__cuda", "__device_stub", "libcudart_static", "__libc", "std::", "cl::"});
}

}  // namespace

bool is_users_file(std::string_view file) {
  if (file.empty() || starts_with_any(file, {"[", "<frozen", "<built-in", "<eval_with_key", "<pyopencl", "<generated"}))
    return false;
  if (starts_with_any(file, {"/usr/lib", "/usr/include", "/lib/", "/lib64/", "/usr/local/lib", "/opt/rocm"}) ||
      contains_any(file, {"site-packages", "dist-packages", "/lib/python", "/include/c++/", "/usr/local/cuda",
                          "torchinductor_"})) {
    return false;
  }
  const bool is_glibcs = contains_any(fmt::format("/{}", file), {"/sysdeps/", "/nptl/", "/csu/"});
  if (is_glibcs && !file.ends_with(".py")) return false;
  if (is_runtime_binary(base_name(file))) return false;
  return !contains(kLibraryRoots, fmt::format(" {} ", file.substr(0, file.find('/'))));
}

PlaceId Places::of_stack(StackId stack) {
  if (!is_set(stack)) return {};
  const auto [entry, is_new] = of_stacks_.try_emplace(stack);
  std::optional<std::int64_t> inner_line;
  for (std::size_t depth = 0; is_new && is_set(stack) && depth < kMostFrames; ++depth) {
    const Stack& frame = catalog_.stacks[stack];
    const std::string_view file = catalog_.text(frame.file);
    const std::string_view function = catalog_.text(frame.function);
    if (is_users_file(file) && (file.ends_with(".py") || !is_runtime_function(function))) {
      // A comprehension is part of the function that it is written in.
      const Stack& caller = catalog_.stacks[frame.caller];
      const bool is_lambda_in_place = function == "<lambda>" && caller.line == frame.line;
      const bool is_part =
          (function == "<genexpr>" || function.ends_with("comp>") || is_lambda_in_place) && caller.file == frame.file;
      if (!is_part) return entry->second = intern(file, inner_line.value_or(frame.line), function);
      inner_line = inner_line.value_or(frame.line);
    }
    stack = frame.caller;
  }
  return entry->second;
}

PlaceId Places::of_frame(NameId name) {
  const auto [entry, is_new] = of_frames_.try_emplace(name);
  if (!is_new) return entry->second;
  const auto frame = parse_frame(catalog_.text(name));
  if (frame && is_users_file(frame->file)) entry->second = intern(frame->file, frame->line, frame->function);
  return entry->second;
}

std::optional<CodeLine> Places::line(PlaceId place) const {
  return is_set(place) ? std::optional{lines_[index_of(place) - 1]} : std::nullopt;
}

PlaceId Places::intern(std::string_view file, std::int64_t line, std::string_view function) {
  const auto [entry, is_new] = ids_.try_emplace({file, line, function}, static_cast<PlaceId>(lines_.size() + 1));
  if (is_new) lines_.push_back({std::string(file), line, std::string(function)});
  return entry->second;
}

std::vector<CodeLine> frames_of(const Catalog& catalog, StackId stack) {
  std::vector<CodeLine> frames;
  for (; is_set(stack) && frames.size() < kMostFrames; stack = catalog.stacks[stack].caller) {
    const Stack& frame = catalog.stacks[stack];
    frames.push_back({std::string(catalog.text(frame.file)), frame.line, std::string(catalog.text(frame.function))});
  }
  return frames;
}

std::string describe(const CodeLine& line) {
  std::string place{base_name(line.file)};
  if (line.line > 0) place += fmt::format(":{}", line.line);
  const std::string function{bare_function(line.function)};
  return function.empty() || place.empty() ? function + place : fmt::format("{} ({})", function, place);
}

}  // namespace warpglass
