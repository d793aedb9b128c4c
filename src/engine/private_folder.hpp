#pragma once

#include <sys/stat.h>

#include <filesystem>

namespace warpglass {

// Recordings hold command lines, so a folder of our making is its owner's alone. A failure shows when it is written to.
inline void make_private_folder(const std::string& folder) {
  if (std::error_code error; std::filesystem::create_directories(folder, error)) chmod(folder.c_str(), S_IRWXU);
}

}  // namespace warpglass
