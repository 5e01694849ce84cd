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
	const char *formula;		       /* of a metric */
	const struct p4pmu_topdown_node *node; /* of a top-down metric */
	const char *kind;		       /* of core, if it counts on only one of several */
	const struct event_role *role;	       /* of the event, or of a metric's first */
};

/* A result as far as one part has it. */
static struct result result_of_part(const struct counting *counting, const struct result *all,
				    size_t part)
{
	struct result own = *all;
	size_t first = part * counting->request->event_count;

	own.counts += first;
	own.deviations = all->deviations ? all->deviations + first : NULL;
	own.part = &counting->parts[part];
	return own;
}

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
			     .kind = kind_of_event(counting, index),
			     .role = &counting->roles[index],
			     .deviation = result->deviations ? result->deviations[index] : 0 };
	snprintf(line.unit, sizeof line.unit, "%s", line.role->time ? "ns" : info.unit);
	if (line.role->time)
		snprintf(line.name.text, sizeof line.name.text, "%s", time_names[line.role->time]);
	else
		memcpy(line.label, info.label, sizeof line.label);
	if (count->state == P4PMU_COUNT_NEVER_RAN)
		line.value = NAN;
	else if (info.scale == 1)
		snprintf(line.number, sizeof line.number, "%" PRIu64, count->count);
	else
		snprintf(line.number, sizeof line.number, "%.2f", line.value);
	return line;
}

static struct line metric_line(const struct counting *counting, const struct result *result,
			       const struct chosen_metric *chosen, size_t index)
{
	const struct p4pmu_metric *metric = chosen->metric;
	const struct p4pmu_topdown_node *node = metric ? NULL : &chosen->nodes[index];
	struct line line = { .formula = metric ? metric->formula : node->formula,
			     .node = node,
			     .kind = chosen->kind,
			     .role = &counting->roles[chosen->first_event] };

	snprintf(line.name.text, sizeof line.name.text, "%s", metric ? metric->name : node->name);
	snprintf(line.unit, sizeof line.unit, "%s", metric ? metric->unit : "%");
	line.state = compute_metric(counting, chosen, index, result, &line.value);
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

/* What stands for a number that there is not. */
static const char *instead_of_number(const struct line *line, const char *otherwise)
{
	return line->role->refusal ? "<not supported>" : otherwise;
}

static void json_part(struct json *json, const struct part *part)
{
	if (part->cpu >= 0)
		json_number(json, "cpu", (uint64_t)part->cpu);
	if (part->socket >= 0)
		json_number(json, "socket", (uint64_t)part->socket);
	if (part->core >= 0) {
		json_number(json, "die", (uint64_t)part->die);
		json_number(json, "core", (uint64_t)part->core);
	}
	if (part->socket >= 0)
		json_number(json, "cpus", part->cpus);
	if (part->tid >= 0) {
		json_number(json, "tid", (uint64_t)part->tid);
		json_string(json, "comm", part->comm);
	}
}

static void print_json(const struct counting *counting, const struct result *result,
		       const struct line *line)
{
	const struct p4pmu_count *count = line->count;
	struct json json = { .out = counting->output.file };

	json_open(&json, NULL, '{');
	json_string(&json, count ? "event" : "metric", line->name.text);
	if (count && line->role->input)
		json_string(&json, "input", line->role->input);
	if (line->label[0])
		json_string(&json, "label", line->label);
	json_part(&json, result->part);
	if (line->role->cgroup)
		json_string(&json, "cgroup", line->role->cgroup);
	if (count && line->number[0])
		json_number(&json, "count", count->count);
	else if (count)
		json_string(&json, "count", NULL);
	json_string(&json, "state", p4pmu_count_state_name(line->state));
	if (count && line->role->refusal)
		json_string(&json, "error", line->role->refusal);
	if (count) {
		json_number(&json, "enabled_ns", count->enabled_ns);
		json_number(&json, "running_ns", count->running_ns);
		json_number(&json, "raw", count->raw);
		json_bool(&json, "thread_shared", count->flags & P4PMU_COUNT_IS_THREAD_SHARED);
		json_bool(&json, "swapped", count->flags & P4PMU_COUNT_IS_SWAPPED);
	} else {
		json_string(&json, "formula", line->formula);
	}
	if (line->node)
		json_topdown_place(&json, line->node);
	if (line->kind)
		json_string(&json, "pmu", line->kind);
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

/* perf's columns, then the state, a metric's formula, and on a hybrid host the kind of core. */
static void print_csv(const struct counting *counting, const struct result *result,
		      const struct line *line)
{
	const char *next = counting->separator;
	const char *number =
		line->number[0] ? line->number : instead_of_number(line, "<not counted>");

	if (counting->interval_ns)
		print_number_cell(counting, "%.9f", seconds(result->time_ns));
	if (counting->breakdown)
		print_cell(counting, result->part->name, true, next);
	if (counting->breakdown == BY_CORE || counting->breakdown == BY_SOCKET)
		print_number_cell(counting, "%u", result->part->cpus);
	print_cell(counting, line->count ? number : "", false, next);
	print_cell(counting, line->count ? line->unit : "", true, next);
	print_cell(counting, shown_name(line), true, next);
	if (counting->cgroups.count)
		print_cell(counting, line->role->cgroup ? line->role->cgroup : "", true, next);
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
	print_cell(counting, line->count ? "" : line->formula, true,
		   shows_kinds(counting) ? next : "\n");
	if (shows_kinds(counting))
		print_cell(counting, line->kind ? line->kind : "", true, "\n");
}

/* Put a comma between each three digits before the point. */
static void group_digits(const char *number, char *grouped)
{
	if (*number == '-')
		*grouped++ = *number++;
	for (size_t left = strspn(number, "0123456789"); left--;) {
		*grouped++ = *number++;
		if (left && left % 3 == 0)
			*grouped++ = ',';
	}
	memcpy(grouped, number, strlen(number) + 1);
}

static void print_part_column(const struct counting *counting, const char *name)
{
	if (counting->breakdown)
		fprintf(counting->output.file, "%s%-*s", counting->interval_ns ? " " : "",
			counting->breakdown == BY_THREAD ? 24 : 10, name);
}

/* The columns before a name in the table. */
static void print_value(const struct counting *counting, const struct result *result,
			const struct line *line)
{
	char grouped[2 * sizeof line->number];

	group_digits(line->number, grouped);
	if (counting->interval_ns)
		fprintf(counting->output.file, "%12.6f", seconds(result->time_ns));
	print_part_column(counting, result->part->name);
	fprintf(counting->output.file, "%20s %-6s ",
		grouped[0] ? grouped : instead_of_number(line, "<no count>"), line->unit);
}

static void print_row(const struct counting *counting, const struct result *result,
		      const struct line *line)
{
	const struct p4pmu_count *count = line->count;
	FILE *out = counting->output.file;

	print_value(counting, result, line);
	fputs(shown_name(line), out);
	if (line->kind)
		fprintf(out, " on %s", line->kind);
	if (line->role->cgroup)
		fprintf(out, " in %s", line->role->cgroup);
	if (!count)
		fprintf(out, " = %s", line->formula);
	if (count && result->deviations)
		fprintf(out, "  ( +- %.2f%% )", percent_spread(line, result));
	if (count && line->state == P4PMU_COUNT_SCALED)
		fprintf(out, "  (scaled from %.2f%% of the time)", percent_running(count));
	else if (line->state != P4PMU_COUNT_EXACT && !line->role->refusal)
		fprintf(out, "  (%s)", p4pmu_count_state_name(line->state));
	if (count && count->flags & P4PMU_COUNT_IS_THREAD_SHARED)
		fputs("  (thread-shared)", out);
	if (count && count->flags & P4PMU_COUNT_IS_SWAPPED)
		fputs("  (swapped)", out);
	fputc('\n', out);
}

static void print_footer(const struct counting *counting, const struct result *result)
{
	fputc('\n', counting->output.file);
	print_part_column(counting, "");
	fprintf(counting->output.file, "%20.6f %-6s %s", seconds(result->elapsed_ns), "s",
		counting->request->backend == P4PMU_BACKEND_MOCK ? "simulated" : "elapsed");
	if (result->deviations)
		fprintf(counting->output.file, ", mean of %u runs", result->runs);
	fputc('\n', counting->output.file);
}

static bool has_node(const struct chosen_metric *tree, const char *name)
{
	for (size_t i = 0; i < tree->node_count; i++)
		if (!strcmp(tree->nodes[i].name, name))
			return true;
	return false;
}

/* What joins a node to its parent, if that is shown. */
static const char *twig_of(const struct chosen_metric *tree, size_t index)
{
	const struct p4pmu_topdown_node *node = &tree->nodes[index];

	if (!has_node(tree, node->parent))
		return "";
	return index + 1 < tree->node_count && !strcmp(node[1].parent, node->parent) ? "|- "
										     : "`- ";
}

/* Formulas can stray below 0 and above 100 per cent, and the bar cannot. */
static void print_bar(FILE *out, double percent)
{
	enum { WIDTH = 25 };

	for (int i = 0; i < WIDTH; i++)
		fputc(percent * WIDTH >= 100 * i + 50 ? '#' : '.', out);
}

static void print_tree(const struct counting *counting, const struct result *result,
		       const struct chosen_metric *tree)
{
	FILE *out = counting->output.file;
	size_t width = 0;

	for (size_t i = 0; i < tree->node_count; i++)
		if (strlen(twig_of(tree, i)) + strlen(tree->nodes[i].name) > width)
			width = strlen(twig_of(tree, i)) + strlen(tree->nodes[i].name);
	fprintf(out, "\nTop-down%s%s on %s, in per cent of all %s:\n", tree->modifiers ? ":" : "",
		tree->modifiers ? tree->modifiers : "", p4pmu_pmu_name(tree->machine.pmu),
		strcmp(tree->nodes->share_of, "cycles") != 0 ? "slots" : "cycles");
	for (size_t i = 0; i < tree->node_count; i++) {
		struct line line = metric_line(counting, result, tree, i);
		const char *twig = twig_of(tree, i);

		if (line.number[0])
			snprintf(line.number, sizeof line.number, "%.1f", line.value);
		print_value(counting, result, &line);
		fprintf(out, "%s%-*s  ", twig, (int)(width - strlen(twig)), line.name.text);
		print_bar(out, line.value);
		if (!strcmp(line.node->share_of, "stalls"))
			fprintf(out, "  of the stall cycles of %s", line.node->parent);
		if (line.value < -0.05 || line.value > 100.05) /* beyond what rounding hides */
			fputs("  (out of range)", out);
		if (line.state != P4PMU_COUNT_EXACT)
			fprintf(out, "  (%s)", p4pmu_count_state_name(line.state));
		fputc('\n', out);
	}
}

static void print_line(const struct counting *counting, const struct result *result,
		       struct line line)
{
	if (counting->request->json)
		print_json(counting, result, &line);
	else if (counting->separator)
		print_csv(counting, result, &line);
	else
		print_row(counting, result, &line);
}

static void print_metric(const struct counting *counting, const struct result *of_part,
			 const struct chosen_metric *chosen, bool is_table)
{
	if (is_table && !chosen->metric)
		print_tree(counting, of_part, chosen);
	else
		for (size_t n = 0; n < (chosen->metric ? 1 : chosen->node_count); n++)
			print_line(counting, of_part, metric_line(counting, of_part, chosen, n));
}

bool print_result(struct counting *counting, const struct result *result)
{
	bool is_table = !counting->request->json && !counting->separator;

	for (size_t i = 0; i < counting->request->event_count; i++) {
		for (size_t part = 0; part < counting->part_count; part++) {
			struct result own = result_of_part(counting, result, part);

			if (!(own.counts[i].flags & P4PMU_COUNT_IS_ABSENT))
				print_line(counting, &own, event_line(counting, &own, i));
		}
	}
	for (size_t i = 0; i < counting->metric_count; i++) {
		for (size_t part = 0; part < counting->part_count; part++) {
			struct result own = result_of_part(counting, result, part);

			if (!(own.counts[counting->metrics[i].first_event].flags &
			      P4PMU_COUNT_IS_ABSENT))
				print_metric(counting, &own, &counting->metrics[i], is_table);
		}
	}
	if (is_table && !counting->interval_ns)
		print_footer(counting, result);
	fflush(counting->output.file);
	return output_ok(&counting->output);
}
