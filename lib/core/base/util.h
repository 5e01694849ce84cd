/* Bit fields, the mem* functions and structs that lead with their size. */
#ifndef P4PMU_CORE_BASE_UTIL_H
#define P4PMU_CORE_BASE_UTIL_H

#include <stdbool.h>

#include <p4pmu/error.h>

#if __STDC_HOSTED__ && !defined(__KERNEL__)
#include <string.h>
#else
void *memcpy(void *to, const void *from, size_t size);
void *memmove(void *to, const void *from, size_t size);
void *memset(void *to, int byte, size_t size);
void *memchr(const void *bytes, int byte, size_t size);
int memcmp(const void *a, const void *b, size_t size);
#endif

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define BIT(n) (UINT64_C(1) << (n))
/* Bits high down to low, both included. */
#define BITS(high, low) ((UINT64_MAX >> (63 - (high))) & (UINT64_MAX << (low)))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

#define BIG_ENDIAN_MACHINE (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)
/* The plain names of attributes may be a kernel's macros. */
#define PRINTF_LIKE(string, first) __attribute__((__format__(__printf__, string, first)))
#define ALWAYS_INLINE inline __attribute__((__always_inline__))
/* A build for size does without what serves speed alone. */
#ifdef __OPTIMIZE_SIZE__
#define BUILT_FOR_SPEED 0
#define HOT_INLINE inline
#else
#define BUILT_FOR_SPEED 1
#define HOT_INLINE ALWAYS_INLINE
#endif
#define NOINLINE __attribute__((__noinline__))
/* Seldom run, so compiled for size. */
#define COLD __attribute__((__cold__))
/* For a private struct that is laid over the caller's memory. */
#define MAY_ALIAS __attribute__((__may_alias__))

/* tools/amalgamate can leave out the model of Linux, and other spellings: those of other tools, and
 * suggestions for typos. What a false constant guards is not linked. */
#ifdef P4PMU_WITHOUT_LINUX_MODEL
#define WITH_LINUX_MODEL 0
#else
#define WITH_LINUX_MODEL 1
#endif
#ifdef P4PMU_WITHOUT_SPELLINGS
#define WITH_SPELLINGS 0
#else
#define WITH_SPELLINGS 1
#endif

/* A kernel lacks the compiler's support library, which would count bits, and on a 32-bit machine
 * find a bit in 64 or divide them. So use these functions, and never / or % on a uint64_t. */
#define HAS_64_BIT_WORDS (sizeof(size_t) >= sizeof(uint64_t))

static HOT_INLINE unsigned lowest_bit(uint64_t bits)
{
	if (HAS_64_BIT_WORDS)
		return (unsigned)__builtin_ctzll(bits);
	return (unsigned)((uint32_t)bits ? __builtin_ctz((uint32_t)bits)
					 : 32 + __builtin_ctz((uint32_t)(bits >> 32)));
}

unsigned p4pmu_bit_count(uint64_t bits) __attribute__((__const__));

static inline unsigned bit_count(uint64_t bits)
{
	return p4pmu_bit_count(bits);
}

uint64_t p4pmu_long_divide(uint64_t value, uint64_t over) __attribute__((__const__));

static inline uint64_t quotient_of(uint64_t value, uint64_t over)
{
	return HAS_64_BIT_WORDS ? value / over : p4pmu_long_divide(value, over);
}

static inline uint64_t remainder_of(uint64_t value, uint64_t over)
{
	return value - quotient_of(value, over) * over;
}

static inline uint64_t field_get(uint64_t word, uint64_t mask)
{
	return (word & mask) >> lowest_bit(mask);
}

static inline uint64_t field_set(uint64_t word, uint64_t mask, uint64_t value)
{
	return (word & ~mask) | (value << lowest_bit(mask) & mask);
}

/* Put the value's low bits where the mask has its bits, which need not be neighbours. */
static inline uint64_t spread_bits(uint64_t value, uint64_t mask)
{
	uint64_t bits = 0;

	for (; mask; mask &= mask - 1, value >>= 1)
		bits |= value & 1 ? mask & -mask : 0;
	return bits;
}

/* value * times / over without overflow on the way, rounded down; saturates. over is not 0. */
uint64_t p4pmu_mul_div(uint64_t value, uint64_t times, uint64_t over);

/* Copy a caller's size-led struct into ours, of `size` bytes. NULL gives all zero. */
int p4pmu_copy_in(void *ours, size_t size, const void *theirs, const char *name,
		  struct p4pmu_error *why);

/* Copy ours into a caller's size-led struct, which keeps its size; a longer tail is cleared. */
int p4pmu_copy_out(void *theirs, const void *ours, size_t size);

/* Check the memory that a caller gave for an opaque object. */
int p4pmu_check_memory(const void *memory, size_t size, size_t needed, struct p4pmu_error *why);

#endif
