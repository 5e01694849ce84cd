/* The mock, and software events on the real kernel, as a program of this release uses them. */
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common.h"

/* The faults of the workload, and room for those of stacks and sanitizers. */
enum { PAGES = 1000, SLACK = 600, PERIOD = 10 };

static int skipped;

/* Asks Linux itself, so that a broken library cannot pass for a missing prerequisite. */
static void need_perf_events(void)
{
	struct perf_event_attr SIZED(attr, .type = PERF_TYPE_SOFTWARE,
				     .config = PERF_COUNT_SW_PAGE_FAULTS, .exclude_kernel = 1,
				     .exclude_hv = 1);
	int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);

	if (fd >= 0) {
		close(fd);
		return;
	}
	print_message("missing prerequisite: perf_event_open: %s\n", strerror(errno));
	if (getenv("CI"))
		fail();
	skipped = 1;
	skip();
}

static void fault_pages(void)
{
	size_t page = (size_t)sysconf(_SC_PAGESIZE);
	char *memory = mmap(NULL, PAGES * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			    -1, 0);

	assert_true(memory != MAP_FAILED);
	madvise(memory, PAGES * page, MADV_NOHUGEPAGE);
	for (size_t i = 0; i < PAGES; i++)
		((volatile char *)memory)[i * page] = 1;
	munmap(memory, PAGES * page);
}

TEST(the_mock_counts_in_passes)
{
	struct p4pmu_machine machine = machine_of(p4pmu_netburst(2));
	struct p4pmu_counters_options SIZED(options, .backend = P4PMU_BACKEND_MOCK,
					    .machine = &machine);
	struct p4pmu_counters_info EMPTY(info);
	struct p4pmu_counters *counters;
	struct p4pmu_count counts[2];

	assert_ok(p4pmu_counters_open(&counters, "memory_loads,memory_stores", &options, NULL));
	assert_ok(p4pmu_counters_start(counters, NULL));
	p4pmu_sim_play(p4pmu_counters_sim(counters), 1000000);
	assert_ok(p4pmu_counters_select(counters, 1, NULL));
	p4pmu_sim_play(p4pmu_counters_sim(counters), 1000000);
	assert_ok(p4pmu_counters_read(counters, counts, 2, NULL));
	assert_int_equal(counts[0].count, 696000);
	assert_int_equal(counts[1].count, 200000);
	assert_int_equal(counts[1].state, P4PMU_COUNT_SCALED);
	assert_int_equal(counts[1].flags, P4PMU_COUNT_IS_SIMULATED);
	assert_ok(p4pmu_counters_describe(counters, &info));
	assert_int_equal(info.events, 2);
	assert_int_equal(info.passes, 2);
	assert_int_equal(info.pass, 1);
	assert_string_equal(name_of(p4pmu_counters_event(counters, 1)), "memory_stores");
	assert_true(p4pmu_counters_notes(counters, counts, NULL, 0) > 0);
	assert_ok(p4pmu_counters_close(counters, NULL));
}

TEST(linux_counts_page_faults)
{
	struct p4pmu_scope SIZED(scope, .kind = P4PMU_SCOPE_PROCESS);
	struct p4pmu_counters_options SIZED(options, .scope = &scope);
	struct p4pmu_machine EMPTY(machine);
	struct p4pmu_counters *counters;
	struct p4pmu_event events[2];
	struct p4pmu_count counts[2];

	need_perf_events();
	assert_ok(p4pmu_host_machine(&machine, NULL));
	assert_int_equal(p4pmu_host_parse_list(&machine, "{faults,task-clock}:u", events, 2, NULL),
			 2);
	assert_ok(p4pmu_counters_open_events(&counters, events, 2, &options, NULL));
	assert_null(p4pmu_counters_sim(counters));
	assert_ok(p4pmu_counters_start(counters, NULL));
	fault_pages();
	assert_ok(p4pmu_counters_stop(counters, NULL));
	fault_pages();
	assert_ok(p4pmu_counters_read(counters, counts, 2, NULL));
	assert_in_range(counts[0].count, PAGES, PAGES + SLACK);
	assert_int_equal(counts[0].state, P4PMU_COUNT_EXACT);
	assert_true(counts[1].count > 0);
	assert_ok(p4pmu_counters_reset(counters, NULL));
	assert_ok(p4pmu_counters_read(counters, counts, 1, NULL));
	assert_int_equal(counts[0].count, 0);
	assert_ok(p4pmu_counters_close(counters, NULL));
}

static void assert_samples_faults(struct p4pmu_sampler *sampler)
{
	struct p4pmu_sampler_info EMPTY(info);
	struct p4pmu_stream EMPTY(stream);
	struct p4pmu_record records[16];
	uint64_t samples = 0;
	int count;

	assert_string_equal(name_of(p4pmu_sampler_event(sampler, 0)), "page-faults:u");
	assert_true(fcntl(p4pmu_sampler_fd(sampler), F_GETFD) >= 0);
	assert_ok(p4pmu_sampler_start(sampler, NULL));
	fault_pages();
	assert_ok(p4pmu_sampler_stop(sampler, NULL));
	while ((count = p4pmu_sampler_read(sampler, records, LENGTH(records), NULL)) > 0)
		for (int i = 0; i < count; i++, samples++) {
			assert_int_equal(records[i].type, P4PMU_RECORD_SAMPLE);
			assert_int_equal(records[i].pid, getpid());
			assert_int_equal(records[i].period, PERIOD);
		}
	assert_int_equal(count, 0);
	/* Each CPU that the thread visits may keep a part of a period. */
	assert_in_range(samples, PAGES / PERIOD / 2, (PAGES + SLACK) / PERIOD);
	assert_ok(p4pmu_sampler_describe(sampler, &info));
	assert_int_equal(info.samples, samples);
	assert_int_equal(info.lost, 0);
	assert_int_equal(p4pmu_sampler_stream(sampler, 0, &stream), 1);
	assert_int_equal(stream.flags, P4PMU_STREAM_SAMPLES);
	assert_int_equal(stream.samples, samples);
	assert_int_equal(((const struct perf_event_attr *)stream.attr)->sample_period, PERIOD);
	assert_int_equal(p4pmu_sampler_notes(sampler, NULL, 0), 0);
	p4pmu_sampler_close(sampler);
}

TEST(linux_samples_page_faults)
{
	struct p4pmu_sampler_options SIZED(options, .period = PERIOD);
	struct p4pmu_sampler *sampler;
	struct p4pmu_event event;

	need_perf_events();
	assert_ok(p4pmu_sampler_open(&sampler, "page-faults:u", &options, NULL));
	assert_samples_faults(sampler);
	assert_int_equal(p4pmu_host_parse_list(NULL, "faults:u", &event, 1, NULL), 1);
	assert_ok(p4pmu_sampler_open_events(&sampler, &event, 1, &options, NULL));
	assert_samples_faults(sampler);
}

static int find_check(void *name, const struct p4pmu_finding *finding)
{
	assert_true(*finding->detail);
	return strcmp(finding->check, name) ? 0 : 100 + (int)finding->health;
}

static int stop_at_first(void *visits, const struct p4pmu_entry *entry)
{
	assert_int_equal(entry->kind, P4PMU_ENTRY_HOST);
	assert_true(*entry->name);
	++*(int *)visits;
	return 100;
}

TEST(the_host_is_diagnosed_and_listed)
{
	char check[] = "software-events";
	int visits = 0;

	need_perf_events();
	assert_int_equal(p4pmu_host_diagnose(find_check, check), 100 + P4PMU_HEALTH_OK);
	/* A host may have no names of its own. */
	int last = p4pmu_host_list(stop_at_first, &visits);
	assert_int_equal(last, 100 * visits);
	assert_int_equal(p4pmu_host_list(NULL, NULL), P4PMU_E_ARGUMENT);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_mock_counts_in_passes),
		cmocka_unit_test(linux_counts_page_faults),
		cmocka_unit_test(linux_samples_page_faults),
		cmocka_unit_test(the_host_is_diagnosed_and_listed),
	};

	if (cmocka_run_group_tests(tests, NULL, NULL))
		return 1;
	return skipped ? 77 : 0;
}
