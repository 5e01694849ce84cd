/* The start of struct perf_event_attr, which Linux never changes, without Linux's header. */
#ifndef P4PMU_CORE_BASE_PERF_ATTR_H
#define P4PMU_CORE_BASE_PERF_ATTR_H

#include "core/base/util.h"

struct perf_attr {
	uint32_t type, size;
	uint64_t config, sample_period, sample_type, read_format, flags;
	uint32_t wakeup_events, bp_type;
	uint64_t config1, config2, branch_sample_type;
};

enum { ATTR_CONFIG3_OFFSET = 128 };

/* The mask of a C bit-field in a 64-bit word, which a big-endian compiler fills from the top. */
#define BIT_FIELD(first, width)                                                                    \
	((BIT(width) - 1) << (BIG_ENDIAN_MACHINE ? 64 - (first) - (width) : (first)))

#define ATTR_EXCLUSIVE BIT_FIELD(3, 1)
#define ATTR_EXCLUDE_USER BIT_FIELD(4, 1)
#define ATTR_EXCLUDE_KERNEL BIT_FIELD(5, 1)
#define ATTR_EXCLUDE_HV BIT_FIELD(6, 1)
#define ATTR_EXCLUDE_IDLE BIT_FIELD(7, 1)
#define ATTR_FREQ BIT_FIELD(10, 1)
#define ATTR_PRECISE_IP BIT_FIELD(15, 2)
#define ATTR_SAMPLE_ID_ALL BIT_FIELD(18, 1)
#define ATTR_WRITE_BACKWARD BIT_FIELD(27, 1)

#endif
