#include "selftest/selftest.h"

#include <strings.h>

#include <p4pmu/netburst.h>

#include "common/signals.h"

enum { OPTION_BACKEND = OPTION_OWN };

/* Which tests to run. */
struct choice {
	unsigned backends;
	char **names; /* NULL is all */
	bool on_netburst;
};

static bool is_netburst(const struct p4pmu_machine *machine)
{
	return machine->pmu == p4pmu_netburst(machine->signature >> 4 & 0xf);
}

static bool has_test(const struct test *tests, const char *name)
{
	while (tests->name && strcasecmp(tests->name, name) != 0)
		tests++;
	return tests->name;
}

static bool is_chosen(const struct choice *choice, const struct test *test, unsigned backend)
{
	char **name = choice->names;

	while (name && *name && strcasecmp(*name, test->name) != 0)
		name++;
	return (!name || *name) && (choice->backends & test->backends) >> backend & 1;
}

static void run_tests(struct report *report, const struct choice *choice, const struct test *tests,
		      int cpu)
{
	for (unsigned backend = P4PMU_BACKEND_PERF; backend <= P4PMU_BACKEND_MSR; backend++) {
		for (const struct test *test = tests; test->name && !ending_signal(); test++) {
			struct check check = { .name = test->name,
					       .backend = backend,
					       .cpu = cpu,
					       .on_netburst = choice->on_netburst,
					       .result = RESULT_NOT_RUN,
					       .detail = "a signal ended it" };

			if (!is_chosen(choice, test, backend))
				continue;
			test->run(&check);
			report_check(report, &check);
		}
	}
}

static struct choice read_options(struct request *request, cpu_set_t *cpus)
{
	static const char *const backends[] = { "perf", "msr", NULL };
	struct choice choice = { .backends = ON_PERF | ON_MSR };

	while (next_option(request))
		choice.backends = 1U << word_option("--backend", optarg, backends);
	choice.names = request->command;
	choice.on_netburst = is_netburst(&request->machine);
	for (char **name = choice.names; name && *name; name++) {
		if (has_test(common_tests, *name))
			continue;
		if (!has_test(netburst_tests, *name))
			usage_error("there is no check '%s'", *name);
		if (!choice.on_netburst)
			usage_error("the check '%s' is for NetBurst, which this host is not",
				    *name);
	}
	CPU_ZERO(cpus);
	if (request->cpus) {
		long long cpu = number_option("-C", request->cpus, 0, CPU_SETSIZE - 1);

		CPU_SET(cpu, cpus);
	} else {
		choose_cpus(cpus);
	}
	return choice;
}

static int run(struct request *request)
{
	cpu_set_t cpus;
	const struct choice choice = read_options(request, &cpus);
	struct report report = { .json = request->json };

	catch_signals();
	report_machine(&report, &request->machine);
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		if (!CPU_ISSET(cpu, &cpus))
			continue;
		run_tests(&report, &choice, common_tests, cpu);
		if (choice.on_netburst)
			run_tests(&report, &choice, netburst_tests, cpu);
	}
	if (ending_signal())
		return BY_SIGNAL + ending_signal();
	report_totals(&report);
	return report.totals[RESULT_PASS] && !report.totals[RESULT_FAIL] ? EXIT_YES : EXIT_NO;
}

const struct subcommand selftest_subcommand = {
	.name = "selftest",
	.summary = "check this machine's counters on loops whose counts are known",
	.help = "Usage: p4pmu selftest [--backend perf|msr] [-C CPU] [--json] [CHECK]...\n"
		"\n"
		"Count short loops whose answers are known, through each backend that this user\n"
		"may use. The report names the processor and the kernel, and nothing personal.\n"
		"The exit status is 0 if a check passed and none failed.\n"
		"\n"
		"Checks: instructions branches cycles kernel-mode interrupts\n"
		"On NetBurst also: thread1-interrupt counter1 split-store-escr b2b-select\n"
		"\n"
		"  --backend NAME      only perf, or only msr, whose writes taint the kernel\n"
		"  -C, --cpu CPU       run there, not on the first CPU of each kind of core\n"
		"  --json              print the machine, each check and the totals as JSON "
		"lines\n",
	.letters = ":hC:",
	.options = (const struct option[]){ COMMON_OPTIONS,
					    { "backend", required_argument, NULL, OPTION_BACKEND },
					    { "cpu", required_argument, NULL, 'C' },
					    { 0 } },
	.run = run,
};
