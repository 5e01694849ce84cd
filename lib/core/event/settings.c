/* The modifiers and terms that fill struct settings, as perf and libpfm4 spell them. */
#include "core/event/parser.h"

enum { LONGEST_STACK = 65528, STACK_ALIGNMENT = 8 };

/* In their canonical order. `name=0` sets `off`, if there is one. */
static const struct toggle {
	char name[12], letter;
	uint32_t on, off;
} toggles[] = {
	{ "mg", 'G', SET_GUEST, SET_NO_GUEST },
	{ "mh", 'H', SET_HOST, SET_NO_HOST },
	{ "pinned", 'D', SET_PINNED, 0 },
	{ "weak", 'W', SET_WEAK, 0 },
	{ "sample_read", 'S', SET_SAMPLE_READ, 0 },
	{ "bpf", 'b', SET_BPF, 0 },
	{ "percore", 0, SET_PER_CORE, 0 },
	{ "aux-output", 0, SET_AUX_OUTPUT, 0 },
	{ "time", 0, SET_TIME, SET_NO_TIME },
	{ "inherit", 0, SET_INHERIT, SET_NO_INHERIT },
	{ "overwrite", 0, SET_OVERWRITE, SET_NO_OVERWRITE },
};

enum valued { FREQUENCY, MAX_STACK, STACK_SIZE, AUX_SAMPLE_SIZE, CALL_GRAPH, BRANCH_TYPE, VALUED };

static const char valued_names[VALUED][16] = { "freq",	     "max-stack",
					       "stack-size", "aux-sample-size",
					       "call-graph", "branch_type" };
static const char graph_names[][6] = { "", "no", "fp", "dwarf", "lbr" };

static const struct toggle *find_toggle(struct token key, bool *negated)
{
	*negated = p4pmu_token_skip(&key, "no-");
	for (size_t i = 0; i < ARRAY_SIZE(toggles); i++)
		if (token_is(key, toggles[i].name))
			return &toggles[i];
	return NULL;
}

static enum valued find_valued(struct token key)
{
	enum valued which = FREQUENCY;

	while (which < VALUED && !token_is(key, valued_names[which]))
		which++;
	return which;
}

bool p4pmu_is_setting(struct token key)
{
	bool negated;

	return find_toggle(key, &negated) || find_valued(key) != VALUED;
}

static int set_toggle(struct parser *parser, const struct modifier *modifier,
		      const struct toggle *toggle, bool on)
{
	if (parser->settings.flags & (on ? toggle->off : toggle->on))
		return p4pmu_contradiction(parser, modifier);
	parser->settings.flags |= on ? toggle->on : toggle->off;
	return 1;
}

int p4pmu_apply_setting_letter(struct parser *parser, const struct modifier *modifier, char letter)
{
	for (size_t i = 0; i < ARRAY_SIZE(toggles); i++)
		if (toggles[i].letter == letter)
			return set_toggle(parser, modifier, &toggles[i], true);
	return PARSE_FAIL(parser, modifier->key, P4PMU_E_UNSUPPORTED,
			  "perf's modifier R asks for a latency, which perf works out from samples "
			  "and which is no count; drop it, or sample the event's weight");
}

/* A setting that is 0 has not been given. */
static int set_once(const struct parser *parser, const struct modifier *modifier, uint32_t *setting,
		    uint64_t value)
{
	if (*setting && *setting != value)
		return p4pmu_contradiction(parser, modifier);
	*setting = (uint32_t)value;
	return 1;
}

static int set_number(const struct parser *parser, const struct modifier *modifier,
		      uint32_t *setting, uint32_t most)
{
	uint64_t value;

	if (p4pmu_modifier_value(parser, modifier, most, &value))
		return P4PMU_E_INVALID;
	return set_once(parser, modifier, setting, value);
}

static int set_short(const struct parser *parser, const struct modifier *modifier,
		     uint16_t *setting, uint16_t most)
{
	uint32_t wide = *setting;
	int status = set_number(parser, modifier, &wide, most);

	*setting = (uint16_t)wide;
	return status;
}

static int set_call_graph(struct parser *parser, const struct modifier *modifier)
{
	for (unsigned graph = GRAPH_NONE; graph < ARRAY_SIZE(graph_names); graph++)
		if (token_is(modifier->value, graph_names[graph]))
			return set_once(parser, modifier, &parser->settings.call_graph, graph);
	return PARSE_FAIL(parser, modifier->whole, P4PMU_E_INVALID,
			  "bad value in '%.*s'; write call-graph=fp, dwarf, lbr or no",
			  SHOW(modifier->whole));
}

/* A list has commas in perf's quotes, and '+' without them. */
static int set_branch_type(struct parser *parser, const struct modifier *modifier)
{
	struct settings *settings = &parser->settings;
	struct token names = token_unquote(modifier->value), unknown;
	uint64_t filter = 0;

	if (!names.length)
		return PARSE_FAIL(parser, modifier->whole, P4PMU_E_INVALID,
				  "branch_type has no value; write one, as in branch_type=any");
	if (token_is(names, "no")) {
		settings->flags |= SET_NO_BRANCHES;
	} else if (p4pmu_read_branch_filter(names, names.at == modifier->value.at ? '+' : ',',
					    &filter, &unknown, parser->why)) {
		p4pmu_parser_blame(parser, unknown);
		return P4PMU_E_NAME;
	}
	if (filter && settings->flags & SET_NO_BRANCHES)
		return p4pmu_contradiction(parser, modifier);
	return set_once(parser, modifier, &settings->branch_type, filter);
}

int p4pmu_apply_setting(struct parser *parser, const struct modifier *modifier)
{
	struct settings *settings = &parser->settings;
	bool negated;
	const struct toggle *toggle = find_toggle(modifier->key, &negated);
	uint64_t on;

	if (toggle)
		return p4pmu_modifier_value(parser, modifier, 1, &on)
			       ? P4PMU_E_INVALID
			       : set_toggle(parser, modifier, toggle, on != negated);
	switch (find_valued(modifier->key)) {
	case FREQUENCY:
		return set_number(parser, modifier, &settings->frequency, INT32_MAX);
	case MAX_STACK:
		return set_short(parser, modifier, &settings->max_stack, UINT16_MAX);
	case STACK_SIZE:
		return set_short(parser, modifier, &settings->stack_size, LONGEST_STACK);
	case AUX_SAMPLE_SIZE:
		return set_number(parser, modifier, &settings->aux_sample_size, UINT32_MAX);
	case CALL_GRAPH:
		return set_call_graph(parser, modifier);
	case BRANCH_TYPE:
		return set_branch_type(parser, modifier);
	default:
		return 0;
	}
}

/* As with the privilege levels, naming one of guest and host leaves the other out. */
static uint32_t complete_guest_and_host(uint32_t flags)
{
	if (!(flags & SET_GUEST_AND_HOST))
		return flags;
	if (!(flags & (SET_GUEST | SET_NO_GUEST)))
		flags |= flags & SET_HOST ? SET_NO_GUEST : SET_GUEST;
	if (!(flags & (SET_HOST | SET_NO_HOST)))
		flags |= flags & SET_GUEST ? SET_NO_HOST : SET_HOST;
	return flags;
}

int p4pmu_store_settings(const struct parser *parser)
{
	if (p4pmu_keep_settings((struct host_event *)parser->event, &parser->settings))
		return 0;
	return PARSE_FAIL(parser, parser->whole, P4PMU_E_LIMIT,
			  "this event's name leaves no room for its modifiers; shorten its name=, "
			  "or write its terms as config=");
}

int p4pmu_finish_settings(struct parser *parser)
{
	struct settings *settings = &parser->settings;
	uint64_t period = parser->event->period;

	settings->flags = complete_guest_and_host(settings->flags);
	settings->stack_size += -settings->stack_size & (STACK_ALIGNMENT - 1);
	if (period && settings->frequency == period) {
		settings->frequency = 0;
		settings->flags |= SET_RATE_TWICE;
	}
	if (period && settings->frequency)
		return PARSE_FAIL(parser, parser->whole, P4PMU_E_INVALID,
				  "freq= contradicts period=; drop one of them");
	if (settings->call_graph == GRAPH_LBR &&
	    (settings->branch_type || settings->flags & SET_NO_BRANCHES))
		return PARSE_FAIL(parser, parser->whole, P4PMU_E_INVALID,
				  "branch_type= contradicts call-graph=lbr, which takes the branch "
				  "stack for itself; drop one of them");
	return p4pmu_store_settings(parser);
}

void p4pmu_format_settings(const struct settings *settings, struct text *text)
{
	const uint32_t numbers[] = { [FREQUENCY] = settings->frequency,
				     [MAX_STACK] = settings->max_stack,
				     [STACK_SIZE] = settings->stack_size,
				     [AUX_SAMPLE_SIZE] = settings->aux_sample_size };

	if (settings->flags & SET_EVERY_LEVEL)
		p4pmu_put(text, ":ukh");
	for (const struct toggle *toggle = toggles; toggle < toggles + ARRAY_SIZE(toggles);
	     toggle++) {
		if (settings->flags & (toggle->on | toggle->off))
			p4pmu_print(text, toggle->off ? ":%s=%d" : ":%s", toggle->name,
				    !!(settings->flags & toggle->on));
	}
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		if (numbers[i])
			p4pmu_print(text, ":%s=%u", valued_names[i], (unsigned)numbers[i]);
	if (settings->call_graph)
		p4pmu_print(text, ":call-graph=%s", graph_names[settings->call_graph]);
	if (settings->branch_type || settings->flags & SET_NO_BRANCHES) {
		p4pmu_print(text, ":branch_type=%s", settings->branch_type ? "" : "no");
		p4pmu_format_branch_filter(settings->branch_type, text);
	}
}

void p4pmu_warn_of_settings(const struct settings *settings, struct text *text)
{
	if (settings->flags & SET_NO_GUEST && settings->flags & SET_NO_HOST)
		p4pmu_put(text, "it can count nothing: both guest and host are excluded\n");
	if (settings->flags & SET_RATE_TWICE)
		p4pmu_put(text, "libpfm4 writes both period= and freq= for either, and this is "
				"taken as a period; drop one of them\n");
	if (settings->flags & SET_BPF)
		p4pmu_put(text, ":b is ignored: the event is read without BPF, and shares its "
				"counter with no other program\n");
	if (settings->flags & SET_PER_CORE)
		p4pmu_put(text, "percore is ignored; add up the counts of a core's CPUs\n");
}
