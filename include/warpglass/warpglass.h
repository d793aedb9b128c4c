/* The C interface of warpglass: link with -lwarpglass.
 *
 * - Every function may be called from any thread, and none throws, prints or aborts.
 * - Text is UTF-8 and ends with a NUL. Nothing that is passed in is kept after the call returns.
 * - A call that can fail returns a warpglass_status, and warpglass_last_error() then says why.
 * - Bytes that the library makes come in a warpglass_buffer, which the caller frees.
 * - A struct of options starts with its own size, so that it can grow. Zero is the default of every other member.
 * - A struct that the library makes may grow at its end, so lists of them are lists of pointers.
 * - Functions, members and values are only ever added.
 */

#ifndef WARPGLASS_WARPGLASS_H
#define WARPGLASS_WARPGLASS_H

/* NOLINTBEGIN: this is C. */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define WARPGLASS_API extern "C" __attribute__((visibility("default")))
#else
#define WARPGLASS_API extern __attribute__((visibility("default")))
#endif

/* "MAJOR.MINOR.PATCH". */
WARPGLASS_API const char* warpglass_version(void);

/* Errors and buffers */

typedef int32_t warpglass_status;
enum {
  WARPGLASS_OK = 0,
  WARPGLASS_BAD_INPUT = 1,   /* the arguments, or the data that they name */
  WARPGLASS_UNAVAILABLE = 2, /* this machine cannot do it */
  WARPGLASS_FAILED = 3       /* out of memory, or a fault of the library's */
};

/* Why this thread's latest call failed, and what to do. It is never null, and lasts until the thread's next failure. */
WARPGLASS_API const char* warpglass_last_error(void);

typedef struct warpglass_buffer {
  const uint8_t* data; /* a NUL follows it, so text can be used as it is */
  size_t size;
  void* owner; /* the library's */
} warpglass_buffer;

/* Leaves the buffer zeroed. One that is zeroed already is left alone. */
WARPGLASS_API void warpglass_buffer_free(warpglass_buffer* buffer);

/* Marks: what a program adds to its own timeline. They cannot fail, and do nothing unless the program is recorded.
 * They never wait, except at a breakpoint that holds the program. -lwarpglass-marks has these alone, and needs
 * only glibc. */

/* Nonzero while a recorder takes this process's values. Work that serves only them can be skipped when it is 0. */
WARPGLASS_API int warpglass_is_recorded(void);

/* Look a name up once and keep it: it is good for the life of the process and of its forks. The same text gives the
 * same name. Text is cut at 16 KiB, and past 65,535 names all new ones are the same "(too many names)". */
typedef uint32_t warpglass_name;
WARPGLASS_API warpglass_name warpglass_name_of(const char* text);

/* Ranges may nest or overlap. Each ends once, on any thread, and is shown on the one that began it. Ending 0, which is
 * what beginning gives when nothing is recorded, does nothing. */
typedef uint64_t warpglass_range;
WARPGLASS_API warpglass_range warpglass_range_begin(warpglass_name name);
WARPGLASS_API void warpglass_range_end(warpglass_range range);

/* While this word is 0, beginning a range would give 0, and the call can be skipped. Another thread changes it. C and
 * C++ look at it by themselves, through the macros below. */
WARPGLASS_API const uint32_t* const warpglass_range_flag;

#ifdef __cplusplus
#define WARPGLASS_INLINE inline
#else
#define WARPGLASS_INLINE static __inline__
#endif
WARPGLASS_INLINE warpglass_range warpglass_inline_range_begin(warpglass_name name) {
  return __atomic_load_n(warpglass_range_flag, __ATOMIC_RELAXED) != 0 ? warpglass_range_begin(name) : 0;
}
WARPGLASS_INLINE void warpglass_inline_range_end(warpglass_range range) {
  if (range != 0) warpglass_range_end(range);
}
#define warpglass_range_begin(name) warpglass_inline_range_begin(name)
#define warpglass_range_end(range) warpglass_inline_range_end(range)

/* An instant. */
WARPGLASS_API void warpglass_mark(warpglass_name name);

/* One reading of `count` series. `time_ns` is of CLOCK_MONOTONIC, or 0 for now. */
WARPGLASS_API void warpglass_log(const warpglass_name* names, const double* values, size_t count, int64_t time_ns);

/* Describes a neural network with the JSON of docs/training.md, of 1 MiB at most. A later description of the same
 * number replaces it. Recorders that come later get it too. */
WARPGLASS_API void warpglass_describe_model(uint32_t number, const char* json);

/* Puts a sentence among the notices of the report. */
WARPGLASS_API void warpglass_notice(const char* text);
/* NOLINTEND */

#endif
