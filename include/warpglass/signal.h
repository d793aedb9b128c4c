/* The signal engine, on the CPU or on CUDA. warpglass.h gives the conventions, and docs/transforms.md the definitions.
 * Options have the names of the flags of `warpglass signal`. Every call returns with its work finished. */

#ifndef WARPGLASS_SIGNAL_H
#define WARPGLASS_SIGNAL_H

/* NOLINTBEGIN: this is C. */
#include "warpglass/warpglass.h"

/* Samples are read where they lie, and never written. */
typedef struct warpglass_samples {
  size_t size;
  const void* data;
  size_t count;
  /* "cf32" (pairs of floats, I before Q), "ci16", "ci8" or "cu8"; without the c, real. In this machine's byte order. */
  const char* type;
  double zero;           /* an integer stands for (stored - zero) * scale */
  double scale;          /* 1 */
  double sample_rate_hz; /* 1 */

  /* For `data` in the memory of a CUDA device, where the result is then left too. */
  int32_t is_on_gpu;
  int32_t gpu;  /* CUDA's ordinal */
  void* stream; /* the cudaStream_t that writes them, which is waited for. Null is the legacy default stream */
} warpglass_samples;

typedef struct warpglass_execution {
  size_t size;
  const char* device; /* "auto", which takes the faster and falls back to the CPU; "cpu" or "cuda" */
  size_t threads;     /* one for each core */
} warpglass_execution;

/* Evenly spaced times in seconds, or frequencies in hertz. */
typedef struct warpglass_axis {
  double first;
  double step;
  size_t count;
} warpglass_axis;

/* What a transform gives. */
typedef struct warpglass_plane {
  float* values; /* row after row, and linear; the caller may write to them */
  warpglass_axis rows;
  warpglass_axis columns;
  int32_t is_on_gpu; /* whether `values` is in the memory of the samples' GPU */
  int32_t gpu;
  const struct warpglass_plane* profile; /* only of warpglass_signal_fam */
  int32_t ran_on_gpu;
  const char* notice; /* why "auto" fell back to the CPU, or "" */
} warpglass_plane;

/* For a plane on a GPU it first waits for all the device's work, as cudaFree does. */
WARPGLASS_API void warpglass_plane_free(warpglass_plane* plane);

typedef struct warpglass_spectrum_options {
  size_t size;
  size_t fft_size;      /* 1024, or the segment if that is given */
  size_t segment;       /* its samples: as many as the FFT has */
  size_t hop;           /* from one segment to the next: half of one, rounded up */
  const char* window;   /* "hann", "hamming", "blackman", "kaiser", "bartlett" or "rectangular" */
  const char* detrend;  /* "none" or "constant" */
  const char* scaling;  /* "density" or "spectrum" */
  int32_t is_two_sided; /* keeps the negative frequencies of real samples */
  const char* average;  /* of psd: "mean" or "median" */
  size_t rows;          /* of spectrogram: the most, or 0 for one for each segment */
  const char* reduce;   /* how segments make one row: "mean" or "max" */
} warpglass_spectrum_options;

/* Welch's estimate: one row, with a column for each frequency, ascending. */
WARPGLASS_API warpglass_status warpglass_signal_psd(const warpglass_samples* samples,
                                                    const warpglass_spectrum_options* options,
                                                    const warpglass_execution* execution, warpglass_plane** power);
/* Rows are times, and columns frequencies. */
WARPGLASS_API warpglass_status warpglass_signal_spectrogram(const warpglass_samples* samples,
                                                            const warpglass_spectrum_options* options,
                                                            const warpglass_execution* execution,
                                                            warpglass_plane** power);

typedef struct warpglass_wigner_options {
  size_t size;
  size_t fft_size;    /* 256 */
  const char* window; /* over the lags: "hamming" */
  size_t max_lag;     /* (fft_size - 1) / 2 */
  size_t smoothing;   /* over so many samples to either side: none for wvd, and 64 for cwd */
  double sigma;       /* of cwd: 1. Less smooths more */
  size_t step;        /* samples between times: 1 */
  size_t rows;        /* the most, or 0 for one for each time */
  const char* reduce; /* how times make one row: "mean" or "max" */
} warpglass_wigner_options;

/* The pseudo Wigner-Ville and the Choi-Williams distributions. Rows are times, and columns frequencies. */
WARPGLASS_API warpglass_status warpglass_signal_wvd(const warpglass_samples* samples,
                                                    const warpglass_wigner_options* options,
                                                    const warpglass_execution* execution, warpglass_plane** density);
WARPGLASS_API warpglass_status warpglass_signal_cwd(const warpglass_samples* samples,
                                                    const warpglass_wigner_options* options,
                                                    const warpglass_execution* execution, warpglass_plane** density);

typedef struct warpglass_fam_options {
  size_t size;
  size_t fft_size; /* the channels: 256 */
  size_t hop;      /* a power of two: the largest within a quarter of them */
  int32_t is_conjugate;
  int32_t is_coherence;
  double alpha_max; /* the highest cycle frequency, as a share of the sample rate: 1 */
  size_t rows;      /* the most: 1025 */
} warpglass_fam_options;

/* Spectral correlation. Rows are cycle frequencies, and columns frequencies. Its profile has one row: the maximum over
 * frequency, with a column for every cycle frequency. */
WARPGLASS_API warpglass_status warpglass_signal_fam(const warpglass_samples* samples,
                                                    const warpglass_fam_options* options,
                                                    const warpglass_execution* execution, warpglass_plane** surface);

typedef struct warpglass_dna_options {
  size_t size;
  size_t regions;        /* 20 */
  int32_t is_normalised; /* takes out gain, carrier phase and carrier offset */
} warpglass_dna_options;

/* RF-DNA. The rows are each region of the amplitude, then of the phase, then of the frequency. The columns are
 * variance, skewness and excess kurtosis. */
WARPGLASS_API warpglass_status warpglass_signal_dna(const warpglass_samples* samples,
                                                    const warpglass_dna_options* options,
                                                    const warpglass_execution* execution, warpglass_plane** features);

typedef struct warpglass_complex {
  double real;
  double imaginary;
} warpglass_complex;

/* Cpq has order p, with q of its factors conjugated. */
typedef struct warpglass_cumulants {
  warpglass_complex mean, c20, c21, c40, c41, c42, c60, c61, c62, c63;
} warpglass_cumulants;

typedef struct warpglass_cumulant_options {
  size_t size;
  int32_t is_normalised; /* divides Cpq by (C21 - noise_power)^(p/2) */
  double noise_power;
} warpglass_cumulant_options;

WARPGLASS_API warpglass_status warpglass_signal_cumulants(const warpglass_samples* samples,
                                                          const warpglass_cumulant_options* options,
                                                          const warpglass_execution* execution,
                                                          warpglass_cumulants* cumulants);

/* The scan of docs/scan.md, which runs on the CPU */

typedef struct warpglass_burst {
  int64_t start; /* in samples */
  int64_t count;
  double center_hz;
  double bandwidth_hz;
  double snr_db;
  double symbol_rate_hz;  /* NaN when it has none */
  const char* modulation; /* "bpsk", "fsk"... or "unknown" */
  double confidence;      /* from 0 to 1 */
} warpglass_burst;

typedef struct warpglass_scan {
  const warpglass_burst* const* bursts; /* in order of start */
  size_t burst_count;
  int32_t is_complete; /* 0 when max_bursts ended it early */
} warpglass_scan;

typedef struct warpglass_scan_options {
  size_t size;
  size_t max_bursts; /* 10,000 */
} warpglass_scan_options;

WARPGLASS_API warpglass_status warpglass_signal_scan(const warpglass_samples* samples,
                                                     const warpglass_scan_options* options,
                                                     const warpglass_execution* execution, warpglass_scan** scan);
WARPGLASS_API void warpglass_scan_free(warpglass_scan* scan);
/* NOLINTEND */

#endif
