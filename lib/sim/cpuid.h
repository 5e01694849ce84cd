/* What the x86 simulators' answers to CPUID share. */
#ifndef P4PMU_SIM_CPUID_H
#define P4PMU_SIM_CPUID_H

#include "core/base/util.h"

enum { CPUID_EAX, CPUID_EBX, CPUID_ECX, CPUID_EDX };

/* Feature bits of leaf 1. */
#define CPUID_ECX_DS64 BIT(2)
#define CPUID_ECX_PERF_CAPABILITIES BIT(15)
#define CPUID_EDX_DS BIT(21)

static inline void cpuid_answer(uint32_t registers[4], uint32_t eax, uint32_t ebx, uint32_t ecx,
				uint32_t edx)
{
	registers[CPUID_EAX] = eax;
	registers[CPUID_EBX] = ebx;
	registers[CPUID_ECX] = ecx;
	registers[CPUID_EDX] = edx;
}

static inline void cpuid_feature(uint32_t *word, uint64_t bit, bool present)
{
	*word = (uint32_t)(present ? *word | bit : *word & ~bit);
}

/* Leaf 0: "AuthenticAMD" or "GenuineIntel", and leaves up to `highest` at least. */
static inline void cpuid_vendor(uint32_t registers[4], bool amd, uint32_t highest)
{
	highest = MAX(registers[CPUID_EAX], highest);
	if (amd)
		cpuid_answer(registers, highest, 0x68747541, 0x444d4163, 0x69746e65);
	else
		cpuid_answer(registers, highest, 0x756e6547, 0x6c65746e, 0x49656e69);
}

/* EAX of leaf 1, from the display family and model. */
static inline uint32_t cpuid_signature(uint32_t family, uint32_t model, uint32_t stepping)
{
	uint32_t base = MIN(family, 15);

	return (family - base) << 20 | (model >> 4) << 16 | base << 8 | (model & 15) << 4 |
	       stepping;
}

#endif
