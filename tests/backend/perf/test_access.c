/* The caller's own access to perf events: hooks, filters, descriptors and cgroups. */
#include "support/handles.h"
#include "support/host.h"

#define DESCRIPTOR ((struct p4pmu_descriptor){ .size = sizeof(struct p4pmu_descriptor) })

static void exclude_idle_of_second(void *calls, size_t event, void *attr)
{
	++*(unsigned *)calls;
	((struct perf_event_attr *)attr)->exclude_idle = event == 1;
}

static void change_read_format(void *context, size_t event, void *attr)
{
	(void)context;
	if (event == 1)
		((struct perf_event_attr *)attr)->read_format |= PERF_FORMAT_ID;
}

TEST(a_hook_amends_each_attr_but_not_what_the_library_depends_on)
{
	struct fake *fake = fake_new(SKYLAKE);
	unsigned calls = 0;
	struct p4pmu_counters *counters = fake_counters(
		fake, "cs,faults",
		OPTIONS(counters, .scope = SCOPE(.kind = P4PMU_SCOPE_CPUS),
			.perf = PERF(.amend = exclude_idle_of_second, .context = &calls)));

	assert_int_equal(calls, 2);
	assert_int_equal(fake_open_count(fake), 4);
	for (size_t i = 0; i < 4; i++) {
		const struct perf_event_attr *attr = &fake_open_event(fake, i)->attr;

		assert_int_equal(attr->exclude_idle, attr->config == PERF_COUNT_SW_PAGE_FAULTS);
	}
	fake_close(fake, counters);
	fake_refuses(fake, "cs,faults",
		     OPTIONS(counters, .perf = PERF(.amend = change_read_format)), P4PMU_E_ARGUMENT,
		     "page-faults: the hook changed");
}

TEST(a_filter_goes_to_its_own_event)
{
	const char *const filters[] = { NULL, "fd == 1" };
	struct fake *fake = fake_new(SKYLAKE);

	fake_file(fake, TRACEFS "/syscalls/sys_enter_write/id", "700\n");
	struct p4pmu_counters *counters =
		fake_counters(fake, "cs,syscalls:sys_enter_write",
			      OPTIONS(counters, .perf = PERF(.filters = filters)));

	for (size_t i = 0; i < 2; i++) {
		const struct fake_event *event = fake_open_event(fake, i);

		assert_string_equal(event->filter, event->attr.config == 700 ? "fd == 1" : "");
	}
	fake_close(fake, counters);
	fake_refuses(fake, "cs,faults", OPTIONS(counters, .perf = PERF(.filters = filters)),
		     P4PMU_E_INVALID, "only to tracepoints");
}

TEST(descriptors_come_with_their_event_and_cpu)
{
	struct fake *fake = fake_new(SKYLAKE);
	struct p4pmu_counters *counters =
		fake_counters(fake, "{cycles,instructions}",
			      OPTIONS(counters, .scope = SCOPE(.kind = P4PMU_SCOPE_CPUS)));
	struct p4pmu_descriptor descriptor = DESCRIPTOR;
	size_t count = 0;

	for (; p4pmu_counters_descriptor(counters, count, &descriptor) > 0; count++) {
		const struct fake_event *event = fake->table[descriptor.fd].event;

		assert_int_equal(descriptor.cpu, event->cpu);
		assert_int_equal(descriptor.tid, -1);
		assert_int_equal(descriptor.event,
				 event->attr.config); /* as they are numbered alike */
		assert_int_equal(descriptor.flags,
				 event->leader == event ? P4PMU_DESCRIPTOR_LEADS : 0);
	}
	assert_int_equal(count, 4);
	assert_int_equal(p4pmu_counters_descriptor(counters, 0, NULL), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_counters_descriptor(NULL, 0, &descriptor), P4PMU_E_ARGUMENT);
	fake_close(fake, counters);

	counters = fake_counters(fake_new(PRESCOTT), "cycles",
				 OPTIONS(counters, .backend = P4PMU_BACKEND_MOCK));
	assert_int_equal(p4pmu_counters_descriptor(counters, 0, &descriptor), 0);
	fake_close(fake, counters);
}

TEST(a_descriptor_reads_the_same_count_on_the_real_kernel)
{
	struct p4pmu_descriptor descriptor = DESCRIPTOR;
	struct p4pmu_counters *counters;
	struct p4pmu_count count;
	uint64_t words[3];

	need_perf_events();
	assert_int_equal(p4pmu_counters_open(&counters, "page-faults:u", NULL, NULL), 0);
	p4pmu_counters_start(counters, NULL);
	take_faults(PAGES);
	p4pmu_counters_stop(counters, NULL);
	assert_int_equal(p4pmu_counters_read(counters, &count, 1, NULL), 0);
	assert_int_equal(p4pmu_counters_descriptor(counters, 0, &descriptor), 1);
	assert_int_equal(read(descriptor.fd, words, sizeof words), sizeof words);
	assert_true(count.count >= PAGES);
	assert_int_equal(words[0], count.count);
	p4pmu_counters_close(counters, NULL);
}

#define IN_CGROUP(name, ...)                                                                       \
	OPTIONS(counters, .scope = SCOPE(.kind = P4PMU_SCOPE_CPUS, .cgroup = (name)), __VA_ARGS__)

TEST(a_cgroup_is_found_below_each_usual_root)
{
	static const char *const roots[][2] = {
		{ "/sys/fs/cgroup/cgroup.procs", "/sys/fs/cgroup/job" },
		{ "/sys/fs/cgroup/unified/cgroup.procs", "/sys/fs/cgroup/unified/job" },
		{ "/sys/fs/cgroup/perf_event/cgroup.procs", "/sys/fs/cgroup/perf_event/job" },
	};

	for (size_t i = 0; i < LENGTH(roots); i++) {
		struct fake *fake = fake_new(SKYLAKE);

		fake_file(fake, roots[i][0], "1\n");
		fake_file(fake, roots[i][1], "");
		struct p4pmu_counters *counters = fake_counters(fake, "cs", IN_CGROUP("job", ));

		assert_int_equal(fake_open_count(fake), 2);
		assert_true(fake_open_event(fake, 1)->pid <= CGROUP_PID(0));
		fake_close(fake, counters);
		fake_refuses(fake, "cs", IN_CGROUP("other", ), P4PMU_E_NO_DEVICE,
			     "no cgroup 'other'");
		fake->refusal = ENOENT;
		fake_refuses(fake, "cs", IN_CGROUP("job", ), P4PMU_E_NO_DEVICE,
			     "lacks the perf_event controller");
		fake_refuses(fake, "cycles", IN_CGROUP("job", .backend = P4PMU_BACKEND_MSR),
			     P4PMU_E_UNSUPPORTED, "cannot follow a task");
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_hook_amends_each_attr_but_not_what_the_library_depends_on),
		cmocka_unit_test(a_filter_goes_to_its_own_event),
		cmocka_unit_test(descriptors_come_with_their_event_and_cpu),
		cmocka_unit_test(a_descriptor_reads_the_same_count_on_the_real_kernel),
		cmocka_unit_test(a_cgroup_is_found_below_each_usual_root),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
