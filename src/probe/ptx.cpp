#include "probe/ptx.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace warpglass::probe {
namespace {

// Tensor cores add with a little less than a float's precision.
constexpr std::int64_t kLargestSum = 1 << 21;
constexpr int kWarpSize = 32;

struct Target {
  std::string_view version;
  std::string_view name;
};
// The oldest that has the instructions, since drivers compile old PTX for new cards but not the reverse.
constexpr Target kAnyCard{"6.0", "sm_50"};

struct Parts {
  Target target;
  int sums = 0;  // the registers %sum0 and up
  std::string before;
  std::string round;
  std::string after;
};

template <class Line>
std::string repeated(int count, const Line& line) {
  std::string text;
  for (int index = 0; index < count; ++index) text += line(index);
  return text;
}

// "{%sum4, %sum5}"
std::string registers(std::string_view name, int first, int count) {
  return repeated(count,
                  [&](int index) { return fmt::format("{}%{}{}", index == 0 ? "{" : ", ", name, first + index); }) +
         "}";
}

std::string module(Target target, const std::string& body) {
  return fmt::format(R"(.version {}
.target {}
.address_size 64

.visible .entry {}(.param .u64 counts, .param .u32 rounds, .param .f32 one, .param .u64 ones)
.maxntid {}, 1, 1
{{
{}  ret;
}}
)",
                     target.version, target.name, kPtxEntry, kThreadsPerBlock, body);
}

// Each sum starts from its own number, or the compiler would compute only one. The total takes those off again.
std::string counting_module(const Parts& parts) {
  const int sums = parts.sums;
  std::string body = fmt::format(R"(  .reg .pred %more;
  .reg .u32 %left, %lane, %block, %thread;
  .reg .u64 %out;
  .reg .f32 %one, %total, %sum<{}>;
  ld.param.u32 %left, [rounds];
  ld.param.f32 %one, [one];
  mov.u32 %lane, %tid.x;
  mov.u32 %block, %ctaid.x;
  mad.lo.u32 %thread, %block, {}, %lane;
)",
                                 sums, kThreadsPerBlock);
  body += repeated(sums, [](int sum) { return fmt::format("  mul.f32 %sum{0}, %one, {0}.0;\n", sum); });
  body += parts.before + "round:\n  .pragma \"nounroll\";\n" + parts.round + R"(  sub.u32 %left, %left, 1;
  setp.ne.u32 %more, %left, 0;
  @%more bra.uni round;
)" + parts.after;
  body += fmt::format("  mul.f32 %total, %one, -{}.0;\n", sums * (sums - 1) / 2);
  body += repeated(sums, [](int sum) { return fmt::format("  add.f32 %total, %total, %sum{};\n", sum); });
  return module(parts.target, body + R"(  ld.param.u64 %out, [counts];
  cvta.to.global.u64 %out, %out;
  mad.wide.u32 %out, %thread, 4, %out;
  st.global.f32 [%out], %total;
)");
}

// The registers %pair0 and up, each with two 16-bit ones.
std::string pairs_of_ones(int count) {
  return fmt::format("  .reg .b16 %half;\n  .reg .b32 %pair<{}>;\n  cvt.rn.f16.f32 %half, %one;\n", count) +
         repeated(count, [](int pair) { return fmt::format("  mov.b32 %pair{}, {{%half, %half}};\n", pair); });
}

// A matrix product that one warp does in its registers.
struct WarpProduct {
  Target target;
  std::string_view instruction;
  int m, n, k;
  int a_registers, b_registers;
};
constexpr WarpProduct kVolta{{"6.3", "sm_70"}, "wmma.mma.sync.aligned.row.col.m16n16k16.f32.f32", 16, 16, 16, 8, 8};
constexpr WarpProduct kTuring{{"6.5", "sm_75"}, "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32", 16, 8, 8, 2, 1};
constexpr WarpProduct kAmpere{{"7.0", "sm_80"}, "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32", 16, 8, 16, 4, 2};

PtxKernel warp_product_kernel(const WarpProduct& product) {
  constexpr int kSums = 32;
  constexpr int kRepeats = 8;
  const int sums_each = product.m * product.n / kWarpSize;
  const int chains = kSums / sums_each;
  const std::string round = repeated(chains * kRepeats, [&](int step) {
    return fmt::format(
        "  {0} {1}, {2}, {3}, {1};\n", product.instruction, registers("sum", step % chains * sums_each, sums_each),
        registers("pair", 0, product.a_registers), registers("pair", product.a_registers, product.b_registers));
  });
  const std::int64_t gain = std::int64_t{kRepeats} * product.k;
  return {
      .method = fmt::format("{} m{}n{}k{}, FP16 into FP32", split(product.instruction, '.')[0], product.m, product.n,
                            product.k),
      .text = counting_module({product.target, kSums, pairs_of_ones(product.a_registers + product.b_registers), round}),
      .count_per_round = kSums * gain,
      .most_rounds = kLargestSum / gain,
      .blocks_per_sm = 4};
}

// Hopper reaches its peak only with products that four warps do together, from shared memory. A is 64 rows and B 256,
// each of 64 halves. All are ones, so the 128-byte swizzle does not change what is read.
PtxKernel warp_group_product_kernel() {
  constexpr int kSums = 128;
  constexpr int kRowBytes = 128;
  constexpr int kABytes = 64 * kRowBytes;
  constexpr int kTileBytes = kABytes + 256 * kRowBytes;
  constexpr int kDepth = 16;
  constexpr int kSteps = kRowBytes / 2 / kDepth;
  // A descriptor counts in 16 bytes: the address, at bit 32 the distance between groups of 8 rows, at 62 the swizzle.
  constexpr std::uint64_t kDescriptor = 1ULL << 16 | (8ULL * kRowBytes / 16) << 32 | 1ULL << 62;

  std::string before = pairs_of_ones(1) + fmt::format(R"(  .shared .align 1024 .b8 tiles[{0}];
  .reg .u32 %tiles, %at;
  .reg .u64 %base, %a<{1}>, %b<{1}>;
  .reg .pred %add;
  setp.ne.u32 %add, %left, 0;
  mov.u32 %tiles, tiles;
  mad.lo.u32 %at, %lane, 16, %tiles;
)",
                                                      kTileBytes, kSteps);
  before += repeated(kTileBytes / (16 * kThreadsPerBlock), [](int store) {
    return fmt::format("  st.shared.v4.b32 [%at+{}], {{%pair0, %pair0, %pair0, %pair0}};\n",
                       store * 16 * kThreadsPerBlock);
  });
  before += "  fence.proxy.async;\n  bar.sync 0;\n  bfe.u32 %at, %tiles, 4, 14;\n  cvt.u64.u32 %base, %at;\n";
  before += repeated(kSteps, [&](int step) {
    const std::uint64_t a = kDescriptor + step * kDepth * 2 / 16;
    return fmt::format("  add.u64 %a{0}, %base, {1:#x};\n  add.u64 %b{0}, %base, {2:#x};\n", step, a, a + kABytes / 16);
  });

  const std::string products = repeated(kSteps, [&](int step) {
    return fmt::format("  wgmma.mma_async.sync.aligned.m64n256k16.f32.f16.f16 {0}, %a{1}, %b{1}, %add, 1, 1, 0, 0;\n",
                       registers("sum", 0, kSums), step);
  });
  const std::string round = "  wgmma.fence.sync.aligned;\n" + products +
                            "  wgmma.commit_group.sync.aligned;\n  wgmma.wait_group.sync.aligned 1;\n";
  constexpr std::int64_t kGain = std::int64_t{kSteps} * kDepth;
  return {.method = "wgmma m64n256k16, FP16 into FP32",
          .text = counting_module({{"8.0", "sm_90a"}, kSums, before, round, "  wgmma.wait_group.sync.aligned 0;\n"}),
          .count_per_round = kSums * kGain,
          .most_rounds = kLargestSum / kGain,
          .blocks_per_sm = 2};
}

}  // namespace

PtxKernel empty_kernel() { return {.text = module(kAnyCard, "")}; }

// Each block reads a stretch of its own, and has several loads in flight for each thread.
PtxKernel read_kernel() {
  constexpr int kLoads = 4;
  constexpr int kFloats = 4 * kLoads;
  constexpr int kBytesPerLoad = 16 * kThreadsPerBlock;
  const std::string before = fmt::format(R"(  .reg .u32 %first;
  .reg .u64 %in;
  .reg .f32 %read<{}>;
  ld.param.u64 %in, [ones];
  cvta.to.global.u64 %in, %in;
  mul.lo.u32 %first, %block, %left;
  mad.wide.u32 %in, %first, {}, %in;
  mad.wide.u32 %in, %lane, 16, %in;
)",
                                         kFloats, kLoads * kBytesPerLoad);
  std::string round = repeated(kLoads, [](int load) {
    return fmt::format("  ld.global.nc.v4.f32 {}, [%in+{}];\n", registers("read", 4 * load, 4), load * kBytesPerLoad);
  });
  round += repeated(kFloats,
                    [](int read) { return fmt::format("  add.f32 %sum{0}, %sum{0}, %read{1};\n", read % 4, read); });
  round += fmt::format("  add.u64 %in, %in, {};\n", kLoads * kBytesPerLoad);
  return {.text = counting_module({kAnyCard, 4, before, round}), .count_per_round = kFloats};
}

PtxKernel fp32_kernel() {
  constexpr int kSums = 8;
  constexpr std::int64_t kRepeats = 64;
  const std::string round = repeated(kSums * kRepeats, [](int step) {
    return fmt::format("  fma.rn.f32 %sum{0}, %sum{0}, %one, %one;\n", step % kSums);
  });
  // 24 is a whole number of waves, whether an SM holds 4, 6 or 8 blocks.
  return {"fused multiply-adds", counting_module({kAnyCard, kSums, "", round}), kSums * kRepeats,
          kLargestSum / kRepeats, 24};
}

Result<PtxKernel> tensor_kernel(int major, int minor) {
  if (major < 7) return Error{"it has no tensor cores"};
  if (major == 7) return warp_product_kernel(minor < 5 ? kVolta : kTuring);
  if (major == 9) return warp_group_product_kernel();
  if (major == 8 || major == 12) return warp_product_kernel(kAmpere);
  // mma.sync would run, but far below the peak, and a ceiling that kernels exceed is worse than the rated one.
  return Error{
      fmt::format("not measured on compute capability {}.{}, whose peak takes other instructions", major, minor)};
}

}  // namespace warpglass::probe
