#include "cli/doctor/checks.hpp"

#include <fmt/format.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>

#include "base/cupti_search.hpp"
#include "base/opencl_api.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "capture/injection.hpp"
#include "capture/stacks/native/cpu_timer.hpp"
#include "sensors/counters/counter_source.hpp"
#include "sensors/cuda_driver.hpp"
#include "sensors/faults/fault_watch.hpp"
#include "sensors/nvml/nvidia_backend.hpp"
#include "sensors/opencl/opencl_backend.hpp"

namespace warpglass::cli::doctor {
namespace {

using namespace std::chrono_literals;
using enum Outcome;

Diagnosis from(Outcome outcome, const Error& error) { return {outcome, error.message, error.fix}; }

std::vector<const DeviceSnapshot*> gpus_where(const Patient& patient, FunctionRef<bool(const DeviceSnapshot&)> test) {
  std::vector<const DeviceSnapshot*> found;
  for (const DeviceSnapshot& device : patient.machine.devices) {
    if (device.identity.kind == DeviceKind::gpu && test(device)) found.push_back(&device);
  }
  return found;
}

std::vector<const DeviceSnapshot*> nvidia_gpus(const Patient& patient) {
  return gpus_where(patient, [](const DeviceSnapshot& device) { return device.identity.driver == "nvidia"; });
}

Diagnosis nvidia_driver(const Patient& patient) {
  const auto gpus = nvidia_gpus(patient);
  for (const DeviceSnapshot* gpu : gpus) {
    if (gpu->state == DeviceState::active || gpu->state == DeviceState::asleep) continue;
    return {broken,
            fmt::format("{} is {}{}{}", title_of(gpu->identity), name_of(gpu->state),
                        gpu->trouble.message.empty() ? "" : ": ", gpu->trouble.message),
            gpu->trouble.fix.empty() ? "see warpglass health" : gpu->trouble.fix};
  }
  if (!gpus.empty()) {
    const std::string& version = gpus.front()->identity.driver_version;
    return {works, count_of(std::ssize(gpus), "GPU", "GPUs") + (version.empty() ? "" : ", driver " + version)};
  }
  if (const auto cards = nvidia_cards(patient.root); !cards.empty() && cards.front().driver != "nvidia") {
    const std::string& driver = cards.front().driver;
    return {broken, "there is an NVIDIA card, and " + (driver.empty() ? "no driver" : driver) + " holds it",
            "install NVIDIA's driver (Debian: sudo apt install nvidia-driver; Ubuntu: sudo ubuntu-drivers install), "
            "and reboot"};
  }
  const auto nvml = nvml::start();
  return !nvml && !nvml.error().fix.empty() ? from(broken, nvml.error())
                                            : Diagnosis{not_needed, "no NVIDIA GPU is here"};
}

// Why NVIDIA's other layers are not looked at, if they are not.
std::optional<Diagnosis> excuse_from_nvidia(const Patient& patient) {
  const auto gpus = nvidia_gpus(patient);
  const auto any_is = [&](DeviceState state) {
    return std::any_of(gpus.begin(), gpus.end(), [&](const auto* gpu) { return gpu->state == state; });
  };
  if (any_is(DeviceState::active)) return std::nullopt;
  if (any_is(DeviceState::asleep))
    return Diagnosis{limited, "not checked, since that would wake the GPU", "run doctor while a program uses the GPU"};
  return Diagnosis{not_needed, "no NVIDIA GPU answers"};
}

Diagnosis cuda_tracing(const Patient& patient) {
  if (auto excuse = excuse_from_nvidia(patient)) return *excuse;
  const auto cuda = start_cuda_driver();
  if (!cuda) return from(broken, cuda.error());
  const auto cupti = load_cupti(cuda->version);
  if (!cupti)
    return {limited, cupti.error().message + ". A program that brings its own, as PyTorch does, is traced all the same",
            cupti.error().fix};
  return {works, fmt::format("CUDA {}.{}, with {}", cuda->version / 1000, cuda->version % 1000 / 10, cupti->path())};
}

// Starts them as a run would, on the first GPU, and sees which method comes of it.
Diagnosis counters(const Patient& patient) {
  if (auto excuse = excuse_from_nvidia(patient)) return *excuse;
  const std::vector<Gpu> gpus = list_gpus();
  if (gpus.empty()) return {not_needed, "no NVIDIA GPU answers"};
  const auto mailbox = std::make_shared<Mailbox>();
  Worker worker{[gpu = gpus.front(), mailbox](const StopSignal& stop) {
    sample_counters(gpu, 1000, CuptiHint{}, *mailbox, stop);
  }};
  std::optional<Method> method;
  while (!method && !worker.has_ended_by(now() + 10ms)) {
    for (const Message& message : mailbox->take()) {
      const auto* told = std::get_if<Method>(&message);
      if (told && (!told->name.empty() || !contains(told->why, "starting"))) method = *told;
    }
  }
  worker.ask_to_stop();
  if (const Status ended = worker.wait_until(now() + 2s); !ended) return from(broken, ended.error());
  if (!method) return {broken, "the counters stopped without a word"};
  if (method->why.empty()) return {works, method->name};
  constexpr std::string_view kFix = "; fix: ";
  const std::size_t fix = method->why.find(kFix);
  return {limited, (method->name.empty() ? "none" : "only " + method->name) + ". " + method->why.substr(0, fix),
          fix == std::string::npos ? "" : method->why.substr(fix + kFix.size())};
}

Diagnosis tracer(const Patient&) {
  const auto plan = plan_injection({.opencl = OpenClMethod::off});
  if (!plan) return from(broken, plan.error());
  if (!plan->warnings.empty()) return from(limited, plan->warnings.front());
  return {works, installation_folder() + "/lib/warpglass/" + std::string(kTracerName)};
}

Diagnosis opencl(const Patient& patient) {
  const auto cl = load_opencl();
  if (!cl) return {not_needed, cl.error().message, "for OpenCL programs: sudo apt install ocl-icd-libopencl1"};
  const std::string method = loader_knows_layers(cl->library.path())
                                 ? "traced as a layer"
                                 : "traced by preloading, as the loader ignores layers";
  if (!gpus_where(patient, [](const DeviceSnapshot& gpu) { return gpu.state == DeviceState::asleep; }).empty()) {
    return {works, method + "; its devices are not listed, since that would wake a GPU"};
  }
  std::vector<std::string> names;
  for (const ListedOpenClDevice& device : list_opencl_devices(*cl)) names.push_back(device.identity.name);
  if (!names.empty()) return {works, joined(names, ", ") + "; " + method};
  if (opencl_drivers().empty())
    return {not_needed, "no OpenCL driver is installed",
            "for one that runs on the CPU: sudo apt install pocl-opencl-icd"};
  return {limited, "no installed OpenCL driver offers a device", "see what clinfo says"};
}

Diagnosis python_stacks(const Patient&) {
  if (const auto refusal = stacks::ProcessMemory{getpid()}.refusal()) return from(broken, *refusal);
  const std::int64_t scope = stacks::kernel_setting("yama/ptrace_scope").value_or(0);
  if (scope == 0 || (geteuid() == 0 && scope < 3)) return {works, "other processes' memory may be read"};
  const Error refusal = stacks::ptrace_scope_refusal(scope);
  return {scope == 1 ? limited : broken,
          refusal.message + (scope == 1 ? ", which allows run but not record --pid" : ""), refusal.fix};
}

Diagnosis native_stacks(const Patient&) {
  const auto timer = stacks::CpuTimer::open(static_cast<pid_t>(syscall(SYS_gettid)));
  return timer ? Diagnosis{works, "perf_event_open is allowed"} : from(limited, timer.error());
}

Diagnosis kernel_log(const Patient& patient) {
  const auto log = KernelLogWatch::open(patient.root);
  return log ? Diagnosis{works, "past and new faults are read from /dev/kmsg"}
             : from(limited, log.error().while_doing("past faults are not known"));
}

Diagnosis other_gpus(const Patient& patient) {
  const auto cards =
      gpus_where(patient, [](const DeviceSnapshot& gpu) { return gpu.identity.node.starts_with("card"); });
  if (cards.empty()) return {not_needed, "no AMD or Intel GPU is here"};
  for (const DeviceSnapshot* card : cards) {
    const std::string title = title_of(card->identity);
    if (card->state > DeviceState::asleep)
      return {broken, fmt::format("{} is {}", title, name_of(card->state)), "see warpglass health"};
    for (const Sensor sensor : {Sensor::busy, Sensor::power, Sensor::temperature, Sensor::sm_clock}) {
      if (!card->readings.lacks(sensor, Absent::no_permission)) continue;
      return {limited, fmt::format("{} of {} may not be read", info_of(sensor).name, title),
              "run as root; in a container, mount /sys"};
    }
    const std::string device = patient.root / ("/sys/class/drm/" + card->identity.node + "/device/drm");
    for (const std::string& node : list_directory(device)) {
      const std::string path = "/dev/dri/" + node;
      if (!node.starts_with("renderD") || !path_exists(path) || access(path.c_str(), R_OK | W_OK) == 0) continue;
      return {limited, fmt::format("the sensors of {} work, but programs of yours may not open {}", title, path),
              "sudo usermod -aG render \"$USER\", then log in again"};
    }
  }
  return {works, count_of(std::ssize(cards), "GPU", "GPUs") +
                     (geteuid() == 0 ? "" : "; only root sees other users' processes on them")};
}

Diagnosis cpu(const Patient& patient) {
  const auto& devices = patient.machine.devices;
  const auto found = std::find_if(devices.begin(), devices.end(),
                                  [](const auto& device) { return device.identity.kind == DeviceKind::cpu; });
  if (found == devices.end()) return {limited, "cannot read " + patient.root / "/proc/stat", "mount /proc there"};
  if (found->readings.lacks(Sensor::power, Absent::no_permission)) {
    return {limited, "the kernel shows the CPU's energy to root only", "for its power, run as root"};
  }
  return {works, found->identity.name};
}

constexpr auto kChecks = std::to_array<Check>({
    {"nvidia-driver", "NVIDIA driver", nvidia_driver},
    {"cupti", "CUDA tracing", cuda_tracing},
    {"counters", "Hardware counters", counters},
    {"tracer", "Tracer library", tracer},
    {"opencl", "OpenCL", opencl},
    {"python-stacks", "Python stacks", python_stacks},
    {"native-stacks", "Native stacks", native_stacks},
    {"sysfs", "AMD and Intel sensors", other_gpus},
    {"cpu", "CPU sensors", cpu},
    {"kernel-log", "Kernel log", kernel_log},
});

}  // namespace

std::span<const Check> checks() { return kChecks; }

}  // namespace warpglass::cli::doctor
