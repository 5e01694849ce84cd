/* How CPUID describes the PMU. It promises only what is simulated: no debug store, and no IBS. */
#include "sim/cpuid.h"
#include "sim/intel/chip.h"

enum { LEAF_FEATURES = 7, LEAF_PERFMON = 0xa, LEAF_CORE_TYPE = 0x1a, LEAF_LBR = 0x1c };
enum { LEAF_PERFMON_MASKS = 0x23 };

#define LEAF_EXTENDED UINT32_C(0x80000000)
#define LEAF_AMD_FEATURES UINT32_C(0x80000001)
#define LEAF_AMD_PERFMON UINT32_C(0x80000022)

#define CPUID_EDX_ARCH_LBR BIT(19)
#define CPUID_EAX_PERFMON_MASKS BIT(8)
#define CPUID_EDX_NO_ANY_THREAD BIT(15)
#define CPUID_ECX_IBS BIT(10)
#define CPUID_ECX_SIX_COUNTERS BIT(23)

static uint32_t highest_leaf(const struct intel *chip)
{
	if (chip->core.kind & AMD)
		return 1;
	if (has(chip, HAS_VERSION_6))
		return LEAF_PERFMON_MASKS;
	if (has(chip, HAS_ARCH_LBR))
		return LEAF_LBR;
	return chip->options.core_type ? LEAF_CORE_TYPE : LEAF_PERFMON;
}

static void describe_counters(const struct intel *chip, uint32_t registers[4])
{
	uint32_t version = 3U + has(chip, HAS_VERSION_4) + has(chip, HAS_ADAPTIVE_PEBS) +
			   has(chip, HAS_BLOCKS);
	uint32_t events = chip->core.metrics ? 8 : 7; /* the eighth architectural event is slots */
	uint32_t width = chip->core.width, fixed_in_a_row = lowest_bit(~chip->core.fixed & 0xffU);

	cpuid_answer(registers, events << 24 | width << 16 | chip->general << 8 | version, 0,
		     version >= 5 ? chip->core.fixed : 0, width << 5 | fixed_in_a_row);
	cpuid_feature(&registers[CPUID_EDX], CPUID_EDX_NO_ANY_THREAD, !has(chip, HAS_ANY_THREAD));
}

/* Subleaf 0 says that there are subleaves 0 and 1, the second unit mask and the eq bit. */
static void describe_masks(const struct intel *chip, uint32_t subleaf, uint32_t registers[4])
{
	if (!has(chip, HAS_VERSION_6) || subleaf > 1)
		cpuid_answer(registers, 0, 0, 0, 0);
	else if (subleaf)
		cpuid_answer(registers, (1U << chip->general) - 1, chip->core.fixed, 0, 0);
	else
		cpuid_answer(registers, 3, 3, 0, 0);
}

/* Depths of 8 to 32; all three filters; mispredicts, cycles and types; and who can log. */
static void describe_lbr(const struct intel *chip, uint32_t registers[4])
{
	uint32_t logging =
		chip->options.flags & P4PMU_INTEL_SIM_NO_LOGGING ? 0 : (1U << LOGGING_COUNTERS) - 1;

	if (has(chip, HAS_ARCH_LBR))
		cpuid_answer(registers, 0xf, 7, logging << 16 | 7, 0);
	else
		cpuid_answer(registers, 0, 0, 0, 0);
}

static void answer_as_intel(const struct intel *chip, uint32_t leaf, uint32_t subleaf,
			    uint32_t registers[4])
{
	if (leaf == LEAF_FEATURES && subleaf == 0) {
		registers[CPUID_EAX] = MAX(registers[CPUID_EAX], has(chip, HAS_VERSION_6));
		cpuid_feature(&registers[CPUID_EDX], CPUID_EDX_ARCH_LBR, has(chip, HAS_ARCH_LBR));
	} else if (leaf == LEAF_FEATURES && subleaf == 1) {
		cpuid_feature(&registers[CPUID_EAX], CPUID_EAX_PERFMON_MASKS,
			      has(chip, HAS_VERSION_6));
	} else if (leaf == LEAF_PERFMON) {
		describe_counters(chip, registers);
	} else if (leaf == LEAF_CORE_TYPE) {
		registers[CPUID_EAX] = chip->options.core_type;
	} else if (leaf == LEAF_LBR) {
		describe_lbr(chip, registers);
	} else if (leaf == LEAF_PERFMON_MASKS) {
		describe_masks(chip, subleaf, registers);
	}
}

static void answer_as_amd(const struct intel *chip, uint32_t leaf, uint32_t registers[4])
{
	bool version2 = has(chip, HAS_PERFMON_V2);

	if (leaf == LEAF_EXTENDED) {
		cpuid_vendor(registers, true, version2 ? LEAF_AMD_PERFMON : LEAF_AMD_FEATURES);
	} else if (leaf == LEAF_AMD_FEATURES) {
		cpuid_feature(&registers[CPUID_ECX], CPUID_ECX_SIX_COUNTERS, true);
		cpuid_feature(&registers[CPUID_ECX], CPUID_ECX_IBS, false);
	} else if (leaf == LEAF_AMD_PERFMON) {
		cpuid_answer(registers, version2, version2 ? chip->general : 0, 0, 0);
	} else if (leaf == LEAF_PERFMON) {
		cpuid_answer(registers, 0, 0, 0, 0);
	}
}

void p4pmu_intelsim_cpuid(const struct p4pmu_sim *sim, uint32_t leaf, uint32_t subleaf,
			  uint32_t registers[4])
{
	const struct intel *chip = (const struct intel *)sim;
	bool amd = chip->core.kind & AMD;

	if (leaf == 0) {
		cpuid_vendor(registers, amd, highest_leaf(chip));
	} else if (leaf == 1) {
		registers[CPUID_EAX] = cpuid_signature(chip->options.family, chip->options.model,
						       registers[CPUID_EAX] & 15);
		cpuid_feature(&registers[CPUID_ECX], CPUID_ECX_PERF_CAPABILITIES, !amd);
		cpuid_feature(&registers[CPUID_ECX], CPUID_ECX_DS64, false);
		cpuid_feature(&registers[CPUID_EDX], CPUID_EDX_DS, false);
	} else if (amd) {
		answer_as_amd(chip, leaf, registers);
	} else {
		answer_as_intel(chip, leaf, subleaf, registers);
	}
}
