#pragma once

#include <string>

#include "base/files.hpp"
#include "base/function_ref.hpp"

namespace warpglass {

// Fails when the path holds something that writing would destroy: anything but an empty file, or one that `is_ours`
// knows by its first bytes. `what` names those for the message.
Status check_replaceable(const std::string& path, std::string_view what, FunctionRef<bool(std::string_view)> is_ours);

// For a command that writes one file at a time: Ctrl-C and the like then leave no temporary file behind.
void remove_output_if_interrupted();

// A file that takes its name only once it is whole, so that a failure leaves what was there before.
class OutputFile {
 public:
  static Result<OutputFile> create(const std::string& path);
  OutputFile(OutputFile&&) = default;
  ~OutputFile();

  int descriptor() const { return file_.get(); }
  // For libraries that open the file themselves.
  const std::string& temporary_path() const { return temporary_path_; }
  Status publish();

 private:
  OutputFile(std::string path, std::string temporary_path, FileDescriptor file);

  std::string path_;
  std::string temporary_path_;
  FileDescriptor file_;
};

// Through an OutputFile, so a failure leaves what was there before.
Status save_whole_file(const std::string& path, std::string_view bytes);

// Creates an empty file at the first of path_of(1), path_of(2) and so on that is free, even among rival processes.
Result<std::string> claim_free_path(FunctionRef<std::string(int)> path_of);

}  // namespace warpglass
