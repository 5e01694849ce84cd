/* One line of JSON for each sample. */
#include <limits.h>
#include <stdio_ext.h>

#include "common/json.h"
#include "record/record.h"

static void write_chain(struct json *json, const struct p4pmu_record *record)
{
	const uint64_t *chain;
	int depth = p4pmu_record_chain(record, &chain);

	json_open(json, "callchain", '[');
	for (int i = 0; i < depth; i++)
		if (chain[i] < P4PMU_CHAIN_MARK)
			json_hex(json, NULL, chain[i]);
	json_close(json, ']');
}

static void write_values(struct json *json, const struct recording *recording,
			 const struct p4pmu_record *record)
{
	static struct p4pmu_count values[P4PMU_MAX_EVENTS];
	int count = p4pmu_record_values(record, values, recording->request->event_count);

	json_open(json, "values", '[');
	for (int i = 0; i < count; i++)
		json_number(json, NULL, values[i].raw);
	json_close(json, ']');
}

static void write_branch(struct json *json, const struct p4pmu_branch *branch)
{
	json_open(json, NULL, '{');
	json_hex(json, "from", branch->from);
	json_hex(json, "to", branch->to);
	json_bool(json, "mispredicted", branch->flags & P4PMU_BRANCH_WAS_MISPREDICTED);
	json_number(json, "cycles", branch->cycles);
	json_open(json, "counts", '[');
	for (unsigned i = 0; i < branch->logged; i++)
		json_number(json, NULL, branch->counts[i]);
	json_close(json, ']');
	if (branch->logged) {
		json_open(json, "saturated", '[');
		for (unsigned i = 0; i < branch->logged; i++)
			json_bool(json, NULL, branch->saturated >> i & 1);
		json_close(json, ']');
	}
	if (branch->type)
		json_number(json, "type", branch->type);
	json_close(json, '}');
}

static void write_branches(struct json *json, const struct p4pmu_record *record)
{
	struct p4pmu_branch branches[P4PMU_MAX_BRANCHES];
	int count = p4pmu_record_branches(record, branches, LENGTH(branches), NULL);

	json_open(json, "branches", '[');
	for (int i = 0; i < count; i++)
		write_branch(json, &branches[i]);
	json_close(json, ']');
}

static void add(struct recording *recording, const struct p4pmu_record *record)
{
	struct json json = { .out = recording->output.file };
	uint32_t flags = recording->options.flags;

	if (record->type != P4PMU_RECORD_SAMPLE)
		return;
	json_open(&json, NULL, '{');
	json_string(&json, "event", recording->names[record->event].text);
	json_number(&json, "period", record->period);
	json_hex(&json, "ip", record->ip);
	json_number(&json, "pid", record->pid);
	json_number(&json, "tid", record->tid);
	json_number(&json, "time_ns", record->time);
	json_number(&json, "cpu", record->cpu);
	if (flags & P4PMU_SAMPLE_ADDRESS)
		json_hex(&json, "address", record->address);
	if (flags & P4PMU_SAMPLE_CHAIN)
		write_chain(&json, record);
	if (flags & P4PMU_SAMPLE_VALUES)
		write_values(&json, recording, record);
	if (recording->options.branch_filter)
		write_branches(&json, record);
	json_close(&json, '}');

	/* The command shares standard output: write whole lines, few enough for one write. */
	if (!recording->output.path && __fpending(json.out) > PIPE_BUF / 2)
		fflush(json.out);
}

static void end_round(struct recording *recording)
{
	fflush(recording->output.file);
}

const struct format json_lines_format = { .add = add, .end_round = end_round };
