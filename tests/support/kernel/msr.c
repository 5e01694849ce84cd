/* The msr devices, over a simulator, and the locks on their bytes. */
#include "calls.h"

static struct fake_device *device_at(struct fake *fake, int fd)
{
	struct fake_device *device = descriptor_at(fake, fd)->device;

	if (!device)
		FAIL_TEST("descriptor %d is no msr device", fd);
	return device;
}

static ssize_t fake_pread(const struct os *os, int fd, void *value, size_t size, uint64_t address)
{
	const struct p4pmu_port *port = &device_at(fake_of(os), fd)->port;

	return port->read(port->context, (uint32_t)address, value) ? -EIO : (ssize_t)size;
}

static ssize_t fake_pwrite(const struct os *os, int fd, const void *value, size_t size,
			   uint64_t address)
{
	const struct p4pmu_port *port = &device_at(fake_of(os), fd)->port;

	if (fake_of(os)->write_error)
		return -fake_of(os)->write_error;
	if (port->write(port->context, (uint32_t)address, *(const uint64_t *)value))
		return -EIO;
	return (ssize_t)size;
}

static int fake_lock(const struct os *os, int fd, enum lock_action action, uint64_t start,
		     uint64_t length)
{
	struct fake *fake = fake_of(os);

	if (!descriptor_at(fake, fd)->device)
		return -ENOLCK;
	int *holders = device_at(fake, fd)->lock_holders;
	assert_true(start + length <= LOCK_BYTES);
	if (fails_now(fake))
		return -fake->fail_with;
	if (action == LOCK_TRY && fake->first_locked_byte == UINT64_MAX)
		fake->first_locked_byte = start;
	for (uint64_t i = start; i < start + length; i++) {
		if (holders[i] && holders[i] != fd) {
			if (action == LOCK_RELEASE)
				continue;
			/* The library looks before it takes a register's byte. */
			assert_true(action == LOCK_TEST || !start);
			return action == LOCK_TEST ? 1 : -EAGAIN;
		}
		if (action != LOCK_TEST)
			holders[i] = action == LOCK_RELEASE ? 0 : fd;
	}
	return 0;
}

void release_locks(struct fake_device *device, int fd)
{
	for (size_t i = 0; i < LOCK_BYTES; i++)
		if (device->lock_holders[i] == fd)
			device->lock_holders[i] = 0;
}

void script_msr(struct os *os)
{
	os->pread = fake_pread;
	os->pwrite = fake_pwrite;
	os->lock = fake_lock;
}

void fake_msr_devices(struct fake *fake, struct p4pmu_sim *sim)
{
	for (unsigned cpu = 0; cpu < LENGTH(fake->devices); cpu++) {
		struct fake_device *device = &fake->devices[cpu];
		char path[80];

		device->port.size = sizeof device->port;
		/* A simulator of one thread is CPU 0; the test gives CPU 1 a port of its own. */
		assert_true(!p4pmu_sim_port(sim, cpu, &device->port) || cpu);
		snprintf(path, sizeof path, "/dev/cpu/%u/msr", cpu);
		device->file = fake_file(fake, path, "");
		device->file->device = device;
		snprintf(path, sizeof path,
			 "/sys/devices/system/cpu/cpu%u/topology/thread_siblings_list", cpu);
		if (!p4pmu_sim_port(sim, 1, &(struct p4pmu_port){ .size = sizeof device->port }))
			fake_file(fake, path, "0-1\n");
	}
}
