/* The sections at the end of perf.data, which name the events and describe the machine. */
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "record/perf_data.h"

/* The bit of each section in the file's header. */
enum { TRACING_DATA = 1, RELEASE = 4, ARCHITECTURE = 6, CPU_COUNTS = 7, COMMAND_LINE = 11 };
enum { EVENT_NAMES = 12, BRANCH_MARK = 15, GROUPS = 17, CAPABILITIES = 28, FEATURE_BITS };

static void put_u32(FILE *file, size_t value)
{
	uint32_t word = (uint32_t)value;

	put_bytes(file, &word, sizeof word);
}

static void put_u64(FILE *file, uint64_t value)
{
	put_bytes(file, &value, sizeof value);
}

static void put_string(FILE *file, const char *text)
{
	const uint64_t zeros = 0;
	size_t length = strlen(text), padding = 8 - length % 8;

	put_u32(file, length + padding);
	put_bytes(file, text, length);
	put_bytes(file, &zeros, padding);
}

/* Write and free what read_text() gave. */
static void put_contents(FILE *file, char *text)
{
	put_u64(file, strlen(text));
	fputs(text, file);
	free(text);
}

static bool is_tracepoint(const struct p4pmu_stream *stream)
{
	return file_attr(stream).type == PERF_TYPE_TRACEPOINT;
}

/* A tracepoint's system and format, from its name: "system:event", then any modifiers. */
static void put_tracepoint(FILE *file, const char *events, const char *name)
{
	int system = (int)strcspn(name, ":");
	const char *event = name + system + (name[system] == ':');

	fprintf(file, "%.*s%c", system, name, '\0');
	put_u32(file, 1);
	put_contents(file, read_text("%s/%.*s/%.*s/format", events, system, name,
				     (int)strcspn(event, ":"), event));
}

/* perf opens no file with a tracepoint whose format it lacks. The layout is trace-cmd's. */
static bool write_tracing_data(const struct recording *recording, FILE *file)
{
	static const char magic[] = "\027\010\104tracing0.6";
	static const char *const headers[] = { "header_page", "header_event" };
	const struct p4pmu_stream *streams = recording->streams;
	size_t count = 0;

	for (size_t i = 0; i < recording->stream_count; i++)
		count += is_tracepoint(&streams[i]);
	if (!count)
		return false;

	const char *events = access("/sys/kernel/tracing/events", F_OK) == 0
				     ? "/sys/kernel/tracing/events"
				     : "/sys/kernel/debug/tracing/events";

	put_bytes(file, magic, sizeof magic);
	fputc(__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? 1 : 0, file);
	fputc(sizeof(long), file);
	put_u32(file, (size_t)sysconf(_SC_PAGESIZE));
	for (size_t i = 0; i < LENGTH(headers); i++) {
		put_bytes(file, headers[i], strlen(headers[i]) + 1);
		put_contents(file, read_text("%s/%s", events, headers[i]));
	}
	put_u32(file, 0); /* ftrace's own events */
	put_u32(file, count);
	for (size_t i = 0; i < recording->stream_count; i++)
		if (is_tracepoint(&streams[i]))
			put_tracepoint(file, events, recording->names[streams[i].event].text);
	put_u32(file, 0); /* kernel symbols */
	put_u32(file, 0); /* printk formats */
	put_u64(file, 0); /* saved command lines */
	return true;
}

static void write_command_line(const struct request *request, FILE *file)
{
	put_u32(file, 1 + (size_t)request->argc);
	put_string(file, "p4pmu");
	for (int i = 0; i < request->argc; i++)
		put_string(file, request->argv[i]);
}

static void write_event_names(const struct recording *recording, FILE *file)
{
	put_u32(file, recording->stream_count);
	put_u32(file, sizeof(struct perf_event_attr));
	for (size_t i = 0; i < recording->stream_count; i++) {
		const struct p4pmu_stream *stream = &recording->streams[i];
		struct perf_event_attr attr = file_attr(stream);

		put_bytes(file, &attr, sizeof attr);
		put_u32(file, stream->id_count);
		if (stream->event == P4PMU_NO_EVENT)
			put_string(file, "dummy:u");
		else if (stream->flags & P4PMU_STREAM_HELPER)
			put_string(file, "helper");
		else
			put_string(file, recording->names[stream->event].text);
		put_bytes(file, stream->ids, stream->id_count * sizeof *stream->ids);
	}
}

/* How many streams are in the group that stream `index` leads; 0 if it leads no others. */
static size_t group_size(const struct recording *recording, size_t index)
{
	const struct p4pmu_stream *leader = &recording->streams[index];
	size_t size = 1;

	if (leader->flags & P4PMU_STREAM_MEMBER)
		return 0;
	while (index + size < recording->stream_count && leader[size].flags & P4PMU_STREAM_MEMBER)
		size++;
	return size > 1 ? size : 0;
}

/* perf needs the groups to read logged counts and values. Without those, the planner's groups would
 * only make it merge events that the user named apart. */
static bool write_groups(const struct recording *recording, FILE *file)
{
	size_t streams = recording->stream_count, groups = 0;

	for (size_t i = 0; i < streams; i++)
		groups += group_size(recording, i) > 0;
	if (!groups || !(recording->options.branch_filter & P4PMU_BRANCH_COUNTERS ||
			 recording->options.flags & P4PMU_SAMPLE_VALUES))
		return false;
	put_u32(file, groups);
	for (size_t i = 0; i < streams; i++) {
		if (!group_size(recording, i))
			continue;
		put_string(file, "{anon_group}");
		put_u32(file, i);
		put_u32(file, group_size(recording, i));
	}
	return true;
}

/* They tell perf how wide a logged count is. */
static bool write_capabilities(FILE *file)
{
	glob_t found;

	if (glob("/sys/bus/event_source/devices/cpu/caps/*", 0, NULL, &found) != 0)
		return false;
	put_u32(file, found.gl_pathc);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		char *value = read_text("%s", found.gl_pathv[i]);

		value[strcspn(value, "\n")] = '\0';
		put_string(file, basename(found.gl_pathv[i]));
		put_string(file, value);
		free(value);
	}
	globfree(&found);
	return true;
}

/* False, with nothing written, if the file needs no such section. */
static bool write_feature(const struct recording *recording, FILE *file, unsigned bit)
{
	struct utsname system = { 0 };

	switch (bit) {
	case TRACING_DATA:
		return write_tracing_data(recording, file);
	case RELEASE:
	case ARCHITECTURE:
		uname(&system);
		put_string(file, bit == RELEASE ? system.release : system.machine);
		return true;
	case CPU_COUNTS:
		put_u32(file, (size_t)sysconf(_SC_NPROCESSORS_CONF));
		put_u32(file, (size_t)sysconf(_SC_NPROCESSORS_ONLN));
		return true;
	case COMMAND_LINE:
		write_command_line(recording->request, file);
		return true;
	case EVENT_NAMES:
		write_event_names(recording, file);
		return true;
	case BRANCH_MARK: /* an empty section, whose bit makes `perf report` show branches */
		return recording->options.branch_filter != 0;
	case GROUPS:
		return write_groups(recording, file);
	case CAPABILITIES:
		return recording->options.branch_filter && write_capabilities(file);
	default:
		return false;
	}
}

uint32_t write_features(const struct recording *recording)
{
	FILE *file = recording->output.file;
	struct section table[FEATURE_BITS] = { { 0 } };
	uint64_t start = position(file);
	uint32_t bits = 0;
	size_t used = 0;

	put_bytes(file, table, sizeof table);
	for (unsigned bit = 0; bit < FEATURE_BITS; bit++) {
		uint64_t offset = position(file);

		if (!write_feature(recording, file, bit))
			continue;
		table[used++] = (struct section){ offset, position(file) - offset };
		bits |= UINT32_C(1) << bit;
	}
	if (fseeko(file, (off_t)start, SEEK_SET) == 0)
		put_bytes(file, table, sizeof table);
	return bits;
}
