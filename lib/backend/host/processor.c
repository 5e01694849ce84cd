/* Which model a kind of core is, and what it really has. Linux's view comes before CPUID's: a
 * hypervisor or a firmware can hide what CPUID promises. */
#include <p4pmu/intel.h>

#include "backend/host/kinds.h"
#include "pmu/models.h"

#define CPU_FOLDER "/sys/devices/system/cpu"

enum { EAX, EBX, ECX, EDX };

static enum vendor vendor_by_cpuid(const struct os *os)
{
	uint32_t leaf[4];

	os->cpuid(os, 0, leaf);
	const uint32_t words[] = { leaf[EBX], leaf[EDX], leaf[ECX] };
	char name[sizeof words + 1] = "";

	for (size_t i = 0; i < sizeof words; i++)
		name[i] = (char)(words[i / 4] >> i % 4 * 8);
	if (!strcmp(name, "GenuineIntel"))
		return VENDOR_INTEL;
	return !strcmp(name, "AuthenticAMD") ? VENDOR_AMD : VENDOR_OTHER;
}

/* CPUID tells only of the core that runs it, so the PMU's name stands in for leaf 0x1A. */
static uint32_t core_type_of(const struct core_kind *kind)
{
	enum { CORE = 0x40000000, ATOM = 0x20000000, CRESTMONT = ATOM | 2 };

	if (!strcmp(kind->name, "cpu_lowpower"))
		return CRESTMONT;
	return !strcmp(kind->name, "cpu_atom") ? ATOM : CORE;
}

bool p4pmu_host_is_hybrid(const struct os *os)
{
	enum { HYBRID = 1 << 15 };
	uint32_t leaf[4];

	os->cpuid(os, 7, leaf);
	return leaf[EDX] & HYBRID;
}

/* A kernel that is older than a hybrid processor has one PMU for all its cores. */
static bool serves_unlike_cores(const struct os *os, const struct core_kind *kind)
{
	return !strcmp(kind->name, "cpu") && p4pmu_host_is_hybrid(os);
}

static const struct p4pmu_pmu *find_x86_model(const struct os *os, const struct core_kind *kind,
					      enum vendor vendor, uint32_t signature)
{
	struct processor processor = {
		.vendor = vendor,
		.family = (signature >> 8 & 0xf) + (signature >> 20 & 0xff),
		.model = (signature >> 4 & 0xf) | (signature >> 12 & 0xf0),
		.stepping = signature & 0xf,
		.core_type = core_type_of(kind),
	};
	const struct p4pmu_pmu *pmu = p4pmu_model_of_processor(&processor);

	processor.model = UNKNOWN_MODEL;
	if (is_advisory(pmu) && model_of(pmu)->processors.core_type &&
	    serves_unlike_cores(os, kind))
		return p4pmu_model_of_processor(&processor);
	return pmu;
}

static uint32_t read_midr(const struct os *os, int cpu)
{
	return (uint32_t)p4pmu_read_number(os, 0, CPU_FOLDER "/cpu%d/regs/identification/midr_el1",
					   cpu);
}

static const struct p4pmu_pmu *find_other_model(const struct os *os, const struct core_kind *kind)
{
	const uint32_t part_bits = 0xff00fff0;
	struct cpus cpus = kind->cpus;
	int last = 0;

	if (!kind->lists_cpus)
		p4pmu_cpus_online(os, &cpus);
	FOR_EACH_CPU(cpu, &cpus)
		last = cpu;
	uint32_t midr = read_midr(os, MAX(p4pmu_cpus_next(&cpus, -1), 0));

	/* Apple's cores, for one, have a PMU that is not Arm's. */
	if (!midr || (*kind->name && !p4pmu_kind_has_file(os, kind, "events/cpu_cycles")))
		return p4pmu_model_of_processor(
			&(struct processor){ .platform = os->platform(os) });
	/* A device tree can give big and little cores one PMU. */
	bool alike = !((midr ^ read_midr(os, last)) & part_bits);

	return p4pmu_model_of_processor(&(struct processor){
		.vendor = VENDOR_ARM,
		.family = midr >> 24,
		.model = alike ? midr >> 4 & 0xfff : UNKNOWN_MODEL,
		.stepping = (midr >> 16 & 0xf0) | (midr & 0xf),
	});
}

static long long read_setting(const struct os *os, const struct core_kind *kind, const char *file)
{
	return p4pmu_read_number(os, -1, SYSFS_PMUS "/%s/%s", *kind->name ? kind->name : "cpu",
				 file);
}

static void find_branch_stack(const struct os *os, struct core_kind *kind)
{
	struct p4pmu_machine *machine = &kind->machine;
	long long depth = read_setting(os, kind, "caps/branches");
	uint32_t leaf[4];

	if (depth > 0) {
		long long logging = read_setting(os, kind, "caps/branch_counter_nr");

		machine->lbr_depth = (uint32_t)depth;
		machine->lbr_log_counters = logging > 0 && logging < 32 ? (1U << logging) - 1 : 0;
		machine->flags |= P4PMU_MACHINE_LBR_KNOWN;
		return;
	}
	os->cpuid(os, 0x1c, leaf);
	if (leaf[EAX] & 0xff)
		p4pmu_arch_lbr_enumerate(machine, leaf[EAX], leaf[ECX]);
}

/* Leaf 0xA has only what all kinds of core share, and leaves out the newest fixed counters. */
static uint64_t counters_by_cpuid(const struct os *os, const struct core_kind *kind, bool is_guest)
{
	uint64_t counters = p4pmu_model_counters(&kind->machine);
	uint32_t leaf[4];

	os->cpuid(os, 0xa, leaf);
	unsigned version = leaf[EAX] & 0xff, general = MIN(leaf[EAX] >> 8 & 0xff, MAX_GENERAL);
	uint64_t fixed =
		version < 2 ? 0 : (BIT(leaf[EDX] & 0x1f) - 1) | (version < 5 ? 0 : leaf[ECX]);

	if (!version || !general || kind->lists_cpus)
		return counters;
	if (is_guest)
		counters &= fixed << FIXED_BASE | ~FIXED_COUNTERS;
	return (counters & ~GENERAL_COUNTERS) | GENERAL(general);
}

static uint64_t intel_counters(const struct os *os, const struct core_kind *kind, bool is_guest)
{
	uint64_t counters = counters_by_cpuid(os, kind, is_guest);

	/* Counter 3 would abort every transaction. */
	if (!read_setting(os, kind, "allow_tsx_force_abort"))
		counters &= ~BIT(3);
	if (!(counters & METRIC_COUNTERS))
		return counters;
	if (!p4pmu_kind_has_file(os, kind, "events/slots"))
		counters &= ~FIXED(3);
	if (!(counters & FIXED(3)) || !p4pmu_kind_has_file(os, kind, "events/topdown-retiring"))
		return counters & ~METRIC_COUNTERS;
	if (!p4pmu_kind_has_file(os, kind, "events/topdown-heavy-ops"))
		counters &= METRICS(4) | ~METRIC_COUNTERS;
	return counters;
}

static uint64_t amd_counters(const struct os *os)
{
	enum { PERFMON_V2 = 1, SIX_COUNTERS = 1 << 23 };
	char features[4097];
	uint32_t leaf[4];

	os->cpuid(os, 0x80000022, leaf);
	if (leaf[EAX] & PERFMON_V2 && leaf[EBX] & 0xf)
		return GENERAL(leaf[EBX] & 0xf);
	os->cpuid(os, 0x80000001, leaf);
	if (leaf[ECX] & SIX_COUNTERS)
		return GENERAL(6);
	/* That bit is Linux's feature 0xd7. */
	p4pmu_read_file(os, features, sizeof features, CPU_FOLDER "/modalias");
	return strstr(features, ",00D7") ? GENERAL(6) : GENERAL(4);
}

static void correct_model(const struct os *os, struct core_kind *kind, bool is_guest)
{
	struct p4pmu_machine *machine = &kind->machine;
	bool is_intel = p4pmu_model_vendor(machine->pmu) == VENDOR_INTEL;
	uint64_t counters = is_intel ? intel_counters(os, kind, is_guest) : amd_counters(os);

	if (counters != p4pmu_model_counters(machine))
		machine->counters = counters;
	if (is_intel ? !read_setting(os, kind, "caps/max_precise")
		     : p4pmu_read_number(os, -1, SYSFS_PMUS "/ibs_op/type") < 0)
		machine->flags |= P4PMU_MACHINE_NO_PRECISE;
}

static bool runs_threads(const struct os *os, const struct core_kind *kind)
{
	struct cpus siblings;

	p4pmu_cpus_siblings(os, kind->lists_cpus ? p4pmu_cpus_next(&kind->cpus, -1) : 0, &siblings);
	return p4pmu_cpus_count(&siblings) > 1 ||
	       (!kind->lists_cpus && p4pmu_read_number(os, -1, CPU_FOLDER "/smt/active") > 0);
}

void p4pmu_host_identify(const struct os *os, struct core_kind *kind)
{
	enum vendor vendor = vendor_by_cpuid(os);
	uint32_t leaf[4];

	os->cpuid(os, 1, leaf);
	kind->machine = (struct p4pmu_machine){
		.size = sizeof kind->machine,
		.flags = runs_threads(os, kind) ? P4PMU_MACHINE_HT : 0,
		.pmu = vendor == VENDOR_OTHER ? find_other_model(os, kind)
					      : find_x86_model(os, kind, vendor, leaf[EAX]),
		.signature = leaf[EAX],
	};
	if (vendor == VENDOR_INTEL)
		find_branch_stack(os, kind);
	/* Without a PMU there is nothing to correct the model by. */
	if (vendor != VENDOR_OTHER && *kind->name && is_advisory(kind->machine.pmu))
		correct_model(os, kind, leaf[ECX] >> 31);
}
