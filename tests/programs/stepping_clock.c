// For LD_PRELOAD: the process's wall clock is an hour behind for as long as the file that CLOCK_IS_BEHIND names exists.

#define _GNU_SOURCE
#include <errno.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int clock_gettime(clockid_t clock, struct timespec* time) {
  if (syscall(SYS_clock_gettime, clock, time) != 0) return -1;
  const int earlier_error = errno;
  if (clock == CLOCK_REALTIME && access(getenv("CLOCK_IS_BEHIND"), F_OK) == 0) time->tv_sec -= 3600;
  errno = earlier_error;
  return 0;
}
