/* A driver on the simulator of any x86 model, behind a port that counts faults and can hide
 * registers as a hypervisor does. */
#ifndef P4PMU_EVTSEL_DRIVER_TEST_H
#define P4PMU_EVTSEL_DRIVER_TEST_H

#include "pmu/evtsel/driver/facts.h"
#include "pmu/evtsel/evtsel_test.h"
#include "support/rig.h"

#define DRIVE(driver_flags, filter)                                                                \
	OPTIONS(driver, .flags = (driver_flags),                                                   \
		.plan = &OPTIONS(plan, .flags = P4PMU_PLAN_SPLIT, .branch_filter = (filter)))

enum { EVTSEL = 0x186, FIXED_CTRL = 0x38d, STATUS = 0x38e, GLOBAL_CTRL = 0x38f, DEBUGCTL = 0x1d9 };

#define AMD_SELECT(n) (0xc0010200 + 2 * (n))
#define AMD_COUNTER(n) (0xc0010201 + 2 * (n))
#define AMD_STATUS 0xc0000300
#define AMD_GLOBAL_CTRL 0xc0000301
#define AMD_MERGE 0xf004000ff

/* Addresses, both ends included. A list ends with zeros. */
struct range {
	uint32_t first, last;
};

static struct {
	struct p4pmu_port behind;
	const struct range *hidden;
	unsigned faults;
} gate;

static inline bool is_hidden(uint32_t address)
{
	for (const struct range *range = gate.hidden; range && range->first; range++)
		if (address >= range->first && address <= range->last)
			return true;
	return false;
}

static inline int gate_read(void *sim, uint32_t address, uint64_t *value)
{
	int status = is_hidden(address) ? P4PMU_E_REGISTER : gate.behind.read(sim, address, value);

	gate.faults += status != 0;
	return status;
}

static inline int gate_write(void *sim, uint32_t address, uint64_t value)
{
	int status = is_hidden(address) ? P4PMU_E_REGISTER : gate.behind.write(sim, address, value);

	gate.faults += status != 0;
	return status;
}

static inline void power_on_model(const char *name, uint32_t flags)
{
	const struct facts *facts = facts_of(name);
	const struct p4pmu_intel_sim_options chip =
		OPTIONS(intel_sim, .family = facts->family, .model = facts->model,
			.core_type = facts->core_type,
			.flags = flags & P4PMU_MACHINE_HT ? P4PMU_INTEL_SIM_SMT : 0);

	power_on_intel(p4pmu_pmu_find(name, NULL), chip);
	rig.machine.flags = flags;
	gate.behind = rig.port;
	gate.hidden = NULL;
	gate.faults = 0;
	rig.port.read = gate_read;
	rig.port.write = gate_write;
}

static inline void happen(uint32_t event, uint32_t rate, uint64_t cycles)
{
	const struct p4pmu_intel_activity activity = { 0, event, rate };

	assert_int_equal(p4pmu_intel_sim_advance(rig.sim, &activity, 1, cycles, 0), 0);
}

static inline void finish(void)
{
	assert_ok(p4pmu_driver_close(rig.driver, &rig.why), rig.why);
}

static inline struct string busy_registers(void)
{
	struct p4pmu_registers busy;
	struct string names = { "" };

	assert_ok(p4pmu_port_survey(&rig.machine, &rig.port, &busy, &rig.why), rig.why);
	p4pmu_registers_format(rig.machine.pmu, &busy, names.text, sizeof names.text);
	return names;
}

/* Every register but the contents of the branch stack; an absent one reads as 0. */
struct snapshot {
	uint64_t values[96];
};

static inline void take(struct snapshot *snapshot)
{
	static const struct range ranges[] = {
		{ 0xc1, 0xca },	    { EVTSEL, EVTSEL + 9 },
		{ 0x1a0, 0x1a7 },   { 0x1c8, 0x1c8 },
		{ 0x309, 0x30f },   { DEBUGCTL, DEBUGCTL },
		{ 0x3e0, 0x3e3 },   { FIXED_CTRL, GLOBAL_CTRL },
		{ 0x3f1, 0x3f7 },   { AMD_STATUS, AMD_GLOBAL_CTRL },
		{ 0x1328, 0x1329 }, { AMD_SELECT(0), AMD_COUNTER(5) },
		{ 0x14ce, 0x14cf },
	};
	struct p4pmu_port port = port_of(0);
	uint64_t *value = memset(snapshot, 0, sizeof *snapshot);

	for (size_t i = 0; i < LENGTH(ranges); i++) {
		for (uint32_t address = ranges[i].first; address <= ranges[i].last;
		     address++, value++) {
			port.read(port.context, address, value);
			if (address == STATUS) /* frozen by an interrupt that was never served */
				*value &= ~ONE(58);
		}
	}
}

static inline void assert_restored(const struct snapshot *before)
{
	struct snapshot after;

	take(&after);
	assert_memory_equal(&after, before, sizeof after);
}

/* Leave values that a stopped user might have, in the registers that the model has. */
static inline void litter(void)
{
	static const uint32_t addresses[] = { 0xc1,	      0xc2,	     0x1a6,
					      0x3f7,	      EVTSEL + 1,    AMD_COUNTER(0),
					      AMD_COUNTER(1), AMD_SELECT(1), AMD_SELECT(2) };

	for (size_t i = 0; i < LENGTH(addresses); i++)
		takes(addresses[i], 0x11);
	takes(0x4c1, 0x1280000034); /* only a full-width write can bring this back */
	takes(0x309, 0x5600000078);
	takes(DEBUGCTL, 1 << 14);
}

/* The open must be refused with these words, and write nothing. */
static inline void assert_refused(const char *list, const char *cause, const char *cure)
{
	struct p4pmu_access log[64];

	p4pmu_sim_log(rig.sim, log, LENGTH(log));
	assert_int_equal(try_open(list, DEFAULTS(driver)), P4PMU_E_UNSUPPORTED);
	assert_contains(rig.why.message, cause);
	assert_contains(rig.why.message, cure);
	assert_in_range(p4pmu_sim_access_count(rig.sim), 0, LENGTH(log));
	for (size_t i = 0; i < p4pmu_sim_access_count(rig.sim); i++)
		assert_int_equal(log[i].flags, 0);
	p4pmu_sim_log(rig.sim, NULL, 0);
}

/* Count 2000 of `event`, the first of `list`, with one overflow. Returns the first failure. */
static inline int sample_once(const char *list, uint32_t event)
{
	struct p4pmu_count count = { 0 };
	int status = try_open(list, DRIVE(P4PMU_DRIVER_INTERRUPTS, 0));

	if (status >= 0)
		status = p4pmu_driver_start(rig.driver, &rig.why);
	happen(event, 10, 200);
	if (status >= 0)
		status = p4pmu_driver_interrupt(rig.driver, NULL, &rig.why);
	if (status >= 0) {
		assert_int_equal(status, 1);
		status = p4pmu_driver_read(rig.driver, &count, 1, &rig.why);
	}
	assert_true(status < 0 || count.count == 2000);
	finish();
	return status;
}

/* Run a session with each of its accesses failing in turn: it succeeds or reports that failure, and
 * leaves nothing behind. */
static inline void fail_each_access(const char *model, int (*session)(void))
{
	uint64_t nth = 0, accesses;
	unsigned failures = 0;

	do {
		struct snapshot before;

		power_on_model(model, 0);
		litter();
		take(&before);
		p4pmu_sim_log(rig.sim, NULL, 0);
		p4pmu_sim_fail_access(rig.sim, ++nth);
		int status = session();
		accesses = p4pmu_sim_access_count(rig.sim);
		p4pmu_sim_fail_access(rig.sim, 0);
		assert_true(status >= 0 || status == P4PMU_E_REGISTER);
		failures += status < 0;
		assert_restored(&before);
	} while (nth <= accesses);
	assert_true(failures > accesses / 2 && failures > 30);
}

#endif
