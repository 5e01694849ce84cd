#include "scripted.h"

#include <errno.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "backend/host/host.h"

#define UNUSED __attribute__((unused))

enum { FILE_FD = 1 << 20 };

static struct script *script_of(const struct os *os)
{
	return (struct script *)os;
}

static bool fails_now(struct script *script)
{
	return ++script->calls == script->failing_call;
}

static struct opened *by_fd(struct script *script, int fd)
{
	for (size_t i = 0; i < script->count; i++)
		if (script->opened[i].fd == fd)
			return &script->opened[i];
	FAIL_TEST("descriptor %d is not open", fd);
}

static const char *file_text(const struct script *script, const char *path)
{
	if (!strcmp(path, "/sys/devices/system/cpu/online"))
		return "0-1\n";
	if (!strcmp(path, "/proc/thread-self/status"))
		return "Name:\ttest\nCapEff:\t000001ffffffffff\n";
	for (const char *const *file = script->files; file && *file; file += 2)
		if (!strncmp(path, file[0], strlen(file[0])) &&
		    !path[strlen(file[0]) + strspn(path + strlen(file[0]), "/")])
			return file[1];
	return NULL;
}

static int fake_open(const struct os *os, const char *path, int flags UNUSED)
{
	script_of(os)->open_file = file_text(script_of(os), path);
	return script_of(os)->open_file ? FILE_FD : -ENOENT;
}

static int fake_list(const struct os *os, const char *path,
		     int (*visit)(void *context, const char *name), void *context)
{
	const char *text = file_text(script_of(os), path);
	char names[128], *rest = names;
	int result = text ? 0 : -ENOENT;

	snprintf(names, sizeof names, "%s", text ? text : "");
	while (rest && !result)
		result = visit(context, strsep(&rest, " "));
	return result;
}

static int fake_perf_open(const struct os *os, const struct perf_event_attr *attr, int pid, int cpu,
			  int group)
{
	struct script *script = script_of(os);

	if (script->before_6_0 && (attr->read_format & FORMAT_LOST ||
				   (attr->inherit && attr->sample_type & PERF_SAMPLE_READ)))
		return -EINVAL;
	if (pid && pid == script->gone_thread)
		return -ESRCH;
	if (attr->sample_type && fails_now(script))
		return -EMFILE;
	assert_true(script->count < LENGTH(script->opened));
	/* A real descriptor, which the sampler can poll. */
	script->opened[script->count] = (struct opened){
		.attr = *attr,
		.fd = eventfd(0, EFD_CLOEXEC),
		.pid = pid,
		.cpu = cpu,
		.leader = group < 0 ? NULL : by_fd(script, group),
		.running_ns = 1,
	};
	return script->opened[script->count++].fd;
}

static void fake_close(const struct os *os, int fd)
{
	if (fd == FILE_FD)
		return;
	for (size_t i = 0; i < script_of(os)->count; i++)
		if (script_of(os)->opened[i].fd == fd)
			script_of(os)->opened[i].fd = -1;
	close(fd);
}

static ssize_t read_event(struct script *script, const struct opened *event, void *buffer,
			  size_t size)
{
	uint64_t words[64] = { event->count, 1, event->running_ns };
	bool group = event->attr.read_format & PERF_FORMAT_GROUP;
	const struct opened *leader = event->leader ? event->leader : event;
	size_t count = 3;

	if (fails_now(script))
		return script->calls % 2 ? -EIO : 8;
	for (const struct opened *at = script->opened; at < script->opened + script->count; at++) {
		if (group ? at != leader && at->leader != leader : at != event)
			continue;
		if (group)
			words[count++] = at->count;
		words[count++] = FIRST_ID + (uint64_t)(at - script->opened);
		if (event->attr.read_format & FORMAT_LOST)
			words[count++] = at->lost;
	}
	assert_true(size >= 8 * count);
	memcpy(buffer, words, 8 * count);
	return (ssize_t)(8 * count);
}

static ssize_t as_libc(ssize_t result)
{
	if (result < 0)
		errno = (int)-result;
	return MAX(result, -1);
}

static ssize_t fake_read(const struct os *os, int fd, void *buffer, size_t size)
{
	struct script *script = script_of(os);

	if (fd != FILE_FD)
		return as_libc(read_event(script, by_fd(script, fd), buffer, size));
	size = strnlen(script->open_file, size);
	memcpy(buffer, script->open_file, size);
	script->open_file += size;
	return (ssize_t)size;
}

static int fake_ioctl(const struct os *os, int fd, unsigned long request, unsigned long argument)
{
	struct script *script = script_of(os);
	struct opened *event = by_fd(script, fd);

	if (fails_now(script))
		return -EIO;
	if (request == PERF_EVENT_IOC_ID)
		*(uint64_t *)argument = FIRST_ID + (uint64_t)(event - script->opened);
	else if (request == PERF_EVENT_IOC_SET_OUTPUT)
		event->output = by_fd(script, (int)argument);
	else
		event->enabled = request == PERF_EVENT_IOC_ENABLE;
	event->ever_enabled |= event->enabled;
	return 0;
}

static int fake_map(const struct os *os, int fd, size_t size, bool writable, void **memory)
{
	struct script *script = script_of(os);

	assert_true(writable);
	if (fails_now(script))
		return -ENOMEM;
	if (script->lockable && script->locked + size > script->lockable)
		return -EPERM;
	script->locked += size;
	*memory = by_fd(script, fd)->page = new_mapping(size - (size_t)sysconf(_SC_PAGESIZE));
	return 0;
}

static void fake_unmap(const struct os *os, void *memory, size_t size)
{
	script_of(os)->locked -= size;
	free(memory);
}

static int fake_set_affinity(const struct os *os UNUSED, const struct cpus *cpus UNUSED)
{
	return 0;
}

static void fake_cpuid(const struct os *os, uint32_t leaf, uint32_t registers[4])
{
	const uint32_t intel[4] = { 1, 0x756e6547, 0x6c65746e, 0x49656e69 };
	const uint32_t other[4] = { leaf == 1 ? script_of(os)->signature : 0 };

	memcpy(registers, leaf == 0 ? intel : other, sizeof intel);
}

int script_open(struct script *script, struct p4pmu_sampler **sampler, const char *events,
		struct p4pmu_sampler_options options, struct p4pmu_error *why)
{
	struct p4pmu_event parsed[16];

	script->os = *p4pmu_os();
	script->os.open = fake_open;
	script->os.list = fake_list;
	script->os.perf_open = fake_perf_open;
	script->os.close = fake_close;
	script->os.read = fake_read;
	script->os.ioctl = fake_ioctl;
	script->os.map = fake_map;
	script->os.unmap = fake_unmap;
	script->os.set_affinity = fake_set_affinity;
	script->os.cpuid = fake_cpuid;
	options.size = sizeof options;

	int count = p4pmu_host_parse_on(&script->os, NULL, events, parsed, LENGTH(parsed), why);

	assert_ok(count, *why);
	return p4pmu_sampler_open_on(&script->os, sampler, parsed, (size_t)count, &options, why);
}

struct p4pmu_sampler *script_sampler(struct script *script, const char *events,
				     struct p4pmu_sampler_options options)
{
	struct p4pmu_error why = NEW_ERROR;
	struct p4pmu_sampler *sampler;

	assert_ok(script_open(script, &sampler, events, options, &why), why);
	return sampler;
}

struct opened *script_event(struct script *script, size_t index)
{
	for (size_t i = 0; i < script->count; i++)
		if (script->opened[i].fd >= 0 && index-- == 0)
			return &script->opened[i];
	FAIL_TEST("too few events are open");
}

size_t script_open_count(const struct script *script)
{
	size_t count = 0;

	for (size_t i = 0; i < script->count; i++)
		count += script->opened[i].fd >= 0;
	return count;
}

void script_close(struct script *script, struct p4pmu_sampler *sampler)
{
	p4pmu_sampler_close(sampler);
	assert_int_equal(script_open_count(script), 0);
	assert_int_equal(script->locked, 0);
}

void assert_notes(const struct p4pmu_sampler *sampler, const char *part)
{
	char notes[2048];
	int length = p4pmu_sampler_notes(sampler, notes, sizeof notes);

	assert_int_equal(length, strlen(notes));
	if (*part)
		assert_contains(notes, part);
	else
		assert_string_equal(notes, "");
}
