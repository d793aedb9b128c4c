#pragma once

// What the CUDA and the OpenCL example share. Each step of either makes a batch on the host, uploads it and filters it
// on the device. With no flag the device is the limit, and --plant adds one bottleneck.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

namespace example {

struct Plant {
  std::string name;
  std::string description;
};

struct Options {
  std::string plant;
  long steps = 40;
  long work_pct = 100;  // of the usual filter, to try `warpglass diff` on
};

struct Counts {
  long kernels = 0;
  long copies = 0;
};

[[noreturn]] inline void show_usage(const char* program, const std::vector<Plant>& plants) {
  std::fprintf(stderr, "Usage: %s [--steps N] [--work PCT] [--plant BOTTLENECK]\n\n", program);
  for (const Plant& plant : plants) std::fprintf(stderr, "  %-20s%s\n", plant.name.c_str(), plant.description.c_str());
  std::exit(2);
}

inline Options parse_options(int count, char** words, const std::vector<Plant>& plants) {
  Options options;
  for (int at = 1; at < count; at += 2) {
    const std::string flag = words[at];
    const std::string value = at + 1 < count ? words[at + 1] : "";
    const bool is_plant =
        std::any_of(plants.begin(), plants.end(), [&](const Plant& plant) { return plant.name == value; });
    if (flag == "--plant" && is_plant) {
      options.plant = value;
    } else if (flag == "--steps" && std::atol(value.c_str()) > 0) {
      options.steps = std::atol(value.c_str());
    } else if (flag == "--work" && std::atol(value.c_str()) > 0) {
      options.work_pct = std::atol(value.c_str());
    } else {
      show_usage(words[0], plants);
    }
  }
  return options;
}

// Stands for decoding and augmenting a batch.
[[gnu::noinline]] inline void decode_batch(float* batch, std::size_t size, int passes) {
  for (int pass = 0; pass < passes; ++pass) {
    for (std::size_t at = 0; at < size; ++at) batch[at] = std::sin(batch[at] + static_cast<float>(at % 7));
  }
}

template <class Step, class Finish>
void run_steps(const Options& options, const Counts& counts, Step step, Finish finish) {
  const auto start = std::chrono::steady_clock::now();
  for (long number = 1; number <= options.steps; ++number) step(number);
  finish();
  const std::chrono::duration<double, std::milli> elapsed = std::chrono::steady_clock::now() - start;
  std::printf("%ld steps of %.2f ms, with %ld kernels and %ld copies in all\n", options.steps,
              elapsed.count() / static_cast<double>(options.steps), counts.kernels, counts.copies);
}

}  // namespace example
