/* What a parsed event can tell: its name, its config and its facts. */
#include "core/event/generic.h"
#include "core/family.h"

/* NULL for an event that is missing or zeroed. */
static const struct event *valid(const struct p4pmu_event *event)
{
	return event && const_event_of(event)->pmu ? const_event_of(event) : NULL;
}

static void format_numbers(const struct event *event, struct text *text)
{
	p4pmu_print(text, "%u:%#llx", (unsigned)event->type, (unsigned long long)event->config);
	if (event->config1 || event->config2)
		p4pmu_print(text, "/config1=%#llx,config2=%#llx/",
			    (unsigned long long)event->config1, (unsigned long long)event->config2);
}

static void format_name(const struct event *event, struct text *text)
{
	if (event->flags & EVENT_LABELLED)
		p4pmu_put(text, ((const struct host_event *)event)->label);
	else if (event->generic)
		p4pmu_put(text, p4pmu_generic_name(event->generic).text);
	else if (family_of(event) && !(event->flags & EVENT_VERBATIM))
		family_of(event)->names->format(event, text);
	else if (WITH_SPELLINGS && event->type != TYPE_RAW)
		format_numbers(event, text);
	else if (event->config1 || event->config2)
		p4pmu_print(text, "cpu/config=%#llx,config1=%#llx,config2=%#llx/",
			    (unsigned long long)event->config, (unsigned long long)event->config1,
			    (unsigned long long)event->config2);
	else
		p4pmu_print(text, "r%llx", (unsigned long long)event->config);
}

void p4pmu_format(const struct event *event, struct text *text)
{
	unsigned excludes = event->flags & EVENT_EXCLUDES;
	int precise = event->flags & EVENT_MOST_PRECISE ? 0 : event->precise;

	format_name(event, text);
	if (event->period)
		p4pmu_print(text, ":period=%llu", (unsigned long long)event->period);
	if (event->pin)
		p4pmu_print(text, ":counter=%d", event->pin - 1);
	for (size_t i = 0; i < ARRAY_SIZE(flag_modifiers); i++)
		if (event->flags & flag_modifiers[i].flag)
			p4pmu_print(text, ":%s", flag_modifiers[i].name);
	if (excludes == EVENT_EXCLUDES) {
		p4pmu_print(text, ":u=0:k=0%s",
			    event->pmu->traits & PMU_HYPERVISOR_LEVEL ? ":h=0" : "");
		excludes = 0;
	}
	if (!excludes && !precise)
		return;
	p4pmu_put(text, ":");
	for (unsigned level = 0; excludes && level < 3; level++)
		if (!(excludes >> level & 1))
			p4pmu_print(text, "%c", "ukh"[level]);
	p4pmu_print(text, "%.*s", precise, "ppp");
}

struct short_name p4pmu_short_name(const struct event *event)
{
	struct short_name name = { "" };
	struct text text = p4pmu_text(name.text, sizeof name.text);

	p4pmu_format(event, &text);
	return name;
}

int p4pmu_event_format(const struct p4pmu_event *event, char *buffer, size_t size)
{
	struct text text = p4pmu_text(buffer, size);

	if (!valid(event))
		return P4PMU_E_ARGUMENT;
	const struct settings settings = settings_of(event);

	p4pmu_format(valid(event), &text);
	if (!settings_are_empty(&settings))
		p4pmu_format_settings(&settings, &text);
	return (int)text.length;
}

int p4pmu_event_warnings(const struct p4pmu_machine *machine, const struct p4pmu_event *given,
			 char *buffer, size_t size)
{
	const struct event *event = valid(given);
	struct text text = p4pmu_text(buffer, size);
	struct p4pmu_machine ours;

	if (!event || p4pmu_machine_import(&ours, machine, NULL))
		return P4PMU_E_ARGUMENT;
	if ((event->flags & EVENT_EXCLUDES) == EVENT_EXCLUDES)
		p4pmu_print(&text, "it can count nothing: every privilege level is excluded\n");
	else if (happens_in_scheduler(event->type, event->config) &&
		 event->flags & P4PMU_EXCLUDE_KERNEL)
		p4pmu_print(&text,
			    "it can count nothing: it happens in kernel mode only; drop :u\n");
	if (event->flags & EVENT_TYPED_E)
		p4pmu_put(&text, ":e means edge here, but exclusive to perf; write :edge or "
				 ":exclusive\n");
	if (event->flags & EVENT_TYPED_I)
		p4pmu_put(&text, ":I means inv here, but not idle to perf; write :inv or "
				 ":exclude_idle\n");
	const struct event view = family_view(event);
	const struct settings settings = settings_of(given);

	p4pmu_warn_of_settings(&settings, &text);
	if (family_of(&view))
		manual_of(family_of(&view))->warn(&ours, &view, &text);
	return (int)text.length;
}

int p4pmu_encode(const struct event *event, struct p4pmu_config *config, struct p4pmu_error *why)
{
	*config = (struct p4pmu_config){
		.type = event->type,
		.flags = event->flags & EVENT_EXCLUDES,
		.precise = event->precise,
		.branch_filter = event->flags & EVENT_LOGS ? P4PMU_BRANCH_COUNTERS : 0,
	};
	if (host_event_has(event, HOST_UNKNOWN))
		return FAIL(why, P4PMU_E_UNSUPPORTED,
			    "its text could not be read; parse it alone for the reason");
	if (host_event_has(event, HOST_BOXES))
		return FAIL(why, P4PMU_E_UNSUPPORTED,
			    "it is the sum of several PMUs, each with a type of its own; name one "
			    "of them in full");
	if (event->generic) {
		p4pmu_generic_config(event->generic, &config->type, &config->config);
		if (host_event_has(event, HOST_ONE_KIND))
			config->config |= (uint64_t)event->type << 32;
	} else {
		config->config = event->config;
		config->config1 = event->config1;
		config->config2 = event->config2;
	}
	const struct family_linux *model = family_of(event) ? linux_model_of(event->pmu) : NULL;

	return model && model->encode ? model->encode(event, config, why) : 0;
}

int p4pmu_event_encode(const struct p4pmu_event *event, struct p4pmu_config *config,
		       struct p4pmu_error *why)
{
	if (!valid(event) || !config)
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "give an event that was parsed, and a place for its config");
	int status = p4pmu_encode(valid(event), config, why);

	if (host_event_has(valid(event), HOST_CONFIG3))
		return FAIL(why, P4PMU_E_UNSUPPORTED,
			    "a config has no room for this event's config3; use a whole attr");
	return status;
}

unsigned p4pmu_helpers(const struct event *event, struct event helpers[P4PMU_MAX_HELPERS])
{
	const struct family *family = family_of(event);

	return family && family->placement->helpers ? family->placement->helpers(event, helpers)
						    : 0;
}

int p4pmu_event_helpers(const struct p4pmu_event *event,
			struct p4pmu_event helpers[P4PMU_MAX_HELPERS])
{
	struct event ours[P4PMU_MAX_HELPERS];

	if (!valid(event) || !helpers)
		return P4PMU_E_ARGUMENT;
	unsigned count = p4pmu_helpers(valid(event), ours);
	for (unsigned i = 0; i < count; i++)
		event_export(&helpers[i], &ours[i]);
	return (int)count;
}

int p4pmu_event_describe(const struct p4pmu_event *given, struct p4pmu_event_info *info)
{
	const struct event *event = valid(given);

	if (!event)
		return P4PMU_E_ARGUMENT;
	const struct host_event *host = (const struct host_event *)event;
	struct p4pmu_event_info ours = {
		.flags = (event->flags & EVENT_NATIVE ? P4PMU_EVENT_NATIVE : 0) |
			 (event->flags & EVENT_GROUPED ? P4PMU_EVENT_GROUPED : 0) |
			 (is_thread_shared(event) ? P4PMU_EVENT_THREAD_SHARED : 0) |
			 (host_event_has(event, HOST_SNAPSHOT) ? P4PMU_EVENT_SNAPSHOT : 0),
		.period = event->period,
		.scale = 1,
		.description = "",
	};

	/* As an integer, because a kernel has no floating point. */
	uint64_t scale;
	memcpy(&scale, &host->scale, sizeof scale);
	if (scale)
		memcpy(&ours.scale, &scale, sizeof scale);
	memcpy(ours.unit, host->unit, sizeof host->unit);
	struct token label = p4pmu_given_name(host);
	memcpy(ours.label, label.at, label.length);
	if (event_is_clock(event))
		memcpy(ours.unit, "ns", sizeof "ns");
	if (family_of(event))
		ours.description = manual_of(family_of(event))->describe(event);
	if (event->generic)
		ours.description = p4pmu_generic_description(event->generic);
	return p4pmu_copy_out(info, &ours, sizeof ours);
}

bool p4pmu_field_pick(const char *register_name, uint64_t value, const struct field_layout *layout,
		      size_t count, size_t *index, struct p4pmu_field *field)
{
	if (*index >= count) {
		*index -= count;
		return false;
	}
	uint64_t mask = layout[*index].mask;
	*field = (struct p4pmu_field){ register_name, layout[*index].name, field_get(value, mask),
				       lowest_bit(mask), bit_count(mask) };
	return true;
}

int p4pmu_event_field(const struct p4pmu_event *given, size_t index, struct p4pmu_field *field)
{
	const struct event *event = valid(given);

	if (!event || !field)
		return P4PMU_E_ARGUMENT;
	return family_of(event) && manual_of(family_of(event))->field(event, index, field);
}
