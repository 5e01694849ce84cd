#include <stdlib.h>
#include <string.h>

#include <p4pmu/netburst.h>

#include "common/cli.h"
#include "common/json.h"

enum { OPTION_TARGET = OPTION_OWN, OPTION_NO_ALIAS };

struct answer {
	const struct request *request;
	struct p4pmu_plan *plan; /* NULL if there is none, even in passes */
	struct p4pmu_plan_info info;
	struct p4pmu_error conflict, failure; /* with a code of 0 if there was none */
};

static struct event_name requested_name(const struct answer *answer, size_t index)
{
	return name_of(&answer->request->events[index]);
}

static struct event_name slot_name(const struct answer *answer, const struct p4pmu_slot *slot)
{
	return slot->flags & P4PMU_SLOT_HELPER ? name_of(&slot->event)
					       : requested_name(answer, slot->index);
}

static void put_slot(struct json *json, const struct answer *answer, const struct p4pmu_slot *slot)
{
	struct event_name name = slot_name(answer, slot), programmed = name_of(&slot->event);
	struct p4pmu_netburst_values values = { .size = sizeof values };
	bool has_escr = !p4pmu_netburst_encode(&slot->event, 0, &values);
	struct p4pmu_config config;

	json_open(json, NULL, '{');
	json_string(json, "event", name.text);
	json_number(json, "counter", slot->counter);
	if (slot->register_name)
		json_string(json, has_escr ? "escr" : "register", slot->register_name);
	if (slot->flags & P4PMU_SLOT_HELPER)
		json_string(json, "helper_for", requested_name(answer, slot->index).text);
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

static void put_writes(struct json *json, const struct answer *answer)
{
	struct p4pmu_write writes[P4PMU_MAX_WRITES];

	json_open(json, "writes", '[');
	for (unsigned pass = 0; pass < answer->info.passes; pass++) {
		int count = p4pmu_plan_writes(answer->plan, pass, writes);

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

static void put_plan(const struct answer *answer)
{
	struct p4pmu_slot slot = { .size = sizeof slot };
	struct json json = { .out = stdout };
	const struct p4pmu_error *conflict = &answer->conflict;
	size_t next = 0;

	json_open(&json, NULL, '{');
	json_bool(&json, "fits", answer->info.passes == 1);
	json_open(&json, "passes", '[');
	for (unsigned pass = 0; pass < answer->info.passes; pass++) {
		json_open(&json, NULL, '[');
		for (; p4pmu_plan_slot(answer->plan, next, &slot) > 0 && slot.pass == pass; next++)
			put_slot(&json, answer, &slot);
		json_close(&json, ']');
	}
	json_close(&json, ']');
	if (answer->plan)
		json_bool(&json, "fewest", answer->info.flags & P4PMU_PLAN_IS_FEWEST);
	if (answer->plan && answer->request->plan.target != P4PMU_TARGET_PERF)
		put_writes(&json, answer);
	if (conflict->code) {
		json_open(&json, "conflict", '{');
		json_open(&json, "events", '[');
		for (unsigned i = 0; i < conflict->event_count; i++)
			json_string(&json, NULL, requested_name(answer, conflict->events[i]).text);
		json_close(&json, ']');
		json_string(&json, "register",
			    conflict->register_name[0] ? conflict->register_name : NULL);
		json_string(&json, "reason", conflict->message);
		json_close(&json, '}');
	}
	if (answer->failure.code)
		json_string(&json, "error", answer->failure.message);
	json_close(&json, '}');
}

static void print_plan(const struct answer *answer)
{
	struct p4pmu_slot slot = { .size = sizeof slot };
	int width = 0;

	for (size_t i = 0; p4pmu_plan_slot(answer->plan, i, &slot) > 0; i++) {
		int length = (int)strlen(slot_name(answer, &slot).text);

		width = length > width && length <= 48 ? length : width;
	}
	for (size_t i = 0, pass = SIZE_MAX; p4pmu_plan_slot(answer->plan, i, &slot) > 0; i++) {
		if (answer->info.passes > 1 && slot.pass != pass)
			printf("%sPass %u\n", i ? "\n" : "", (unsigned)slot.pass + 1);
		pass = slot.pass;
		printf("  %-*s  %-12s -> counter %-2u (%s)", width, slot_name(answer, &slot).text,
		       slot.register_name ? slot.register_name : "", (unsigned)slot.counter,
		       slot.counter_name);
		if (slot.flags & P4PMU_SLOT_HELPER)
			printf("  helper for %s", requested_name(answer, slot.index).text);
		puts(slot.flags & P4PMU_SLOT_SWAPPED ? "  swapped" : "");
	}
	if (answer->info.passes == 1)
		puts("Fits in one pass.");
	else
		printf("\nNeeds %u passes%s.\n", (unsigned)answer->info.passes,
		       answer->info.flags & P4PMU_PLAN_IS_FEWEST
			       ? ", the fewest possible"
			       : "; it is not proven that fewer cannot do");
}

static void print_notes(const struct answer *answer)
{
	struct p4pmu_slot slot = { .size = sizeof slot };

	for (size_t i = 0; i < answer->request->event_count; i++)
		print_warnings(&answer->request->machine, &answer->request->events[i]);
	for (size_t i = 0; p4pmu_plan_slot(answer->plan, i, &slot) > 0; i++)
		if (slot.flags & P4PMU_SLOT_SWAPPED)
			message("note: %s is swapped for its alias %s",
				slot_name(answer, &slot).text, name_of(&slot.event).text);
	if (answer->info.flags & P4PMU_PLAN_HAS_SPLIT_GROUP)
		message("note: a group in braces does not fit in one pass, and was split");
	if (answer->conflict.code)
		message("%s", answer->conflict.message);
	if (answer->failure.code && strcmp(answer->failure.message, answer->conflict.message) != 0)
		message("%s", answer->failure.message);
}

/* Ask for one pass first: its failure names the clash. */
static void build(struct answer *answer, void *memory, size_t size)
{
	const struct request *request = answer->request;
	struct p4pmu_plan_options options = request->plan;
	struct p4pmu_error why = { .size = sizeof why };
	int status = p4pmu_plan_build(&answer->plan, memory, size, &request->machine,
				      request->events, request->event_count, &options, &why);

	if (status && why.event_count)
		answer->conflict = why;
	if (status == P4PMU_E_CONFLICT || status == P4PMU_E_GAVE_UP) {
		options.flags |= P4PMU_PLAN_SPLIT;
		status = p4pmu_plan_build(&answer->plan, memory, size, &request->machine,
					  request->events, request->event_count, &options, &why);
	}
	if (status) {
		add_hint(&why, request);
		answer->failure = why;
	} else {
		p4pmu_plan_describe(answer->plan, &answer->info);
	}
}

static int run(struct request *request)
{
	static const char *const targets[] = { "core", "thread0", "thread1", "perf", NULL };
	struct answer answer = { .request = request, .info.size = sizeof answer.info };
	void *memory = NULL;

	for (int option; (option = next_option(request));) {
		if (option == OPTION_TARGET)
			request->plan.target = (uint32_t)word_option("--target", optarg, targets);
		else
			request->plan.flags |= P4PMU_PLAN_NO_ALIAS;
	}
	if (request->plan.target == P4PMU_TARGET_THREAD1)
		request->machine.flags |= P4PMU_MACHINE_HT;
	require_inputs(request);
	answer.failure = read_events(request);
	if (!answer.failure.code) {
		size_t size = p4pmu_plan_size(request->event_count);

		build(&answer, memory = resize(NULL, size, 1), size);
		if (answer.plan && !request->json)
			print_plan(&answer);
		print_notes(&answer);
	}
	if (request->json)
		put_plan(&answer);
	free(memory);
	return answer.info.passes == 1 ? EXIT_YES : EXIT_NO;
}

static const struct option options[] = {
	COMMON_OPTIONS,
	MACHINE_OPTIONS,
	PLAN_OPTIONS,
	{ "target", required_argument, NULL, OPTION_TARGET },
	{ "no-alias", no_argument, NULL, OPTION_NO_ALIAS },
	{ "branch-filter", required_argument, NULL, 'j' },
	{ 0 },
};

const struct subcommand plan_subcommand = {
	.name = "plan",
	.summary = "assign events to counters",
	.help = "Usage: p4pmu plan [OPTION]... EVENT...\n"
		"Give each event a counter. If they do not fit at once, name a smallest clash,\n"
		"split them into the fewest passes, and exit with 1.\n\n"
		"  --target TARGET     core (default), thread0, thread1, or perf for a group\n"
		"  --reserve REGISTERS leave these alone, as in FSB_ESCR0,counter12,0x3a2\n"
		"  --allow-counter1    use NetBurst's counter 1, which Linux knows as broken\n"
		"  --no-alias          never swap an event for its alias\n"
		"  --branch-filter F   plan for recording branches, as in any,u,counter\n"
		"  -f, --file FILE     read one event a line; - is standard input\n"
		"  --json              one JSON object\n",
	.example = "--pmu netburst cycles instructions branch-misses",
	.letters = "-:hf:",
	.options = options,
	.run = run,
};
