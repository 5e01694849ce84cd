/* An exact number of page faults, at known addresses and in little memory. */
#ifndef P4PMU_TEST_FAULTS_H
#define P4PMU_TEST_FAULTS_H

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { FAULT_PAGES = 64 };

static inline size_t fault_area_size(void)
{
	return FAULT_PAGES * (size_t)sysconf(_SC_PAGESIZE);
}

static inline char *new_fault_area(void)
{
	char *area = mmap(NULL, fault_area_size(), PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (area == MAP_FAILED)
		abort();
	madvise(area, fault_area_size(), MADV_NOHUGEPAGE);
	return area;
}

/* Unchecked, since a sanitizer's own memory would fault too. */
static __attribute__((noinline, no_sanitize("address", "thread"))) void touch_pages(char *area,
										    size_t faults)
{
	size_t size = fault_area_size();

	for (size_t i = 0; i < faults; i++) {
		if (i % FAULT_PAGES == 0)
			madvise(area, size, MADV_DONTNEED);
		((volatile char *)area)[i % FAULT_PAGES * (size / FAULT_PAGES)] = 1;
	}
}

/* The same in an area of its own, so that threads and children can each call it. */
static inline void take_faults(size_t faults)
{
	char *area = new_fault_area();

	touch_pages(area, faults);
	munmap(area, fault_area_size());
}

/* For pthread_create(), given a pointer to the number. */
static inline void *take_faults_in_thread(void *faults)
{
	take_faults(*(const size_t *)faults);
	return NULL;
}

#endif
