/* The sections at the end of perf.data, which name the events and describe the machine. */
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "record/perf_data.h"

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

/* The text of a small file, to free(); empty if there is none. */
static char *read_text(const char *folder, const char *name)
{
	char path[4096], *text = NULL;
	size_t size = 0;

	snprintf(path, sizeof path, "%s/%s", folder, name);

	FILE *file = fopen(path, "re");

	if (!file || getdelim(&text, &size, '\0', file) < 0) {
		text = resize(text, 1, 1);
		text[0] = '\0';
	}
	if (file)
		fclose(file);
	return text;
}

static void put_file(FILE *file, const char *folder, const char *name)
{
	char *text = read_text(folder, name);

	put_u64(file, strlen(text));
	fputs(text, file);
	free(text);
}

static bool is_tracepoint(const struct p4pmu_stream *stream)
{
	return file_attr(stream).type == PERF_TYPE_TRACEPOINT;
}

static size_t count_streams(const struct recording *recording,
			    bool (*counts)(const struct p4pmu_stream *stream))
{
	struct p4pmu_stream stream;
	size_t count = 0;

	for (size_t i = 0; get_stream(recording, i, &stream); i++)
		count += !counts || counts(&stream);
	return count;
}

/* A tracepoint's system and format, from its name: "system:event", then any modifiers. */
static void put_tracepoint(FILE *file, const char *events, const char *name)
{
	int system = (int)strcspn(name, ":");
	const char *event = name + system + (name[system] == ':');
	char path[P4PMU_MAX_EVENT_TEXT + 16];

	snprintf(path, sizeof path, "%.*s/%.*s/format", system, name, (int)strcspn(event, ":"),
		 event);
	fprintf(file, "%.*s%c", system, name, '\0');
	put_u32(file, 1);
	put_file(file, events, path);
}

/* perf opens no file with a tracepoint whose format it lacks. The layout is trace-cmd's. */
static bool write_tracing_data(const struct recording *recording, FILE *file)
{
	static const char magic[] = "\027\010\104tracing0.6";
	static const char *const headers[] = { "header_page", "header_event" };
	size_t count = count_streams(recording, is_tracepoint);
	struct p4pmu_stream stream;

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
		put_file(file, events, headers[i]);
	}
	put_u32(file, 0); /* ftrace's own events */
	put_u32(file, count);
	for (size_t i = 0; get_stream(recording, i, &stream); i++)
		if (is_tracepoint(&stream))
			put_tracepoint(file, events, recording->names[stream.event].text);
	put_u32(file, 0); /* kernel symbols */
	put_u32(file, 0); /* printk formats */
	put_u64(file, 0); /* saved command lines */
	return true;
}

static bool write_release(const struct recording *recording __attribute__((unused)), FILE *file)
{
	struct utsname system;

	put_string(file, uname(&system) == 0 ? system.release : "");
	return true;
}

static bool write_architecture(const struct recording *recording __attribute__((unused)),
			       FILE *file)
{
	struct utsname system;

	put_string(file, uname(&system) == 0 ? system.machine : "");
	return true;
}

static bool write_cpu_counts(const struct recording *recording __attribute__((unused)), FILE *file)
{
	put_u32(file, (size_t)sysconf(_SC_NPROCESSORS_CONF));
	put_u32(file, (size_t)sysconf(_SC_NPROCESSORS_ONLN));
	return true;
}

static bool write_command_line(const struct recording *recording, FILE *file)
{
	put_u32(file, 1 + (size_t)recording->request->argc);
	put_string(file, "p4pmu");
	for (int i = 0; i < recording->request->argc; i++)
		put_string(file, recording->request->argv[i]);
	return true;
}

static bool write_event_names(const struct recording *recording, FILE *file)
{
	struct p4pmu_stream stream;

	put_u32(file, count_streams(recording, NULL));
	put_u32(file, sizeof(struct perf_event_attr));
	for (size_t i = 0; get_stream(recording, i, &stream); i++) {
		struct perf_event_attr attr = file_attr(&stream);

		put_bytes(file, &attr, sizeof attr);
		put_u32(file, stream.id_count);
		put_string(file, stream.event == P4PMU_NO_EVENT ? "dummy:u"
				 : stream.flags & P4PMU_STREAM_HELPER
					 ? "helper"
					 : recording->names[stream.event].text);
		put_bytes(file, stream.ids, stream.id_count * sizeof *stream.ids);
	}
	return true;
}

/* How many streams are in the group that stream `index` leads; 0 if it leads no others. */
static size_t group_size(const struct recording *recording, size_t index)
{
	struct p4pmu_stream stream;
	size_t size = 1;

	if (!get_stream(recording, index, &stream) || stream.flags & P4PMU_STREAM_MEMBER)
		return 0;
	while (get_stream(recording, index + size, &stream) && stream.flags & P4PMU_STREAM_MEMBER)
		size++;
	return size > 1 ? size : 0;
}

/* perf needs the groups to read logged counts and values. Without those, the planner's groups would
 * only make it merge events that the user named apart. */
static bool write_groups(const struct recording *recording, FILE *file)
{
	size_t streams = count_streams(recording, NULL), groups = 0;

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

/* An empty section, whose bit makes `perf report` show branches. */
static bool write_branch_mark(const struct recording *recording, FILE *file __attribute__((unused)))
{
	return recording->options.branch_filter != 0;
}

/* They tell perf how wide a logged count is. */
static bool write_capabilities(const struct recording *recording, FILE *file)
{
	static const char folder[] = "/sys/bus/event_source/devices/cpu/caps";
	glob_t found;

	if (!recording->options.branch_filter ||
	    glob("/sys/bus/event_source/devices/cpu/caps/*", 0, NULL, &found) != 0)
		return false;
	put_u32(file, found.gl_pathc);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		const char *name = found.gl_pathv[i] + sizeof folder;
		char *value = read_text(folder, name);

		value[strcspn(value, "\n")] = '\0';
		put_string(file, name);
		put_string(file, value);
		free(value);
	}
	globfree(&found);
	return true;
}

/* By rising bit. A writer returns false, having written nothing, if the file needs no such section.
 */
static const struct {
	unsigned bit;
	bool (*write)(const struct recording *recording, FILE *file);
} features[] = {
	{ 1, write_tracing_data }, { 4, write_release },       { 6, write_architecture },
	{ 7, write_cpu_counts },   { 11, write_command_line }, { 12, write_event_names },
	{ 15, write_branch_mark }, { 17, write_groups },       { 28, write_capabilities },
};

uint32_t write_features(const struct recording *recording)
{
	FILE *file = recording->output.file;
	struct section table[LENGTH(features)] = { { 0 } };
	uint64_t start = position(file);
	uint32_t bits = 0;
	size_t used = 0;

	put_bytes(file, table, sizeof table);
	for (size_t i = 0; i < LENGTH(features); i++) {
		uint64_t offset = position(file);

		if (!features[i].write(recording, file))
			continue;
		table[used++] = (struct section){ offset, position(file) - offset };
		bits |= UINT32_C(1) << features[i].bit;
	}
	if (fseeko(file, (off_t)start, SEEK_SET) == 0)
		put_bytes(file, table, sizeof table);
	return bits;
}
