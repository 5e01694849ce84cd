/* POWER8 events as text: NAME, or NAME_ALT for its alternative, and then fields as modifiers. */
#include "pmu/facts.h"
#include "pmu/power8/power8.h"

/* The fields that qualify an event. The others say which event it is. */
static const struct field_layout modifiers[] = {
	{ "pmc", CODE_PMC },
	{ "sample_mode", CODE_SAMPLE },
	{ "thresh_sel", CODE_THRESH_SEL },
	{ "thresh_stop", CODE_THRESH_STOP },
	{ "thresh_start", CODE_THRESH_START },
	{ "thresh_cmp", CODE_THRESH_CMP },
	{ "ebb", CODE_EBB },
	{ "bhrb", CODE_BHRB },
	{ "ifm", CODE_IFM },
};

static const struct power8_catalogue *const catalogue = &p4pmu_power8_catalogue;

static const char *row_name(size_t row)
{
	return catalogue->names.text + catalogue->names.keys[row].name;
}

static const char *row_description(size_t row)
{
	return catalogue->names.text + catalogue->rows[row].description;
}

static uint64_t row_code(size_t row)
{
	return (uint64_t)catalogue->rows[row].code_high << 32 | catalogue->rows[row].code_low;
}

/* The first row that has this code, or 0. */
static unsigned find_code(uint64_t code)
{
	const uint16_t *sorted = catalogue->rows_by_code;
	unsigned low = 1, high = catalogue->row_count - 1U;

	while (low < high) {
		unsigned middle = (low + high) / 2;

		if (row_code(sorted[middle]) < code)
			low = middle + 1;
		else
			high = middle;
	}
	return row_code(sorted[low]) == code ? sorted[low] : 0;
}

/* The code that NAME_ALT has if NAME has `code`, and the reverse; or 0. The architecture gives PMC1
 * codes of its own for cycles and instructions, which Linux never swaps for the usual ones. */
static uint64_t other_code(uint64_t code)
{
	static const uint32_t architected[][2] = { { PM_CYC, 0x100f0 }, { PM_INST_CMPL, 0x100fe } };

	for (size_t i = 0; i < ARRAY_SIZE(architected); i++)
		if (code == architected[i][0] || code == architected[i][1])
			return architected[i][code == architected[i][0]];
	return p4pmu_power8_partner(code);
}

/* A name, and the code that it stands for. */
struct spelling {
	unsigned row; /* 0 if the code has no name */
	bool alternative;
	uint64_t code;
};

static struct spelling spell_exactly(uint64_t code)
{
	unsigned row = find_code(code);
	uint64_t partner = row ? 0 : other_code(code);

	return (struct spelling){ partner ? find_code(partner) : row, partner, code };
}

/* The name that leaves the least to modifiers. */
static struct spelling spell(const struct event *event)
{
	/* Try with the threshold and sampling fields, then without, then also without the PMC. */
	static const uint64_t kept[] = { BITS(39, 0), BITS(23, 0), BITS(23, 0) & ~CODE_PMC };
	struct spelling spelling = { event->row, false, event->config };

	/* One code has two names, so keep the one that was written. */
	if (event->row && row_code(event->row) == event->config)
		return spelling;
	for (size_t i = 0; i < ARRAY_SIZE(kept); i++) {
		spelling = spell_exactly(event->config & kept[i]);
		if (spelling.row)
			break;
	}
	return spelling;
}

uint16_t p4pmu_power8_find_row(const struct event *event)
{
	return (uint16_t)spell(event).row;
}

static int lookup(struct parser *parser, struct token name)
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
	unsigned row = find_name(&catalogue->names, name);

	if (!row)
		return 0;
	uint64_t code = row_code(row);

	if (alternative && !(code = other_code(code)))
		return 0;
	parser->event->config = code;
	parser->event->row = (uint16_t)row;
	return 1;
}

static int apply_field(struct parser *parser, const struct modifier *modifier, uint64_t field)
{
	uint64_t *code = &parser->event->config, value;
	unsigned now = (unsigned)field_get(*code, field);
	int status = p4pmu_modifier_value(parser, modifier, field_get(field, field), &value);

	if (status)
		return status;
	if (field == CODE_PMC && now && value != now)
		return PARSE_FAIL(parser, modifier->whole, P4PMU_E_INVALID,
				  "this event belongs to PMC%u, and elsewhere its selector means "
				  "another; drop pmc=",
				  now);
	*code = field_set(*code, field, value);
	return 1;
}

static int modify(struct parser *parser, const struct modifier *modifier)
{
	for (size_t i = 0; i < ARRAY_SIZE(modifiers); i++)
		if (token_is(modifier->key, modifiers[i].name))
			return apply_field(parser, modifier, modifiers[i].mask);
	return 0;
}

static const char *modifier_at(const struct event *event, size_t index)
{
	(void)event;
	return index < ARRAY_SIZE(modifiers) ? modifiers[index].name : NULL;
}

static void format(const struct event *event, struct text *text)
{
	struct spelling spelling = spell(event);

	if (!spelling.row) {
		p4pmu_print(text, "r%llx", (unsigned long long)event->config);
		return;
	}
	p4pmu_print(text, "PM_%s%s", row_name(spelling.row), spelling.alternative ? "_ALT" : "");
	for (size_t i = 0; i < ARRAY_SIZE(modifiers); i++) {
		uint64_t field = modifiers[i].mask;

		if (!((event->config ^ spelling.code) & field))
			continue;
		p4pmu_print(text, ":%s", modifiers[i].name);
		if (bit_count(field) > 1)
			p4pmu_print(text, "=%u", (unsigned)field_get(event->config, field));
	}
}

static bool get_entry(const struct p4pmu_pmu *pmu, size_t index, struct p4pmu_entry *entry)
{
	struct text text = p4pmu_text(entry->name, sizeof entry->name);
	size_t row = index + 1;

	(void)pmu;
	if (index >= catalogue->row_count - 1U)
		return false;
	p4pmu_print(&text, "PM_%s", row_name(row));
	entry->kind = P4PMU_ENTRY_EVENT;
	entry->description = row_description(row);
	return true;
}

static const char *describe(const struct event *event)
{
	return row_description(spell(event).row);
}

static void get_facts(const struct p4pmu_machine *machine, const struct event *event,
		      struct p4pmu_entry_info *info, struct text *spellings)
{
	uint64_t pmc = field_get(event->config, CODE_PMC), partner = other_code(event->config);

	(void)machine;
	info->code = event->config;
	/* Linux takes any precision here, and does nothing with it. */
	info->precise = 0;
	for (size_t i = 0; i < ARRAY_SIZE(modifiers); i++) {
		uint64_t field = modifiers[i].mask;

		if (field == CODE_PMC ? !pmc : pmc <= LAST_PROGRAMMABLE_PMC || field & CODE_LINUX)
			add_modifier(info, modifiers[i].name, "",
				     field == CODE_PMC ? LAST_PROGRAMMABLE_PMC
						       : field_get(field, field));
	}
	for (size_t row = 1; row < catalogue->row_count; row++)
		if (row_code(row) == event->config || (partner && row_code(row) == partner))
			p4pmu_print(spellings, " PM_%s%s", row_name(row),
				    row_code(row) == partner ? "_ALT" : "");
	p4pmu_put(spellings, " MEM_ACCESS PM_L1_PREF");
}

static void get_totals(const struct p4pmu_machine *machine, struct p4pmu_machine_info *info)
{
	(void)machine;
	info->general_counters = LAST_PROGRAMMABLE_PMC;
	info->fixed_counters = PMC_COUNT - LAST_PROGRAMMABLE_PMC;
}

const struct family_names p4pmu_power8_names = {
	.lookup = lookup,
	.modify = modify,
	.modifier_at = modifier_at,
	.format = format,
	.entry = get_entry,
};

const struct family_manual p4pmu_power8_manual = {
	.entry = get_entry,
	.describe = describe,
	.warn = p4pmu_power8_warn,
	.field = p4pmu_power8_field,
};

const struct family_facts p4pmu_power8_facts = { get_facts, get_totals };
