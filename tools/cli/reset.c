#include <p4pmu/reset.h>

#include "common/cli.h"
#include "common/json.h"

struct report {
	bool json;
	unsigned cleared, left;
};

static void print_counter(void *context, const struct p4pmu_busy_counter *counter)
{
	static const struct {
		const char *key, *words;
	} owners[] = {
		[P4PMU_OWNER_NONE] = { "none", "left running by an msr user that has ended" },
		[P4PMU_OWNER_MSR] = { "msr", "held by a live msr user" },
		[P4PMU_OWNER_LINUX] = { "linux", "held by perf or the NMI watchdog" },
	};
	struct report *report = context;
	struct json json = { .out = stdout };

	report->cleared += counter->cleared;
	report->left += !counter->cleared;
	if (!report->json) {
		printf("CPU %u: %s %s, %s\n", (unsigned)counter->cpu,
		       counter->cleared ? "cleared" : "kept", counter->name,
		       owners[counter->owner].words);
		return;
	}
	json_open(&json, NULL, '{');
	json_number(&json, "cpu", counter->cpu);
	json_string(&json, "counter", counter->name);
	json_string(&json, "owner", owners[counter->owner].key);
	json_bool(&json, "cleared", counter->cleared);
	json_close(&json, '}');
}

static int run(struct request *request)
{
	struct p4pmu_error why = { .size = sizeof why };
	uint32_t flags = 0;

	while (next_option(request))
		flags = P4PMU_RESET_FORCE;
	if (request->command)
		usage_error("reset takes no arguments");
	struct report report = { .json = request->json };
	int status = p4pmu_host_reset(request->cpus, flags, print_counter, &report, &why);
	if (status == P4PMU_E_SYNTAX)
		usage_error("%s", why.message);
	if (!succeeded(status, &why))
		return EXIT_NO;
	if (!report.json && report.left)
		puts("--force also clears the counters of live users, which spoils their counts");
	else if (!report.json && !report.cleared)
		puts("no counter is in use");
	return EXIT_YES;
}

const struct subcommand reset_subcommand = {
	.name = "reset",
	.summary = "clear the counters that a killed msr run left running",
	.help = "Usage: p4pmu reset [-C CPUS] [--force] [--json]\n"
		"\n"
		"Clear the counters that a killed user of the msr backend left running. Those of "
		"live\n"
		"msr users, perf and the NMI watchdog are kept.\n"
		"\n"
		"  -C, --cpu CPUS      only on these CPUs, such as 0-3,8\n"
		"  --force             clear those of live users too, which spoils their counts\n"
		"  --json              print one JSON object for each counter that was in use\n",
	.letters = ":hC:",
	.options = (const struct option[]){ COMMON_OPTIONS,
					    { "cpu", required_argument, NULL, 'C' },
					    { "force", no_argument, NULL, OPTION_OWN },
					    { 0 } },
	.run = run,
};
