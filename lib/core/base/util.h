/* Bit fields, the mem* functions and structs that lead with their size. */
#ifndef P4PMU_CORE_BASE_UTIL_H
#define P4PMU_CORE_BASE_UTIL_H

#include <stdbool.h>

#include <p4pmu/error.h>

#if __STDC_HOSTED__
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
#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define NOINLINE __attribute__((noinline))
/* Seldom run, so compiled for size. */
#define COLD __attribute__((cold))
/* For a private struct that is laid over the caller's memory. */
#define MAY_ALIAS __attribute__((may_alias))

static inline unsigned lowest_bit(uint64_t bits)
{
	return (unsigned)__builtin_ctzll(bits);
}

static inline unsigned bit_count(uint64_t bits)
{
	return (unsigned)__builtin_popcountll(bits);
}

static inline uint64_t field_get(uint64_t word, uint64_t mask)
{
	return (word & mask) >> lowest_bit(mask);
}

static inline uint64_t field_set(uint64_t word, uint64_t mask, uint64_t value)
{
	return (word & ~mask) | (value << lowest_bit(mask) & mask);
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
