/* encode and decode take the same spellings and give the same facts; decode also draws them. */
#include <glob.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>

#include <p4pmu/netburst.h>
#include <p4pmu/verdict.h>

#include "common/cli.h"
#include "common/json.h"

/* Everything that is told about one event. */
struct facts {
	struct p4pmu_config config;
	struct perf_event_attr attr; /* zero without a config */
	struct p4pmu_netburst_values values;
	struct p4pmu_event helpers[P4PMU_MAX_HELPERS];
	struct p4pmu_error reason;
	int verdict, helper_count;
	bool has_config, has_values;
};

/* It is called `cpu`, or has a file `cpus` as on hybrids and Arm. */
static bool host_shows_core_pmu(void)
{
	glob_t found;
	int status = glob("/sys/bus/event_source/devices/{cpu,*/cpus}", GLOB_BRACE, NULL, &found);

	globfree(&found);
	return status == 0;
}

/* Without --pmu the verdict is about this host, whose counters may not be as any tables say. */
static const char *doubt_about_host(const struct request *request, const struct facts *facts)
{
	if (request->pmu || facts->config.type == PERF_TYPE_SOFTWARE ||
	    facts->config.type == PERF_TYPE_TRACEPOINT)
		return NULL;
	if (request->machine.pmu == p4pmu_generic())
		return "there are no tables for this host, which may have no counters at all; "
		       "`p4pmu stat` tries the event";
	if (!host_shows_core_pmu())
		return "Linux shows no PMU for this host's cores; `p4pmu doctor` says why";
	return NULL;
}

static struct facts gather(const struct request *request, const struct p4pmu_event *event)
{
	struct facts facts = { .values.size = sizeof facts.values,
			       .reason.size = sizeof facts.reason };

	facts.has_config = !p4pmu_event_encode(event, &facts.config, NULL);
	facts.has_values = !p4pmu_netburst_encode(event, 0, &facts.values);
	facts.helper_count = p4pmu_event_helpers(event, facts.helpers);
	facts.verdict = p4pmu_linux_verdict(&request->machine, event, &facts.reason);
	p4pmu_event_to_attr(event, &facts.attr, sizeof facts.attr, NULL);

	const char *doubt = facts.verdict ? NULL : doubt_about_host(request, &facts);
	if (doubt) {
		facts.verdict = P4PMU_LINUX_UNKNOWN;
		snprintf(facts.reason.message, sizeof facts.reason.message, "%s", doubt);
	}
	return facts;
}

/* The names of the attr's bits that only some events set. NULL after the last. */
struct switches {
	const char *names[6];
};

static struct switches switches_of(const struct perf_event_attr *attr)
{
	const char *const all[] = { attr->exclude_idle ? "exclude_idle" : NULL,
				    attr->exclusive ? "exclusive" : NULL,
				    attr->pinned ? "pinned" : NULL,
				    attr->exclude_guest ? "exclude_guest" : NULL,
				    attr->exclude_host ? "exclude_host" : NULL };
	struct switches set = { 0 };

	for (size_t i = 0, count = 0; i < LENGTH(all); i++)
		if (all[i])
			set.names[count++] = all[i];
	return set;
}

static void put_verdict(struct json *json, int verdict, const struct p4pmu_error *reason)
{
	json_string(json, "linux", p4pmu_verdict_name(verdict));
	if (verdict)
		json_string(json, "linux_reason", reason->message);
}

static void put_warnings(struct json *json, const struct request *request,
			 const struct p4pmu_event *event)
{
	char lines[4096], *state;

	p4pmu_event_warnings(&request->machine, event, lines, sizeof lines);
	json_open(json, "warnings", '[');
	for (char *line = strtok_r(lines, "\n", &state); line; line = strtok_r(NULL, "\n", &state))
		json_string(json, NULL, line);
	json_close(json, ']');
}

static void put_event(struct json *json, const struct request *request,
		      const struct p4pmu_event *event)
{
	struct facts facts = gather(request, event);
	const struct switches switches = switches_of(&facts.attr);

	json_open(json, NULL, '{');
	json_string(json, "event", name_of(event).text);
	if (facts.has_config) {
		json_number(json, "type", facts.config.type);
		json_hex(json, "config", facts.config.config);
		json_hex(json, "config1", facts.config.config1);
		json_hex(json, "config2", facts.config.config2);
	} else {
		json_string(json, "type", NULL);
		json_string(json, "config", NULL);
		json_string(json, "config1", NULL);
		json_string(json, "config2", NULL);
	}
	json_bool(json, "exclude_user", facts.config.flags & P4PMU_EXCLUDE_USER);
	json_bool(json, "exclude_kernel", facts.config.flags & P4PMU_EXCLUDE_KERNEL);
	json_bool(json, "exclude_hv", facts.config.flags & P4PMU_EXCLUDE_HV);
	for (const char *const *name = switches.names; *name; name++)
		json_bool(json, *name, true);
	if (facts.attr.bp_type)
		json_number(json, "bp_type", facts.attr.bp_type);
	json_number(json, "precise", facts.config.precise);
	put_verdict(json, facts.verdict, &facts.reason);
	if (facts.has_values) {
		json_hex(json, "escr", facts.values.escr);
		json_hex(json, "cccr", facts.values.cccr);
		if (facts.values.pebs_enable) {
			json_hex(json, "pebs_enable", facts.values.pebs_enable);
			json_hex(json, "pebs_matrix_vert", facts.values.pebs_matrix_vert);
		}
		json_open(json, "helpers", '[');
		for (int i = 0; i < facts.helper_count; i++)
			put_event(json, request, &facts.helpers[i]);
		json_close(json, ']');
	}
	if (json->depth == 1)
		put_warnings(json, request, event);
	json_close(json, '}');
}

/* One row of boxes: the bits, the names and the values. */
static void draw_row(const struct p4pmu_field *fields, size_t count)
{
	enum { BITS, TOP, NAME, VALUE, BOTTOM };
	static const char edges[] = " +||+", rule[] = "------------------------------------------";

	for (int line = BITS; line <= BOTTOM; line++) {
		fputs("  ", stdout);
		for (const struct p4pmu_field *field = fields; field < fields + count; field++) {
			unsigned low = field->low, high = low + field->width - 1;
			char bits[24], value[24];
			const char *texts[] = { bits, "", field->name, value, "" };
			int width = 0;

			if (high > low)
				snprintf(bits, sizeof bits, "%u-%u", high, low);
			else
				snprintf(bits, sizeof bits, "%u", low);
			snprintf(value, sizeof value, field->value > 9 ? "%#" PRIx64 : "%" PRIu64,
				 field->value);
			for (size_t i = 0; i < LENGTH(texts); i++)
				if ((int)strlen(texts[i]) > width)
					width = (int)strlen(texts[i]);
			if (line == TOP || line == BOTTOM)
				printf("+%.*s", width + 2, rule);
			else
				printf("%c %-*s ", edges[line], width, texts[line]);
		}
		printf("%.*s\n", line != BITS, &edges[line]);
	}
}

static void draw_fields(const struct p4pmu_event *event)
{
	struct p4pmu_field row[9], field;
	const char *drawing = "";
	size_t count = 0;

	for (size_t i = 0; p4pmu_event_field(event, i, &field) > 0; i++) {
		bool another = strcmp(field.register_name, drawing) != 0;

		if (count && (another || count == LENGTH(row))) {
			draw_row(row, count);
			count = 0;
		}
		if (another)
			printf("\n  %s\n", drawing = field.register_name);
		row[count++] = field;
	}
	if (count)
		draw_row(row, count);
}

static void print_event(const struct request *request, const struct p4pmu_event *event)
{
	struct p4pmu_event_info info = { .size = sizeof info };
	struct facts facts = gather(request, event);
	const struct switches switches = switches_of(&facts.attr);
	const struct p4pmu_config *config = &facts.config;

	p4pmu_event_describe(event, &info);
	puts(name_of(event).text);
	if (*info.description)
		printf("  counts   %s\n", info.description);
	if (facts.has_config) {
		printf("  perf     type %" PRIu32 ", config 0x%" PRIx64, config->type,
		       config->config);
		if (config->config1)
			printf(", config1 0x%" PRIx64, config->config1);
		if (config->config2)
			printf(", config2 0x%" PRIx64, config->config2);
		if (facts.attr.bp_type)
			printf(", bp_type %" PRIu32, facts.attr.bp_type);
		printf("%s%s", config->flags & P4PMU_EXCLUDE_USER ? ", exclude_user" : "",
		       config->flags & P4PMU_EXCLUDE_KERNEL ? ", exclude_kernel" : "");
		for (const char *const *name = switches.names; *name; name++)
			printf(", %s", *name);
		putchar('\n');
	}
	if (facts.has_values)
		printf("  thread 0 ESCR 0x%08" PRIx64 ", CCCR 0x%08" PRIx64 "\n", facts.values.escr,
		       facts.values.cccr);
	if (facts.has_values && facts.values.pebs_enable)
		printf("  replay   PEBS_ENABLE 0x%08" PRIx64 ", PEBS_MATRIX_VERT 0x%08" PRIx64 "\n",
		       facts.values.pebs_enable, facts.values.pebs_matrix_vert);
	for (int i = 0; i < facts.helper_count; i++)
		printf("  helper   %s\n", name_of(&facts.helpers[i]).text);
	printf("  Linux    %s%s%s\n", p4pmu_verdict_name(facts.verdict), facts.verdict ? ": " : "",
	       facts.verdict ? facts.reason.message : "");
	if (subcommand == &decode_subcommand)
		draw_fields(event);
}

/* CCCR/ESCR without its counter can mean several events. */
static void put_candidates(struct json *json, const struct request *request, const char *text)
{
	struct p4pmu_event events[16];
	const char *slash = strchr(text, '/');
	int count = !slash ? 0
			   : p4pmu_netburst_decode(&request->machine, strtoull(slash + 1, NULL, 16),
						   strtoull(text, NULL, 16), 0, events,
						   LENGTH(events), NULL);

	json_open(json, "candidates", '[');
	for (int i = 0; i < count && i < (int)LENGTH(events); i++)
		json_string(json, NULL, name_of(&events[i]).text);
	json_close(json, ']');
}

/* A config that the hardware rejects still has a fate under Linux. */
static int print_failure(const struct request *request, const struct input *input,
			 const struct p4pmu_error *why)
{
	struct p4pmu_error reason = { .size = sizeof reason };
	struct json json = { .out = stdout };
	struct p4pmu_config config;
	int verdict = -1;

	if (!p4pmu_config_parse(&request->machine, input->text, &config, NULL))
		verdict = p4pmu_linux_group(&request->machine, &config, 1, 0, NULL, &reason);
	report_input(why, input);
	if (!request->json) {
		if (verdict >= 0)
			message("Linux's verdict on it: %s", p4pmu_verdict_name(verdict));
		return EXIT_NO;
	}
	json_open(&json, NULL, '{');
	json_string(&json, "input", input->text);
	json_string(&json, "error", why->message);
	if (why->length)
		json_number(&json, "offset", why->offset);
	if (why->suggestion[0])
		json_string(&json, "suggestion", why->suggestion);
	if (why->code == P4PMU_E_AMBIGUOUS)
		put_candidates(&json, request, input->text);
	if (verdict >= 0)
		put_verdict(&json, verdict, &reason);
	json_close(&json, '}');
	return EXIT_NO;
}

static int run(struct request *request)
{
	const struct inputs *inputs = &request->inputs;
	struct p4pmu_error why = { .size = sizeof why };
	struct json json = { .out = stdout };

	next_option(request);
	require_inputs(request);
	int status = inputs->count ? EXIT_YES : EXIT_NO;

	for (size_t i = 0; i < inputs->count; i++) {
		request->event_count = 0;
		if (add_events(request, inputs->list[i].text, &why))
			status = print_failure(request, &inputs->list[i], &why);
		for (size_t n = 0; n < request->event_count; n++) {
			if (request->json) {
				put_event(&json, request, &request->events[n]);
			} else {
				fputs(i || n ? "\n" : "", stdout);
				print_event(request, &request->events[n]);
			}
			print_warnings(&request->machine, &request->events[n]);
		}
	}
	return status;
}

static const struct option options[] = {
	COMMON_OPTIONS, MACHINE_OPTIONS, { "file", required_argument, NULL, 'f' }, { 0 }
};

#define OPTIONS_HELP                                                                               \
	"\n  -f, --file FILE     read one input a line; - is standard input\n"                     \
	"  --json              one JSON object a line\n"

const struct subcommand encode_subcommand = {
	.name = "encode",
	.summary = "turn events into configs and register values",
	.help = "Usage: p4pmu encode [OPTION]... EVENT...\n"
		"Give each event's canonical name, its perf config, and what Linux will make of\n"
		"it. Spell it as perf, libpfm4, Linux's headers, OProfile, perfex or PAPI "
		"do.\n" OPTIONS_HELP,
	.example = "--pmu netburst instr_retired:NBOGUSNTAG:u",
	.letters = "-:hf:",
	.options = options,
	.run = run,
};

const struct subcommand decode_subcommand = {
	.name = "decode",
	.summary = "explain configs and register values",
	.help = "Usage: p4pmu decode [OPTION]... VALUE...\n"
		"Name the event behind each VALUE and draw its bit fields. A VALUE is 0xCONFIG,\n"
		"rCONFIG, cpu/term=value/ or perfex's CCCR/ESCR@counter.\n" OPTIONS_HELP,
	.example = "--pmu netburst 0x00039000/0x04000204@12",
	.letters = "-:hf:",
	.options = options,
	.run = run,
};
