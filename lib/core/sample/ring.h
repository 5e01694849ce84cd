/* The private contents of struct p4pmu_ring. */
#ifndef P4PMU_CORE_SAMPLE_RING_H
#define P4PMU_CORE_SAMPLE_RING_H

#include "core/sample/record.h"

/* A record states its length in 16 bits. */
enum { LONGEST_RECORD = 65536 };

/* Positions only grow, and wrap with the machine's word as those of a 32-bit kernel do. */
typedef uintptr_t MAY_ALIAS ring_position;

struct p4pmu_ring {
	struct record_layout layout;
	const ring_position *shared_head;
	ring_position *shared_tail;
	const unsigned char *data;
	size_t size;	     /* of the data; a power of two */
	ring_position tail;  /* behind the last record handed out */
	record_word *joined; /* LONGEST_RECORD bytes, for a record that wraps */
};

/* Rings that are read in turn may share `joined`. */
int p4pmu_ring_init(struct p4pmu_ring *ring, const struct p4pmu_ring_source *source,
		    record_word *joined, struct p4pmu_error *why);

#endif
