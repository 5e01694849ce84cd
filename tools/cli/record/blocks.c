/* The hottest blocks of instructions, as a table or as JSON lines. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include <p4pmu/blocks.h>

#include "common/json.h"
#include "record/record.h"

/* Both bound the memory of a long run. The oldest places make way for new ones. */
enum { MOST_BLOCKS = 1 << 17, MOST_PLACES = 1 << 14 };

/* Where a process got its code from: a mapping of its own, or else its parent. */
struct place {
	struct p4pmu_mapping mapping; /* owns its path, which is NULL for a fork */
	uint32_t parent;
};

struct report {
	struct p4pmu_blocks *blocks;
	uint64_t left_out, cycles;
	const char *logged[P4PMU_MAX_LOGGED]; /* the names of the events that log */
	size_t logged_count;
	struct place places[MOST_PLACES];
	size_t places_seen;
};

static void add_place(struct report *report, struct place place)
{
	struct place *slot = &report->places[report->places_seen++ % MOST_PLACES];

	free((char *)slot->mapping.path);
	*slot = place;
}

static void add_mapping(struct recording *recording, const struct p4pmu_mapping *mapping)
{
	struct place place = { .mapping = *mapping };

	if (mapping->pid == KERNEL_PID || !(mapping->protection & PROT_EXEC))
		return;
	place.mapping.path = copy_of(mapping->path, SIZE_MAX);
	add_place(recording->state, place);
}

/* The newest mapping that holds a block, in its process or in those that it was forked from. */
static const struct p4pmu_mapping *find_mapping(const struct report *report,
						const struct p4pmu_block *block)
{
	uint32_t pid = block->space;

	for (size_t age = 1; age <= report->places_seen && age <= MOST_PLACES; age++) {
		const struct place *place =
			&report->places[(report->places_seen - age) % MOST_PLACES];

		if (place->mapping.pid != pid)
			continue;
		if (!place->mapping.path)
			pid = place->parent;
		else if (block->end - place->mapping.start < place->mapping.length)
			return &place->mapping;
	}
	return NULL;
}

static void begin(struct recording *recording)
{
	struct report *report = recording->state = zeroed(1, sizeof *report);
	size_t size = p4pmu_blocks_size(MOST_BLOCKS);
	const struct p4pmu_stream *streams = recording->streams;

	p4pmu_blocks_init(&report->blocks, resize(NULL, 1, size), size, MOST_BLOCKS, NULL);
	for (size_t event = 0; event < recording->request->event_count; event++)
		for (size_t i = 0; i < recording->stream_count; i++)
			if (streams[i].event == event && streams[i].flags & P4PMU_STREAM_LOGS) {
				report->logged[report->logged_count++] =
					recording->names[event].text;
				break;
			}
	visit_running(recording);
}

static void add_sample(struct report *report, const struct p4pmu_record *record)
{
	struct p4pmu_branch branches[P4PMU_MAX_BRANCHES];
	int count = p4pmu_record_branches(record, branches, LENGTH(branches), NULL);

	report->left_out +=
		(uint64_t)p4pmu_blocks_add(report->blocks, record->pid, branches, (size_t)count);
	for (int i = 0; i + 1 < count; i++)
		report->cycles += branches[i].cycles;
}

static void add(struct recording *recording, const struct p4pmu_record *record)
{
	const struct {
		struct perf_event_header header;
		uint32_t pid, parent;
	} *forked = record->bytes;
	struct p4pmu_mapping mapping = { .size = sizeof mapping };

	if (record->type == P4PMU_RECORD_SAMPLE)
		add_sample(recording->state, record);
	else if (record->type == PERF_RECORD_FORK && forked->pid != forked->parent)
		add_place(recording->state,
			  (struct place){ .mapping.pid = forked->pid, .parent = forked->parent });
	else if (p4pmu_record_mapping(record, &mapping) > 0)
		add_mapping(recording, &mapping);
}

static uint64_t file_offset(const struct p4pmu_mapping *mapping, const struct p4pmu_block *block)
{
	return block->end - mapping->start + mapping->offset;
}

static void write_json(FILE *file, const struct report *report, const struct p4pmu_block *block)
{
	const struct p4pmu_mapping *mapping = find_mapping(report, block);
	struct json json = { .out = file };

	json_open(&json, NULL, '{');
	json_hex(&json, "start", block->start);
	json_hex(&json, "end", block->end);
	json_number(&json, "pid", block->space);
	json_bool(&json, "gap", block->flags & P4PMU_BLOCK_GAP);
	json_number(&json, "runs", block->runs);
	json_number(&json, "timed_runs", block->timed_runs);
	json_number(&json, "cycles", block->cycles);
	json_number(&json, "mispredicted", block->mispredicted);
	json_open(&json, "counts", '[');
	for (size_t i = 0; i < report->logged_count; i++)
		json_number(&json, NULL, block->counts[i]);
	json_close(&json, ']');
	json_open(&json, "saturated", '[');
	for (size_t i = 0; i < report->logged_count; i++)
		json_number(&json, NULL, block->saturated[i]);
	json_close(&json, ']');
	if (mapping) {
		json_string(&json, "file", mapping->path);
		json_hex(&json, "offset", file_offset(mapping, block));
	}
	json_close(&json, '}');
}

static void write_heading(FILE *file, const struct report *report)
{
	fputs("Averages for each run of a block. '+': or more, as a logged count saturated.\n"
	      "'?': unrecorded branches lie between its start and its end.\n",
	      file);
	for (size_t i = 0; i < report->logged_count; i++)
		fprintf(file, "%c: %s\n", (int)('A' + i), report->logged[i]);
	fprintf(file, "\n%7s %9s %7s %7s", "share", "runs", "cycles", "missed");
	for (size_t i = 0; i < report->logged_count; i++)
		fprintf(file, " %5c ", (int)('A' + i));
	fprintf(file, " %7s  block\n", "pid");
}

static void write_row(FILE *file, const struct report *report, const struct p4pmu_block *block)
{
	const struct p4pmu_mapping *mapping = find_mapping(report, block);
	const double runs = (double)block->runs, cycles = (double)block->cycles;

	if (block->timed_runs)
		fprintf(file, "%6.2f%% %9" PRIu64 " %7.1f", 100 * cycles / (double)report->cycles,
			block->runs, cycles / (double)block->timed_runs);
	else
		fprintf(file, "%7s %9" PRIu64 " %7s", "-", block->runs, "-");
	fprintf(file, " %6.1f%%", 100 * (double)block->mispredicted / runs);
	for (size_t i = 0; i < report->logged_count; i++)
		fprintf(file, " %5.2f%c", (double)block->counts[i] / runs,
			block->saturated[i] ? '+' : ' ');
	fprintf(file, " %7" PRIu32 "  0x%" PRIx64 "-0x%" PRIx64 "%s", block->space, block->start,
		block->end, block->flags & P4PMU_BLOCK_GAP ? "?" : "");
	if (mapping)
		fprintf(file, "  %s+0x%" PRIx64, basename(mapping->path),
			file_offset(mapping, block));
	fputc('\n', file);
}

static void finish(struct recording *recording)
{
	struct report *report = recording->state;
	size_t count = (size_t)p4pmu_blocks_hottest(report->blocks, NULL, 0);
	size_t shown = count < recording->top_blocks ? count : recording->top_blocks;
	struct p4pmu_block *hottest = resize(NULL, shown + 1, sizeof *hottest);
	FILE *file = recording->output.file;

	p4pmu_blocks_hottest(report->blocks, hottest, shown);
	if (shown && !recording->request->json)
		write_heading(file, report);
	for (size_t i = 0; i < shown; i++)
		(recording->request->json ? write_json : write_row)(file, report, &hottest[i]);
	fflush(file);
	output_ok(&recording->output);

	if (!count)
		message("no sample held two branches, so there are no blocks; sample more often");
	if (shown < count)
		message("these are the hottest %zu of %zu blocks; --blocks=N shows more", shown,
			count);
	if (report->left_out)
		message("%" PRIu64 " runs were left out after the first %d blocks; record less",
			report->left_out, MOST_BLOCKS);
	for (size_t i = 0; i < MOST_PLACES; i++)
		free((char *)report->places[i].mapping.path);
	free(hottest);
	free(report->blocks);
	free(report);
}

const struct format blocks_format = {
	.begin = begin, .add = add, .finish = finish, .mapping = add_mapping
};
