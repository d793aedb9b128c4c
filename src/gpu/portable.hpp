#pragma once

// Marks an inline function that both kernels and the CPU call, so that both get the same answers.
#ifdef __CUDACC__
#define WARPGLASS_PORTABLE __host__ __device__ __forceinline__
#else
#define WARPGLASS_PORTABLE inline
#endif
