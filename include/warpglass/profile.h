/* A program's profiles of itself, and the statistics of ranges and counters. warpglass.h gives the conventions. */

#ifndef WARPGLASS_PROFILE_H
#define WARPGLASS_PROFILE_H

/* NOLINTBEGIN: this is C. */
#include "warpglass/recording.h"

/* Records the whole process, as `warpglass run` would: one profile at a time, as often as wanted. */
typedef struct warpglass_profile warpglass_profile;

typedef struct warpglass_profile_options {
  size_t size;
  const char* path;        /* a .warp file to write as the profile goes, which outlives a crash */
  int32_t counter_rate_hz; /* hardware counter samples a second, up to 20,000: 1,000. -1 is none */
  int32_t stack_rate_hz;   /* host stack samples a second, up to 1,000: 100. -1 is none */
} warpglass_profile_options;

/* Returns once everything is being recorded. A GPU's counters take up to a second to start. */
WARPGLASS_API warpglass_status warpglass_profile_start(const warpglass_profile_options* options,
                                                       warpglass_profile** profile);

/* Waits up to 5 s for the device work that has been launched. The profile is freed, even on failure. `recording` may be
 * null, if it is not wanted. */
WARPGLASS_API warpglass_status warpglass_profile_stop(warpglass_profile* profile, warpglass_recording** recording);

/* Statistics, of any recording */

/* The ranges of one name within the same enclosing ones, on all threads. Names that differ by a number that stands
 * alone are one: "step 17" counts as "step N". Past 4,096 ranges, the median and the percentiles are within 0.2 %. */
typedef struct warpglass_range_statistics {
  const char* name;
  const char* path; /* the enclosing names and its own: "step/forward" */
  int64_t depth;    /* 0 for an outermost range */
  int64_t count;
  int64_t total_ns;
  int64_t self_ns;   /* in no range within it */
  int64_t device_ns; /* of the work that was launched within it */
  int64_t mean_ns;
  int64_t min_ns;
  int64_t median_ns;
  int64_t p95_ns;
  int64_t p99_ns;
  int64_t max_ns;
} warpglass_range_statistics;

/* The finite values that warpglass_log was given under one name. */
typedef struct warpglass_counter_statistics {
  const char* name;
  int64_t count;
  double total;
  double mean;
  double min;
  double median;
  double p95;
  double p99;
  double max;
  double last;
} warpglass_counter_statistics;

typedef struct warpglass_statistics {
  const warpglass_range_statistics* const* ranges; /* each after the one that encloses it */
  size_t range_count;
  const warpglass_counter_statistics* const* counters; /* by name */
  size_t counter_count;
} warpglass_statistics;

/* They outlive their recording. */
WARPGLASS_API warpglass_status warpglass_recording_statistics(const warpglass_recording* recording,
                                                              warpglass_statistics** statistics);
WARPGLASS_API void warpglass_statistics_free(warpglass_statistics* statistics);
/* NOLINTEND */

#endif
