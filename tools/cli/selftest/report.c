/* The report, as text or as JSON lines. It is meant to be published, so it names the processor and
 * the kernel, but no host, user or serial number. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "common/json.h"
#include "common/process.h"
#include "selftest/selftest.h"

static void add_fact(struct json *json, const char *key, const char *value)
{
	if (json)
		json_string(json, key, value);
	else
		printf("%-12s %s\n", key, value);
}

/* The key for a line of /proc/cpuinfo on x86, Arm or POWER, or NULL if it is not to be shown. */
static const char *key_for(const char *label)
{
	static const char *const keys[][2] = {
		{ "model name", "processor" },	      { "cpu", "processor" },
		{ "microcode", "microcode" },	      { "revision", "revision" },
		{ "CPU implementer", "implementer" }, { "CPU part", "part" },
		{ "CPU variant", "variant" },	      { "CPU revision", "revision" },
	};

	for (size_t i = 0; i < LENGTH(keys); i++)
		if (!strcmp(label, keys[i][0]))
			return keys[i][1];
	return NULL;
}

/* Those of the first CPU, which end at a blank line. */
static void add_processor_facts(struct json *json)
{
	char *text = read_text("/proc/cpuinfo"), *rest = text, *line;

	while ((line = strsep(&rest, "\n")) && *line) {
		const char *value = strstr(line, ": "), *key;

		if (!value)
			continue;
		value += 2;
		line[strcspn(line, "\t:")] = '\0';
		if ((key = key_for(line)))
			add_fact(json, key, value);
		else if (!strcmp(line, "flags"))
			add_fact(json, "hypervisor", strstr(value, " hypervisor") ? "yes" : "no");
	}
	free(text);
}

void report_machine(const struct report *report, const struct p4pmu_machine *machine)
{
	struct json line = { .out = stdout }, *json = report->json ? &line : NULL;
	struct utsname system = { 0 };
	char signature[16];

	uname(&system);
	if (json) {
		json_open(json, NULL, '{');
		json_string(json, "type", "machine");
	}
	add_processor_facts(json);
	snprintf(signature, sizeof signature, "%#" PRIx32, machine->signature);
	if (machine->signature)
		add_fact(json, "signature", signature);
	add_fact(json, "pmu", p4pmu_pmu_name(machine->pmu));
	add_fact(json, "smt", machine->flags & P4PMU_MACHINE_HT ? "yes" : "no");
	add_fact(json, "kernel", system.release);
	add_fact(json, "architecture", system.machine);
	add_fact(json, "version", p4pmu_version());
	if (json)
		json_close(json, '}');
	else
		putchar('\n');
}

static const char *backend_name(const struct check *check)
{
	return check->backend == P4PMU_BACKEND_MSR ? "msr" : "perf";
}

static void print_figure(const struct figure *figure)
{
	printf("    %s on CPU %d\n", figure->event, figure->cpu);
	for (unsigned length = 0; length < 2 && length < figure->run_count; length++) {
		printf("      %7" PRIu64 " rounds:", figure->runs[length].rounds);
		for (unsigned i = length; i < figure->run_count; i += 2)
			printf(" %" PRIu64, figure->runs[i].count);
		putchar('\n');
	}
}

static void print_check(struct report *report, const struct check *check)
{
	static const char *const results[RESULTS] = { "pass", "FAIL", "not run" };
	/* The library's message starts with the event or the CPU. */
	const char *reason = strstr(check->detail, ": ");

	reason = reason ? reason : check->detail;
	bool repeats = check->result == RESULT_NOT_RUN && !strcmp(reason, report->last_reason);

	printf("%-8s %-4s %-17s %s\n", results[check->result], backend_name(check), check->name,
	       repeats ? "for the same reason" : check->detail);
	snprintf(report->last_reason, sizeof report->last_reason, "%s", reason);
	for (unsigned i = 0; i < check->figure_count; i++)
		if (check->figures[i].run_count)
			print_figure(&check->figures[i]);
}

static void json_figure(struct json *json, const struct figure *figure)
{
	json_open(json, NULL, '{');
	json_string(json, "event", figure->event);
	json_signed(json, "cpu", figure->cpu);
	json_open(json, "rounds", '[');
	for (unsigned i = 0; i < figure->run_count; i++)
		json_number(json, NULL, figure->runs[i].rounds);
	json_close(json, ']');
	json_open(json, "counts", '[');
	for (unsigned i = 0; i < figure->run_count; i++)
		json_number(json, NULL, figure->runs[i].count);
	json_close(json, ']');
	json_close(json, '}');
}

static void json_check(const struct check *check)
{
	static const char *const results[RESULTS] = { "pass", "fail", "not-run" };
	struct json json = { .out = stdout };

	json_open(&json, NULL, '{');
	json_string(&json, "type", "check");
	json_string(&json, "check", check->name);
	json_string(&json, "backend", backend_name(check));
	json_signed(&json, "cpu", check->cpu);
	json_string(&json, "result", results[check->result]);
	json_string(&json, "answer", check->answer);
	json_string(&json, "detail", check->detail);
	json_open(&json, "figures", '[');
	for (unsigned i = 0; i < check->figure_count; i++)
		if (check->figures[i].run_count)
			json_figure(&json, &check->figures[i]);
	json_close(&json, ']');
	json_close(&json, '}');
}

void report_check(struct report *report, const struct check *check)
{
	report->totals[check->result]++;
	if (report->json)
		json_check(check);
	else
		print_check(report, check);
	/* If a later check hangs the machine, this one has been seen. */
	fflush(stdout);
}

void report_totals(const struct report *report)
{
	const unsigned *totals = report->totals;
	struct json json = { .out = stdout };

	if (!report->json) {
		printf("\n%u passed, %u failed, %u not run\n", totals[RESULT_PASS],
		       totals[RESULT_FAIL], totals[RESULT_NOT_RUN]);
		return;
	}
	json_open(&json, NULL, '{');
	json_string(&json, "type", "totals");
	json_number(&json, "passed", totals[RESULT_PASS]);
	json_number(&json, "failed", totals[RESULT_FAIL]);
	json_number(&json, "not_run", totals[RESULT_NOT_RUN]);
	json_close(&json, '}');
}
