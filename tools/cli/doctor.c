#include <string.h>

#include <p4pmu/host.h>

#include "common/cli.h"
#include "common/json.h"

static int print_finding(void *context, const struct p4pmu_finding *finding)
{
	static const char *const healths[] = { "ok", "limited", "unavailable" };
	const struct request *request = context;
	struct json json = { .out = stdout };
	bool no_tables = !strcmp(finding->check, "processor") && finding->health != P4PMU_HEALTH_OK;
	char detail[1024];

	snprintf(detail, sizeof detail, "%s%s%s", finding->detail,
		 no_tables ? "; `p4pmu list` shows the names" : "",
		 strstr(finding->detail, "p4pmu_host_reset()") ? "; run `p4pmu reset`" : "");
	if (!request->json) {
		printf("%-17s %-12s %s\n", finding->check, healths[finding->health], detail);
		return 0;
	}
	json_open(&json, NULL, '{');
	json_string(&json, "check", finding->check);
	json_string(&json, "status", healths[finding->health]);
	json_string(&json, "detail", detail);
	json_close(&json, '}');
	return 0;
}

static int run(struct request *request)
{
	next_option(request);
	if (request->command)
		usage_error("doctor takes no arguments");
	p4pmu_host_diagnose(print_finding, request);
	return EXIT_YES;
}

const struct subcommand doctor_subcommand = {
	.name = "doctor",
	.summary = "say what this machine can count, and what stands in the way",
	.help = "Usage: p4pmu doctor [--json]\n"
		"\n"
		"Try what this user can count here. Each fault comes with its cause and its cure.\n"
		"\n"
		"  --json              print one JSON object for each check\n",
	.letters = ":h",
	.options = (const struct option[]){ COMMON_OPTIONS, { 0 } },
	.run = run,
};
