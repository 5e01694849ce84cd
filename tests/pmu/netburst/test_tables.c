/* Every table entry against the published figures. */
#include "facts.h"

static struct p4pmu_netburst_values values_of(struct p4pmu_event event, unsigned thread)
{
	struct p4pmu_netburst_values values = { .size = sizeof values };

	assert_int_equal(p4pmu_netburst_encode(&event, thread, &values), 0);
	return values;
}

static struct p4pmu_event with_mask(struct p4pmu_machine machine, unsigned key, unsigned mask)
{
	char text[128];

	snprintf(text, sizeof text, "%s:mask=%u", the_facts()->events[key].linux_name, mask);
	return event_from(machine, text);
}

TEST(events_have_the_published_registers_on_both_threads)
{
	for (unsigned key = 0; key < EVENT_FACTS; key++) {
		const struct event_fact *fact = &the_facts()->events[key];
		struct p4pmu_event event =
			with_mask(pentium4(4, P4PMU_MACHINE_HT), key, fact->mask);
		struct p4pmu_event_info info = { .size = sizeof info };

		for (unsigned thread = 0; thread < 2; thread++) {
			struct p4pmu_netburst_values values = values_of(event, thread);
			const struct escr_fact *escr =
				fact->escrs[fact->escrs[thread] ? thread : !thread];

			assert_int_equal(values.escr, fact->select << 25 | fact->mask << 9 |
							      (thread ? 0x3 : 0xc));
			assert_int_equal(values.cccr, 0x31000 | fact->escr_select << 13);
			assert_int_equal(values.escr_address, escr->address);
			assert_int_equal(escr->select, fact->escr_select);
		}
		assert_int_equal(p4pmu_event_describe(&event, &info), 0);
		assert_int_equal(info.flags,
				 P4PMU_EVENT_NATIVE |
					 (fact->thread_shared ? P4PMU_EVENT_THREAD_SHARED : 0));
		if (key < 46)
			assert_int_equal(config_of(event).config,
					 (uint64_t)key << 57 | (uint64_t)fact->mask << 41);
	}
}

TEST(events_exist_on_their_models_with_their_mask_bits_only)
{
	struct p4pmu_event event;
	char text[128];

	for (unsigned model = 0; model < 8; model++) {
		struct p4pmu_machine machine = pentium4(model, 0);

		assert_int_equal(!!machine.pmu, the_facts()->events[0].models >> model & 1);
		for (unsigned key = 0; machine.pmu && key < EVENT_FACTS; key++) {
			const struct event_fact *fact = &the_facts()->events[key];

			for (unsigned bit = 0; bit < 16; bit++) {
				snprintf(text, sizeof text, "%s:mask=%u", fact->libpfm_name,
					 1U << bit);
				assert_int_equal(p4pmu_event_parse(&machine, text, &event, NULL),
						 fact->models >> model & fact->mask >> bit & 1
							 ? 0
							 : P4PMU_E_INVALID);
			}
		}
	}
}

TEST(masks_have_their_bits_in_every_spelling)
{
	FILE *file = open_data("pmu/netburst/data/masks.tsv");
	struct p4pmu_machine machine = pentium4(4, 0);
	unsigned rows = 0;
	struct row row;
	char text[128];

	for (; read_row(file, &row); rows++) {
		const struct event_fact *fact = &the_facts()->events[cell_number(&row, 0)];
		uint64_t escr = fact->select << 25 | 1U << cell_number(&row, 1) << 9 | 0xc;

		snprintf(text, sizeof text, "%s:%s", fact->libpfm_name, row.cell[2]);
		if (cell_number(&row, 4)) {
			assert_contains(refusal(machine, text, P4PMU_E_INVALID).message,
					row.cell[2]);
			append(text, ":unverified");
		}
		struct p4pmu_event event = event_from(machine, text);
		assert_int_equal(values_of(event, 0).escr, escr);
		assert_contains(canonical(event).text, strchr(text, ':'));
		/* Linux's header has these two names on the wrong bits. */
		if (strcmp(row.cell[3], "-") != 0 && strcmp(row.cell[3], "SMCLEAR") != 0) {
			snprintf(text, sizeof text, "P4_EVENT_%s:%s", fact->linux_name,
				 row.cell[3]);
			assert_int_equal(values_of(event_from(machine, text), 0).escr, escr);
		}
	}
	assert_int_equal(rows, 181);
	fclose(file);
}

TEST(escrs_go_by_name_and_address_and_feed_their_counters)
{
	for (const struct escr_fact *escr = the_facts()->escrs;
	     escr < the_facts()->escrs + ESCR_FACTS; escr++) {
		for (unsigned model = 2; model <= 3; model++) {
			struct p4pmu_registers set = { 0 };
			char text[64];

			snprintf(text, sizeof text, "%#x", (unsigned)escr->address);
			int status = p4pmu_registers_add(p4pmu_netburst(model), &set, text, NULL);
			assert_int_equal(status, escr->models >> model & 1 ? 0 : P4PMU_E_NAME);
			p4pmu_registers_format(p4pmu_netburst(model), &set, text, sizeof text);
			assert_string_equal(text, status ? "" : escr->name);
		}
	}
}

/* Someone else's CCCR, whatever it selects, must take the ESCR that it is wired to. */
TEST(a_survey_follows_the_published_wiring)
{
	static uint64_t memory[P4PMU_SIM_SIZE_MAX / 8];
	struct p4pmu_netburst_sim_options options = { .size = sizeof options, .model = 2 };
	struct p4pmu_machine machine = pentium4(2, 0);
	struct p4pmu_port port = { .size = sizeof port };
	struct p4pmu_sim *sim;

	for (unsigned counter = 0; counter < 18; counter++) {
		for (unsigned select = 0; select < 8; select++) {
			struct p4pmu_registers busy, expected = { 0 };
			char name[16];

			assert_int_equal(p4pmu_netburst_sim_init(&sim, memory, sizeof memory,
								 &options, NULL),
					 0);
			p4pmu_sim_port(sim, 0, &port);
			assert_int_equal(
				port.write(port.context, 0x360 + counter, 0x31000 | select << 13),
				0);
			assert_int_equal(p4pmu_port_survey(&machine, &port, &busy, NULL), 0);
			snprintf(name, sizeof name, "counter%u", counter);
			p4pmu_registers_add(machine.pmu, &expected, name, NULL);
			for (size_t i = 0; i < ESCR_FACTS; i++) {
				const struct escr_fact *escr = &the_facts()->escrs[i];

				if (escr->select == select && escr->counters >> counter & 1)
					p4pmu_registers_add(machine.pmu, &expected, escr->name,
							    NULL);
			}
			p4pmu_registers_add(machine.pmu, &expected, "PEBS", NULL);
			p4pmu_registers_add(machine.pmu, &busy, "PEBS", NULL);
			assert_memory_equal(&busy, &expected, sizeof busy);
		}
	}
}

TEST(generic_events_are_what_linux_writes)
{
	const uint64_t interrupt_on_thread0 = 1 << 26;
	FILE *file = open_data("pmu/netburst/data/generic.tsv");
	struct p4pmu_machine machine = pentium4(2, 0);
	struct p4pmu_event event;
	unsigned mapped = 0;
	struct row row;

	while (read_row(file, &row)) {
		struct p4pmu_config config = { .type = (uint32_t)cell_number(&row, 0),
					       .config = cell_number(&row, 1) };
		int status = p4pmu_event_decode(&machine, &config, &event, NULL);

		assert_int_equal(status, row.cell[2][0] == '-' ? P4PMU_E_UNSUPPORTED : 0);
		if (status)
			continue;
		event = event_from(machine, canonical(event).text);
		assert_int_equal(config_of(event).type, config.type);
		assert_int_equal(config_of(event).config, config.config);
		assert_int_equal(values_of(event, 0).escr, cell_number(&row, 2));
		assert_int_equal(values_of(event, 0).cccr | interrupt_on_thread0,
				 cell_number(&row, 3));
		mapped++;
	}
	assert_int_equal(mapped, 13);
	fclose(file);
}

TEST(recipes_bring_the_published_helpers)
{
	FILE *file = open_data("pmu/netburst/data/recipes.tsv");
	struct p4pmu_machine machine = pentium4(2, 0);
	struct p4pmu_event helpers[P4PMU_MAX_HELPERS];
	unsigned rows = 0;
	struct row row;

	for (; read_row(file, &row); rows++) {
		struct p4pmu_event event = event_from(machine, row.cell[1]);
		bool has_helper = row.cell[6][0] != '-';

		assert_int_equal(config_of(event).config, cell_number(&row, 5));
		assert_int_equal(values_of(event, 0).pebs_enable, cell_number(&row, 3));
		assert_int_equal(values_of(event, 0).pebs_matrix_vert, cell_number(&row, 4));
		assert_string_equal(canonical(event).text, row.cell[row.cell[2][0] == '-' ? 1 : 2]);
		assert_int_equal(p4pmu_event_helpers(&event, helpers), has_helper);
		if (!has_helper)
			continue;
		assert_int_equal(values_of(helpers[0], 0).escr >> 9 & 0xffff, cell_number(&row, 7));
		assert_int_equal(
			strncasecmp(canonical(helpers[0]).text, row.cell[6], strlen(row.cell[6])),
			0);
		if (row.cell[9][0] != '-')
			assert_int_equal(config_of(helpers[0]).config, cell_number(&row, 9));
		assert_contains(row.cell[8],
				slot_at(try_plan(machine, row.cell[1], DEFAULTS(plan))->plan, 1)
					.register_name);
	}
	assert_int_equal(rows, 19);
	fclose(file);
}

TEST(every_listed_name_parses_and_is_described_once)
{
	static struct p4pmu_entry entries[400];
	unsigned kinds[6] = { 0 };

	for (size_t i = 0; entries[i].size = sizeof entries[i],
		    p4pmu_pmu_entry(p4pmu_netburst(4), i, &entries[i]) > 0;
	     i++) {
		kinds[entries[i].kind]++;
		assert_true(strlen(entries[i].description) > 4);
		for (size_t before = 0; before < i; before++)
			assert_int_not_equal(strcasecmp(entries[before].name, entries[i].name), 0);
		if (entries[i].kind != P4PMU_ENTRY_EVENT)
			event_from(pentium4(4, 0), entries[i].name);
	}
	assert_int_equal(kinds[P4PMU_ENTRY_EVENT], 47);
	assert_int_equal(kinds[P4PMU_ENTRY_MASK], 181);
	assert_int_equal(kinds[P4PMU_ENTRY_RECIPE], 19 + 36);
	assert_int_equal(kinds[P4PMU_ENTRY_GENERIC], 13);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(events_have_the_published_registers_on_both_threads),
		cmocka_unit_test(events_exist_on_their_models_with_their_mask_bits_only),
		cmocka_unit_test(masks_have_their_bits_in_every_spelling),
		cmocka_unit_test(escrs_go_by_name_and_address_and_feed_their_counters),
		cmocka_unit_test(a_survey_follows_the_published_wiring),
		cmocka_unit_test(generic_events_are_what_linux_writes),
		cmocka_unit_test(recipes_bring_the_published_helpers),
		cmocka_unit_test(every_listed_name_parses_and_is_described_once),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
