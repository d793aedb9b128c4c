#include "base/cupti_search.hpp"

#include "base/files.hpp"

namespace warpglass {
namespace {

constexpr int kOldestMajor = 12;
constexpr int kNewestMajor = 13;

void add_python_environment(const std::string& prefix, int major, std::vector<std::string>& folders) {
  folders.push_back(prefix + "/lib");
  for (const std::string& name : list_directory(prefix + "/lib")) {
    if (!name.starts_with("python3")) continue;
    const std::string wheels = std::string(prefix).append("/lib/").append(name).append("/site-packages/nvidia/");
    folders.push_back(wheels + "cu" + std::to_string(major) + "/lib");
    folders.push_back(wheels + "cuda_cupti/lib");
  }
}

std::vector<std::string> toolkit_roots() {
  std::vector<std::string> roots;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
    if (const auto root = environment_variable(variable)) roots.push_back(*root);
  }
  for (const std::string parent : {"/usr/local/", "/opt/"}) {
    for (const std::string& name : list_directory(parent)) {
      if (name.starts_with("cuda")) roots.push_back(parent + name);
    }
  }
  return roots;
}

std::string how_to_install(int major) {
  const std::string package =
      major >= 13 ? "'nvidia-cuda-cupti==" + std::to_string(major) + ".*'" : "nvidia-cuda-cupti-cu12";
  return "pip install " + package + " in the program's environment, or set " + kCuptiVariable +
         "=/path/to/libcupti.so." + std::to_string(major);
}

}  // namespace

std::vector<std::string> cupti_candidates(int cuda_major) {
  const std::string file = "libcupti.so." + std::to_string(cuda_major);
  std::vector<std::string> paths;
  if (const auto runtime = loaded_library("libcudart.so")) {
    for (const char* relative : {"/", "/../../cuda_cupti/lib/", "/../extras/CUPTI/lib64/"}) {
      paths.push_back(directory_of(*runtime).append(relative).append(file));
    }
  }
  paths.push_back(file);

  std::vector<std::string> folders;
  for (const char* variable : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
    if (const auto prefix = environment_variable(variable)) add_python_environment(*prefix, cuda_major, folders);
  }
  add_python_environment(directory_of(directory_of(real_path("/proc/self/exe"))), cuda_major, folders);
  for (const std::string& root : toolkit_roots()) {
    folders.push_back(root + "/lib64");
    folders.push_back(root + "/extras/CUPTI/lib64");
  }
  for (std::string& folder : folders) paths.push_back(folder.append("/").append(file));
  return paths;
}

Result<SharedLibrary> load_cupti(int driver_version, const std::string& preferred_path) {
  if (const auto loaded = loaded_library("libcupti")) return SharedLibrary::open(*loaded);

  const int newest = driver_version > 0 ? driver_version / 1000 : kNewestMajor;
  if (const auto named = environment_variable(kCuptiVariable)) {
    auto library = SharedLibrary::open(*named);
    if (library) return library;
    return Error{std::string(kCuptiVariable) + " names no usable CUPTI: " + library.error().message,
                 how_to_install(newest)};
  }
  if (newest < kOldestMajor) {
    return Error{"the NVIDIA driver supports only CUDA " + std::to_string(newest), "install driver 525 or later"};
  }
  if (!preferred_path.empty()) {
    if (auto library = SharedLibrary::open(preferred_path)) return library;
  }
  for (int major = newest; major >= kOldestMajor; --major) {
    for (const std::string& path : cupti_candidates(major)) {
      if (auto library = SharedLibrary::open(path)) return library;
    }
  }
  return Error{"no CUPTI library for CUDA " + std::to_string(newest) + " was found", how_to_install(newest)};
}

}  // namespace warpglass
