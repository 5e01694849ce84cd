/* The msr backend: the driver over /dev/cpu/N/msr.
 *
 * A stopped counter looks free, so users also lock bytes of one file for each core, the device of
 * its first CPU: byte 0 while they plan, then byte 1 + n for counter n and byte 65 + r for
 * resource r until they close. Every release must lock the same bytes. */
#include "backend/msr/msr.h"

#include <fcntl.h>
#include <stdio.h>

#include "backend/drivers.h"
#include "core/driver/driver.h"

enum { PLANNING_BYTE = 0, FIRST_REGISTER_BYTE = 1, REGISTER_BYTES = 192 };
_Static_assert(offsetof(struct register_set, resources) == 8 &&
		       sizeof(struct register_set) * 8 == REGISTER_BYTES,
	       "bit n of a register set is lock byte 1 + n");

struct device {
	const struct os *os;
	int cpu, fd, lock_fd;
	int last_errno;
	bool has_abandoned_counters, avoids_unsafe_counter;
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
	struct text text = p4pmu_text(subject, sizeof subject);

	if (status == P4PMU_E_LOCKDOWN)
		p4pmu_error_set(
			why, status,
			"the kernel refuses register writes, because of lockdown or "
			"msr.allow_writes=off; turn Secure Boot's lockdown off, write on to "
			"/sys/module/msr/parameters/allow_writes, or use the perf backend");
	else if (status == P4PMU_E_NO_DEVICE)
		p4pmu_error_set(why, status, "it went offline; bring it back, or leave it out");
	else if (status == P4PMU_E_CONFLICT && device->has_abandoned_counters)
		p4pmu_error_append(why,
				   " (an msr user that was killed left counters running, which "
				   "p4pmu_host_reset() clears)");
	else if (status == P4PMU_E_CONFLICT && device->avoids_unsafe_counter)
		p4pmu_error_append(why, " (TSX can corrupt counter 3 here, and perf, the NMI "
					"watchdog and other msr users hold registers)");
	else if (status == P4PMU_E_CONFLICT)
		p4pmu_error_append(why,
				   " (perf, the NMI watchdog and other msr users hold registers)");
	else if (status != P4PMU_E_REGISTER)
		return;
	if (status != P4PMU_E_CONFLICT)
		p4pmu_error_errno(why, device->last_errno);
	p4pmu_print(&text, "CPU %u", (unsigned)device->cpu);
	p4pmu_error_prepend(why, subject);
}

static bool has_abandoned_counters(const void *device)
{
	return ((const struct device *)device)->has_abandoned_counters;
}

static void close_device(void *context, bool in_child)
{
	const struct device *device = context;

	/* A forked child shares the open file, and would keep the locks alive. */
	if (device->lock_fd >= 0 && !in_child)
		device->os->lock(device->os, device->lock_fd, LOCK_RELEASE, PLANNING_BYTE,
				 FIRST_REGISTER_BYTE + REGISTER_BYTES);
	if (device->lock_fd >= 0)
		device->os->close(device->os, device->lock_fd);
	if (device->fd >= 0)
		device->os->close(device->os, device->fd);
}

int p4pmu_msr_open_device(const struct os *os, int cpu, struct p4pmu_error *why)
{
	char path[32];
	int status;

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

/* Planning takes milliseconds, but whoever holds the byte may have been stopped. */
static int lock_planning(const struct device *device, struct p4pmu_error *why)
{
	enum { PAUSE_NS = 2000000, MOST_PAUSES = 2500 };
	int status = lock(device, LOCK_TRY, PLANNING_BYTE, 1);

	for (int pauses = 0; status == -EAGAIN && pauses < MOST_PAUSES; pauses++) {
		device->os->sleep(device->os, PAUSE_NS);
		status = lock(device, LOCK_TRY, PLANNING_BYTE, 1);
	}
	if (status == -EAGAIN)
		return FAIL(why, P4PMU_E_BUSY,
			    "another msr user has been opening CPU %d for five seconds; if that "
			    "process is stopped, continue or end it",
			    device->cpu);
	if (status == -EINVAL)
		return FAIL(why, P4PMU_E_UNSUPPORTED,
			    "the msr backend needs Linux 3.15, for locks on open files; use the "
			    "perf backend");
	return status ? p4pmu_fail_errno(why, -status, "lock the core") : 0;
}

/* One set of counters: a CPU's, or a core's where its threads share them. */
struct site {
	int cpu, first_cpu;
	unsigned thread;  /* the one that `cpu` is */
	unsigned threads; /* a mask of those to count; 0 if they share nothing */
};

/* False if a sibling that comes earlier in `cpus` stands for this CPU. */
static bool find_site(const struct os *os, const struct p4pmu_machine *machine,
		      const struct cpus *cpus, int cpu, struct site *site)
{
	struct cpus siblings;
	unsigned index = 0;

	*site = (struct site){ .cpu = cpu, .first_cpu = cpu };
	if (!(machine->pmu->traits & PMU_SHARED_COUNTERS))
		return true;
	p4pmu_cpus_siblings(os, cpu, &siblings);
	site->first_cpu = p4pmu_cpus_next(&siblings, -1);
	FOR_EACH_CPU(sibling, &siblings) {
		if (sibling < cpu && cpus_has(cpus, sibling))
			return false;
		if (sibling == cpu)
			site->thread = index;
		/* Any thread past the second sets bit 2, which the planner refuses. */
		site->threads |= (unsigned)cpus_has(cpus, sibling) << MIN(index, 2);
		index++;
	}
	return true;
}

static struct p4pmu_port port_of(struct device *device, const struct site *site)
{
	return (struct p4pmu_port){
		sizeof(struct p4pmu_port), site->thread, device, port_read, port_write, port_clock
	};
}

/* The device must be closed after a failure too. */
static int open_site(const struct os *os, const struct site *site, bool to_write,
		     struct device *device, struct p4pmu_error *why)
{
	int status;

	*device = (struct device){ .os = os, .cpu = site->cpu, .lock_fd = -1 };
	if ((status = device->fd = p4pmu_msr_open_device(os, site->cpu, why)) < 0 ||
	    (status = device->lock_fd = p4pmu_msr_open_device(os, site->first_cpu, why)) < 0)
		return status;
	return to_write ? lock_planning(device, why) : 0;
}

struct users {
	struct p4pmu_registers busy;		  /* running or locked */
	uint64_t locked, interrupting, abandoned; /* masks of counters */
};

/* The locks come first, since a user who is closing restores before it unlocks. */
static int find_users(const struct p4pmu_machine *machine, const struct p4pmu_port *port,
		      struct users *users, struct p4pmu_error *why)
{
	struct register_set *busy = (struct register_set *)&users->busy;
	struct p4pmu_registers locked = { 0 };
	int status = find_locked(port->context, &locked);

	if (status)
		return p4pmu_fail_errno(why, -status, "see who else uses the core");
	status = p4pmu_port_survey(machine, port, &users->busy, why);
	users->interrupting = busy->counters;
	if (status ||
	    (status = p4pmu_port_find_interrupting(machine, &(struct checked_port){ *port, why },
						   &users->interrupting))) {
		explain(port->context, status, why);
		return status;
	}
	users->locked = ((struct register_set *)&locked)->counters &
			(machine->pmu->counters | machine->counters);
	users->abandoned = busy->counters & ~users->locked & ~users->interrupting;
	merge_registers(busy, (struct register_set *)&locked);
	return 0;
}

static int open_driver(struct p4pmu_counters *counters, const struct site *site, uint64_t unsafe,
		       struct p4pmu_error *why)
{
	struct device *device = p4pmu_drivers_add_device(counters, site->cpu, sizeof *device);
	struct p4pmu_port port = port_of(device, site);
	struct p4pmu_registers used;
	struct users users = { 0 };
	int status;

	if (!device)
		return p4pmu_fail_memory(why);
	if ((status = open_site(counters->os, site, true, device, why)) ||
	    (status = find_users(&counters->machine, &port, &users, why)))
		return status;
	((struct register_set *)&counters->plan_options.reserved)->counters |= unsafe;
	device->avoids_unsafe_counter = unsafe;
	device->has_abandoned_counters = users.abandoned;
	if ((status = p4pmu_drivers_open(counters, &port, site->threads, &users.busy, &used, why)))
		return status;
	status = lock_used(device, &used);
	return status ? p4pmu_fail_errno(why, -status, "lock the registers") : 0;
}

int p4pmu_msr_open(struct p4pmu_counters *counters, struct p4pmu_error *why)
{
	static const struct device_kind msr = { .explain = explain,
						.has_abandoned_counters = has_abandoned_counters,
						.close = close_device };
	const struct cpus *cpus = &counters->scope.cpus;
	struct site site;
	int status = p4pmu_msr_check_request(counters, why);

	if (status)
		return status;
	uint64_t unsafe = p4pmu_msr_unsafe_counters(counters->os, counters->machine.pmu);

	status = p4pmu_drivers_create(counters, &msr, p4pmu_cpus_count(cpus), why);
	FOR_EACH_CPU(cpu, cpus)
		if (!status && find_site(counters->os, &counters->machine, cpus, cpu, &site))
			status = open_driver(counters, &site, unsafe, why);
	return status;
}

static int sweep_site(const struct p4pmu_machine *machine, const struct p4pmu_port *port,
		      const struct sweep *sweep, struct p4pmu_error *why)
{
	const struct device *device = port->context;
	struct users users = { 0 };
	int status = find_users(machine, port, &users, why);

	for (uint64_t left = users.locked | users.interrupting | users.abandoned; left && !status;
	     left &= left - 1) {
		unsigned counter = lowest_bit(left);
		struct p4pmu_busy_counter found = {
			.name = machine->pmu->family->placement->counter_name(counter),
			.cpu = (uint32_t)device->cpu,
			.owner = users.locked & BIT(counter) ? P4PMU_OWNER_MSR : P4PMU_OWNER_NONE,
		};

		if (users.interrupting & BIT(counter))
			found.owner = P4PMU_OWNER_LINUX;
		found.cleared = sweep->clear == CLEAR_ALL || (sweep->clear == CLEAR_ABANDONED &&
							      found.owner == P4PMU_OWNER_NONE);
		if (found.cleared &&
		    (status = p4pmu_port_clear_counter(
			     machine, &(struct checked_port){ *port, why }, counter)))
			explain(device, status, why);
		else if (sweep->visit)
			sweep->visit(sweep->context, &found);
	}
	return status;
}

int p4pmu_msr_sweep(const struct os *os, const char *cpus, const struct sweep *sweep,
		    struct p4pmu_error *why)
{
	struct p4pmu_scope asked = { .size = sizeof asked, .kind = P4PMU_SCOPE_CPUS, .cpus = cpus };
	const struct core_kind *kind;
	struct core_kinds kinds;
	struct device device;
	struct scope scope;
	struct site site;
	int status = p4pmu_scope_import(os, &scope, &asked, why);

	if (status)
		return status;
	p4pmu_host_find_kinds(os, &kinds);
	FOR_EACH_CPU(cpu, &scope.cpus) {
		if (status || (status = p4pmu_msr_find_kind(os, &kinds, cpu, &kind, why)) ||
		    !find_site(os, &kind->machine, &scope.cpus, cpu, &site))
			continue;
		struct p4pmu_port port = port_of(&device, &site);
		status = open_site(os, &site, sweep->clear != CLEAR_NOTHING, &device, why);
		if (!status)
			status = sweep_site(&kind->machine, &port, sweep, why);
		close_device(&device, false);
	}
	return status;
}

int p4pmu_host_reset(const char *cpus, uint32_t flags,
		     void (*visit)(void *context, const struct p4pmu_busy_counter *counter),
		     void *context, struct p4pmu_error *why)
{
	struct sweep sweep = { flags & P4PMU_RESET_FORCE ? CLEAR_ALL : CLEAR_ABANDONED, visit,
			       context };

	if (flags & ~(uint32_t)P4PMU_RESET_FORCE)
		return FAIL(why, P4PMU_E_ARGUMENT, "a flag is unknown; see <p4pmu/reset.h>");
	return p4pmu_msr_sweep(p4pmu_os(), cpus, &sweep, why);
}
