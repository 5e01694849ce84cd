/* `p4pmu stat`: its default events, the times that it measures itself, and each event's role. */
#include <stdlib.h>
#include <string.h>

#include <p4pmu/host.h>

#include "stat/stat.h"

const char *const time_names[] = {
	[DURATION_TIME] = "duration_time",
	[USER_TIME] = "user_time",
	[SYSTEM_TIME] = "system_time",
};

/* What each -d adds. */
static const char *const details[] = {
	"L1-dcache-loads,L1-dcache-load-misses,LLC-loads,LLC-load-misses",
	("L1-icache-loads,L1-icache-load-misses,dTLB-loads,dTLB-load-misses,"
	 "iTLB-loads,iTLB-load-misses"),
	"L1-dcache-prefetches,L1-dcache-prefetch-misses",
};

static bool may_count_only_user_mode(const struct request *request)
{
	struct p4pmu_counters *counters;

	if (request->backend != P4PMU_BACKEND_PERF || request->whole_cpus)
		return false;
	int status = p4pmu_counters_open(&counters, "page-faults", NULL, NULL);

	p4pmu_counters_close(counters, NULL);
	return status == P4PMU_E_PERMISSION;
}

static void add_defaults(struct counting *counting, struct request *request, struct inputs *metrics)
{
	struct inputs *inputs = &request->inputs;
	bool user_only = may_count_only_user_mode(request);

	if (counting->uses_defaults) {
		if (request->backend == P4PMU_BACKEND_PERF)
			add_input(inputs, "task-clock,context-switches,cpu-migrations,page-faults");
		add_input(inputs, "branches,branch-misses");
		add_input(metrics, user_only ? "ipc:u" : "ipc");
	}
	for (size_t i = 0; i < counting->detail && i < LENGTH(details); i++)
		add_input(inputs, details[i]);
	for (size_t i = counting->given_inputs; i < inputs->count; i++)
		inputs->list[i].machine_flags = P4PMU_MACHINE_KEEP_UNKNOWN |
						(user_only ? P4PMU_MACHINE_USER_BY_DEFAULT : 0);
	counting->lacks_kernel_mode = user_only;
}

static bool mentions_time(const char *text)
{
	for (enum own_time time = DURATION_TIME; time < LENGTH(time_names); time++)
		if (strcasestr(text, time_names[time]))
			return true;
	return false;
}

void complete_inputs(struct counting *counting, struct request *request, struct inputs *metrics)
{
	/* The library does not know the times. Another unknown event beside them fails the open. */
	for (size_t i = 0; i < request->inputs.count; i++)
		if (counting->keep_going || mentions_time(request->inputs.list[i].text))
			request->inputs.list[i].machine_flags = P4PMU_MACHINE_KEEP_UNKNOWN;
	counting->given_inputs = request->inputs.count;
	counting->uses_defaults = !request->inputs.count && !metrics->count;
	if (counting->uses_defaults || counting->detail)
		add_defaults(counting, request, metrics);
}

/* Modifiers, such as those of its braces, make no difference to a time. */
static enum own_time time_of(const struct p4pmu_event *event)
{
	struct event_name name = name_of(event);
	char *modifiers = name.text;
	const char *word = strsep(&modifiers, ": \t");
	struct p4pmu_config config;

	for (enum own_time time = DURATION_TIME; time < LENGTH(time_names); time++)
		if (!strcasecmp(word, time_names[time]) && p4pmu_event_encode(event, &config, NULL))
			return time;
	return NO_TIME;
}

/* Only a pattern stands for several events, and so only that is parsed again. */
static void keep_typed_texts(struct counting *counting, const struct input *input, size_t first)
{
	struct p4pmu_machine machine = counting->request->machine;
	const char *at = input->text;

	machine.flags |= input->machine_flags;
	for (size_t length; first < input->end && (length = p4pmu_event_list_next(&at));
	     at += length) {
		/* --keep-going keeps an empty name too, and the library passes over that. */
		while (first + 1 < input->end &&
		       !name_of(&counting->request->events[first]).text[0])
			first++;
		char *text = copy_of(at, length);
		int count = strpbrk(text, "*?[")
				    ? p4pmu_host_parse_list(&machine, text, NULL, 0, NULL)
				    : 1;

		do
			counting->roles[first++].input = copy_of(at, length);
		while (--count > 0 && first < input->end);
		free(text);
	}
}

void assign_roles(struct counting *counting)
{
	const struct request *request = counting->request;
	size_t event = 0;

	counting->roles = zeroed(request->event_count, sizeof *counting->roles);
	for (size_t i = 0; i < request->inputs.count; i++) {
		const struct input *input = &request->inputs.list[i];

		if (request->json)
			keep_typed_texts(counting, input, event);
		for (; event < input->end; event++) {
			counting->roles[event].is_optional =
				counting->keep_going || i >= counting->given_inputs;
			if (input->machine_flags & P4PMU_MACHINE_KEEP_UNKNOWN)
				counting->roles[event].time = time_of(&request->events[event]);
		}
	}
	for (; event < request->event_count; event++)
		counting->roles[event].is_optional =
			counting->keep_going || counting->uses_defaults;
	assign_cgroups(counting);
}

void free_roles(struct counting *counting)
{
	for (size_t i = 0; counting->roles && i < counting->request->event_count; i++) {
		free(counting->roles[i].input);
		free(counting->roles[i].refusal);
	}
	free(counting->roles);
}
