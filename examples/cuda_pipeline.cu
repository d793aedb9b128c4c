// An ordinary CUDA program with NVTX ranges: it knows nothing of warpglass.

#include <cuda_runtime.h>
#include <nvtx3/nvToolsExt.h>

#include "pipeline.hpp"

namespace {

constexpr int kSide = 4096;
constexpr int kSize = kSide * kSide;
constexpr int kBlock = 256;
constexpr int kPasses = 120;
constexpr std::size_t kBytes = kSize * sizeof(float);

__global__ void filter(float* data, int size, bool is_by_column) {
  for (int at = blockIdx.x * blockDim.x + threadIdx.x; at < size; at += gridDim.x * blockDim.x) {
    const int index = is_by_column ? at % kSide * kSide + at / kSide : at;
    data[index] = data[index] * 0.5F + 0.25F;
  }
}

void check(cudaError_t status, const char* what) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "%s failed: %s\n", what, cudaGetErrorString(status));
  std::exit(1);
}

class Range {
 public:
  explicit Range(const char* name) { nvtxRangePushA(name); }
  Range(const Range&) = delete;
  ~Range() { nvtxRangePop(); }
};

class Pipeline {
 public:
  explicit Pipeline(const example::Options& options)
      : plant_(options.plant), passes_(kPasses * options.work_pct / 100) {
    if (plant_ == "page-migration") {
      check(cudaMallocManaged(&data_, kBytes), "allocating");
      batch_ = data_;
    } else {
      check(cudaMalloc(&data_, kBytes), "allocating");
      batch_ = new float[kSize]();
      if (plant_ != "pageable-copy") check(cudaHostRegister(batch_, kBytes, cudaHostRegisterDefault), "pinning");
    }
  }

  void step() {
    const Range range{"step"};
    if (plant_ == "host-stall") example::decode_batch(batch_, kSize / 8, 2);
    upload();
    run_filters();
    finish();
  }

  void finish() { check(cudaDeviceSynchronize(), "waiting"); }
  const example::Counts& counts() const { return counts_; }

 private:
  void upload() {
    const Range range{"upload"};
    if (batch_ == data_) return std::fill(batch_, batch_ + kSize, 1.0F);
    const int part = plant_ == "small-copies" ? kSide : kSize;
    for (int at = 0; at < kSize; at += part, ++counts_.copies) {
      check(cudaMemcpyAsync(data_ + at, batch_ + at, part * sizeof(float), cudaMemcpyHostToDevice), "uploading");
    }
  }

  void run_filters() {
    const Range range{"filter"};
    const int part = plant_ == "launch-bound" ? kSize / 256 : kSize;
    const int blocks = plant_ == "small-grid" ? 8 : part / kBlock / 4;
    for (long pass = 0; pass < passes_; ++pass) {
      for (int at = 0; at < kSize; at += part, ++counts_.kernels) {
        filter<<<blocks, kBlock>>>(data_ + at, part, plant_ == "uncoalesced-access");
      }
    }
    check(cudaGetLastError(), "launching");
  }

  std::string plant_;
  long passes_;
  float* data_ = nullptr;
  float* batch_ = nullptr;
  example::Counts counts_;
};

}  // namespace

int main(int count, char** words) {
  const example::Options options = example::parse_options(count, words,
                                                          {{"host-stall", "decode each batch while the GPU waits"},
                                                           {"pageable-copy", "upload from memory that is not pinned"},
                                                           {"small-copies", "upload the batch row by row"},
                                                           {"launch-bound", "filter the batch in 256 pieces"},
                                                           {"small-grid", "filter with eight blocks"},
                                                           {"uncoalesced-access", "walk the batch column by column"},
                                                           {"page-migration", "write each batch into managed memory"}});
  Pipeline pipeline{options};
  example::run_steps(
      options, pipeline.counts(), [&](long) { pipeline.step(); }, [&] { pipeline.finish(); });
}
