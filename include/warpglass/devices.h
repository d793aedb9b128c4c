/* This machine's devices: their sensors and health, changes in it, and the choice of one to work on. warpglass.h gives
 * the conventions. Text in the structs here is never null, and is "" when it is not known. */

#ifndef WARPGLASS_DEVICES_H
#define WARPGLASS_DEVICES_H

/* NOLINTBEGIN: this is C. */
#include "warpglass/warpglass.h"

typedef struct warpglass_reading {
  const char* name;   /* "power_watts"; docs/sensors.md lists them */
  const char* unit;   /* "W" */
  double value;       /* NaN when it is absent */
  const char* absent; /* why: "unsupported", "no-permission", "device-lost"...; "" when there is a value */
  int64_t age_ns;     /* of the value */
} warpglass_reading;

typedef struct warpglass_health_finding {
  const char* cause;  /* "xid-79"; docs/health.md lists them */
  const char* status; /* what it makes of the device */
  const char* summary;
  const char* action;
} warpglass_health_finding;

typedef struct warpglass_device {
  int32_t index;    /* as `warpglass devices` and nvidia-smi count, which is not always as CUDA does */
  const char* uuid; /* never "". NVIDIA's can go into CUDA_VISIBLE_DEVICES */
  const char* name;
  const char* vendor; /* "nvidia", "amd", "intel" or "other" */
  const char* kind;   /* "gpu", "mig-instance", "accelerator", "nvswitch" or "cpu" */
  const char* pci_address;
  const char* state;  /* "starting", "active", "asleep", "unreachable", "stale", "failing" or "lost" */
  const char* status; /* "healthy", "unknown", "warning", "critical", "error" or "offline" */
  double score;       /* from 0 to 1; NaN when the status is unknown */
  const warpglass_reading* const* readings; /* every sensor, absent or not */
  size_t reading_count;
  const warpglass_health_finding* const* findings; /* worst first */
  size_t finding_count;
  const char* json; /* all of this and more, as one of the "devices" of `warpglass health --json` */
} warpglass_device;

/* A snapshot. It never changes, and outlives its monitor. */
typedef struct warpglass_machine {
  const char* status; /* the worst */
  const warpglass_device* const* devices;
  size_t device_count;
  const char* const* notices; /* what could not be looked at, and the fix */
  size_t notice_count;
} warpglass_machine;

WARPGLASS_API void warpglass_machine_free(warpglass_machine* machine);
/* The document of `warpglass health --json`. */
WARPGLASS_API warpglass_status warpglass_machine_json(const warpglass_machine* machine, warpglass_buffer* json);

/* Monitors */

/* Reads every device on threads of its own, and remembers enough to judge rates and lasting conditions. It does not
 * start CUDA. In a forked child, calls on it and on its subscriptions fail or do nothing. */
typedef struct warpglass_monitor warpglass_monitor;

typedef struct warpglass_monitor_options {
  size_t size;
  int64_t period_ns; /* of the fastest sensors, and of the look for changes: 100 ms, which is also the least */
} warpglass_monitor_options;

/* Returns when every device has been read, or after 10 s with a notice of the driver that did not answer. */
WARPGLASS_API warpglass_status warpglass_monitor_start(const warpglass_monitor_options* options,
                                                       warpglass_monitor** monitor);
/* Ends its subscriptions as warpglass_subscription_free would, though each must still be freed. */
WARPGLASS_API void warpglass_monitor_stop(warpglass_monitor* monitor);
/* The latest readings. It never waits for a driver. */
WARPGLASS_API warpglass_status warpglass_monitor_snapshot(warpglass_monitor* monitor, warpglass_machine** machine);

/* Changes */

/* Told when a device's state, status or findings have changed. `before` is null for a device that is new, and `after`
 * for one that is gone; both last only for the call. A monitor makes one call at a time, on a thread of its own. The
 * callback may call any function here, and must not throw. */
typedef void (*warpglass_change_callback)(void* context, const warpglass_device* before, const warpglass_device* after);

typedef struct warpglass_subscription warpglass_subscription;

WARPGLASS_API warpglass_status warpglass_monitor_subscribe(warpglass_monitor* monitor,
                                                           warpglass_change_callback callback, void* context,
                                                           warpglass_subscription** subscription);
/* The callback is never called after this. It waits for a call that is under way, unless it is made from within one. */
WARPGLASS_API void warpglass_subscription_free(warpglass_subscription* subscription);

/* Picking */

typedef struct warpglass_pick_options {
  size_t size;
  const char* vendor;       /* "nvidia", "amd" or "intel". By default NVIDIA or, on a machine without its GPUs, AMD */
  int64_t least_free_bytes; /* a GPU whose free memory is not known is then passed over */
} warpglass_pick_options;

/* Fills `devices` with `count` of the machine's GPUs, the best first: by health, load and then free memory. When too
 * few fit, it is WARPGLASS_UNAVAILABLE, and the error says what is wrong with each of the others.
 *
 * Only those that CUDA_VISIBLE_DEVICES allows are taken. Where that holds numbers, the GPUs differ and
 * CUDA_DEVICE_ORDER is not PCI_BUS_ID, only CUDA knows which are meant, and it is started to ask. */
WARPGLASS_API warpglass_status warpglass_machine_pick(const warpglass_machine* machine,
                                                      const warpglass_pick_options* options,
                                                      const warpglass_device** devices, size_t count);

/* The number that cudaSetDevice takes for a device in this process. It starts CUDA, without a context: after that, a
 * change of CUDA_VISIBLE_DEVICES has no effect, and a forked child cannot use CUDA. */
WARPGLASS_API warpglass_status warpglass_cuda_ordinal(const char* uuid, int32_t* ordinal);
/* NOLINTEND */

#endif
