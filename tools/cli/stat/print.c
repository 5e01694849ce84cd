/* `p4pmu stat`: results as a table, as CSV or as JSON lines. */
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

#include "common/json.h"
#include "stat/stat.h"

/* One event's or one metric's line. */
struct line {
	struct event_name name;
	char label[sizeof((struct p4pmu_event_info *)0)->label]; /* its name=, or empty */
	char unit[32];
	unsigned state;
	double value;
	char number[48];		 /* the value as text; empty if there is none */
	const struct p4pmu_count *count; /* of an event */
	double deviation;
	const char *formula; /* of a metric */
};

static const char *shown_name(const struct line *line)
{
	return line->label[0] ? line->label : line->name.text;
}

static double seconds(uint64_t ns)
{
	return (double)ns / 1e9;
}

static struct line event_line(const struct counting *counting, const struct result *result,
			      size_t index)
{
	const struct p4pmu_count *count = &result->counts[index];
	struct p4pmu_event_info info = { .size = sizeof info };

	p4pmu_event_describe(&counting->request->events[index], &info);
	struct line line = { .name = name_of(&counting->request->events[index]),
			     .state = count->state,
			     .value = (double)count->count * info.scale,
			     .count = count,
			     .deviation = result->deviations ? result->deviations[index] : 0 };
	snprintf(line.unit, sizeof line.unit, "%s", info.unit);
	memcpy(line.label, info.label, sizeof line.label);
	if (count->state == P4PMU_COUNT_NEVER_RAN)
		line.value = NAN;
	else if (info.scale == 1)
		snprintf(line.number, sizeof line.number, "%" PRIu64, count->count);
	else
		snprintf(line.number, sizeof line.number, "%.2f", line.value);
	return line;
}

static struct line metric_line(const struct chosen_metric *chosen, const struct result *result)
{
	struct line line = { .formula = chosen->metric->formula };
	int state = p4pmu_metric_compute(chosen->metric, result->counts + chosen->first_event,
					 result->elapsed_ns, &line.value);

	snprintf(line.name.text, sizeof line.name.text, "%s", chosen->metric->name);
	snprintf(line.unit, sizeof line.unit, "%s", chosen->metric->unit);
	line.state = state < 0 ? P4PMU_COUNT_NEVER_RAN : (unsigned)state;
	if (line.state == P4PMU_COUNT_NEVER_RAN)
		line.value = NAN;
	else
		snprintf(line.number, sizeof line.number, "%.4f", line.value);
	return line;
}

static double percent_running(const struct p4pmu_count *count)
{
	if (!count->enabled_ns)
		return count->state == P4PMU_COUNT_NEVER_RAN ? 0 : 100;
	return 100.0 * (double)count->running_ns / (double)count->enabled_ns;
}

/* The standard error of the mean as a percentage of it, which is what perf shows. */
static double percent_spread(const struct line *line, const struct result *result)
{
	if (!line->count->count)
		return 0;
	return 100 * line->deviation / sqrt(result->runs) / (double)line->count->count;
}

static void print_json(const struct counting *counting, const struct result *result,
		       const struct line *line)
{
	const struct p4pmu_count *count = line->count;
	struct json json = { .out = counting->output.file };

	json_open(&json, NULL, '{');
	json_string(&json, count ? "event" : "metric", line->name.text);
	if (line->label[0])
		json_string(&json, "label", line->label);
	if (count && line->number[0])
		json_number(&json, "count", count->count);
	else if (count)
		json_string(&json, "count", NULL);
	json_string(&json, "state", p4pmu_count_state_name(line->state));
	if (count) {
		json_number(&json, "enabled_ns", count->enabled_ns);
		json_number(&json, "running_ns", count->running_ns);
		json_number(&json, "raw", count->raw);
		json_bool(&json, "thread_shared", count->flags & P4PMU_COUNT_IS_THREAD_SHARED);
		json_bool(&json, "swapped", count->flags & P4PMU_COUNT_IS_SWAPPED);
	} else {
		json_string(&json, "formula", line->formula);
	}
	json_bool(&json, "simulated", counting->request->backend == P4PMU_BACKEND_MOCK);
	json_real(&json, "value", line->value);
	json_string(&json, "unit", line->unit);
	if (result->deviations)
		json_number(&json, "runs", result->runs);
	if (result->deviations && count)
		json_real(&json, "stddev", line->deviation);
	if (counting->interval_ns)
		json_number(&json, "time_ns", result->time_ns);
	json_close(&json, '}');
}

/* A spreadsheet would run text that starts like a formula, so that gets an apostrophe. */
static void print_cell(const struct counting *counting, const char *cell, bool is_text,
		       const char *end)
{
	FILE *out = counting->output.file;
	bool quoted = strstr(cell, counting->separator) || strpbrk(cell, "\"\r\n");

	fputs(quoted ? "\"" : "", out);
	fputs(is_text && cell[0] && strchr("=+-@\t\r", cell[0]) ? "'" : "", out);
	for (; *cell; cell++)
		fprintf(out, *cell == '"' ? "\"%c" : "%c", *cell);
	fprintf(out, "%s%s", quoted ? "\"" : "", end);
}

static void PRINTF_LIKE(2, 3)
	print_number_cell(const struct counting *counting, const char *format, ...)
{
	char cell[48];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(cell, sizeof cell, format, arguments);
	va_end(arguments);
	print_cell(counting, cell, false, counting->separator);
}

/* perf's columns, then the state and a metric's formula. */
static void print_csv(const struct counting *counting, const struct result *result,
		      const struct line *line)
{
	const char *next = counting->separator;
	const char *number = line->number[0] ? line->number : "<not counted>";

	if (counting->interval_ns)
		print_number_cell(counting, "%.9f", seconds(result->time_ns));
	print_cell(counting, line->count ? number : "", false, next);
	print_cell(counting, line->count ? line->unit : "", true, next);
	print_cell(counting, shown_name(line), true, next);
	if (line->count) {
		if (result->deviations)
			print_number_cell(counting, "%.2f%%", percent_spread(line, result));
		print_number_cell(counting, "%" PRIu64, line->count->running_ns);
		print_number_cell(counting, "%.2f", percent_running(line->count));
	} else {
		fprintf(counting->output.file, "%s%s%s", result->deviations ? next : "", next,
			next);
	}
	print_cell(counting, line->count ? "" : number, false, next);
	print_cell(counting, line->count ? "" : line->unit, true, next);
	print_cell(counting, p4pmu_count_state_name(line->state), true, next);
	print_cell(counting, line->count ? "" : line->formula, true, "\n");
}

static void print_row(const struct counting *counting, const struct result *result,
		      const struct line *line)
{
	const struct p4pmu_count *count = line->count;
	FILE *out = counting->output.file;

	if (counting->interval_ns)
		fprintf(out, "%12.6f", seconds(result->time_ns));
	fprintf(out, "%20s %-6s %s", line->number[0] ? line->number : "<no count>", line->unit,
		shown_name(line));
	if (!count)
		fprintf(out, " = %s", line->formula);
	if (count && result->deviations)
		fprintf(out, "  ( +- %.2f%% )", percent_spread(line, result));
	if (count && line->state == P4PMU_COUNT_SCALED)
		fprintf(out, "  (scaled from %.2f%% of the time)", percent_running(count));
	else if (line->state != P4PMU_COUNT_EXACT)
		fprintf(out, "  (%s)", p4pmu_count_state_name(line->state));
	if (count && count->flags & P4PMU_COUNT_IS_THREAD_SHARED)
		fputs("  (thread-shared)", out);
	if (count && count->flags & P4PMU_COUNT_IS_SWAPPED)
		fputs("  (swapped)", out);
	fputc('\n', out);
}

static void print_footer(const struct counting *counting, const struct result *result)
{
	fprintf(counting->output.file, "\n%20.6f %-6s %s", seconds(result->elapsed_ns), "s",
		counting->request->backend == P4PMU_BACKEND_MOCK ? "simulated" : "elapsed");
	if (result->deviations)
		fprintf(counting->output.file, ", mean of %u runs", result->runs);
	fputc('\n', counting->output.file);
}

bool print_result(struct counting *counting, const struct result *result)
{
	size_t events = counting->request->event_count;

	for (size_t i = 0; i < events + counting->metric_count; i++) {
		struct line line = i < events ? event_line(counting, result, i)
					      : metric_line(&counting->metrics[i - events], result);

		if (counting->request->json)
			print_json(counting, result, &line);
		else if (counting->separator)
			print_csv(counting, result, &line);
		else
			print_row(counting, result, &line);
	}
	if (!counting->request->json && !counting->separator && !counting->interval_ns)
		print_footer(counting, result);
	fflush(counting->output.file);
	return output_ok(&counting->output);
}
