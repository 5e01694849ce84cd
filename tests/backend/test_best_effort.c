/* Opening what can be counted, with a reason for each other event. */
#include "support/handles.h"

#include <signal.h>

#define BEST_EFFORT(...) OPTIONS(counters, .flags = P4PMU_COUNTERS_BEST_EFFORT, __VA_ARGS__)

static struct p4pmu_count counts[8];

static int refuse_hardware(struct fake *fake, const struct fake_event *event)
{
	(void)fake;
	return event->attr.type == PERF_TYPE_SOFTWARE || event->attr.type == PERF_TYPE_TRACEPOINT
		       ? 0
		       : ENOENT;
}

static struct p4pmu_counters *open_text(struct fake *fake, const char *text,
					struct p4pmu_counters_options options)
{
	struct p4pmu_counters *counters;

	assert_ok(p4pmu_counters_open_on(&fake->os, &counters, EVENT_TEXT(text), &options,
					 &fake->why),
		  fake->why);
	return counters;
}

/* `codes` has each event's refusal. Those without one must count. */
static void assert_refusals(struct fake *fake, struct p4pmu_counters *counters, const int *codes,
			    size_t count)
{
	struct p4pmu_counters_info info = { .size = sizeof info };
	uint32_t refused = 0;

	assert_int_equal(p4pmu_counters_start(counters, NULL), 0);
	assert_int_equal(p4pmu_counters_reset(counters, NULL), 0);
	fake_run(fake, 1000, 42);
	assert_int_equal(p4pmu_counters_stop(counters, NULL), 0);
	assert_int_equal(p4pmu_counters_read(counters, counts, count, NULL), 0);
	for (size_t i = 0; i < count; i++) {
		assert_int_equal(p4pmu_counters_refusal(counters, i, &fake->why), codes[i]);
		assert_count(counts[i], codes[i] ? 0 : 42,
			     codes[i] ? P4PMU_COUNT_NEVER_RAN : P4PMU_COUNT_EXACT);
		assert_int_equal(counts[i].flags, codes[i] ? P4PMU_COUNT_IS_REFUSED : 0);
		refused += codes[i] != 0;
	}
	assert_int_equal(p4pmu_counters_refusal(counters, count, NULL), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_counters_describe(counters, &info), 0);
	assert_int_equal(info.events, count);
	assert_int_equal(info.refused, refused);
}

TEST(events_keep_their_places_and_each_refusal_has_its_reason)
{
	static const int codes[] = { P4PMU_E_UNSUPPORTED, 0, P4PMU_E_NAME, P4PMU_E_UNSUPPORTED, 0 };
	struct fake *fake = fake_new(PENTIUM_III);
	char name[P4PMU_MAX_EVENT_TEXT];

	fake->refuse = refuse_hardware;
	fake_refuses(fake, "cycles,cs", DEFAULTS(counters), P4PMU_E_UNSUPPORTED, "cycles");
	struct p4pmu_counters *counters =
		open_text(fake, "cycles,cs,page-fualts,{instructions,faults}", BEST_EFFORT());

	assert_refusals(fake, counters, codes, LENGTH(codes));
	p4pmu_counters_refusal(counters, 2, &fake->why);
	assert_string_equal(fake->why.suggestion, "page-faults");
	p4pmu_counters_refusal(counters, 3, &fake->why);
	assert_contains(fake->why.message, "instructions");
	assert_int_equal(fake->why.events[0], 3);
	p4pmu_event_format(p4pmu_counters_event(counters, 2), name, sizeof name);
	assert_string_equal(name, "page-fualts");
	assert_string_equal(notes_of(counters, counts), "");
	fake_close(fake, counters);
}

TEST(an_empty_name_in_a_joined_list_keeps_its_place_too)
{
	static const int codes[] = { 0, P4PMU_E_SYNTAX, 0 };
	struct fake *fake = fake_new(SKYLAKE);
	struct p4pmu_counters *counters = open_text(fake, "cs,,faults", BEST_EFFORT());

	assert_refusals(fake, counters, codes, LENGTH(codes));
	fake_close(fake, counters);
}

TEST(a_handle_opens_even_if_nothing_can_be_counted)
{
	static const int codes[] = { P4PMU_E_UNSUPPORTED, P4PMU_E_UNSUPPORTED };
	struct fake *fake = fake_new(PENTIUM_III);
	struct p4pmu_descriptor descriptor = { .size = sizeof descriptor };

	fake->refuse = refuse_hardware;
	struct p4pmu_counters *counters = open_text(fake, "cycles,instructions", BEST_EFFORT());

	assert_refusals(fake, counters, codes, LENGTH(codes));
	assert_int_equal(p4pmu_counters_descriptor(counters, 0, &descriptor), 0);
	assert_int_equal(p4pmu_counters_read_part(counters, 0, NULL, counts, 2, NULL), 0);
	assert_int_equal(p4pmu_counters_select(counters, 0, NULL), 0);
	fake_close(fake, counters);
}

TEST(a_cascade_goes_with_the_event_that_would_start_it)
{
	struct fake *fake = fake_new(PRESCOTT);
	struct p4pmu_counters *counters =
		open_text(fake, "tc_misc:period=9:counter=0,tc_misc:cascade,instructions",
			  BEST_EFFORT(.backend = P4PMU_BACKEND_MOCK));

	for (size_t i = 0; i < 3; i++)
		assert_int_equal(p4pmu_counters_refusal(counters, i, NULL) != 0, i < 2);
	fake_close(fake, counters);
}

TEST(a_fault_of_the_whole_handle_still_fails_the_open)
{
	struct fake *fake = fake_new(SKYLAKE);

	fake->refusal = EMFILE;
	fake_refuses(fake, "cs,faults", BEST_EFFORT(), P4PMU_E_RESOURCES, "ulimit -n");
	fake->refusal = ESRCH;
	fake_refuses(fake, "cs,faults", BEST_EFFORT(.scope = SCOPE(.pid = 9)), P4PMU_E_NO_DEVICE,
		     "9");
}

static void mark_with_number(void *context, size_t event, void *attr)
{
	(void)context;
	((struct perf_event_attr *)attr)->config2 = event;
}

TEST(hooks_filters_descriptors_and_overflows_use_the_callers_numbers)
{
	const char *const filters[] = { NULL, NULL, "fd == 1" };
	struct fake *fake = fake_new(PENTIUM_III);
	struct p4pmu_descriptor descriptor = { .size = sizeof descriptor };
	uint64_t overflows[3];

	fake->refuse = refuse_hardware;
	fake_file(fake, TRACEFS "/syscalls/sys_enter_write/id", "700\n");
	struct p4pmu_counters *counters =
		open_text(fake, "cycles,instructions,syscalls:sys_enter_write:period=3",
			  BEST_EFFORT(.overflow_signal = SIGPROF,
				      .perf = PERF(.amend = mark_with_number, .filters = filters)));
	struct fake_event *event = fake_open_event(fake, 0);

	assert_int_equal(event->attr.config2, 2);
	assert_string_equal(event->filter, "fd == 1");
	assert_int_equal(p4pmu_counters_descriptor(counters, 0, &descriptor), 1);
	assert_int_equal(descriptor.event, 2);
	write_record(event->ring, PERF_RECORD_SAMPLE, NULL, 0);
	assert_int_equal(p4pmu_counters_overflows(counters, overflows, 3), 1);
	assert_memory_equal(overflows, ((const uint64_t[]){ 0, 0, 1 }), sizeof overflows);
	assert_int_equal(p4pmu_counters_rearm(counters, 0, 8, NULL), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_counters_rearm(counters, 2, 8, NULL), 0);
	assert_int_equal(event->attr.sample_period, 8);
	fake_close(fake, counters);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(events_keep_their_places_and_each_refusal_has_its_reason),
		cmocka_unit_test(an_empty_name_in_a_joined_list_keeps_its_place_too),
		cmocka_unit_test(a_handle_opens_even_if_nothing_can_be_counted),
		cmocka_unit_test(a_cascade_goes_with_the_event_that_would_start_it),
		cmocka_unit_test(a_fault_of_the_whole_handle_still_fails_the_open),
		cmocka_unit_test(hooks_filters_descriptors_and_overflows_use_the_callers_numbers),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
