// What the names of cuBLAS's, CUTLASS's, cuDNN's and rocBLAS's kernels say of them.

import type { Kernel } from "../state/documents.ts";

export const isMatrixKernel = (kernel: Kernel): boolean =>
  ["matrix-product", "convolution", "attention"].includes(kernel.kind) || (kernel.counters.tensor_active_pct ?? 0) >= 5;

// The first that matches is of the inputs; sums are often wider, and named later.
const PRECISIONS: readonly (readonly [RegExp, string])[] = [
  [/e4m3|e5m2|fp8|_f8|nvjet_(sm\d+_)?[qr]/i, "FP8"],
  [/s8s8|i8i8|int8|_i\d{4,5}gemm/i, "INT8"],
  [/bf16|bfloat16|Cijk_\w{4}_\w{4}_B|nvjet_(sm\d+_)?t/i, "BF16"],
  [/f16|half|hgemm|_h\d{3,5}(gemm|cudnn)|Cijk_\w{4}_\w{4}_H|nvjet_(sm\d+_)?h/i, "FP16"],
  [/tf32|tensorop_s\d{4}gemm/i, "TF32"],
  [/f64|double|dgemm|_d\d{3,4}gemm|Cijk_\w{4}_\w{4}_D/i, "FP64"],
  [/f32|sgemm|scudnn|<float|Cijk_\w{4}_\w{4}_S/i, "FP32"],
];

/** Of its inputs, or null where the name does not say. */
export const precisionOf = (name: string): string | null =>
  PRECISIONS.find(([pattern]) => pattern.test(name))?.[1] ?? null;

/** The part of the product that one block computes: "128×128×64". */
export function tileOf(name: string): string | null {
  const stated = name.match(/(?:tilesize|_MT|_bt)(\d+x\d+x\d+)/) ?? name.match(/_(\d{2,3}x\d{1,3})(?:_(\d+)x\d)?/);
  return stated ? stated.slice(1).filter(Boolean).join("x").replaceAll("x", "×") : null;
}

export function dimensionsOf({ product }: Kernel): string | null {
  if (!product) return null;
  return `${product.batch > 1 ? `${product.batch} of ` : ""}${product.m}×${product.n}×${product.k}`;
}
