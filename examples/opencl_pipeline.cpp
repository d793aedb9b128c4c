// An ordinary OpenCL program: it knows nothing of warpglass, and asks for no profiling and no events.

#include <CL/cl.h>

#include <array>
#include <thread>

#include "pipeline.hpp"

namespace {

constexpr std::size_t kRows = 4096;
constexpr std::size_t kColumns = 64;
constexpr std::size_t kSize = kRows * kColumns;
constexpr std::size_t kGroup = 64;

constexpr const char* kSource = R"(
  kernel void filter(global float* data, int size, int rounds) {
    for (int at = get_global_id(0); at < size; at += get_global_size(0)) {
      float value = data[at];
      for (int round = 0; round < rounds; ++round) value = value * 0.5f + 0.25f;
      data[at] = value;
    }
  }
  kernel void normalize_batch(global float* data) { data[get_global_id(0)] *= 0.999f; }
)";

void check(cl_int status, const char* what) {
  if (status == CL_SUCCESS) return;
  std::fprintf(stderr, "%s failed with OpenCL error %d\n", what, status);
  std::exit(1);
}

cl_device_id best_device() {
  std::array<cl_platform_id, 16> platforms{};
  check(clGetPlatformIDs(platforms.size(), platforms.data(), nullptr), "finding a platform");
  for (const cl_device_type type : {cl_device_type{CL_DEVICE_TYPE_GPU}, cl_device_type{CL_DEVICE_TYPE_ALL}}) {
    for (cl_platform_id platform : platforms) {
      cl_device_id device = nullptr;
      if (platform && clGetDeviceIDs(platform, type, 1, &device, nullptr) == CL_SUCCESS) return device;
    }
  }
  check(CL_DEVICE_NOT_FOUND, "finding a device");
  return nullptr;
}

class Pipeline {
 public:
  explicit Pipeline(const example::Options& options) : plant_(options.plant) {
    cl_device_id device = best_device();
    cl_int status = CL_SUCCESS;
    context_ = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
    check(status, "making a context");
    queue_ = clCreateCommandQueue(context_, device, 0, &status);
    check(status, "making a queue");
    const char* source = kSource;
    cl_program program = clCreateProgramWithSource(context_, 1, &source, nullptr, nullptr);
    check(clBuildProgram(program, 1, &device, "", nullptr, nullptr), "building the kernels");
    filter_ = clCreateKernel(program, "filter", nullptr);
    normalize_ = clCreateKernel(program, "normalize_batch", nullptr);
    data_ = new_buffer();

    // Steps of a similar length on a CPU and on a GPU.
    cl_device_type type = 0;
    clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, nullptr);
    rounds_ = static_cast<cl_int>(((type & CL_DEVICE_TYPE_GPU) != 0 ? 2000 : 1) * options.work_pct);
  }

  void step(long number) {
    if (plant_ == "host-stall") example::decode_batch(batch_.data(), kSize, 24);
    upload();
    filter();
    launch(normalize_, 0, kSize);
    if (plant_ == "memory-growth") keep_result();
    if (plant_ == "failed-call" && number == 20) new_buffer(std::size_t{1} << 50);
    finish();
    if (plant_ == "periodic-stall" && number % 8 == 0) save_checkpoint();
  }

  void finish() { check(clFinish(queue_), "waiting"); }
  const example::Counts& counts() const { return counts_; }

 private:
  cl_mem new_buffer(std::size_t bytes = kSize * sizeof(float)) {
    cl_int status = CL_SUCCESS;
    cl_mem buffer = clCreateBuffer(context_, CL_MEM_READ_WRITE, bytes, nullptr, &status);
    check(status, "allocating");
    return buffer;
  }

  void upload() {
    const bool is_by_row = plant_ == "small-copies";
    const std::size_t part = is_by_row ? kColumns : kSize;
    for (std::size_t at = 0; at < kSize; at += part, ++counts_.copies) {
      check(clEnqueueWriteBuffer(queue_, data_, is_by_row, at * sizeof(float), part * sizeof(float), &batch_[at], 0,
                                 nullptr, nullptr),
            "uploading");
    }
  }

  void filter() {
    const std::size_t part = plant_ == "launch-bound" ? kGroup : kSize;
    const cl_int rounds = plant_ == "launch-bound" ? 1 : rounds_;
    for (std::size_t at = 0; at < kSize; at += part) {
      const auto end = static_cast<cl_int>(at + part);
      clSetKernelArg(filter_, 1, sizeof end, &end);
      clSetKernelArg(filter_, 2, sizeof rounds, &rounds);
      launch(filter_, at, plant_ == "small-grid" ? kGroup : part);
    }
  }

  void launch(cl_kernel kernel, std::size_t offset, std::size_t items) {
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &data_);
    check(clEnqueueNDRangeKernel(queue_, kernel, 1, &offset, &items, &kGroup, 0, nullptr, nullptr), "launching");
    ++counts_.kernels;
  }

  void keep_result() {
    check(clEnqueueCopyBuffer(queue_, data_, new_buffer(), 0, 0, kSize * sizeof(float), 0, nullptr, nullptr),
          "copying");
    ++counts_.copies;
  }

  void save_checkpoint() {
    check(clEnqueueReadBuffer(queue_, data_, CL_TRUE, 0, kSize * sizeof(float), batch_.data(), 0, nullptr, nullptr),
          "downloading");
    ++counts_.copies;
    std::this_thread::sleep_for(std::chrono::milliseconds{300});  // a slow disk
  }

  std::string plant_;
  cl_context context_ = nullptr;
  cl_command_queue queue_ = nullptr;
  cl_kernel filter_ = nullptr;
  cl_kernel normalize_ = nullptr;
  cl_mem data_ = nullptr;
  cl_int rounds_ = 0;
  std::vector<float> batch_ = std::vector<float>(kSize, 1);
  example::Counts counts_;
};

}  // namespace

int main(int count, char** words) {
  const example::Options options =
      example::parse_options(count, words,
                             {{"host-stall", "decode each batch while the device waits"},
                              {"periodic-stall", "write a checkpoint to a slow disk every eighth step"},
                              {"small-copies", "upload the batch row by row"},
                              {"launch-bound", "launch a tiny kernel for each row"},
                              {"small-grid", "give the whole filter to one work-group"},
                              {"memory-growth", "keep every step's result on the device"},
                              {"failed-call", "ask for more memory than there is"}});
  Pipeline pipeline{options};
  example::run_steps(
      options, pipeline.counts(), [&](long number) { pipeline.step(number); }, [&] { pipeline.finish(); });
}
