/* The perf backend against scripted replies, for what this kernel cannot be made to give. */
#include "support/handles.h"

#include <errno.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

static struct p4pmu_count counts[8];

static void read_all(struct fake *fake, struct p4pmu_counters *counters)
{
	assert_ok(p4pmu_counters_read(counters, counts, counters->count, &fake->why), fake->why);
}

static void reply(struct fake_event *event, uint64_t value, uint64_t enabled, uint64_t running)
{
	event->value = value;
	event->enabled_ns = enabled;
	event->running_ns = running;
}

TEST(an_interval_is_judged_by_the_change)
{
	struct fake *fake = fake_new(SKYLAKE);
	struct p4pmu_counters *counters = fake_counters(fake, "cycles", DEFAULTS(counters));

	reply(&fake->events[0], 999, 1000000, 999000);
	read_all(fake, counters);
	assert_count(counts[0], 1000, P4PMU_COUNT_SCALED);
	struct p4pmu_count before = counts[0];
	reply(&fake->events[0], 1500, 2000000, 1999000);
	read_all(fake, counters);
	p4pmu_count_interval(&before, &counts[0], &before);
	assert_count(before, 501, P4PMU_COUNT_EXACT);

	assert_int_equal(p4pmu_counters_reset(counters, NULL), 0);
	reply(&fake->events[0], 1507, 3000000, 2999000);
	read_all(fake, counters);
	assert_count(counts[0], 7, P4PMU_COUNT_EXACT);
	assert_int_equal(counts[0].enabled_ns, 1000000);
	fake_close(fake, counters);
}

TEST(scaling_does_not_overflow)
{
	struct fake *fake = fake_new(SKYLAKE);
	struct p4pmu_counters *counters = fake_counters(fake, "cycles", DEFAULTS(counters));

	reply(&fake->events[0], 10000000000, 4000000000, 2000000000);
	read_all(fake, counters);
	assert_count(counts[0], 20000000000, P4PMU_COUNT_SCALED);
	assert_int_equal(counts[0].raw, 10000000000);
	assert_contains(notes_of(counters, counts), "estimate");
	assert_string_equal(notes_of(counters, NULL), "");
	fake_close(fake, counters);
}

TEST(a_group_that_never_ran_is_not_zero)
{
	struct fake *fake = fake_new(SKYLAKE);
	struct p4pmu_counters *counters =
		fake_counters(fake, "{cycles,instructions}", DEFAULTS(counters));

	reply(&fake->events[0], 0, 5000000, 0);
	read_all(fake, counters);
	assert_int_equal(counts[0].state, P4PMU_COUNT_NEVER_RAN);
	assert_int_equal(counts[1].state, P4PMU_COUNT_NEVER_RAN);
	assert_contains(notes_of(counters, counts), "split the group");
	fake_file(fake, WATCHDOG, "1\n");
	assert_contains(notes_of(counters, counts), "NMI watchdog");
	counts[0].state = P4PMU_COUNT_UNRELIABLE;
	counts[0].flags = P4PMU_DOUBT_WRAP;
	assert_contains(notes_of(counters, counts), "lost a wrap");
	fake_close(fake, counters);
}

TEST(software_events_never_wait_for_a_counter)
{
	struct fake *fake = fake_new(SKYLAKE);
	struct p4pmu_counters *counters = fake_counters(
		fake, "{cycles:pp,page-faults,r1234},branches,task-clock", DEFAULTS(counters));
	static const struct {
		uint32_t type, config, leader, event;
	} opened[] = {
		{ 0, 0, 0, 0 }, { 4, 0x1234, 0, 2 }, { 1, 2, 2, 1 }, { 1, 1, 2, 4 }, { 0, 4, 4, 3 }
	};

	for (size_t i = 0; i < LENGTH(opened); i++) {
		assert_int_equal(fake->events[i].attr.type, opened[i].type);
		assert_int_equal(fake->events[i].attr.config, opened[i].config);
		assert_int_equal(fake->events[i].attr.precise_ip, 0);
		assert_ptr_equal(fake->events[i].leader, &fake->events[opened[i].leader]);
		fake->events[i].value = 100 + opened[i].event;
	}
	read_all(fake, counters);
	assert_int_equal(fake->reads, 3);
	for (size_t i = 0; i < LENGTH(opened); i++)
		assert_count(counts[i], 100 + i, P4PMU_COUNT_EXACT);
	fake_close(fake, counters);
}

TEST(a_group_that_is_too_large_is_split_with_a_report)
{
	struct fake *fake = fake_new(SKYLAKE);

	fake->group_limit = 2;
	struct p4pmu_counters *counters =
		fake_counters(fake, "{r1,r2,r3,r4,r5}", DEFAULTS(counters));
	for (size_t i = 0; i < 5; i++) {
		assert_ptr_equal(fake->events[i].leader, &fake->events[i / 2 * 2]);
		reply(&fake->events[i], i + 1, 300, 100);
	}
	read_all(fake, counters);
	for (size_t i = 0; i < 5; i++)
		assert_count(counts[i], 3 * (i + 1), P4PMU_COUNT_SCALED);
	assert_contains(notes_of(counters, NULL), "was split");
	fake_close(fake, counters);
}

TEST(by_pass_gives_each_hardware_group_a_turn)
{
	struct fake *fake = fake_new(SKYLAKE);
	struct p4pmu_counters *counters =
		fake_counters(fake, "r1,faults,r2",
			      OPTIONS(counters, .flags = P4PMU_COUNTERS_BY_PASS, .first_pass = 1));

	assert_int_equal(counters->passes, 2);
	p4pmu_counters_start(counters, NULL);
	fake_run(fake, 100, 7);
	read_all(fake, counters);
	assert_count(counts[0], 0, P4PMU_COUNT_NEVER_RAN);
	assert_count(counts[1], 7, P4PMU_COUNT_EXACT);
	assert_count(counts[2], 7, P4PMU_COUNT_EXACT);
	fake_close(fake, counters);
	fake_refuses(fake, "r1", OPTIONS(counters, .first_pass = 1), P4PMU_E_ARGUMENT, "no pass 1");
}

TEST(a_hybrid_host_counts_on_each_kind_of_core)
{
	struct fake *fake = fake_new(SKYLAKE);

	fake_hybrid(fake);
	struct p4pmu_counters *counters =
		fake_counters(fake, "{instructions,r3c}", DEFAULTS(counters));
	assert_int_equal(fake->event_count, 4);
	assert_int_equal(fake->events[0].attr.config, 0x400000001);
	assert_int_equal(fake->events[1].attr.type, 4);
	assert_int_equal(fake->events[2].attr.config, 0xa00000001);
	assert_int_equal(fake->events[3].attr.type, 10);
	assert_int_equal(fake->events[3].attr.config, 0x3c);
	reply(&fake->events[0], 70, 1000, 300);
	reply(&fake->events[2], 30, 1004, 703);
	read_all(fake, counters);
	assert_count(counts[0], 100, P4PMU_COUNT_EXACT);
	assert_int_equal(counts[0].running_ns, 1000);
	reply(&fake->events[2], 30, 1004, 200);
	read_all(fake, counters);
	assert_count(counts[0], 200, P4PMU_COUNT_SCALED);
	fake_close(fake, counters);
}

TEST(each_cpu_of_a_hybrid_host_gets_its_own_kind)
{
	struct fake *fake = fake_new(SKYLAKE);

	fake_hybrid(fake);
	struct p4pmu_counters *counters =
		fake_counters(fake, "cycles,cpu_atom/config=1/",
			      OPTIONS(counters, .scope = SCOPE(.kind = P4PMU_SCOPE_CPUS)));
	assert_int_equal(fake->event_count, 3);
	assert_int_equal(fake->events[0].attr.config >> 32, 4);
	assert_int_equal(fake->events[1].attr.config >> 32, 10);
	assert_int_equal(fake->events[1].cpu, 1);
	p4pmu_counters_start(counters, NULL);
	fake_run(fake, 50, 4);
	read_all(fake, counters);
	assert_count(counts[0], 8, P4PMU_COUNT_EXACT);
	assert_int_equal(counts[0].enabled_ns, 100);
	assert_count(counts[1], 4, P4PMU_COUNT_EXACT);
	fake_close(fake, counters);

	counters = fake_counters(
		fake, "cycles",
		OPTIONS(counters, .scope = SCOPE(.kind = P4PMU_SCOPE_CPUS, .cpus = "1")));
	p4pmu_counters_start(counters, NULL);
	fake_run(fake, 50, 4);
	read_all(fake, counters);
	assert_count(counts[0], 4, P4PMU_COUNT_EXACT);
	fake_close(fake, counters);
}

TEST(a_package_pmu_is_counted_once)
{
	struct fake *fake = fake_new(SKYLAKE);

	fake_file(fake, SYSFS_PMUS "/power/type", "9\n");
	fake_file(fake, SYSFS_PMUS "/power/cpumask", "1\n");
	struct p4pmu_counters *counters =
		fake_counters(fake, "power/config=2/",
			      OPTIONS(counters, .scope = SCOPE(.kind = P4PMU_SCOPE_CPUS)));
	assert_int_equal(fake->event_count, 1);
	assert_int_equal(fake->events[0].cpu, 1);
	fake_close(fake, counters);
	fake_refuses(fake, "power/config=2/", DEFAULTS(counters), P4PMU_E_UNSUPPORTED,
		     "CPU 1 among");
	fake_refuses(fake, "cs,power/config=2/",
		     OPTIONS(counters, .scope = SCOPE(.kind = P4PMU_SCOPE_CPUS, .cpus = "0")),
		     P4PMU_E_UNSUPPORTED, "CPU 1 among");
}

TEST(power8_has_two_more_counters_for_a_task_than_for_a_cpu)
{
	static const char six[] = "cycles,instructions,r1001c,r20002,r3001a,r40002";
	struct fake *fake = fake_new(0);

	fake->intel = false;
	fake->platform = "power8";
	struct p4pmu_counters *counters =
		fake_counters(fake, six, OPTIONS(counters, .flags = P4PMU_COUNTERS_BY_PASS));
	assert_int_equal(counters->passes, 1);
	fake_close(fake, counters);
	counters = fake_counters(fake, six,
				 OPTIONS(counters, .flags = P4PMU_COUNTERS_BY_PASS,
					 .scope = SCOPE(.kind = P4PMU_SCOPE_CPUS)));
	assert_int_equal(counters->passes, 2);
	fake_close(fake, counters);
}

TEST(a_failed_read_says_why)
{
	struct fake *fake = fake_new(SKYLAKE);
	struct p4pmu_counters *counters = fake_counters(
		fake, "cs,faults", OPTIONS(counters, .scope = SCOPE(.kind = P4PMU_SCOPE_CPUS)));

	fake->fail_in = 1;
	fake->fail_with = ECHILD;
	read_all(fake, counters);
	fake->read_error = ECHILD;
	assert_int_equal(p4pmu_counters_read(counters, counts, 2, &fake->why), P4PMU_E_BUSY);
	fake->read_error = EIO;
	assert_int_equal(p4pmu_counters_reset(counters, &fake->why), P4PMU_E_SYSTEM);
	assert_int_equal(fake->why.os_error, EIO);
	fake->read_error = 0;
	fake_close(fake, counters);
	counters = fake_counters(fake, "cs,faults", DEFAULTS(counters));
	fake_open_event(fake, 1)->leader = fake_open_event(fake, 1);
	assert_int_equal(p4pmu_counters_read(counters, NULL, 0, &fake->why), P4PMU_E_NO_DEVICE);
	assert_contains(fake->why.message, "offline");
	fake_close(fake, counters);
}

TEST(a_failed_start_leaves_nothing_running)
{
	struct fake *fake = fake_new(SKYLAKE);
	struct p4pmu_counters *counters = fake_counters(fake, "r1,r2,r3", DEFAULTS(counters));

	fake->fail_in = 2;
	fake->fail_with = EIO;
	assert_int_equal(p4pmu_counters_start(counters, &fake->why), P4PMU_E_SYSTEM);
	for (size_t i = 0; i < 3; i++)
		assert_false(fake->events[i].enabled);
	fake_close(fake, counters);
}

static struct p4pmu_counters *open_for_rdpmc(struct fake *fake, const char *text,
					     struct p4pmu_counters_options options)
{
	fake->offers_rdpmc = true;
	struct p4pmu_counters *counters = fake_counters(fake, text, options);
	for (size_t i = 0; i < fake->event_count; i++) {
		fake->events[i].page.index = (uint32_t)i + 1;
		fake->events[i].page.pmc_width = 48;
	}
	p4pmu_counters_start(counters, NULL);
	return counters;
}

TEST(rdpmc_extends_the_sign_and_runs_only_with_an_index)
{
	struct fake *fake = fake_new(SKYLAKE);
	struct p4pmu_counters *counters =
		open_for_rdpmc(fake, "{cycles,branches}", DEFAULTS(counters));
	struct perf_event_mmap_page *page = &fake->events[0].page;

	fake->pmc = 0x80000373f8ca;
	page->offset = fake->events[1].page.offset = 0x7fffffffffff;
	/* 3/4 ns a cycle, and the page was written at cycle 1000. */
	page->time_mult = 768;
	page->time_shift = 10;
	page->time_offset = (uint64_t)-750;
	page->time_enabled = page->time_running = 5000;
	fake->tsc = 5000;
	read_all(fake, counters);
	assert_count(counts[0], 0x373f8c9, P4PMU_COUNT_EXACT);
	assert_count(counts[1], 0x373f8ca, P4PMU_COUNT_EXACT);
	assert_int_equal(counts[0].running_ns, 8000);
	assert_int_equal(fake->rdpmcs, 2);

	page->index = fake->events[1].page.index = 0;
	page->offset = 0x3aa7e4f;
	read_all(fake, counters);
	assert_int_equal(counts[0].raw, 0x3aa7e4f);
	assert_int_equal(counts[0].enabled_ns, 8000);
	assert_int_equal(counts[0].running_ns, 5000);
	assert_int_equal(fake->rdpmcs, 2);
	assert_int_equal(fake->reads, 0);

	page->cap_user_rdpmc = 0;
	read_all(fake, counters);
	assert_int_equal(fake->reads, 1);
	page->cap_user_rdpmc = 1;
	p4pmu_counters_stop(counters, NULL);
	read_all(fake, counters);
	assert_int_equal(fake->reads, 2);
	fake_close(fake, counters);
}

static uint64_t rdpmc_with_a_context_switch(const struct os *os, uint32_t counter)
{
	struct fake *fake = (struct fake *)os;

	if (!fake->rdpmcs++) {
		fake->events[counter].page.lock += 2;
		fake->events[counter].page.offset = 1000;
	}
	return 5;
}

TEST(rdpmc_starts_over_when_the_page_changes)
{
	struct fake *fake = fake_new(SKYLAKE);
	struct p4pmu_counters *counters = open_for_rdpmc(fake, "cycles", DEFAULTS(counters));

	fake->os.rdpmc = rdpmc_with_a_context_switch;
	read_all(fake, counters);
	assert_int_equal(counts[0].raw, 1005);
	fake_close(fake, counters);
}

static void *read_elsewhere(void *counters)
{
	return p4pmu_counters_read(counters, counts, 1, NULL) ? NULL : counters;
}

TEST(rdpmc_serves_only_a_threads_own_events)
{
	const struct p4pmu_counters_options others[] = {
		{ .scope = SCOPE(.pid = 7) },
		{ .scope = SCOPE(.kind = P4PMU_SCOPE_CPUS, .cpus = "0") },
		{ .scope = SCOPE(.flags = P4PMU_SCOPE_CHILDREN) },
		{ .flags = P4PMU_COUNTERS_NO_RDPMC },
		{ 0 }, /* read from another thread */
	};

	for (size_t i = 0; i < LENGTH(others); i++) {
		struct fake *fake = fake_new(SKYLAKE);
		struct p4pmu_counters *counters = open_for_rdpmc(fake, "cycles", others[i]);
		pthread_t thread;

		fake->events[0].value = 42;
		if (i + 1 < LENGTH(others))
			read_all(fake, counters);
		else if (!pthread_create(&thread, NULL, read_elsewhere, counters))
			pthread_join(thread, NULL);
		assert_int_equal(counts[0].count, 42);
		assert_int_equal(fake->reads, 1);
		assert_int_equal(fake->rdpmcs, 0);
		fake_close(fake, counters);
	}
}

TEST(a_forked_child_does_not_use_its_parents_pages)
{
	struct fake *fake = fake_new(SKYLAKE);
	struct p4pmu_counters *counters = open_for_rdpmc(fake, "cycles", DEFAULTS(counters));
	int status;

	if (!fork()) {
		read_elsewhere(counters);
		p4pmu_counters_close(counters, NULL);
		_exit(fake->reads == 1 && !fake->rdpmcs && fake->mappings == 1 ? 0 : 1);
	}
	wait(&status);
	assert_int_equal(status, 0);
	fake_close(fake, counters);
}

TEST(top_down_metrics_are_read_through_the_system_call)
{
	struct fake *fake = fake_new(SKYLAKE);
	struct p4pmu_counters *counters = open_for_rdpmc(fake, "{r400,r8000}", DEFAULTS(counters));

	/* Linux's indices for fixed counter 3 and for PERF_METRICS. */
	fake->events[0].page.index = (1 << 30 | 3) + 1;
	fake->events[1].page.index = (1 << 29) + 1;
	reply(&fake->events[0], 627450, 10, 10);
	reply(&fake->events[1], 250980, 10, 10);
	read_all(fake, counters);
	assert_count(counts[0], 627450, P4PMU_COUNT_EXACT);
	assert_count(counts[1], 250980, P4PMU_COUNT_EXACT);
	assert_int_equal(fake->rdpmcs, 0);
	fake_close(fake, counters);
}

static struct fake *sapphire_rapids(void)
{
	struct fake *fake = fake_new(0x806f8);

	fake_file(fake, SYSFS_PMUS "/cpu/type", "4\n");
	fake_file(fake, SYSFS_PMUS "/cpu/format/event", "config:0-7\n");
	fake_file(fake, SYSFS_PMUS "/cpu/format/umask", "config:8-15\n");
	fake_file(fake, SYSFS_PMUS "/cpu/events/slots", "event=0x00,umask=0x4\n");
	fake_file(fake, SYSFS_PMUS "/cpu/events/topdown-retiring", "event=0x00,umask=0x80\n");
	return fake;
}

TEST(a_top_down_metric_cannot_have_other_levels_than_slots)
{
	struct fake *fake = sapphire_rapids();

	fake_refuses(fake, "{slots:k,topdown-retiring:u}", DEFAULTS(counters), P4PMU_E_MISCOUNT,
		     "whole group");
	assert_int_equal(fake->why.events[0], 1);
	fake_refuses(fake, "{r400,instructions,r8700:u}", DEFAULTS(counters), P4PMU_E_MISCOUNT,
		     "levels of slots");
	fake_close(fake, fake_counters(fake, "{slots,topdown-retiring}:u", DEFAULTS(counters)));
	fake_close(fake, fake_counters(fake, "{slots:k,instructions:u}", DEFAULTS(counters)));
	/* On an older processor, these codes are events like any other. */
	fake = fake_new(SKYLAKE);
	fake_close(fake, fake_counters(fake, "{r400:k,r8000:u}", DEFAULTS(counters)));
}

static void assert_leaders(struct fake *fake, const char *text, bool shared, const char *note)
{
	struct p4pmu_counters *counters = fake_counters(fake, text, DEFAULTS(counters));

	assert_int_equal(fake_open_event(fake, 1)->leader == fake_open_event(fake, 0), shared);
	if (*note)
		assert_contains(notes_of(counters, NULL), note);
	else
		assert_string_equal(notes_of(counters, NULL), "");
	fake_close(fake, counters);
}

TEST(braces_hold_the_core_s_events_together_however_they_are_spelled)
{
	struct fake *fake = sapphire_rapids();

	assert_leaders(fake, "{cpu/event=0xd1,umask=1/,instructions}", true, "");
	fake_file(fake, SYSFS_PMUS "/msr/type", "12\n");
	assert_leaders(fake, "{instructions,msr/config=0/}", false, "several PMUs");

	fake = fake_new(0);
	fake->intel = false;
	fake_file(fake, SYSFS_PMUS "/armv8_pmuv3_0/type", "8\n");
	fake_file(fake, SYSFS_PMUS "/armv8_pmuv3_0/cpus", "0-1\n");
	fake_file(fake, SYSFS_PMUS "/armv8_pmuv3_0/format/event", "config:0-15\n");
	fake_file(fake, SYSFS_PMUS "/armv8_pmuv3_0/events/l1d_cache", "event=0x0004\n");
	assert_leaders(fake, "{cycles,l1d_cache}", true, "");
	assert_leaders(fake, "{l1d_cache,cycles}", true, "");
}

TEST(each_part_of_a_group_that_is_too_large_gets_a_pass_of_its_own)
{
	struct fake *fake = sapphire_rapids();

	fake->group_limit = 3;
	struct p4pmu_counters *counters =
		fake_counters(fake, "{r1,r2,r3,r4,r5,r6,r7}",
			      OPTIONS(counters, .flags = P4PMU_COUNTERS_BY_PASS, .first_pass = 2));

	assert_int_equal(counters->passes, 3);
	assert_int_equal(fake_open_count(fake), 7);
	p4pmu_counters_start(counters, NULL);
	fake_run(fake, 100, 7);
	read_all(fake, counters);
	assert_count(counts[5], 0, P4PMU_COUNT_NEVER_RAN);
	assert_count(counts[6], 7, P4PMU_COUNT_EXACT);
	assert_contains(notes_of(counters, NULL), "was split");
	fake_close(fake, counters);
}

TEST(an_event_of_one_kind_of_core_is_not_scaled_over_the_time_on_another)
{
	struct fake *fake = fake_new(SKYLAKE);

	fake_hybrid(fake);
	struct p4pmu_counters *counters =
		fake_counters(fake, "cpu_core/config=0xc0/", DEFAULTS(counters));
	struct fake_event *event = fake_open_event(fake, 0), *on_atom = fake_open_event(fake, 1);

	assert_int_equal(fake_open_count(fake), 2);
	assert_int_equal(on_atom->cpu, 1);
	reply(event, 192000, 1000, 600);
	reply(on_atom, 0, 1003, 402);
	read_all(fake, counters);
	assert_count(counts[0], 192000, P4PMU_COUNT_EXACT);
	/* It waited for a counter half of the time that it was on its own kind. */
	reply(event, 192000, 1000, 299);
	read_all(fake, counters);
	assert_count(counts[0], 384000, P4PMU_COUNT_SCALED);
	reply(event, 0, 400, 0);
	read_all(fake, counters);
	assert_count(counts[0], 0, P4PMU_COUNT_EXACT);
	assert_contains(notes_of(counters, counts), "one kind of core");
	assert_null(strstr(notes_of(counters, counts), "hypervisor"));
	fake_close(fake, counters);
}

TEST(a_raw_code_on_a_hybrid_host_gets_a_warning)
{
	struct fake *fake = fake_new(SKYLAKE);

	fake_hybrid(fake);
	assert_leaders(fake, "r400", false,
		       "r400: one code can mean a different event on each kind");
	assert_leaders(fake, "instructions", false, "");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_interval_is_judged_by_the_change),
		cmocka_unit_test(scaling_does_not_overflow),
		cmocka_unit_test(a_group_that_never_ran_is_not_zero),
		cmocka_unit_test(software_events_never_wait_for_a_counter),
		cmocka_unit_test(a_group_that_is_too_large_is_split_with_a_report),
		cmocka_unit_test(by_pass_gives_each_hardware_group_a_turn),
		cmocka_unit_test(a_hybrid_host_counts_on_each_kind_of_core),
		cmocka_unit_test(each_cpu_of_a_hybrid_host_gets_its_own_kind),
		cmocka_unit_test(a_package_pmu_is_counted_once),
		cmocka_unit_test(power8_has_two_more_counters_for_a_task_than_for_a_cpu),
		cmocka_unit_test(a_failed_read_says_why),
		cmocka_unit_test(a_failed_start_leaves_nothing_running),
		cmocka_unit_test(rdpmc_extends_the_sign_and_runs_only_with_an_index),
		cmocka_unit_test(rdpmc_starts_over_when_the_page_changes),
		cmocka_unit_test(rdpmc_serves_only_a_threads_own_events),
		cmocka_unit_test(a_forked_child_does_not_use_its_parents_pages),
		cmocka_unit_test(top_down_metrics_are_read_through_the_system_call),
		cmocka_unit_test(a_top_down_metric_cannot_have_other_levels_than_slots),
		cmocka_unit_test(braces_hold_the_core_s_events_together_however_they_are_spelled),
		cmocka_unit_test(each_part_of_a_group_that_is_too_large_gets_a_pass_of_its_own),
		cmocka_unit_test(
			an_event_of_one_kind_of_core_is_not_scaled_over_the_time_on_another),
		cmocka_unit_test(a_raw_code_on_a_hybrid_host_gets_a_warning),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
