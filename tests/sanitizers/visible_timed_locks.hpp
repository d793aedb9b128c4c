#pragma once

// Clang 14's ThreadSanitizer does not know pthread_mutex_clocklock, and would report all that a timed mutex guards.

#include <version>

#undef _GLIBCXX_USE_PTHREAD_MUTEX_CLOCKLOCK
