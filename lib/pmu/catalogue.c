/* The facts behind a catalogue's names. Most come from asking the parser and the family's
 * placements, so they cannot drift from what an event really does. */
#include "pmu/facts.h"

/* Whether `name` is an event, with `more` behind a ':' unless that is NULL. */
static bool parses(const struct p4pmu_machine *machine, struct token name, const char *more,
		   struct p4pmu_event *event)
{
	char buffer[P4PMU_MAX_EVENT_TEXT + 1];
	struct text text = p4pmu_text(buffer, sizeof buffer);

	p4pmu_print(&text, "%.*s%s%s", (int)name.length, name.at, more ? ":" : "",
		    more ? more : "");
	return text.length < sizeof buffer && !p4pmu_event_parse(machine, buffer, event, NULL);
}

/* Without those of an alias, which counts the same only in some scopes. */
static uint64_t counters_of(const struct p4pmu_machine *machine, const struct event *event)
{
	const struct family_placement *placer = family_of(event)->placement;
	const struct request request = { .machine = *machine,
					 .placer = placer,
					 .target = P4PMU_TARGET_CORE,
					 .flags = P4PMU_PLAN_NO_ALIAS };
	const struct slot slot = { .event = *event,
				   .threads = event->flags & EVENT_THREAD1 ? 2 : 1 };
	uint64_t counters = 0;

	if (placer->admit(&request, &slot, NULL))
		return 0;
	for (unsigned choice = 0, choices = 1; choice < choices; choice++) {
		struct placement placement = { 0 };

		choices = placer->place(&request, &slot, choice, &placement);
		counters |= placement.counters;
	}
	return event->pin ? counters & BIT(event->pin - 1) : counters;
}

/* The modifiers that the core reads, but only for some families or machines. */
static void add_flags(const struct p4pmu_machine *machine, struct token name,
		      struct p4pmu_entry_info *info)
{
	static const struct {
		const char *name;
		unsigned flag;
	} flags[] = { { "t0", EVENT_THREAD0 },
		      { "t1", EVENT_THREAD1 },
		      { "cascade", EVENT_CASCADE },
		      { "log", EVENT_LOGS } };
	struct p4pmu_event trial;

	for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
		if (machine->pmu->family->names->event_flags & flags[i].flag &&
		    parses(machine, name, flags[i].name, &trial) &&
		    counters_of(machine, event_of(&trial)))
			add_modifier(info, flags[i].name, "", 1);
}

static bool is_same_event(const struct event *a, const struct event *b)
{
	return a->type == b->type && a->config == b->config && a->config1 == b->config1 &&
	       a->generic == b->generic && a->subtype == b->subtype && a->precise == b->precise &&
	       a->flags == b->flags;
}

/* Whether a typed name is the word, but for letter case, spaces, and ':' for '.'. */
static bool spells(struct token name, struct token word)
{
	size_t matched = 0;

	for (const char *at = name.at; at < name.at + name.length; at++) {
		if (is_space(*at))
			continue;
		if (matched == word.length)
			return false;
		char own = word.at[matched++];

		if (fold_case(*at == ':' ? '.' : *at) != fold_case(own == ':' ? '.' : own))
			return false;
	}
	return matched == word.length;
}

/* Keep the spellings that do mean the event, each once and as many as fit whole. */
static void keep_aliases(const struct p4pmu_machine *machine, struct token name,
			 const struct event *event, struct token spellings,
			 struct p4pmu_entry_info *info)
{
	struct text aliases = p4pmu_text(info->aliases, sizeof info->aliases);
	struct p4pmu_event other;

	while (spellings.at) {
		struct token word = p4pmu_token_cut(&spellings, ' ');

		if (aliases.length + 1 + word.length < aliases.size && !spells(name, word) &&
		    !has_word((struct token){ aliases.buffer, aliases.length }, word) &&
		    parses(machine, word, NULL, &other) && is_same_event(event, event_of(&other)))
			p4pmu_print(&aliases, "%s%.*s", aliases.length ? " " : "", (int)word.length,
				    word.at);
	}
}

static void describe_event(const struct p4pmu_machine *machine, struct token name,
			   const struct event *event, struct p4pmu_entry_info *info)
{
	char buffer[2 * sizeof info->aliases];
	struct text spellings = p4pmu_text(buffer, sizeof buffer);
	struct p4pmu_event trial;

	p4pmu_put(&spellings, p4pmu_short_name(event).text);
	/* perf's second names. Like all spellings, they are kept only where they fit. */
	if (event->generic)
		p4pmu_put(&spellings, " cpu-cycles branch-instructions idle-cycles-frontend "
				      "idle-cycles-backend faults cs migrations");
	add_modifier(info, "u", "", 1);
	add_modifier(info, "k", "", 1);
	if (machine->pmu->traits & PMU_HYPERVISOR_LEVEL)
		add_modifier(info, "h", "", 1);
	info->code = event->config;
	if (family_of(event)) {
		info->flags = P4PMU_ENTRY_NATIVE;
		info->counters = counters_of(machine, event);
		if (parses(machine, name, "precise_max", &trial))
			info->precise = event_of(&trial)->precise;
		p4pmu_model_facts(machine->pmu)->event(machine, event, info, &spellings);
		add_flags(machine, name, info);
	}
	keep_aliases(machine, name, event, p4pmu_token(buffer, sizeof buffer), info);
}

static struct token without_pmu(struct token name)
{
	struct token rest = name;

	p4pmu_token_cut(&rest, ':');
	return p4pmu_token_skip(&rest, ":") ? token_trim(rest) : name;
}

/* The name up to its first mask or modifier. */
static struct token first_word(struct token name)
{
	struct token word = p4pmu_token_cut(&name, ':');

	return p4pmu_token_cut(&word, '.');
}

/* They are what the canonical text of the first word has beyond that word. */
static void find_default_masks(const struct p4pmu_machine *machine, struct token name,
			       struct p4pmu_entry_info *info)
{
	struct token word = first_word(name);
	struct p4pmu_event event;

	if (!parses(machine, word, NULL, &event))
		return;
	struct short_name canonical = p4pmu_short_name(event_of(&event));
	struct token whole = p4pmu_token(canonical.text, sizeof canonical.text);

	if (whole.length > word.length && p4pmu_tokens_match(first_word(whole), word) &&
	    !memchr(whole.at, '=', whole.length))
		memcpy(info->default_masks, whole.at + word.length + 1,
		       whole.length - word.length - 1);
}

/* Describe an event that a parse has left unfinished for want of a mask, by trying each. False if
 * no mask helps. */
static bool describe_by_masks(const struct p4pmu_machine *machine, struct token name,
			      const struct event *unfinished, struct p4pmu_entry_info *info)
{
	const struct family *family = family_of(unfinished);
	const char *mask;

	for (size_t i = 0; family && (mask = family->names->modifier_at(unfinished, i)); i++) {
		struct p4pmu_entry_info one = { 0 };
		struct p4pmu_event event;

		if (!parses(machine, name, mask, &event))
			continue;
		struct short_name whole = p4pmu_short_name(event_of(&event));

		describe_event(machine, p4pmu_token(whole.text, sizeof whole.text),
			       event_of(&event), &one);
		/* Code 0 is a fixed counter's, which says less than a general one's. */
		if (!info->code) {
			info->code = one.code;
			info->modifier_count = one.modifier_count;
			memcpy(info->modifiers, one.modifiers, sizeof one.modifiers);
		}
		info->flags |= P4PMU_ENTRY_NATIVE | P4PMU_ENTRY_NEEDS_MASK |
			       (one.flags & P4PMU_ENTRY_EXACT);
		info->counters |= one.counters;
		info->precise = MAX(info->precise, one.precise);
	}
	return info->flags;
}

static int check_family(const struct p4pmu_pmu *pmu, struct p4pmu_error *why)
{
	if (!pmu->family || p4pmu_model_facts(pmu))
		return 0;
	return FAIL(why, P4PMU_E_UNSUPPORTED,
		    "this libp4pmu was built without the family of %s; build it with that family",
		    pmu->name);
}

int p4pmu_entry_describe(const struct p4pmu_machine *machine, const char *name,
			 struct p4pmu_entry_info *info, struct p4pmu_error *why)
{
	struct p4pmu_entry_info ours = { 0 };
	struct p4pmu_event event = { 0 };
	struct p4pmu_machine plain;
	struct parser parser;
	int status = p4pmu_parser_start(&parser, &plain, machine, name, P4PMU_MAX_EVENT_TEXT, why);

	if (status || (status = check_family(plain.pmu, why)))
		return status;
	/* A default level would end up in the canonical text. */
	plain.flags &= ~(uint32_t)PARSING_FLAGS;
	parser.event = event_of(&event);
	parser.why = NULL;
	if (!p4pmu_parse_event(&parser, NO_TOKEN)) {
		describe_event(&plain, without_pmu(parser.whole), parser.event, &ours);
		find_default_masks(&plain, without_pmu(parser.whole), &ours);
	} else if (!describe_by_masks(&plain, parser.whole, parser.event, &ours)) {
		return p4pmu_event_parse(&plain, name, &event, why); /* again, for its reason */
	}
	if (p4pmu_copy_out(info, &ours, sizeof ours))
		return FAIL(why, P4PMU_E_ARGUMENT, "give a p4pmu_entry_info whose size is set");
	return 0;
}

int p4pmu_machine_describe(const struct p4pmu_machine *machine, struct p4pmu_machine_info *info)
{
	struct p4pmu_machine imported;

	if (p4pmu_machine_import(&imported, machine, NULL))
		return P4PMU_E_ARGUMENT;
	if (check_family(imported.pmu, NULL))
		return P4PMU_E_UNSUPPORTED;
	const struct p4pmu_pmu *pmu = imported.pmu;
	const struct family_facts *facts = p4pmu_model_facts(pmu);
	struct p4pmu_machine_info ours = {
		.width = pmu->width,
		.general_counters = bit_count(pmu->counters),
		.counters = pmu->counters,
		.aliases = pmu->aliases ? pmu->aliases : "",
	};

	if (facts && facts->totals)
		facts->totals(&imported, &ours);
	return p4pmu_copy_out(info, &ours, sizeof ours);
}
