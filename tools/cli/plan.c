#include <stdlib.h>
#include <string.h>

#include <p4pmu/netburst.h>
#include <p4pmu/plan.h>

#include "common/cli.h"
#include "common/json.h"

enum { OPTION_TARGET = OPTION_OWN, OPTION_RESERVE, OPTION_COUNTER1, OPTION_NO_ALIAS };

struct job {
	struct common_options common;
	struct p4pmu_machine machine;
	struct p4pmu_plan_options options;
	struct inputs reserved;
	struct events events;
	struct p4pmu_plan *plan; /* NULL if there is none, even in passes */
	struct p4pmu_plan_info info;
	struct p4pmu_error conflict, failure; /* with a code of 0 if there was none */
};

static void serve(void *context, int option)
{
	static const char *const targets[] = { "core", "thread0", "thread1", "perf", NULL };
	struct p4pmu_error why = { .size = sizeof why };
	struct job *job = context;

	if (option == OPTION_TARGET)
		job->options.target = (uint32_t)word_option("--target", optarg, targets);
	else if (option == OPTION_RESERVE)
		for (char *rest = optarg; rest;)
			add_input(&job->reserved, strsep(&rest, ","));
	else if (option == OPTION_COUNTER1)
		job->options.flags |= P4PMU_PLAN_ALLOW_COUNTER1;
	else if (option == OPTION_NO_ALIAS)
		job->options.flags |= P4PMU_PLAN_NO_ALIAS;
	else if (p4pmu_branch_filter_parse(optarg, &job->options.branch_filter, &why))
		usage_error("%s", why.message);
}

static const char *feeder_key(const struct p4pmu_slot *slot)
{
	struct p4pmu_netburst_values values = { .size = sizeof values };

	return p4pmu_netburst_encode(&slot->event, 0, &values) ? "register" : "escr";
}

static struct event_name slot_name(const struct job *job, const struct p4pmu_slot *slot)
{
	return name_of(slot->flags & P4PMU_SLOT_HELPER ? &slot->event
						       : &job->events.list[slot->index]);
}

static void put_slot(struct json *json, const struct job *job, const struct p4pmu_slot *slot)
{
	struct event_name name = slot_name(job, slot), programmed = name_of(&slot->event);
	struct p4pmu_config config;

	json_open(json, NULL, '{');
	json_string(json, "event", name.text);
	json_number(json, "counter", slot->counter);
	if (slot->register_name)
		json_string(json, feeder_key(slot), slot->register_name);
	if (slot->flags & P4PMU_SLOT_HELPER)
		json_string(json, "helper_for", name_of(&job->events.list[slot->index]).text);
	if (slot->flags & P4PMU_SLOT_SWAPPED)
		json_bool(json, "swapped", true);
	if (strcmp(name.text, programmed.text) != 0)
		json_string(json, "counted_as", programmed.text);
	if (!p4pmu_event_encode(&slot->event, &config, NULL)) {
		json_number(json, "type", config.type);
		json_hex(json, "config", config.config);
		json_hex(json, "config1", config.config1);
	}
	json_close(json, '}');
}

static void put_writes(struct json *json, const struct job *job)
{
	struct p4pmu_write writes[P4PMU_MAX_WRITES];

	json_open(json, "writes", '[');
	for (unsigned pass = 0; pass < job->info.passes; pass++) {
		int count = p4pmu_plan_writes(job->plan, pass, writes);

		json_open(json, NULL, '[');
		for (int i = 0; i < count; i++) {
			json_open(json, NULL, '{');
			json_hex(json, "address", writes[i].address);
			json_hex(json, "value", writes[i].value);
			json_hex(json, "mask", writes[i].mask);
			json_close(json, '}');
		}
		json_close(json, ']');
	}
	json_close(json, ']');
}

static void put_plan(const struct job *job)
{
	struct p4pmu_slot slot = { .size = sizeof slot };
	struct json json = { .out = stdout };
	size_t next = 0;

	json_open(&json, NULL, '{');
	json_bool(&json, "fits", job->info.passes == 1);
	json_open(&json, "passes", '[');
	for (unsigned pass = 0; pass < job->info.passes; pass++) {
		json_open(&json, NULL, '[');
		for (; p4pmu_plan_slot(job->plan, next, &slot) > 0 && slot.pass == pass; next++)
			put_slot(&json, job, &slot);
		json_close(&json, ']');
	}
	json_close(&json, ']');
	if (job->plan)
		json_bool(&json, "fewest", job->info.flags & P4PMU_PLAN_IS_FEWEST);
	if (job->plan && job->options.target != P4PMU_TARGET_PERF)
		put_writes(&json, job);
	if (job->conflict.code) {
		json_open(&json, "conflict", '{');
		json_open(&json, "events", '[');
		for (unsigned i = 0; i < job->conflict.event_count; i++)
			json_string(&json, NULL,
				    name_of(&job->events.list[job->conflict.events[i]]).text);
		json_close(&json, ']');
		json_string(&json, "register",
			    job->conflict.register_name[0] ? job->conflict.register_name : NULL);
		json_string(&json, "reason", job->conflict.message);
		json_close(&json, '}');
	}
	if (job->failure.code)
		json_string(&json, "error", job->failure.message);
	json_close(&json, '}');
}

static void print_plan(const struct job *job)
{
	struct p4pmu_slot slot = { .size = sizeof slot };
	int width = 0;

	for (size_t i = 0; p4pmu_plan_slot(job->plan, i, &slot) > 0; i++) {
		int length = (int)strlen(slot_name(job, &slot).text);

		width = length > width && length <= 48 ? length : width;
	}
	for (size_t i = 0, pass = SIZE_MAX; p4pmu_plan_slot(job->plan, i, &slot) > 0; i++) {
		if (job->info.passes > 1 && slot.pass != pass)
			printf("%sPass %u\n", i ? "\n" : "", (unsigned)slot.pass + 1);
		pass = slot.pass;
		printf("  %-*s  %-12s -> counter %-2u (%s)", width, slot_name(job, &slot).text,
		       slot.register_name ? slot.register_name : "", (unsigned)slot.counter,
		       slot.counter_name);
		if (slot.flags & P4PMU_SLOT_HELPER)
			printf("  helper for %s", name_of(&job->events.list[slot.index]).text);
		puts(slot.flags & P4PMU_SLOT_SWAPPED ? "  swapped" : "");
	}
	if (job->info.passes == 1)
		puts("Fits in one pass.");
	else
		printf("\nNeeds %u passes%s.\n", (unsigned)job->info.passes,
		       job->info.flags & P4PMU_PLAN_IS_FEWEST
			       ? ", the fewest possible"
			       : "; it is not proven that fewer cannot do");
}

static void print_notes(const struct job *job)
{
	struct p4pmu_slot slot = { .size = sizeof slot };

	for (size_t i = 0; i < job->events.count; i++)
		print_warnings(&job->machine, &job->events.list[i]);
	for (size_t i = 0; p4pmu_plan_slot(job->plan, i, &slot) > 0; i++)
		if (slot.flags & P4PMU_SLOT_SWAPPED)
			message("note: %s is swapped for its alias %s", slot_name(job, &slot).text,
				name_of(&slot.event).text);
	if (job->info.flags & P4PMU_PLAN_HAS_SPLIT_GROUP)
		message("note: a group in braces does not fit in one pass, and was split");
	if (job->conflict.code)
		message("%s", job->conflict.message);
	if (job->failure.code && strcmp(job->failure.message, job->conflict.message) != 0)
		message("%s", job->failure.message);
}

/* Ask for one pass first: its failure names the clash. */
static void build(struct job *job, void *memory, size_t size)
{
	struct p4pmu_error why = { .size = sizeof why };
	int status = p4pmu_plan_build(&job->plan, memory, size, &job->machine, job->events.list,
				      job->events.count, &job->options, &why);

	if (status && why.event_count)
		job->conflict = why;
	if (status == P4PMU_E_CONFLICT || status == P4PMU_E_GAVE_UP) {
		job->options.flags |= P4PMU_PLAN_SPLIT;
		status = p4pmu_plan_build(&job->plan, memory, size, &job->machine, job->events.list,
					  job->events.count, &job->options, &why);
	}
	if (status)
		job->failure = why;
	else
		p4pmu_plan_describe(job->plan, &job->info);
}

static int read_job(struct job *job, const struct inputs *inputs)
{
	struct p4pmu_error why = { .size = sizeof why };

	job->common.ht |= job->options.target == P4PMU_TARGET_THREAD1;
	job->machine = chosen_machine(&job->common);
	for (size_t i = 0; i < job->reserved.count; i++)
		if (p4pmu_registers_add(job->machine.pmu, &job->options.reserved,
					job->reserved.list[i].text, &why))
			usage_error("--reserve: %s", why.message);
	for (size_t i = 0; i < inputs->count && job->failure.code != P4PMU_E_LIMIT; i++) {
		if (add_events(&job->events, &job->common, &job->machine, inputs->list[i].text,
			       &why)) {
			report_input(&why, &inputs->list[i]);
			if (!job->failure.code || why.code == P4PMU_E_LIMIT)
				job->failure = why;
		}
	}
	return job->failure.code;
}

static int run(int argc, char **argv)
{
	static const struct option options[] = {
		COMMON_OPTIONS,
		MACHINE_OPTIONS,
		{ "file", required_argument, NULL, 'f' },
		{ "target", required_argument, NULL, OPTION_TARGET },
		{ "reserve", required_argument, NULL, OPTION_RESERVE },
		{ "allow-counter1", no_argument, NULL, OPTION_COUNTER1 },
		{ "no-alias", no_argument, NULL, OPTION_NO_ALIAS },
		{ "branch-filter", required_argument, NULL, 'j' },
		{ 0 },
	};
	struct job job = { .options.size = sizeof job.options, .info.size = sizeof job.info };
	struct inputs inputs = { 0 };
	void *memory = NULL;

	read_inputs(argc, argv, options, &job.common, &inputs, serve, &job);
	if (!read_job(&job, &inputs)) {
		size_t size = p4pmu_plan_size(job.events.count);

		build(&job, memory = resize(NULL, size, 1), size);
		if (job.plan && !job.common.json)
			print_plan(&job);
		print_notes(&job);
	}
	if (job.common.json)
		put_plan(&job);
	free(memory);
	free(job.events.list);
	free_inputs(&job.reserved);
	free_inputs(&inputs);
	return job.info.passes == 1 ? EXIT_YES : EXIT_NO;
}

const struct command plan_command = {
	"plan",
	"assign events to counters",
	"Usage: p4pmu plan [OPTION]... EVENT...\n"
	"Give each event a counter. If they do not fit at once, name a smallest clash, split them\n"
	"into the fewest passes, and exit with 1.\n\n" MACHINE_HELP
	"  --target TARGET     core (the default), thread0, thread1, or perf for a Linux group\n"
	"  --reserve REGISTER  leave it alone: FSB_ESCR0, counter12, 0x3a2 and so on; repeats\n"
	"  --allow-counter1    use NetBurst's counter 1, which Linux knows as broken\n"
	"  --no-alias          never stand in for cycles with another event\n"
	"  --branch-filter F   plan for recording branches, as in any,u,counter\n"
	"  -f, --file FILE     read one event a line; - is standard input\n"
	"  --json              one JSON object\n"
	"\nExample: p4pmu plan --pmu netburst cycles instructions branch-misses\n",
	run,
};
