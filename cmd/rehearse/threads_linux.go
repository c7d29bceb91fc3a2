package main

// Where Go links the C library, that reserves 72 MiB of address space for each thread,
// which under `ulimit -v` leaves none for the heap. It must be told before the first starts.

/*
#define _GNU_SOURCE
#include <malloc.h>
#include <pthread.h>
#include <sys/resource.h>

__attribute__((constructor)) static void keep_threads_small(void) {
#ifdef __GLIBC__
	struct rlimit cap;
	pthread_attr_t small;
	if (getrlimit(RLIMIT_AS, &cap) != 0 || cap.rlim_cur == RLIM_INFINITY || pthread_attr_init(&small) != 0) {
		return;
	}
	mallopt(M_ARENA_MAX, 1);
	pthread_attr_setstacksize(&small, 1 << 20);
	pthread_setattr_default_np(&small);
	pthread_attr_destroy(&small);
#endif
}
*/
import "C"
