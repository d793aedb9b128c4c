/* Recordings and other tools' traces: their verdict, their report and their rows. warpglass.h gives the conventions. */

#ifndef WARPGLASS_RECORDING_H
#define WARPGLASS_RECORDING_H

/* NOLINTBEGIN: this is C. */
#include "warpglass/warpglass.h"

/* A recording as it stood when it was opened. It is analysed once, when that is first needed. */
typedef struct warpglass_recording warpglass_recording;

typedef struct warpglass_recording_options {
  size_t size;
  /* The part that the verdict, the report and the tables are of, from the start of the recording. */
  int64_t from_ns;
  int64_t to_ns; /* 0 is its end */
} warpglass_recording_options;

/* Opens all that `warpglass report` reads: .warp files, other tools' traces and folders of either, as one recording. */
WARPGLASS_API warpglass_status warpglass_recording_open(const char* const* paths, size_t count,
                                                        const warpglass_recording_options* options,
                                                        warpglass_recording** recording);
WARPGLASS_API void warpglass_recording_free(warpglass_recording* recording);

/* Writes all of it as `warpglass export` would, by the name's extension: .warp, .json, .json.gz, .csv or .sqlite. It
 * replaces only a file of the same kind that warpglass wrote. */
WARPGLASS_API warpglass_status warpglass_recording_save(const warpglass_recording* recording, const char* path);

/* The report */

typedef struct warpglass_report_options {
  size_t size;
  const char* format; /* "text", "json" (docs/report.md) or "html" (the dashboard, in one file) */
  int32_t width;      /* of text: 120 columns */
  int32_t is_brief;   /* of text: only the verdict, the time accounting, the top kernels and the losses */
} warpglass_report_options;

WARPGLASS_API warpglass_status warpglass_recording_report(const warpglass_recording* recording,
                                                          const warpglass_report_options* options,
                                                          warpglass_buffer* report);

/* The verdict: the heart of the report, for programs with no JSON parser. Text is never null. */

typedef struct warpglass_finding {
  const char* cause; /* "host-stall"; docs/findings.md lists them */
  double speedup;    /* of the whole step, if this were mended; NaN for a risk or a failure */
  const char* summary;
  const char* const* evidence;
  size_t evidence_count;
  const char* advice;
  const char* file; /* the place in the program, or "" */
  int64_t line;
  const char* function;
  const char* kernel; /* the one most to blame, or "" */
} warpglass_finding;

typedef struct warpglass_kernel {
  const char* name; /* full and demangled */
  int64_t count;
  int64_t total_ns;
  int64_t min_ns;
  int64_t median_ns;
  int64_t p95_ns;
  int64_t max_ns;
  /* Only the counters that were measured, such as "tensor_active_pct"; docs/kernels.md lists them. */
  const char* const* counter_names;
  const double* counter_values;
  size_t counter_count;
} warpglass_kernel;

typedef struct warpglass_verdict {
  const char* summary;                      /* a sentence or two */
  const warpglass_finding* const* findings; /* most important first */
  size_t finding_count;
  const warpglass_kernel* const* kernels; /* most time first */
  size_t kernel_count;
  int64_t step_count; /* of the steady part; 0 if nothing repeats */
  int64_t step_mean_ns;
  int64_t lost_events; /* dropped or unreadable */
  int32_t is_truncated;
} warpglass_verdict;

/* It lasts as long as the recording. */
WARPGLASS_API warpglass_status warpglass_recording_verdict(const warpglass_recording* recording,
                                                           const warpglass_verdict** verdict);

/* Rows, as columns */

/* Exactly one of `integers`, `reals` and `codes` is not null, and it has a value for each row of the table. */
typedef struct warpglass_column {
  const char* name;
  const int64_t* integers;   /* 0 where absent */
  const uint8_t* is_absent;  /* of integers, 1 or 0 for each row; null when none is absent */
  const double* reals;       /* NaN where absent */
  const int32_t* codes;      /* of text: a place in `labels`, or -1 where absent */
  const char* const* labels; /* each text once */
  size_t label_count;
} warpglass_column;

typedef struct warpglass_table {
  size_t row_count;
  const warpglass_column* const* columns;
  size_t column_count;
} warpglass_table;

/* `name` is "spans", "samples", "events", "allocations" or another table of `warpglass export`, whose CSV files have
 * the same columns. `columns` names those wanted, with commas between, or is null for all. A table outlives its
 * recording. */
WARPGLASS_API warpglass_status warpglass_recording_table(const warpglass_recording* recording, const char* name,
                                                         const char* columns, warpglass_table** table);
WARPGLASS_API void warpglass_table_free(warpglass_table* table);
/* NOLINTEND */

#endif
