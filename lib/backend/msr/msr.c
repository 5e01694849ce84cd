/* The msr backend: the driver over /dev/cpu/N/msr.
 *
 * A stopped counter looks free, so users also lock bytes of one file for each core, the device of
 * its first CPU: byte 0 while they plan, then byte 1 + n for counter n and byte 65 + r for
 * resource r until they close. Every release must lock the same bytes. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>

#include "backend/drivers.h"
#include "core/family.h"

enum { PLANNING_BYTE = 0, FIRST_REGISTER_BYTE = 1, REGISTER_BYTES = 192 };
_Static_assert(offsetof(struct register_set, resources) == 8 &&
		       sizeof(struct register_set) * 8 == REGISTER_BYTES,
	       "bit n of a register set is lock byte 1 + n");

static int port_result(struct driven_unit *unit, ssize_t done)
{
	if (done == sizeof(uint64_t))
		return 0;
	unit->last_errno = done < 0 ? (int)-done : EIO;
	if (done == -EPERM)
		return P4PMU_E_LOCKDOWN;
	return done == -ENXIO ? P4PMU_E_NO_DEVICE : P4PMU_E_REGISTER;
}

static int port_read(void *context, uint32_t address, uint64_t *value)
{
	struct driven_unit *unit = context;

	return port_result(unit,
			   unit->os->pread(unit->os, unit->device, value, sizeof *value, address));
}

static int port_write(void *context, uint32_t address, uint64_t value)
{
	struct driven_unit *unit = context;

	return port_result(unit,
			   unit->os->pwrite(unit->os, unit->device, &value, sizeof value, address));
}

static uint64_t port_clock(void *context)
{
	const struct driven_unit *unit = context;

	return unit->os->clock(unit->os);
}

static int explain(const struct driven_unit *unit, int status, struct p4pmu_error *why)
{
	char subject[32];

	if (status == P4PMU_E_LOCKDOWN)
		p4pmu_error_set(
			why, status,
			"the kernel refuses register writes, because of lockdown or "
			"msr.allow_writes=off; turn Secure Boot's lockdown off, write on to "
			"/sys/module/msr/parameters/allow_writes, or use the perf backend");
	else if (status == P4PMU_E_NO_DEVICE)
		p4pmu_error_set(why, status, "it went offline; bring it back, or leave it out");
	else if (status == P4PMU_E_CONFLICT)
		p4pmu_error_append(why,
				   " (perf, the NMI watchdog and other msr users hold registers)");
	else if (status != P4PMU_E_REGISTER)
		return status;
	if (status != P4PMU_E_CONFLICT)
		p4pmu_error_errno(why, unit->last_errno);
	snprintf(subject, sizeof subject, "CPU %d", unit->cpu);
	p4pmu_error_prepend(why, subject);
	return status;
}

static int open_device(const struct os *os, int cpu, int *fd, struct p4pmu_error *why)
{
	char path[32];
	int status;

	snprintf(path, sizeof path, "/dev/cpu/%d/msr", cpu);
	if ((*fd = os->open(os, path, O_RDWR)) >= 0)
		return 0;
	if (*fd == -ENOENT || *fd == -ENODEV || *fd == -ENXIO)
		status = FAIL(
			why, P4PMU_E_NO_DEVICE,
			"%s is not there; load its driver with `modprobe msr`, and see that the "
			"CPU is online",
			path);
	else if (*fd == -EACCES || *fd == -EPERM)
		status = FAIL(
			why, P4PMU_E_PERMISSION,
			"opening %s is denied %s; run as root, or give this user read and write "
			"permission in its mode, and the capability CAP_SYS_RAWIO",
			path, *fd == -EACCES ? "by its mode" : "for want of CAP_SYS_RAWIO");
	else
		return p4pmu_fail_errno(why, -*fd, "open the msr device");
	p4pmu_error_errno(why, -*fd);
	return status;
}

static uint64_t *word_of(struct p4pmu_registers *set, unsigned byte)
{
	return &set->opaque[byte / 64];
}

static int find_locked(const struct driven_unit *unit, struct p4pmu_registers *locked)
{
	const struct os *os = unit->os;
	int held = os->lock(os, unit->lock, LOCK_TEST, FIRST_REGISTER_BYTE, REGISTER_BYTES);
	bool any = held > 0;

	for (unsigned byte = 0; any && held >= 0 && byte < REGISTER_BYTES; byte++)
		if ((held = os->lock(os, unit->lock, LOCK_TEST, FIRST_REGISTER_BYTE + byte, 1)) > 0)
			*word_of(locked, byte) |= BIT(byte % 64);
	return MIN(held, 0);
}

static int lock_used(const struct driven_unit *unit)
{
	struct p4pmu_plan_info info = { .size = sizeof info };
	const struct os *os = unit->os;
	int error = 0;

	p4pmu_plan_describe(p4pmu_driver_plan(unit->driver), &info);
	for (unsigned byte = 0; !error && byte < REGISTER_BYTES; byte++)
		if (*word_of(&info.used, byte) >> byte % 64 & 1)
			error = os->lock(os, unit->lock, LOCK_TRY, FIRST_REGISTER_BYTE + byte, 1);
	return error ? error : os->lock(os, unit->lock, LOCK_RELEASE, PLANNING_BYTE, 1);
}

/* Tell people of the counters that were planned around; the rest follows from those. */
static void note_avoided(struct p4pmu_counters *counters, const struct p4pmu_registers *busy)
{
	struct driven *driven = counters->state;

	((struct register_set *)&driven->avoided)->counters |=
		((const struct register_set *)busy)->counters;
}

/* `threads` is a mask of those to count, and `thread` is the one that `cpu` is. */
static int open_unit(struct p4pmu_counters *counters, int cpu, int first_cpu, unsigned thread,
		     unsigned threads, struct p4pmu_error *why)
{
	struct driven_unit *unit = p4pmu_driven_add(counters);
	struct p4pmu_port port = { sizeof port, thread, unit, port_read, port_write, port_clock };
	struct p4pmu_plan_options plan = counters->plan_options;
	struct p4pmu_registers busy;
	const struct os *os = counters->os;
	int status, error;

	unit->cpu = cpu;
	if ((status = open_device(os, cpu, &unit->device, why)) ||
	    (status = open_device(os, first_cpu, &unit->lock, why)))
		return status;
	if ((error = os->lock(os, unit->lock, LOCK_WAIT, PLANNING_BYTE, 1)))
		return p4pmu_fail_errno(why, -error, "lock the core");
	if ((status = p4pmu_port_survey(&counters->machine, &port, &busy, why)))
		return explain(unit, status, why);
	if ((error = find_locked(unit, &busy)))
		return p4pmu_fail_errno(why, -error, "see who else uses the core");
	note_avoided(counters, &busy);
	merge_registers((struct register_set *)&plan.reserved, (struct register_set *)&busy);
	plan.target = P4PMU_TARGET_CORE;
	plan.threads = threads;
	if ((status = p4pmu_driven_open(counters, unit, &port, &plan, why)))
		return status;
	return (error = lock_used(unit)) ? p4pmu_fail_errno(why, -error, "lock the registers") : 0;
}

/* Siblings that share their counters get one plan, made at the first of them in the scope. */
static int open_cpu(struct p4pmu_counters *counters, int cpu, struct p4pmu_error *why)
{
	unsigned index = 0, thread = 0, threads = 0;
	struct cpus siblings;

	if (!(counters->machine.pmu->traits & PMU_SHARED_COUNTERS))
		return open_unit(counters, cpu, cpu, 0, 0, why);
	p4pmu_cpus_siblings(counters->os, cpu, &siblings);
	FOR_EACH_CPU(sibling, &siblings) {
		if (sibling < cpu && cpus_has(&counters->scope.cpus, sibling))
			return 0;
		if (sibling == cpu)
			thread = index;
		threads |= (unsigned)cpus_has(&counters->scope.cpus, sibling) << MIN(index, 2);
		index++;
	}
	return open_unit(counters, cpu, p4pmu_cpus_next(&siblings, -1), thread, threads, why);
}

int p4pmu_msr_open(struct p4pmu_counters *counters, struct p4pmu_error *why)
{
	const struct p4pmu_pmu *pmu = counters->machine.pmu;
	int status;

	if (!pmu->family || pmu->traits & PMU_HYPERVISOR_LEVEL)
		return FAIL(
			why, P4PMU_E_UNSUPPORTED,
			"the msr backend writes only to a NetBurst, Knights Landing, Sierra Forest "
			"or Grand Ridge processor, and this is none of them; use the perf or the "
			"mock backend");
	if ((status = p4pmu_driven_create(counters, p4pmu_cpus_count(&counters->scope.cpus), why)))
		return status;
	((struct driven *)counters->state)->explain = explain;
	FOR_EACH_CPU(cpu, &counters->scope.cpus) {
		if ((status = open_cpu(counters, cpu, why)))
			return p4pmu_driven_fail(counters, status);
	}
	return 0;
}
