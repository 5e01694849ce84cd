/* The sections at the end of perf.data, which name the events and describe the machine. */
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "record/perf_data.h"
#include "record/tracepoints.h"

/* The bit of each section in the file's header. */
enum {
	TRACING_DATA = 1,
	BUILD_IDS = 2,
	RELEASE = 4,
	ARCHITECTURE = 6,
	CPU_COUNTS = 7,
	COMMAND_LINE = 11,
	EVENT_NAMES = 12,
	BRANCH_MARK = 15,
	GROUPS = 17,
	CAPABILITIES = 28,
	FEATURE_BITS,
};

static void put_u32(FILE *file, size_t value)
{
	uint32_t word = (uint32_t)value;

	put_bytes(file, &word, sizeof word);
}

static void put_u64(FILE *file, uint64_t value)
{
	put_bytes(file, &value, sizeof value);
}

/* With the zeros that end it and fill its last word. */
static size_t padded_size(const char *text)
{
	return strlen(text) / 8 * 8 + 8;
}

static void put_padded(FILE *file, const char *text)
{
	const uint64_t zeros = 0;

	fputs(text, file);
	put_bytes(file, &zeros, padded_size(text) - strlen(text));
}

static void put_string(FILE *file, const char *text)
{
	put_u32(file, padded_size(text));
	put_padded(file, text);
}

static void put_contents(FILE *file, const char *text)
{
	put_u64(file, strlen(text));
	fputs(text, file);
}

static void put_trace_header(FILE *file, const char *name)
{
	char *text = read_text("%s/events/%s", tracefs(), name);

	put_bytes(file, name, strlen(name) + 1);
	put_contents(file, text);
	free(text);
}

/* A system of one event. */
static void put_tracepoint(FILE *file, const struct tracepoint *tracepoint)
{
	put_bytes(file, tracepoint->system, strlen(tracepoint->system) + 1);
	put_u32(file, 1);
	put_contents(file, tracepoint->format);
}

/* The kernel's constant strings, to which some fields point. */
static void put_kernel_strings(FILE *file)
{
	char *text = read_text("%s/printk_formats", tracefs());

	put_u32(file, strlen(text));
	fputs(text, file);
	free(text);
}

/* perf opens no file with a tracepoint whose format it lacks. The layout is trace-cmd's. */
static bool write_tracing_data(const struct recording *recording, FILE *file)
{
	static const char magic[] = "\027\010\104tracing0.6";
	const struct tracepoint *tracepoints = recording->tracepoints;
	size_t count = 0;

	for (size_t i = 0; i < recording->request->event_count; i++)
		count += tracepoints[i].system != NULL;
	if (!count)
		return false;
	put_bytes(file, magic, sizeof magic);
	fputc(__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? 1 : 0, file);
	fputc(sizeof(long), file);
	put_u32(file, (size_t)sysconf(_SC_PAGESIZE));
	put_trace_header(file, "header_page");
	put_trace_header(file, "header_event");
	put_u32(file, 0); /* ftrace's own events */
	put_u32(file, count);
	for (size_t i = 0; i < recording->request->event_count; i++)
		if (tracepoints[i].system)
			put_tracepoint(file, &tracepoints[i]);
	put_u32(file, 0); /* kernel symbols */
	put_kernel_strings(file);
	put_u64(file, 0); /* saved command lines */
	return true;
}

static void put_build_id(FILE *file, const struct build_id *id)
{
	enum { STATES_ITS_SIZE = 1 << 15, HOST = -1 };
	struct {
		struct perf_event_header header;
		int32_t machine;
		uint8_t bytes[P4PMU_MAX_BUILD_ID], size, reserved[3];
	} entry = { .machine = HOST, .size = id->size };

	entry.header.misc =
		STATES_ITS_SIZE | (id->is_kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER);
	entry.header.size = (uint16_t)(sizeof entry + padded_size(id->path));
	memcpy(entry.bytes, id->bytes, id->size);
	put_bytes(file, &entry, sizeof entry);
	put_padded(file, id->path);
}

static bool write_build_ids(const struct build_ids *ids, FILE *file)
{
	const uint64_t start = position(file);

	for (size_t i = 0; i < ids->count; i++)
		if (ids->list[i].size)
			put_build_id(file, &ids->list[i]);
	return position(file) != start;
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
			 parts_of_samples(recording) & PERF_SAMPLE_READ))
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
static bool write_feature(const struct recording *recording, const struct build_ids *ids,
			  FILE *file, unsigned bit)
{
	const bool has_branches = parts_of_samples(recording) & PERF_SAMPLE_BRANCH_STACK;
	struct utsname system = { 0 };

	switch (bit) {
	case TRACING_DATA:
		return write_tracing_data(recording, file);
	case BUILD_IDS:
		return write_build_ids(ids, file);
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
		return has_branches;
	case GROUPS:
		return write_groups(recording, file);
	case CAPABILITIES:
		return has_branches && write_capabilities(file);
	default:
		return false;
	}
}

uint32_t write_features(const struct recording *recording, const struct build_ids *ids)
{
	FILE *file = recording->output.file;
	struct section table[FEATURE_BITS] = { { 0 } };
	uint64_t start = position(file);
	uint32_t bits = 0;
	size_t used = 0;

	put_bytes(file, table, sizeof table);
	for (unsigned bit = 0; bit < FEATURE_BITS; bit++) {
		uint64_t offset = position(file);

		if (!write_feature(recording, ids, file, bit))
			continue;
		table[used++] = (struct section){ offset, position(file) - offset };
		bits |= UINT32_C(1) << bit;
	}
	if (fseeko(file, (off_t)start, SEEK_SET) == 0)
		put_bytes(file, table, sizeof table);
	return bits;
}
