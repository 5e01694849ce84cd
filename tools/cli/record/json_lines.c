/* One line of JSON for each sample or context switch. */
#include <limits.h>
#include <stdio_ext.h>
#include <stdlib.h>

#include "record/tracepoints.h"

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

static void write_registers(struct json *json, const struct p4pmu_sample *sample)
{
	const uint64_t *value = sample->registers;
	char number[4];

	json_open(json, "registers", '{');
	for (unsigned bit = 0; bit < 64; bit++) {
		if (!(sample->register_mask >> bit & 1))
			continue;
		snprintf(number, sizeof number, "%u", bit);
		json_hex(json, number, *value++);
	}
	json_close(json, '}');
}

static void write_weights(struct json *json, const struct p4pmu_sample *sample)
{
	json_number(json, "weight", sample->weight);
	json_number(json, "weight2", sample->weight2);
	json_number(json, "weight3", sample->weight3);
}

/* What p4pmu_record_sample() gives. */
static void write_rest(struct json *json, const struct recording *recording,
		       const struct p4pmu_record *record, uint64_t parts)
{
	const struct tracepoint *tracepoint = &recording->tracepoints[record->event];
	struct p4pmu_sample sample = { .size = sizeof sample };

	if (p4pmu_record_sample(record, &sample) <= 0) {
		json_bool(json, "damaged", true);
		return;
	}
	if (sample.raw && tracepoint->system)
		write_fields(json, tracepoint, &sample);
	if (sample.raw && recording->asked_flags & P4PMU_SAMPLE_RAW)
		json_bytes(json, "raw", sample.raw, sample.raw_size);
	if (parts & PERF_SAMPLE_REGS_USER)
		write_registers(json, &sample);
	if (parts & PERF_SAMPLE_STACK_USER)
		json_bytes(json, "stack", sample.stack, sample.stack_size);
	if (parts & PERF_SAMPLE_WEIGHT_TYPE)
		write_weights(json, &sample);
	if (parts & PERF_SAMPLE_DATA_SRC)
		json_hex(json, "data_source", sample.data_source);
}

static void write_place(struct json *json, const struct p4pmu_record *record)
{
	json_number(json, "pid", record->pid);
	json_number(json, "tid", record->tid);
	json_number(json, "time_ns", record->time);
	json_number(json, "cpu", record->cpu);
}

static void write_sample(struct json *json, const struct recording *recording,
			 const struct p4pmu_record *record)
{
	const uint64_t parts = ((const uint64_t *)recording->state)[record->event];

	json_open(json, NULL, '{');
	json_string(json, "event", recording->names[record->event].text);
	json_number(json, "period", record->period);
	json_hex(json, "ip", record->ip);
	write_place(json, record);
	if (parts & PERF_SAMPLE_ADDR)
		json_hex(json, "address", record->address);
	if (parts & PERF_SAMPLE_CALLCHAIN)
		write_chain(json, record);
	if (parts & PERF_SAMPLE_READ)
		write_values(json, recording, record);
	if (parts & PERF_SAMPLE_BRANCH_STACK || recording->options.branch_filter)
		write_branches(json, record);
	write_rest(json, recording, record, parts);
	json_close(json, '}');
}

static void write_switch(struct json *json, const struct p4pmu_record *record)
{
	struct p4pmu_switch change = { .size = sizeof change };

	if (p4pmu_record_switch(record, &change) <= 0)
		return;
	json_open(json, NULL, '{');
	json_string(json, "switch", change.flags & P4PMU_SWITCH_OUT ? "out" : "in");
	json_bool(json, "preempted", change.flags & P4PMU_SWITCH_PREEMPTED);
	write_place(json, record);
	if (record->type == P4PMU_RECORD_CPU_SWITCH) {
		json_number(json, "other_pid", change.other_pid);
		json_number(json, "other_tid", change.other_tid);
	}
	json_close(json, '}');
}

/* The state is each event's PERF_SAMPLE_ bits. */
static void begin(struct recording *recording)
{
	uint64_t *parts = recording->state = zeroed(recording->request->event_count, sizeof *parts);

	for (size_t i = 0; i < recording->stream_count; i++)
		if (recording->streams[i].flags & P4PMU_STREAM_SAMPLES)
			parts[recording->streams[i].event] =
				attr_of(&recording->streams[i]).sample_type;
}

static void add(struct recording *recording, const struct p4pmu_record *record)
{
	struct json json = { .out = recording->output.file };

	if (record->type == P4PMU_RECORD_SAMPLE)
		write_sample(&json, recording, record);
	else
		write_switch(&json, record);

	/* The command shares standard output: write whole lines, few enough for one write. */
	if (!recording->output.path && __fpending(json.out) > PIPE_BUF / 2)
		fflush(json.out);
}

static void end_round(struct recording *recording)
{
	fflush(recording->output.file);
}

static void finish(struct recording *recording)
{
	free(recording->state);
}

const struct format json_lines_format = {
	.begin = begin, .add = add, .end_round = end_round, .finish = finish
};
