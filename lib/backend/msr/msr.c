/* The msr backend: the driver over /dev/cpu/N/msr.
 *
 * A stopped counter looks free, so users also lock bytes of one file for each core, the device of
 * its first CPU: byte 0 while they plan, then byte 1 + n for counter n and byte 65 + r for
 * resource r until they close. Every release must lock the same bytes. */
#include "backend/msr/msr.h"

#include <fcntl.h>
#include <stdio.h>

#include "backend/drivers.h"
#include "backend/quirks/quirks.h"
#include "core/family.h"

enum { PLANNING_BYTE = 0, FIRST_REGISTER_BYTE = 1, REGISTER_BYTES = 192 };
_Static_assert(offsetof(struct register_set, resources) == 8 &&
		       sizeof(struct register_set) * 8 == REGISTER_BYTES,
	       "bit n of a register set is lock byte 1 + n");

struct device {
	const struct os *os;
	int cpu, fd, lock_fd;
	int last_errno;
};

static int port_result(struct device *device, ssize_t done)
{
	if (done == sizeof(uint64_t))
		return 0;
	device->last_errno = done < 0 ? (int)-done : EIO;
	if (done == -EPERM)
		return P4PMU_E_LOCKDOWN;
	return done == -ENXIO ? P4PMU_E_NO_DEVICE : P4PMU_E_REGISTER;
}

static int port_read(void *context, uint32_t address, uint64_t *value)
{
	struct device *device = context;

	return port_result(
		device, device->os->pread(device->os, device->fd, value, sizeof *value, address));
}

static int port_write(void *context, uint32_t address, uint64_t value)
{
	struct device *device = context;

	return port_result(
		device, device->os->pwrite(device->os, device->fd, &value, sizeof value, address));
}

static uint64_t port_clock(void *context)
{
	const struct device *device = context;

	return device->os->clock(device->os);
}

static void explain(const void *context, int status, struct p4pmu_error *why)
{
	const struct device *device = context;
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
		return;
	if (status != P4PMU_E_CONFLICT)
		p4pmu_error_errno(why, device->last_errno);
	snprintf(subject, sizeof subject, "CPU %d", device->cpu);
	p4pmu_error_prepend(why, subject);
}

static void close_device(void *context)
{
	const struct device *device = context;

	if (device->lock_fd >= 0)
		device->os->close(device->os, device->lock_fd);
	if (device->fd >= 0)
		device->os->close(device->os, device->fd);
}

int p4pmu_msr_open_device(const struct os *os, const struct p4pmu_machine *machine, int cpu,
			  struct p4pmu_error *why)
{
	char path[32];
	int status;

	if (!p4pmu_quirks(machine)->has_msr_device)
		return FAIL(why, P4PMU_E_UNSUPPORTED,
			    "the msr backend writes only to x86 processors that it has tables for; "
			    "use the perf or the mock backend");
	snprintf(path, sizeof path, MSR_DEVICE, cpu);
	int fd = os->open(os, path, O_RDWR);
	if (fd >= 0)
		return fd;
	if (fd == -ENOENT || fd == -ENODEV || fd == -ENXIO)
		status = FAIL(why, P4PMU_E_NO_DEVICE,
			      "%s is not there; load its driver with `modprobe msr`, and see that "
			      "the CPU is online",
			      path);
	else if (fd == -EACCES || fd == -EPERM)
		status = FAIL(
			why, P4PMU_E_PERMISSION,
			"opening %s is denied %s; run as root, or give this user read and write "
			"permission in its mode, and the capability CAP_SYS_RAWIO",
			path, fd == -EACCES ? "by its mode" : "for want of CAP_SYS_RAWIO");
	else
		return p4pmu_fail_errno(why, -fd, "open the msr device");
	p4pmu_error_errno(why, -fd);
	return status;
}

/* These three return minus errno on failure. */
static int lock(const struct device *device, enum lock_action action, unsigned byte, unsigned count)
{
	return device->os->lock(device->os, device->lock_fd, action, byte, count);
}

static int find_locked(const struct device *device, struct p4pmu_registers *locked)
{
	int held = lock(device, LOCK_TEST, FIRST_REGISTER_BYTE, REGISTER_BYTES);
	bool any = held > 0;

	for (unsigned bit = 0; any && held >= 0 && bit < REGISTER_BYTES; bit++)
		if ((held = lock(device, LOCK_TEST, FIRST_REGISTER_BYTE + bit, 1)) > 0)
			locked->opaque[bit / 64] |= BIT(bit % 64);
	return MIN(held, 0);
}

static int lock_used(const struct device *device, const struct p4pmu_registers *used)
{
	int error = 0;

	for (unsigned bit = 0; !error && bit < REGISTER_BYTES; bit++)
		if (used->opaque[bit / 64] & BIT(bit % 64))
			error = lock(device, LOCK_TRY, FIRST_REGISTER_BYTE + bit, 1);
	return error ? error : lock(device, LOCK_RELEASE, PLANNING_BYTE, 1);
}

/* `threads` is a mask of those to count, and `thread` is the one that `cpu` is. */
static int open_driver(struct p4pmu_counters *counters, int cpu, int first_cpu, unsigned thread,
		       unsigned threads, struct p4pmu_error *why)
{
	struct device *device = p4pmu_drivers_add_device(counters, sizeof *device);
	struct p4pmu_port port = { sizeof port, thread, device, port_read, port_write, port_clock };
	const struct p4pmu_machine *machine = &counters->machine;
	const struct os *os = counters->os;
	struct p4pmu_registers busy, used;
	int status;

	if (!device)
		return p4pmu_fail_memory(why);
	*device = (struct device){ .os = os, .cpu = cpu, .lock_fd = -1 };
	if ((status = device->fd = p4pmu_msr_open_device(os, machine, cpu, why)) < 0 ||
	    (status = device->lock_fd = p4pmu_msr_open_device(os, machine, first_cpu, why)) < 0)
		return status;
	if ((status = lock(device, LOCK_WAIT, PLANNING_BYTE, 1)))
		return p4pmu_fail_errno(why, -status, "lock the core");
	if ((status = p4pmu_port_survey(machine, &port, &busy, why))) {
		explain(device, status, why);
		return status;
	}
	if ((status = find_locked(device, &busy)))
		return p4pmu_fail_errno(why, -status, "see who else uses the core");
	if ((status = p4pmu_drivers_open(counters, &port, threads, &busy, &used, why)))
		return status;
	status = lock_used(device, &used);
	return status ? p4pmu_fail_errno(why, -status, "lock the registers") : 0;
}

/* Siblings that share their counters get one driver, at the first of them in the scope. */
static int open_cpu(struct p4pmu_counters *counters, int cpu, struct p4pmu_error *why)
{
	unsigned index = 0, thread = 0, threads = 0;
	struct cpus siblings;

	if (!(counters->machine.pmu->traits & PMU_SHARED_COUNTERS))
		return open_driver(counters, cpu, cpu, 0, 0, why);
	p4pmu_cpus_siblings(counters->os, cpu, &siblings);
	FOR_EACH_CPU(sibling, &siblings) {
		if (sibling < cpu && cpus_has(&counters->scope.cpus, sibling))
			return 0;
		if (sibling == cpu)
			thread = index;
		/* Any thread past the second sets bit 2, which the planner refuses. */
		threads |= (unsigned)cpus_has(&counters->scope.cpus, sibling) << MIN(index, 2);
		index++;
	}
	return open_driver(counters, cpu, p4pmu_cpus_next(&siblings, -1), thread, threads, why);
}

int p4pmu_msr_open(struct p4pmu_counters *counters, struct p4pmu_error *why)
{
	static const struct device_kind msr = { .explain = explain, .close = close_device };
	const struct cpus *cpus = &counters->scope.cpus;
	int status = p4pmu_drivers_create(counters, &msr, p4pmu_cpus_count(cpus), why);

	FOR_EACH_CPU(cpu, cpus)
		status = status ? status : open_cpu(counters, cpu, why);
	return status;
}
