#include "core/base/error.h"

/* Far above any real struct: a larger size is an uninitialised one, not a newer release's. */
enum { LARGEST_STRUCT = 4096 };

const char *p4pmu_version(void)
{
	return P4PMU_VERSION;
}

unsigned p4pmu_bit_count(uint64_t bits)
{
	/* Sum neighbours into fields of 2, 4 and 8 bits; the product then adds up the bytes. */
	bits -= bits >> 1 & UINT64_C(0x5555555555555555);
	bits = (bits & UINT64_C(0x3333333333333333)) + (bits >> 2 & UINT64_C(0x3333333333333333));
	bits = (bits + (bits >> 4)) & UINT64_C(0x0f0f0f0f0f0f0f0f);
	return (unsigned)(bits * UINT64_C(0x0101010101010101) >> 56);
}

uint64_t p4pmu_long_divide(uint64_t value, uint64_t over)
{
	uint64_t quotient = 0;

	if (!((value | over) >> 32))
		return (uint32_t)value / (uint32_t)over;
	if (value < over)
		return 0;
	/* Line the divisor up under the value's highest bit, and take it off wherever it fits. */
	int shift = __builtin_clzll(over) - __builtin_clzll(value);

	for (over <<= shift; shift >= 0; shift--, over >>= 1) {
		quotient = quotient * 2 + (value >= over);
		value -= value >= over ? over : 0;
	}
	return quotient;
}

uint64_t p4pmu_mul_div(uint64_t value, uint64_t times, uint64_t over)
{
	uint64_t product, quotient = 0, remainder = 0;

	if (!__builtin_mul_overflow(value, times, &product))
		return quotient_of(product, over);

	/* i386 has no 128-bit type. So multiply value % over by `times` bit by bit, keeping the
	 * product as a quotient and a remainder below `over`. */
	uint64_t part = remainder_of(value, over);
	for (int bit = 63; bit >= 0; bit--) {
		bool carry = remainder >= over - remainder;

		quotient = quotient * 2 + carry;
		remainder = remainder * 2 - (carry ? over : 0);
		if (times >> bit & 1) {
			carry = remainder >= over - part;
			quotient += carry;
			remainder += part - (carry ? over : 0);
		}
	}
	if (__builtin_mul_overflow(quotient_of(value, over), times, &product) ||
	    __builtin_add_overflow(product, quotient, &product))
		return UINT64_MAX;
	return product;
}

static uint32_t stated_size(const void *theirs)
{
	uint32_t size;

	memcpy(&size, theirs, sizeof size);
	return size >= sizeof size && size <= LARGEST_STRUCT ? size : 0;
}

int p4pmu_copy_in(void *ours, size_t size, const void *theirs, const char *name,
		  struct p4pmu_error *why)
{
	uint32_t known = (uint32_t)size, given = theirs ? stated_size(theirs) : 0;

	if (given != size)
		memset(ours, 0, size);
	if (theirs && !given)
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "struct %s has no valid size; set its size member to its sizeof", name);
	for (size_t i = size; i < given; i++)
		if (((const char *)theirs)[i])
			return FAIL(why, P4PMU_E_ARGUMENT,
				    "struct %s sets members that libp4pmu %s does not know; leave "
				    "them zero, or upgrade the library",
				    name, P4PMU_VERSION);
	if (given)
		memcpy(ours, theirs, MIN(size, given));
	memcpy(ours, &known, sizeof known);
	return 0;
}

int p4pmu_copy_out(void *theirs, const void *ours, size_t size)
{
	uint32_t given = theirs ? stated_size(theirs) : 0;

	if (!given)
		return P4PMU_E_ARGUMENT;
	memcpy(theirs, ours, MIN(size, given));
	if (given > size)
		memset((char *)theirs + size, 0, given - size);
	memcpy(theirs, &given, sizeof given);
	return 0;
}

int p4pmu_check_memory(const void *memory, size_t size, size_t needed, struct p4pmu_error *why)
{
	if (!memory || (uintptr_t)memory % _Alignof(uint64_t))
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "the memory is NULL or misaligned; align it as a uint64_t");
	if (size < needed)
		return FAIL(why, P4PMU_E_SPACE, "%zu bytes of memory are too few; give %zu", size,
			    needed);
	return 0;
}
