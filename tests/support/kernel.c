#include "kernel.h"

#include <errno.h>

enum { FILE_FD = 3, FIRST_EVENT_FD = 100 };

static struct fake *fake_of(const struct os *os)
{
	return (struct fake *)os;
}

static bool fails_now(struct fake *fake)
{
	return fake->fail_in && !--fake->fail_in;
}

static struct fake_event *event_at(struct fake *fake, int fd)
{
	assert_in_range(fd, FIRST_EVENT_FD, FIRST_EVENT_FD + fake->event_count - 1);
	assert_true(fake->events[fd - FIRST_EVENT_FD].open);
	return &fake->events[fd - FIRST_EVENT_FD];
}

/* What follows `folder` in `path`, or NULL. */
static const char *below(const char *path, const char *folder)
{
	size_t length = strlen(folder);

	while (length && folder[length - 1] == '/')
		length--;
	return !strncmp(path, folder, length) && path[length] == '/' ? path + length + 1 : NULL;
}

static int fake_open(const struct os *os, const char *path, int flags)
{
	struct fake *fake = fake_of(os);

	(void)flags;
	for (struct fake_file *file = fake->files; file < fake->files + fake->file_count; file++) {
		if (!file->text || (strcmp(file->path, path) != 0 && !below(file->path, path)))
			continue;
		if (file->error)
			return -file->error;
		fake->reading = file->text;
		fake->descriptors++;
		return FILE_FD;
	}
	return -ENOENT;
}

static int fake_list(const struct os *os, const char *path,
		     int (*visit)(void *context, const char *name), void *context)
{
	struct fake *fake = fake_of(os);
	char last[160] = "";

	for (int result = -ENOENT;;) {
		char next[160] = "", name[160];

		for (size_t i = 0; i < fake->file_count; i++) {
			const char *rest = below(fake->files[i].path, path);

			if (!rest || !fake->files[i].text)
				continue;
			snprintf(name, sizeof name, "%.*s", (int)strcspn(rest, "/"), rest);
			if (strcmp(name, last) > 0 && (!next[0] || strcmp(name, next) < 0))
				memcpy(next, name, sizeof next);
		}
		if (!next[0] || (result = visit(context, next)))
			return result;
		memcpy(last, next, sizeof last);
	}
}

static size_t members_of(const struct fake *fake, const struct fake_event *leader, uint64_t *values)
{
	size_t count = 0;

	for (size_t i = 0; i < fake->event_count; i++)
		if (fake->events[i].open && fake->events[i].leader == leader)
			values[count++] = fake->events[i].value;
	return count;
}

static int fake_perf_open(const struct os *os, const struct perf_event_attr *attr, int pid, int cpu,
			  int group)
{
	struct fake *fake = fake_of(os);
	struct fake_event *event = &fake->events[fake->event_count];
	uint64_t values[LENGTH(fake->events)];

	assert_true(fake->event_count < LENGTH(fake->events));
	*event = (struct fake_event){ .attr = *attr,
				      .pid = pid,
				      .cpu = cpu,
				      .ran_on = -1,
				      .leader = group < 0 ? event : event_at(fake, group),
				      .enabled = !attr->disabled };
	int error = fake->refuse ? fake->refuse(fake, event) : fake->refusal;
	if (fails_now(fake))
		error = fake->fail_with;
	if (fake->group_limit && members_of(fake, event->leader, values) == fake->group_limit)
		error = EINVAL;
	if (error)
		return -error;
	event->open = true;
	fake->descriptors++;
	return FIRST_EVENT_FD + (int)fake->event_count++;
}

static void fake_close_fd(const struct os *os, int fd)
{
	if (fd != FILE_FD)
		event_at(fake_of(os), fd)->open = false;
	fake_of(os)->descriptors--;
}

/* As perf_event_open(2) lays it out. */
static ssize_t read_event(struct fake *fake, const struct fake_event *event, void *buffer,
			  size_t size)
{
	uint64_t words[3 + LENGTH(fake->events)] = { event->value, event->enabled_ns,
						     event->running_ns };
	size_t length = 3;

	fake->reads++;
	if (fails_now(fake))
		return -fake->fail_with;
	if (fake->read_error)
		return -fake->read_error;
	assert_int_equal(event->attr.read_format & ~(uint64_t)PERF_FORMAT_GROUP,
			 PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING);
	if (event->attr.read_format & PERF_FORMAT_GROUP)
		length += words[0] = members_of(fake, event, words + 3);
	if (size < length * sizeof *words)
		return -ENOSPC;
	memcpy(buffer, words, length * sizeof *words);
	return (ssize_t)(length * sizeof *words);
}

static ssize_t as_libc(ssize_t result)
{
	if (result < 0)
		errno = (int)-result;
	return MAX(result, -1);
}

static ssize_t fake_read(const struct os *os, int fd, void *buffer, size_t size)
{
	struct fake *fake = fake_of(os);

	if (fd != FILE_FD)
		return as_libc(read_event(fake, event_at(fake, fd), buffer, size));
	size = strnlen(fake->reading, size);
	memcpy(buffer, fake->reading, size);
	fake->reading += size;
	return (ssize_t)size;
}

static int fake_ioctl(const struct os *os, int fd, unsigned long request, unsigned long argument)
{
	struct fake *fake = fake_of(os);
	struct fake_event *event = event_at(fake, fd);

	assert_true(request == PERF_EVENT_IOC_ENABLE || request == PERF_EVENT_IOC_DISABLE);
	assert_int_equal(argument, 0);
	if (fails_now(fake))
		return -fake->fail_with;
	event->enabled = request == PERF_EVENT_IOC_ENABLE;
	if (event->enabled && p4pmu_cpus_count(&fake->affinity) == 1)
		event->ran_on = p4pmu_cpus_next(&fake->affinity, -1);
	return 0;
}

static int fake_map(const struct os *os, int fd, size_t size, bool writable, void **memory)
{
	struct fake *fake = fake_of(os);
	struct perf_event_mmap_page *page = &event_at(fake, fd)->page;

	assert_true(size >= sizeof *page && !writable);
	if (fails_now(fake))
		return -fake->fail_with;
	page->cap_user_rdpmc = page->cap_user_time = fake->offers_rdpmc;
	*memory = page;
	fake->mappings++;
	return 0;
}

static void fake_unmap(const struct os *os, void *memory, size_t size)
{
	assert_true(memory && size);
	if (size < sizeof(struct perf_event_mmap_page))
		p4pmu_os()->unmap(os, memory, size);
	else
		fake_of(os)->mappings--;
}

static int fake_get_affinity(const struct os *os, struct cpus *cpus)
{
	*cpus = fake_of(os)->affinity;
	return fails_now(fake_of(os)) ? -fake_of(os)->fail_with : 0;
}

static int fake_set_affinity(const struct os *os, const struct cpus *cpus)
{
	if (!(cpus->words[0] & fake_of(os)->cpuset.words[0]))
		return -EINVAL;
	fake_of(os)->affinity = *cpus;
	return 0;
}

static void fake_cpuid(const struct os *os, uint32_t leaf, uint32_t registers[4])
{
	memcpy(registers, fake_of(os)->leaves[leaf], 4 * sizeof *registers);
	if (!leaf && fake_of(os)->intel) {
		registers[1] = 'G' | 'e' << 8 | 'n' << 16 | 'u' << 24;
		registers[3] = 'i' | 'n' << 8 | 'e' << 16 | 'I' << 24;
		registers[2] = 'n' | 't' << 8 | 'e' << 16 | 'l' << 24;
	}
}

static const char *fake_platform(const struct os *os)
{
	return fake_of(os)->platform;
}

static uint64_t fake_rdpmc(const struct os *os, uint32_t counter)
{
	fake_of(os)->rdpmcs++;
	return fake_of(os)->pmc + counter;
}

static uint64_t fake_rdtsc(const struct os *os)
{
	return fake_of(os)->tsc;
}

struct fake *fake_new(uint32_t signature)
{
	static struct fake fake;

	memset(&fake, 0, sizeof fake);
	fake.os = (struct os){ .open = fake_open,
			       .perf_open = fake_perf_open,
			       .close = fake_close_fd,
			       .read = fake_read,
			       .ioctl = fake_ioctl,
			       .map = fake_map,
			       .map_wiped_on_fork = p4pmu_os()->map_wiped_on_fork,
			       .sleep = p4pmu_os()->sleep,
			       .unmap = fake_unmap,
			       .list = fake_list,
			       .get_affinity = fake_get_affinity,
			       .set_affinity = fake_set_affinity,
			       .cpuid = fake_cpuid,
			       .platform = fake_platform,
			       .rdpmc = fake_rdpmc,
			       .rdtsc = fake_rdtsc };
	fake.intel = true;
	fake.leaves[1][0] = signature;
	fake.platform = "";
	fake.affinity.words[0] = fake.cpuset.words[0] = 3;
	fake.why = NEW_ERROR;
	fake_file(&fake, "/sys/devices/system/cpu/online", "0-1\n");
	fake_file(&fake, STATUS, "Name:\ttest\nCapEff:\t000001ffffffffff\nSeccomp:\t0\n");
	fake_file(&fake, PARANOID, "2\n");
	return &fake;
}

struct fake_file *fake_file(struct fake *fake, const char *path, const char *text)
{
	struct fake_file *file = fake->files;

	while (file < fake->files + fake->file_count && strcmp(file->path, path) != 0)
		file++;
	fake->file_count += file == fake->files + fake->file_count;
	assert_true(fake->file_count < LENGTH(fake->files));
	*file = (struct fake_file){ .text = text };
	snprintf(file->path, sizeof file->path, "%s", path);
	return file;
}

void fake_unprivileged(struct fake *fake, const char *paranoid)
{
	fake_file(fake, STATUS, "Name:\ttest\nCapEff:\t0000000000000000\nSeccomp:\t0\n");
	fake_file(fake, PARANOID, paranoid);
}

void fake_hybrid(struct fake *fake)
{
	fake_file(fake, SYSFS_PMUS "/cpu_core/type", "4\n");
	fake_file(fake, SYSFS_PMUS "/cpu_core/cpus", "0\n");
	fake_file(fake, SYSFS_PMUS "/cpu_atom/type", "10\n");
	fake_file(fake, SYSFS_PMUS "/cpu_atom/cpus", "1\n");
}

void fake_run(struct fake *fake, uint64_t ns, uint64_t count)
{
	for (struct fake_event *event = fake->events; event < fake->events + fake->event_count;
	     event++) {
		if (!event->enabled || !event->leader->enabled)
			continue;
		event->value += count;
		event->enabled_ns += ns;
		event->running_ns += ns;
	}
}

struct fake_event *fake_open_event(struct fake *fake, size_t index)
{
	for (size_t i = 0; i < fake->event_count; i++)
		if (fake->events[i].open && !index--)
			return &fake->events[i];
	FAIL_TEST("too few events are open");
}

int fake_parse(struct fake *fake, const char *text, struct p4pmu_event *events, size_t capacity)
{
	return p4pmu_host_parse_on(&fake->os, NULL, text, events, capacity, &fake->why);
}

int fake_try(struct fake *fake, struct p4pmu_counters **counters, const char *text,
	     struct p4pmu_counters_options options)
{
	struct p4pmu_event events[16];
	int count = fake_parse(fake, text, events, LENGTH(events));

	assert_ok(count, fake->why);
	options.size = sizeof options;
	return p4pmu_counters_open_on(&fake->os, counters, events, (size_t)count, &options,
				      &fake->why);
}

struct p4pmu_counters *fake_counters(struct fake *fake, const char *text,
				     struct p4pmu_counters_options options)
{
	struct p4pmu_counters *counters;

	assert_ok(fake_try(fake, &counters, text, options), fake->why);
	return counters;
}

void fake_close(struct fake *fake, struct p4pmu_counters *counters)
{
	assert_int_equal(p4pmu_counters_close(counters, NULL), 0);
	assert_int_equal(fake->descriptors, 0);
	assert_int_equal(fake->mappings, 0);
}

void fake_refuses(struct fake *fake, const char *text, struct p4pmu_counters_options options,
		  int code, const char *words)
{
	struct p4pmu_counters *counters;
	int status = fake_try(fake, &counters, text, options);

	assert_contains(fake->why.message, words);
	assert_int_equal(status, code);
	assert_int_equal(fake->why.code, code);
	assert_null(counters);
	fake_close(fake, NULL);
}

const char *notes_of(const struct p4pmu_counters *counters, const struct p4pmu_count *counts)
{
	static char text[4096];
	int length = p4pmu_counters_notes(counters, counts, text, sizeof text);

	assert_int_equal(length, strlen(text));
	return text;
}
