/* Real ESCR and CCCR values, to and from events. */
#include "pmu/netburst/netburst.h"

uint64_t p4pmu_netburst_cccr(const struct event *event)
{
	uint64_t cccr = event->config & (CCCR_FILTER | CCCR_ACTIVE | CCCR_FORCE_OVF);

	if (!(cccr & CCCR_ACTIVE) && !(event->extra & EXTRA_ACTIVE_NONE))
		cccr |= CCCR_ACTIVE;
	return field_set(cccr, CCCR_ESCR_SELECT, p4pmu_netburst_pairs[row_of(event)->pair].select);
}

struct p4pmu_netburst_values p4pmu_netburst_values_of(const struct event *event, unsigned thread)
{
	unsigned tied = (unsigned)field_get(event->flags, EVENT_THREAD0 | EVENT_THREAD1);
	unsigned barred = row_of(event)->flags | event->extra,
		 side = tied ? tied == ONLY_THREAD1 : thread;
	const struct escr_pair *pair = &p4pmu_netburst_pairs[row_of(event)->pair];
	const struct replay_metric *replay = replay_of(event);

	if (event->pin)
		side = pair->counters[1] >> (event->pin - 1) & 1;
	else if (barred >> side & 1)
		side = !side;
	return (struct p4pmu_netburst_values){
		.escr_address = pair->address + side,
		.escr = escr_value(event, event->config, tied ? tied : 1U << thread),
		.cccr = p4pmu_netburst_cccr(event) |
			(event->flags & EVENT_CASCADE ? CCCR_CASCADE : CCCR_ENABLE),
		.pebs_enable = replay ? replay->pebs_enable : 0,
		.pebs_matrix_vert = replay ? replay->matrix_vert : 0,
	};
}

int p4pmu_netburst_encode(const struct p4pmu_event *given, unsigned thread,
			  struct p4pmu_netburst_values *values)
{
	const struct event *event = const_event_of(given);

	if (!event || !(event->flags & EVENT_NATIVE) ||
	    event->pmu->family != &p4pmu_netburst_family || thread > 1)
		return P4PMU_E_ARGUMENT;
	struct p4pmu_netburst_values ours = p4pmu_netburst_values_of(event, thread);
	return p4pmu_copy_out(values, &ours, sizeof ours);
}

static uint64_t swap_fields(uint64_t word, uint64_t a, uint64_t b)
{
	return field_set(field_set(word, a, field_get(word, b)), b, field_get(word, a));
}

void p4pmu_netburst_swap_threads(uint64_t *escr, uint64_t *cccr)
{
	*escr = swap_fields(*escr, ESCR_T0, ESCR_T1);
	*cccr = swap_fields(*cccr, CCCR_PMI_T0, CCCR_PMI_T1);
}

int p4pmu_netburst_escr_of(const struct p4pmu_pmu *pmu, unsigned counter, unsigned select)
{
	for (unsigned escr = 0; escr < ESCRS; escr++) {
		const struct escr_pair *pair = &p4pmu_netburst_pairs[escr / 2];

		if (pair->select == select && pair->counters[escr % 2] >> counter & 1 &&
		    p4pmu_netburst_resource_name(pmu, escr))
			return (int)escr;
	}
	return -1;
}

/* Hardware values, and what is known of where they stood. */
struct reading {
	uint64_t escr, cccr; /* a CCCR of 0 is unknown */
	uint32_t escr_address;
	int counter;
};

static const char *find_fault(const struct p4pmu_machine *machine, const struct reading *reading)
{
	uint64_t t0 = field_get(reading->escr, ESCR_T0), t1 = field_get(reading->escr, ESCR_T1);

	if (reading->escr & BITS(63, 31))
		return "the ESCR has reserved bits, above bit 30; clear them (the CCCR comes "
		       "first)";
	if (reading->cccr & ~CCCR_DEFINED)
		return "the CCCR has reserved bits, among 0-10, 28, 29 and 32-63; clear them (the "
		       "CCCR comes first)";
	if (t0 && t1 && t0 != t1)
		return "the ESCR counts other privilege levels on each thread; ask for two events, "
		       "with :t0 and :t1";
	if (t1 && !t0 && !has_ht(machine))
		return "the ESCR counts thread 1 only, which this machine lacks; use bits 2 and 3, "
		       "or describe Hyper-Threading";
	return NULL;
}

static bool could_be(const struct reading *reading, unsigned key)
{
	const struct row *row = &p4pmu_netburst_rows[key];
	const struct escr_pair *pair = &p4pmu_netburst_pairs[row->pair];
	bool placed = false;

	for (unsigned side = 0; side < 2; side++)
		placed |=
			!(row->flags >> side & 1) &&
			(!reading->escr_address || reading->escr_address == pair->address + side) &&
			(reading->counter < 0 || pair->counters[side] >> reading->counter & 1);
	return placed && row->select == field_get(reading->escr, ESCR_SELECT) &&
	       (!reading->cccr || pair->select == field_get(reading->cccr, CCCR_ESCR_SELECT));
}

/* Bits of the keys that the values can mean. A mask decides only among several. */
static uint64_t candidates(const struct p4pmu_pmu *pmu, const struct reading *reading)
{
	uint64_t all = 0, valid = 0;

	for (unsigned key = 0; key < KEYS; key++) {
		const struct row *row = &p4pmu_netburst_rows[key];

		if (!could_be(reading, key))
			continue;
		all |= BIT(key);
		if (!(field_get(reading->escr, ESCR_MASK) & ~(uint64_t)row->defined) &&
		    model_has(pmu, row))
			valid |= BIT(key);
	}
	return valid ? valid : all & -all;
}

static int COLD find_keys(struct parser *parser, const struct reading *reading, uint64_t *keys)
{
	const char *fault = find_fault(parser->machine, reading);

	if (fault)
		return PARSE_FAIL(parser, parser->whole, P4PMU_E_INVALID, "%s", fault);
	*keys = candidates(parser->machine->pmu, reading);
	if (*keys)
		return 0;
	return PARSE_FAIL(parser, parser->whole, P4PMU_E_INVALID,
			  "no event has event select %#x in the ESCR that these values point at; "
			  "check the CCCR's ESCR select and the counter",
			  (unsigned)field_get(reading->escr, ESCR_SELECT));
}

static void COLD adopt(struct parser *parser, const struct reading *reading, unsigned key)
{
	uint64_t escr = reading->escr, active = field_get(reading->cccr, CCCR_ACTIVE);
	uint64_t config =
		field_set(escr, ESCR_SELECT, key) << 32 | (reading->cccr & ~CONFIG_METRIC);
	struct event *event = parser->event;

	config = field_set(config & CONFIG_KEPT, CCCR_ACTIVE, (unsigned)active % ACTIVE_ANY);
	set_config(event, escr & ESCR_TAG_ENABLE ? config : config & ~CONFIG_TAG_VALUE);
	event->extra = reading->cccr && !active ? EXTRA_ACTIVE_NONE : 0;
	event->pin = (uint8_t)(reading->counter + 1);
	/* Thread 0's bits mean "this thread", as in perfex; thread 1's alone tie it. */
	if (escr & ESCR_T1 && !(escr & ESCR_T0))
		event->flags |= EVENT_THREAD1;
	if (reading->cccr & (CCCR_CASCADE | CCCR_EXTENDED_CASCADE) &&
	    !(reading->cccr & CCCR_ENABLE))
		event->flags |= EVENT_CASCADE;
	parser->levels_off = (uint8_t)(~(escr | escr >> 2) & ESCR_T1);
	parser->seen |= SEEN_MASK | (config & CCCR_FILTER ? SEEN_COMPARE : 0);
}

int p4pmu_netburst_read_values(struct parser *parser, uint64_t escr, uint64_t cccr, int counter)
{
	struct reading reading = { escr, cccr, 0, counter };
	uint64_t keys;

	if (find_keys(parser, &reading, &keys))
		return P4PMU_E_INVALID;
	if (bit_count(keys) == 1) {
		adopt(parser, &reading, lowest_bit(keys));
		return 0;
	}
	(void)PARSE_FAIL(parser, parser->whole, P4PMU_E_AMBIGUOUS, "these values may mean");
	for (; keys; keys &= keys - 1)
		p4pmu_error_append(
			parser->why, " %s%s", text_at(p4pmu_netburst_rows[lowest_bit(keys)].name),
			keys & (keys - 1) ? " or" : "; say which counter, as in CCCR/ESCR@12");
	return P4PMU_E_AMBIGUOUS;
}

int p4pmu_netburst_decode(const struct p4pmu_machine *machine, uint64_t escr, uint64_t cccr,
			  uint32_t address, struct p4pmu_event *events, size_t capacity,
			  struct p4pmu_error *why)
{
	struct reading reading = { escr, cccr, counter_at(address) < 0 ? address : 0,
				   counter_at(address) };
	struct p4pmu_machine ours;
	struct parser parser = { .machine = &ours, .why = why };
	uint64_t keys;
	size_t count = 0;

	if (p4pmu_machine_import(&ours, machine, why))
		return P4PMU_E_ARGUMENT;
	if (ours.pmu->family != &p4pmu_netburst_family || (capacity && !events))
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "give a NetBurst machine, and a place for the events");
	if (find_keys(&parser, &reading, &keys))
		return P4PMU_E_INVALID;
	for (; keys; keys &= keys - 1, count++) {
		struct event event = { .pmu = ours.pmu, .type = TYPE_RAW, .flags = EVENT_NATIVE };

		parser.event = &event;
		adopt(&parser, &reading, lowest_bit(keys));
		if (p4pmu_parser_finish(&parser))
			return P4PMU_E_INVALID;
		if (count < capacity)
			event_export(&events[count], &event);
	}
	return (int)count;
}
