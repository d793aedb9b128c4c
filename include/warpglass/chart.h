/* Charts as WebP or PNG, and live charts served to browsers. warpglass.h gives the conventions.
 * NaN stands for a value that is absent, and is drawn as a gap. */

#ifndef WARPGLASS_CHART_H
#define WARPGLASS_CHART_H

/* NOLINTBEGIN: this is C. */
#include "warpglass/warpglass.h"

typedef struct warpglass_candle {
  int64_t time_ns; /* its start, since 1970 in UTC */
  double open;
  double high;
  double low;
  double close;
  double volume;
} warpglass_candle;

typedef struct warpglass_chart_options {
  size_t size;
  int32_t width;      /* in CSS pixels: 1400 */
  int32_t height;     /* 600 */
  double ratio;       /* the picture's pixels to each of those: 1 */
  const char* theme;  /* "dark" or "light" */
  const char* format; /* "webp" or "png" */
  const char* title;
  const char* subtitle;

  /* Of candles. */
  const char* indicators; /* such as "sma:20,ema:50,bollinger:20:2,vwap" */
  double last;            /* shows so many of the newest; 0 is all */
  int32_t hides_volume;
  int32_t is_numbered;  /* labels the candles 0, 1, 2..., and not by their times */
  int32_t utc_offset_s; /* of the labels */

  /* Of plots and heat maps. A scale is "linear", "log", "bytes", "elapsed" (seconds) or "time" (seconds since 1970).
   * Candles take a y_scale of "log" too. */
  const char* x_scale;
  const char* x_label;
  const char* x_unit;
  const char* y_scale;
  const char* y_label;
  const char* y_unit;
} warpglass_chart_options;

/* Each thread keeps its buffers from one picture to the next. Candles are oldest first. */
WARPGLASS_API warpglass_status warpglass_chart_candles(const warpglass_candle* candles, size_t count,
                                                       const warpglass_chart_options* options,
                                                       warpglass_buffer* picture);

typedef struct warpglass_candle_list {
  const warpglass_candle* candles;
  size_t count;
  const char* title; /* null for that of the options */
} warpglass_candle_list;

/* Fills `count` pictures, on every core or on a GPU, or fails and fills none. `device` is "auto" (or null), "cpu" or
 * "cuda". */
WARPGLASS_API warpglass_status warpglass_chart_batch(const warpglass_candle_list* lists, size_t count,
                                                     const warpglass_chart_options* options, const char* device,
                                                     warpglass_buffer* pictures);

typedef struct warpglass_series {
  const char* name;
  const char* mark; /* "line" (or null), "area" or "points" */
  const double* x;  /* never falling, except for points; null for 0, 1, 2... */
  const double* y;
  size_t count;
} warpglass_series;

WARPGLASS_API warpglass_status warpglass_chart_plot(const warpglass_series* series, size_t count,
                                                    const warpglass_chart_options* options, warpglass_buffer* picture);

/* Row after row, from the bottom. `extent` holds the left, right, bottom and top edges, or is null for the cells'
 * numbers. `unit` is that of the values. */
WARPGLASS_API warpglass_status warpglass_chart_heat_map(const float* values, size_t rows, size_t columns,
                                                        const double* extent, const char* unit,
                                                        const warpglass_chart_options* options,
                                                        warpglass_buffer* picture);

/* A live chart holds the newest 100,000 candles, and is drawn for each of its viewers on a thread of theirs. No change
 * waits for a frame. */
typedef struct warpglass_live_chart warpglass_live_chart;

/* With an interval of 0, a candle is as long as the shortest step between the newest, or else a minute. */
WARPGLASS_API warpglass_status warpglass_live_chart_create(const warpglass_chart_options* options, int64_t interval_ns,
                                                           warpglass_live_chart** chart);
/* A server that shows it goes on showing it. */
WARPGLASS_API void warpglass_live_chart_free(warpglass_live_chart* chart);

WARPGLASS_API warpglass_status warpglass_live_chart_set_candles(warpglass_live_chart* chart,
                                                                const warpglass_candle* candles, size_t count);
/* A trade goes into the candle that holds its time, or starts one. With a null time, it goes into the last candle. */
WARPGLASS_API warpglass_status warpglass_live_chart_update_price(warpglass_live_chart* chart, double price,
                                                                 const int64_t* time_ns, double volume);
WARPGLASS_API warpglass_status warpglass_live_chart_set_title(warpglass_live_chart* chart, const char* title,
                                                              const char* subtitle);
/* Puts a warning with this text on the chart. Null takes it off. */
WARPGLASS_API warpglass_status warpglass_live_chart_set_stale(warpglass_live_chart* chart, const char* why);
/* With the options that it was made with. */
WARPGLASS_API warpglass_status warpglass_live_chart_picture(const warpglass_live_chart* chart,
                                                            warpglass_buffer* picture);

/* Serves live charts, on a thread of its own, to whoever has its token. A forked child must not use or stop it. */
typedef struct warpglass_chart_server warpglass_chart_server;

typedef struct warpglass_chart_server_options {
  size_t size;
  const char* address;       /* "127.0.0.1" */
  int32_t port;              /* 0 takes a free one */
  const char* allowed_hosts; /* names that requests may come under, beside this host's, with commas between */
} warpglass_chart_server_options;

WARPGLASS_API warpglass_status warpglass_chart_server_start(const warpglass_chart_server_options* options,
                                                            warpglass_chart_server** server);
WARPGLASS_API void warpglass_chart_server_stop(warpglass_chart_server* server);
/* "http://127.0.0.1:PORT/?token=TOKEN". */
WARPGLASS_API warpglass_status warpglass_chart_server_address(const warpglass_chart_server* server,
                                                              warpglass_buffer* address);
/* Shows the chart under /NAME/, with the routes of docs/markets.md. A null chart is taken away. */
WARPGLASS_API warpglass_status warpglass_chart_server_set(warpglass_chart_server* server, const char* name,
                                                          const warpglass_live_chart* chart);
/* NOLINTEND */

#endif
