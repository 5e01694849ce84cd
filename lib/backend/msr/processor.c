/* Whether the msr backend may program a CPU, and as which machine. */
#include "backend/msr/msr.h"
#include "backend/quirks/quirks.h"
#include "pmu/models.h"

enum { EAX, EBX, ECX, EDX };
enum { LEAF_FEATURES = 7, LEAF_COUNTERS = 0xa };

static uint32_t cpuid(const struct os *os, uint32_t leaf, unsigned which)
{
	uint32_t registers[4];

	os->cpuid(os, leaf, registers);
	return registers[which];
}

/* What the tables take for granted, and the model's number alone does not prove. */
static int check_intel_core(const struct os *os, const struct core_kind *kind,
			    struct p4pmu_error *why)
{
	const struct p4pmu_pmu *pmu = kind->machine.pmu;
	unsigned width = cpuid(os, LEAF_COUNTERS, EAX) >> 16 & 0xff;

	if (width && width != pmu->width)
		return FAIL(
			why, P4PMU_E_UNSUPPORTED,
			"this processor's counters have %u bits, not the %u of %s, so a wrap would "
			"be miscounted; use the perf backend",
			width, pmu->width, pmu->name);
	if (model_of(pmu)->processors.core_type && !kind->lists_cpus && p4pmu_host_is_hybrid(os))
		return FAIL(
			why, P4PMU_E_UNSUPPORTED,
			"this processor has several kinds of core, and Linux does not say which "
			"CPU is of which; mount sysfs, and boot a kernel that has perf events");
	return 0;
}

static int check_kind(const struct os *os, const struct core_kind *kind, struct p4pmu_error *why)
{
	const struct p4pmu_pmu *pmu = kind->machine.pmu;

	if (p4pmu_model_vendor(pmu) == VENDOR_ARM)
		return FAIL(
			why, P4PMU_E_UNSUPPORTED,
			"Arm has no msr device, and only Linux can program its counters; use the "
			"perf backend");
	if (!p4pmu_quirks(&kind->machine)->has_msr_device)
		return FAIL(why, P4PMU_E_UNSUPPORTED,
			    "the msr backend writes only to x86 processors that it has tables for; "
			    "use the perf or the mock backend");
	return p4pmu_model_vendor(pmu) == VENDOR_INTEL && is_advisory(pmu)
		       ? check_intel_core(os, kind, why)
		       : 0;
}

int p4pmu_msr_find_kind(const struct os *os, const struct core_kinds *kinds, int cpu,
			const struct core_kind **kind, struct p4pmu_error *why)
{
	for (*kind = kinds->kind; *kind < kinds->kind + kinds->count; ++*kind)
		if (kind_covers(*kind, cpu))
			return check_kind(os, *kind, why);
	return FAIL(
		why, P4PMU_E_NO_DEVICE,
		"Linux does not say which kind of core CPU %d is; see that it is online, or leave "
		"it out",
		cpu);
}

/* As a list such as "0-3,8". */
static void print_cpus(const struct cpus *cpus, struct text *text)
{
	for (int first = p4pmu_cpus_next(cpus, -1), last; first >= 0;
	     first = p4pmu_cpus_next(cpus, last)) {
		for (last = first; p4pmu_cpus_next(cpus, last) == last + 1;)
			last++;
		p4pmu_print(text, "%s%u", text->length ? "," : "", (unsigned)first);
		if (last > first)
			p4pmu_print(text, "-%u", (unsigned)last);
	}
}

static int refuse_other_kind(const struct core_kind *wanted, const struct core_kind *found, int cpu,
			     struct p4pmu_error *why)
{
	const char *other = found->machine.pmu->name;
	char cpus[64];
	struct text text = p4pmu_text(cpus, sizeof cpus);

	if (!wanted)
		return FAIL(
			why, P4PMU_E_UNSUPPORTED,
			"the msr backend needs the tables of this host's PMU; give it the machine "
			"%s, or none",
			other);
	print_cpus(&wanted->cpus, &text);
	return FAIL(why, P4PMU_E_UNSUPPORTED,
		    "CPU %d is a core of the kind %s, and the msr backend programs one kind at a "
		    "time; keep to CPUs %s for %s, or choose the PMU %s and its CPUs",
		    cpu, other, cpus, wanted->machine.pmu->name, other);
}

/* A name that only another kind of core has is parsed for that kind. */
static int check_events(const struct p4pmu_counters *counters, const struct core_kinds *kinds,
			struct p4pmu_error *why)
{
	for (size_t i = 0; i < counters->count; i++) {
		const struct event *event = const_event_of(&counters->events[i]);

		if (event->pmu == counters->machine.pmu || !p4pmu_kind_of_model(kinds, event->pmu))
			continue;
		p4pmu_error_set(
			why, P4PMU_E_UNSUPPORTED,
			"%s: it is an event of %s, and the msr backend programs one kind of core "
			"at a time; choose that PMU and its CPUs",
			p4pmu_short_name(event).text, event->pmu->name);
		p4pmu_error_event(why, (unsigned)i);
		return P4PMU_E_UNSUPPORTED;
	}
	return 0;
}

int p4pmu_msr_check_request(const struct p4pmu_counters *counters, struct p4pmu_error *why)
{
	const struct p4pmu_pmu *pmu = counters->machine.pmu;
	const struct core_kind *kind = NULL;
	struct core_kinds kinds;
	int status;

	p4pmu_host_find_kinds(counters->os, &kinds);
	FOR_EACH_CPU(cpu, &counters->scope.cpus) {
		if (kind && kind_covers(kind, cpu))
			continue;
		if ((status = p4pmu_msr_find_kind(counters->os, &kinds, cpu, &kind, why)))
			return status;
		if (kind->machine.pmu != pmu)
			return refuse_other_kind(p4pmu_kind_of_model(&kinds, pmu), kind, cpu, why);
	}
	return check_events(counters, &kinds, why);
}

/* Microcode for Skylake to Cascade Lake lends counter 3 to transactions, unless they all abort. */
uint64_t p4pmu_msr_unsafe_counters(const struct os *os, const struct p4pmu_pmu *pmu)
{
	enum { RTM_ALWAYS_ABORT = 1 << 11, TSX_FORCE_ABORT = 1 << 13 };

	if (!is_advisory(pmu) || p4pmu_model_vendor(pmu) != VENDOR_INTEL)
		return 0;
	return (cpuid(os, LEAF_FEATURES, EDX) & (RTM_ALWAYS_ABORT | TSX_FORCE_ABORT)) ==
			       TSX_FORCE_ABORT
		       ? BIT(3)
		       : 0;
}
