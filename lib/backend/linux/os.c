/* The call table of the real system. No other file of the library makes a system call. */
#include "backend/linux/cpus.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#if defined(__i386__) || defined(__x86_64__)
#include <cpuid.h>
#define ON_X86 1
#else
#define ON_X86 0
#endif

#define UNUSED __attribute__((unused))

static long or_errno(long result)
{
	return result < 0 ? -errno : result;
}

static int real_open(const struct os *os UNUSED, const char *path, int flags)
{
	return (int)or_errno(TEMP_FAILURE_RETRY(open(path, flags | O_CLOEXEC, 0600)));
}

static int real_perf_open(const struct os *os UNUSED, const struct perf_event_attr *attr, int pid,
			  int cpu, int group)
{
	unsigned long flags = pid < -1 ? PERF_FLAG_PID_CGROUP : 0;

	pid = flags ? CGROUP_PID(pid) : pid;
	long fd = TEMP_FAILURE_RETRY(
		syscall(SYS_perf_event_open, attr, pid, cpu, group, flags | PERF_FLAG_FD_CLOEXEC));

	/* Linux 3.14 added the flag. */
	if (fd < 0 && errno == EINVAL) {
		fd = TEMP_FAILURE_RETRY(syscall(SYS_perf_event_open, attr, pid, cpu, group, flags));
		if (fd >= 0)
			fcntl((int)fd, F_SETFD, FD_CLOEXEC);
	}
	return (int)or_errno(fd);
}

static void real_close(const struct os *os UNUSED, int fd)
{
	close(fd);
}

static ssize_t real_read(const struct os *os UNUSED, int fd, void *buffer, size_t size)
{
	return read(fd, buffer, size);
}

static ssize_t real_pread(const struct os *os UNUSED, int fd, void *buffer, size_t size,
			  uint64_t offset)
{
	return or_errno(TEMP_FAILURE_RETRY(pread(fd, buffer, size, (off_t)offset)));
}

static ssize_t real_pwrite(const struct os *os UNUSED, int fd, const void *buffer, size_t size,
			   uint64_t offset)
{
	return or_errno(TEMP_FAILURE_RETRY(pwrite(fd, buffer, size, (off_t)offset)));
}

static int real_ioctl(const struct os *os UNUSED, int fd, unsigned long request,
		      unsigned long argument)
{
	return (int)or_errno(ioctl(fd, request, argument));
}

static int real_signal_thread(const struct os *os UNUSED, int fd, int tid, int signal)
{
	const struct f_owner_ex owner = { F_OWNER_TID, tid ? tid : (pid_t)syscall(SYS_gettid) };

	if (fcntl(fd, F_SETOWN_EX, &owner) < 0 || fcntl(fd, F_SETSIG, signal) < 0)
		return -errno;
	return (int)or_errno(fcntl(fd, F_SETFL, O_ASYNC));
}

static int real_lock(const struct os *os UNUSED, int fd, enum lock_action action, uint64_t start,
		     uint64_t length)
{
	static const int commands[] = {
		[LOCK_TRY] = F_OFD_SETLK, [LOCK_TEST] = F_OFD_GETLK, [LOCK_RELEASE] = F_OFD_SETLK
	};
	struct flock range = { .l_type = action == LOCK_RELEASE ? F_UNLCK : F_WRLCK,
			       .l_whence = SEEK_SET,
			       .l_start = (off_t)start,
			       .l_len = (off_t)length };

	if (TEMP_FAILURE_RETRY(fcntl(fd, commands[action], &range)) < 0)
		return -errno;
	return action == LOCK_TEST && range.l_type != F_UNLCK;
}

static int real_map(const struct os *os UNUSED, int fd, size_t size, bool writable, void **memory)
{
	void *mapped = mmap(NULL, size, PROT_READ | (writable ? PROT_WRITE : 0), MAP_SHARED, fd, 0);

	if (mapped == MAP_FAILED)
		return -errno;
	*memory = mapped;
	return 0;
}

static void real_unmap(const struct os *os UNUSED, void *memory, size_t size)
{
	munmap(memory, size);
}

static int real_map_wiped_on_fork(const struct os *os, size_t size, void **memory)
{
	*memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (*memory == MAP_FAILED)
		return -errno;
	int status = (int)or_errno(madvise(*memory, size, MADV_WIPEONFORK));
	if (status)
		real_unmap(os, *memory, size);
	return status;
}

static int real_poll_create(const struct os *os UNUSED)
{
	return (int)or_errno(epoll_create1(EPOLL_CLOEXEC));
}

static int real_poll_watch(const struct os *os UNUSED, int set, int fd, bool watched)
{
	struct epoll_event input = { .events = EPOLLIN, .data.fd = fd };

	return (int)or_errno(epoll_ctl(set, watched ? EPOLL_CTL_ADD : EPOLL_CTL_DEL, fd, &input));
}

static int real_poll_ready(const struct os *os UNUSED, int set, struct epoll_event *ready,
			   int capacity)
{
	return (int)or_errno(TEMP_FAILURE_RETRY(epoll_wait(set, ready, capacity, 0)));
}

static int real_list(const struct os *os UNUSED, const char *path,
		     int (*visit)(void *context, const char *name), void *context)
{
	struct dirent **entries;
	int count = scandir(path, &entries, NULL, alphasort), result = 0;

	if (count < 0)
		return -errno;
	for (int i = 0; i < count; i++) {
		if (!result && entries[i]->d_name[0] != '.')
			result = visit(context, entries[i]->d_name);
		free(entries[i]);
	}
	free(entries);
	return result;
}

static int real_process_id(const struct os *os UNUSED)
{
	return getpid();
}

static uint64_t real_capabilities(const struct os *os UNUSED)
{
	struct __user_cap_header_struct self = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct halves[_LINUX_CAPABILITY_U32S_3] = { { 0 } };

	syscall(SYS_capget, &self, halves);
	return (uint64_t)halves[1].effective << 32 | halves[0].effective;
}

static int real_get_affinity(const struct os *os UNUSED, struct cpus *cpus)
{
	return (int)or_errno(sched_getaffinity(0, sizeof *cpus, (cpu_set_t *)cpus));
}

static int real_set_affinity(const struct os *os UNUSED, const struct cpus *cpus)
{
	return (int)or_errno(sched_setaffinity(0, sizeof *cpus, (const cpu_set_t *)cpus));
}

static uint64_t real_clock(const struct os *os UNUSED)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void real_sleep(const struct os *os UNUSED, long ns)
{
	nanosleep(&(struct timespec){ .tv_nsec = ns }, NULL);
}

static void real_cpuid(const struct os *os UNUSED, uint32_t leaf UNUSED, uint32_t registers[4])
{
	memset(registers, 0, 4 * sizeof *registers);
#if ON_X86
	/* In a virtual machine each CPUID traps, so do not ask whether the first two leaves exist.
	 */
	if (leaf <= 1 || leaf <= (uint32_t)__get_cpuid_max(leaf & 0x80000000, NULL))
		__cpuid_count(leaf, 0, registers[0], registers[1], registers[2], registers[3]);
#endif
}

static const char *real_platform(const struct os *os UNUSED)
{
	const char *name = (const char *)getauxval(AT_BASE_PLATFORM);

	return name ? name : "";
}

#if ON_X86
static uint64_t real_rdpmc(const struct os *os UNUSED, uint32_t counter)
{
	return __builtin_ia32_rdpmc((int)counter);
}

static uint64_t real_rdtsc(const struct os *os UNUSED)
{
	return __builtin_ia32_rdtsc();
}
#endif

const struct os *p4pmu_os(void)
{
	static const struct os real = {
		.open = real_open,
		.perf_open = real_perf_open,
		.close = real_close,
		.read = real_read,
		.pread = real_pread,
		.pwrite = real_pwrite,
		.ioctl = real_ioctl,
		.signal_thread = real_signal_thread,
		.lock = real_lock,
		.map = real_map,
		.map_wiped_on_fork = real_map_wiped_on_fork,
		.unmap = real_unmap,
		.poll_create = real_poll_create,
		.poll_watch = real_poll_watch,
		.poll_ready = real_poll_ready,
		.list = real_list,
		.process_id = real_process_id,
		.capabilities = real_capabilities,
		.get_affinity = real_get_affinity,
		.set_affinity = real_set_affinity,
		.clock = real_clock,
		.sleep = real_sleep,
		.cpuid = real_cpuid,
		.platform = real_platform,
#if ON_X86
		.rdpmc = real_rdpmc,
		.rdtsc = real_rdtsc,
#endif
	};

	return &real;
}
