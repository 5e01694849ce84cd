/* A workload with a known number of page faults. */
#ifndef P4PMU_TEST_TOUCH_H
#define P4PMU_TEST_TOUCH_H

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* One fault for each page. A sanitizer would add faults of its own, on its shadow memory. */
__attribute__((no_sanitize("address", "thread"))) static inline void touch_pages(size_t pages)
{
	size_t page = (size_t)getpagesize(), size = (pages + 1) * page;
	char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		abort();
	madvise(memory, size, MADV_NOHUGEPAGE);
	for (size_t i = 0; i < pages; i++)
		((volatile char *)memory)[i * page] = 1;
	munmap(memory, size);
}

/* The same for pthread_create(), given a pointer to the number. */
static inline void *touch_in_thread(void *pages)
{
	touch_pages(*(const size_t *)pages);
	return NULL;
}

#endif
