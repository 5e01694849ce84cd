/* `p4pmu doctor`. */
#include <p4pmu/host.h>

#include "common/cli.h"
#include "common/json.h"

static int print_finding(void *context, const struct p4pmu_finding *finding)
{
	static const char *const healths[] = { "ok", "limited", "unavailable" };
	const struct common_options *common = context;
	struct json json = { .out = stdout };

	if (!common->json) {
		printf("%-17s %-12s %s\n", finding->check, healths[finding->health],
		       finding->detail);
		return 0;
	}
	json_open(&json, NULL, '{');
	json_string(&json, "check", finding->check);
	json_string(&json, "status", healths[finding->health]);
	json_string(&json, "detail", finding->detail);
	json_close(&json, '}');
	return 0;
}

static int run_doctor(int argc, char **argv)
{
	static const struct option options[] = { COMMON_OPTIONS, { 0 } };
	struct common_options common = { 0 };

	if (next_option(argc, argv, "", options, &common) >= 0 || optind < argc)
		usage_error("doctor takes no arguments");
	p4pmu_host_diagnose(print_finding, &common);
	return EXIT_YES;
}

const struct command doctor_command = {
	.name = "doctor",
	.summary = "say what this machine can count, and what stands in the way",
	.help = "Usage: p4pmu doctor [--json]\n"
		"\n"
		"Try what this user can count here. Each fault comes with its cause and its cure.\n"
		"\n"
		"  --json              print one JSON object for each check\n",
	.run = run_doctor,
};
