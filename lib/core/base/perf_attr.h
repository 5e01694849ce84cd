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

#define ATTR_INHERIT BIT_FIELD(1, 1)
#define ATTR_PINNED BIT_FIELD(2, 1)
#define ATTR_EXCLUSIVE BIT_FIELD(3, 1)
#define ATTR_EXCLUDE_USER BIT_FIELD(4, 1)
#define ATTR_EXCLUDE_KERNEL BIT_FIELD(5, 1)
#define ATTR_EXCLUDE_HV BIT_FIELD(6, 1)
#define ATTR_EXCLUDE_IDLE BIT_FIELD(7, 1)
#define ATTR_FREQ BIT_FIELD(10, 1)
#define ATTR_PRECISE_IP BIT_FIELD(15, 2)
#define ATTR_SAMPLE_ID_ALL BIT_FIELD(18, 1)
#define ATTR_EXCLUDE_HOST BIT_FIELD(19, 1)
#define ATTR_EXCLUDE_GUEST BIT_FIELD(20, 1)
#define ATTR_EXCLUDE_CALLCHAIN_USER BIT_FIELD(22, 1)
#define ATTR_WRITE_BACKWARD BIT_FIELD(27, 1)
#define ATTR_AUX_OUTPUT BIT_FIELD(31, 1)

/* The general registers, which are what an unwinder needs, as <asm/perf_regs.h> numbers them. */
#if defined(__x86_64__)
#define GENERAL_REGISTERS (BITS(23, 16) | BITS(11, 0)) /* Linux refuses DS, ES, FS and GS */
#elif defined(__i386__)
#define GENERAL_REGISTERS BITS(11, 0)
#elif defined(__aarch64__)
#define GENERAL_REGISTERS BITS(32, 0)
#elif defined(__arm__)
#define GENERAL_REGISTERS BITS(15, 0)
#elif defined(__powerpc__)
#define GENERAL_REGISTERS BITS(42, 0)
#elif defined(__s390__)
#define GENERAL_REGISTERS BITS(33, 0)
#elif defined(__riscv) || defined(__loongarch__)
#define GENERAL_REGISTERS BITS(31, 0)
#else
#define GENERAL_REGISTERS 0 /* the caller must choose */
#endif

/* Bytes of the user's stack in a sample, as in perf. */
enum { DEFAULT_STACK_SIZE = 8192 };

#endif
