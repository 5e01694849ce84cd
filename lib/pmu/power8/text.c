/* POWER8 events as text: NAME, or NAME_ALT for its alternative, and then fields as modifiers. */
#include "pmu/power8/power8.h"

/* The fields that qualify an event. The others say which event it is. */
static const uint8_t modifiers[] = {
	FIELD_PMC,	   FIELD_SAMPLE_MODE,  FIELD_THRESH_SEL,
	FIELD_THRESH_STOP, FIELD_THRESH_START, FIELD_THRESH_CMP,
	FIELD_EBB,	   FIELD_BHRB,	       FIELD_IFM,
};

/* A name, and the code that it stands for. */
struct spelling {
	unsigned row;
	bool alternative;
	uint64_t code;
};

static struct spelling spell_exactly(uint64_t code)
{
	unsigned row = p4pmu_power8_row_coded(code);
	uint64_t partner = row == NO_ROW ? p4pmu_power8_partner(code) : 0;

	return (struct spelling){ partner ? p4pmu_power8_row_coded(partner) : row, partner, code };
}

/* The name that leaves the least to modifiers. */
static struct spelling spell(const struct event *event)
{
	static const uint64_t kept[] = { BITS(39, 0), BITS(23, 0), BITS(23, 0) & ~CODE_PMC };
	struct spelling spelling = { event->row, false, event->config };

	/* One code has two names, so keep the one that was written. */
	if (p4pmu_power8_row_name(event->row) && p4pmu_power8_row_code(event->row) == event->config)
		return spelling;
	for (size_t i = 0; i < ARRAY_SIZE(kept); i++) {
		spelling = spell_exactly(event->config & kept[i]);
		if (spelling.row != NO_ROW)
			break;
	}
	return spelling;
}

int p4pmu_power8_lookup(struct parser *parser, struct token name)
{
	enum { SUFFIX = sizeof "_ALT" - 1 };

	/* Two names that only Linux's driver has. */
	if (token_is(name, "MEM_ACCESS"))
		return p4pmu_parser_expand(parser, "PM_MRK_INST_CMPL:sample_mode=1");
	if (token_is(name, "PM_L1_PREF"))
		return p4pmu_parser_expand(parser, "PM_LSU_L1_PREF");
	if (!p4pmu_token_skip(&name, "PM_"))
		return 0;
	bool alternative =
		name.length > SUFFIX &&
		token_is((struct token){ name.at + name.length - SUFFIX, SUFFIX }, "_ALT");

	name.length -= alternative ? SUFFIX : 0;
	unsigned row = p4pmu_power8_row_named(name);

	if (row == NO_ROW)
		return 0;
	uint64_t code = p4pmu_power8_row_code(row);

	if (alternative && !(code = p4pmu_power8_partner(code)))
		return 0;
	parser->event->config = code;
	parser->event->row = (uint16_t)row;
	return 1;
}

static int apply_field(struct parser *parser, const struct modifier *modifier, unsigned field)
{
	const struct field_layout *layout = &p4pmu_power8_fields[field];
	uint64_t *code = &parser->event->config, value;
	unsigned now = (unsigned)field_get(*code, layout->mask);
	int status = p4pmu_modifier_value(parser, modifier, field_get(layout->mask, layout->mask),
					  &value);

	if (status)
		return status;
	if (field == FIELD_PMC && now && value != now)
		return PARSE_FAIL(parser, modifier->whole, P4PMU_E_INVALID,
				  "this event belongs to PMC%u, and elsewhere its selector means "
				  "another; drop pmc=",
				  now);
	*code = field_set(*code, layout->mask, value);
	return 1;
}

int p4pmu_power8_modify(struct parser *parser, const struct modifier *modifier)
{
	for (size_t i = 0; i < ARRAY_SIZE(modifiers); i++)
		if (token_is(modifier->key, p4pmu_power8_fields[modifiers[i]].name))
			return apply_field(parser, modifier, modifiers[i]);
	return 0;
}

const char *p4pmu_power8_modifier_at(const struct event *event, size_t index)
{
	(void)event;
	return index < ARRAY_SIZE(modifiers) ? p4pmu_power8_fields[modifiers[index]].name : NULL;
}

int p4pmu_power8_finish(struct parser *parser)
{
	struct event *event = parser->event;
	int status = p4pmu_power8_validate(event->config, parser->why);

	if (status)
		p4pmu_parser_blame(parser, parser->whole);
	else
		event->row = (uint16_t)spell(event).row;
	return status;
}

void p4pmu_power8_format(const struct event *event, struct text *text)
{
	struct spelling spelling = spell(event);

	if (spelling.row == NO_ROW) {
		p4pmu_print(text, "r%llx", (unsigned long long)event->config);
		return;
	}
	p4pmu_print(text, "PM_%s%s", p4pmu_power8_row_name(spelling.row),
		    spelling.alternative ? "_ALT" : "");
	for (size_t i = 0; i < ARRAY_SIZE(modifiers); i++) {
		const struct field_layout *layout = &p4pmu_power8_fields[modifiers[i]];

		if (!((event->config ^ spelling.code) & layout->mask))
			continue;
		p4pmu_print(text, ":%s", layout->name);
		if (bit_count(layout->mask) > 1)
			p4pmu_print(text, "=%u", (unsigned)field_get(event->config, layout->mask));
	}
}

bool p4pmu_power8_entry(const struct p4pmu_pmu *pmu, size_t index, struct p4pmu_entry *entry)
{
	struct text text = p4pmu_text(entry->name, sizeof entry->name);
	const char *name = p4pmu_power8_row_name(index);

	(void)pmu;
	if (!name)
		return false;
	p4pmu_print(&text, "PM_%s", name);
	entry->kind = P4PMU_ENTRY_EVENT;
	entry->description = p4pmu_power8_row_description(index);
	return true;
}

void p4pmu_power8_describe(const struct event *event, struct p4pmu_event_info *info)
{
	info->description = p4pmu_power8_row_description(spell(event).row);
}

void p4pmu_power8_warn(const struct p4pmu_machine *machine, const struct event *event,
		       struct text *text)
{
	uint64_t code = event->config;
	bool cache_used = is_l2_or_l3(code) || (code & CODE_IS_L1);

	(void)machine;
	if (!(code & CODE_SELECTOR))
		p4pmu_print(text, "selector 0 counts nothing\n");
	else if (spell(event).row == NO_ROW)
		p4pmu_print(text, "no known event has this code\n");
	if ((code & CODE_SAMPLE) && !(code & CODE_MARK))
		p4pmu_print(text, "sample_mode is ignored, as the event is not a marked one\n");
	if ((code & CODE_CACHE) && !cache_used)
		p4pmu_print(text, "cache_sel is ignored, as this is no L1, L2 or L3 event\n");
	if (is_fabric_match(code) && (code & (CODE_THRESH_CMP | CODE_THRESH_SEL)))
		p4pmu_print(text, "a fabric match ignores thresh_cmp and thresh_sel\n");
	if ((code & CODE_IFM) && !(code & CODE_BHRB))
		p4pmu_print(text, "ifm is ignored without bhrb\n");
	if (code & CODE_EBB)
		p4pmu_print(text, "Linux opens an EBB event only for one task, under a pinned and "
				  "exclusive leader, and the task reads the counter itself\n");
}
