/* Prints each device's health through the C interface, which is what Go, Rust and C# bind. */

#include <stdio.h>
#include <warpglass/devices.h>

int main(void) {
  warpglass_monitor* monitor = NULL;
  warpglass_machine* machine = NULL;
  warpglass_status status = warpglass_monitor_start(NULL, &monitor);
  if (status == WARPGLASS_OK) status = warpglass_monitor_snapshot(monitor, &machine);
  if (status != WARPGLASS_OK) fprintf(stderr, "error: %s\n", warpglass_last_error());

  for (size_t at = 0; machine != NULL && at < machine->device_count; ++at) {
    printf("%s is %s\n", machine->devices[at]->name, machine->devices[at]->status);
  }
  warpglass_machine_free(machine);
  warpglass_monitor_stop(monitor);
  return status;
}
