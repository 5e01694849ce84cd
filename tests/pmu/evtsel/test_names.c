/* Every name of every Intel, AMD and Arm model, against digests of the published lists.
 * data/digests.tsv says how those are made. Given a model's name, this program prints the lines
 * that it digests, to compare with the list. */
#include "listed.h"

enum column { MODEL, NAMES, ENCODINGS, MARKS, COUNTERS, GENERIC, OTHER_NAMES, COLUMNS };

static const char *printed_model;

/* FNV-1a. A sum does not depend on the order of the lines. */
__attribute__((format(printf, 2, 3))) static void digest(uint32_t *sum, const char *format, ...)
{
	uint32_t hash = 0x811c9dc5;
	va_list arguments;
	char line[512];

	va_start(arguments, format);
	vsnprintf(line, sizeof line, format, arguments);
	va_end(arguments);
	if (printed_model)
		puts(line);
	for (const char *at = line; *at; at++)
		hash = (hash ^ (unsigned char)*at) * 0x01000193;
	*sum += hash;
}

static void digest_encoding(uint32_t *sum, const char *name, struct p4pmu_event event)
{
	struct p4pmu_config config = config_of(event);

	digest(sum, "%s %llx %llx", name, (unsigned long long)config.config,
	       (unsigned long long)config.config1);
}

static void digest_marks(uint32_t *sum, struct p4pmu_machine machine, const char *name,
			 struct p4pmu_event event)
{
	struct string warnings = warnings_of(machine, event);
	const char *errata = strstr(warnings.text, " errata ");

	errata = errata ? errata + strlen(" errata ") : "";
	digest(sum, "%s %s%s%s %.*s", name, strstr(warnings.text, "deprecated") ? "d" : "",
	       strstr(warnings.text, "no other event") ? "a" : "",
	       strstr(warnings.text, "only with PEBS") ? "o" : "", (int)strcspn(errata, "\n"),
	       errata);
	if (strstr(warnings.text, "lists no event"))
		FAIL_TEST("%s: %s", name, warnings.text);
}

static unsigned long long counters_at(struct p4pmu_machine machine, uint32_t flags,
				      struct p4pmu_event event, uint8_t precise)
{
	machine.flags = flags;
	event_of(&event)->precise = precise;
	return precise > core_of(machine.pmu)->max_precise ? 0 : counters_for(machine, event);
}

/* Decoding gives a listed name with the same config, and no modifier to make up a difference. */
static void check_decoding(struct p4pmu_machine machine, const char *name, struct p4pmu_event event)
{
	struct p4pmu_config config = config_of(event), again;
	struct p4pmu_error why = NEW_ERROR;
	struct p4pmu_event decoded;

	assert_ok(p4pmu_event_decode(&machine, &config, &decoded, &why), why);
	struct string text = canonical(decoded);
	const char *rest = strstr(text.text, ":response=");

	decoded = event_from(machine, text.text);
	again = config_of(decoded);
	if (memcmp(&config, &again, sizeof config) != 0 ||
	    strchr(rest ? rest + 1 : text.text, ':') || !is_listed(traits_of(event_of(&decoded))))
		FAIL_TEST("%s: %s decodes to %s", machine.pmu->name, name, text.text);
}

/* perf writes the names in lower case, and libpfm4 has a colon for the first dot. */
static void check_spellings(struct p4pmu_machine machine, const char *name,
			    struct p4pmu_event event)
{
	char text[P4PMU_MAX_EVENT_TEXT] = "";

	assert_string_equal(canonical(event).text, name);
	append(text, "%s::%s", machine.pmu->name, name);
	for (char *at = text; *at; at++)
		*at = fold_case(*at);
	assert_string_equal(canonical(event_from(machine, text)).text, name);
	if (strchr(text, '.') && !strchr(text, '='))
		*strchr(text, '.') = ':';
	assert_string_equal(canonical(event_from(machine, text)).text, name);
	append(text, "%s", layout_of(machine.pmu)->filters ? ":c=3:e:u" : ":long:u");
	if (p4pmu_event_parse(&machine, text, &event, NULL) == 0)
		assert_round_trip(machine, event);
	else /* only an event of a fixed counter takes no modifier */
		assert_int_equal(config_of(event_from(machine, name)).config & EVTSEL_EVENT, 0);
}

static void digest_generic(uint32_t *sum, struct p4pmu_machine machine, uint32_t type,
			   uint64_t number)
{
	struct p4pmu_config config = { .type = type, .config = number };
	int verdict = p4pmu_linux_group(&machine, &config, 1, 0, NULL, NULL);
	struct p4pmu_event event;

	assert_int_equal(p4pmu_event_decode(&machine, &config, &event, NULL), 0);
	if (verdict == P4PMU_LINUX_EINVAL)
		digest(sum, "%u %llx EINVAL", type, (unsigned long long)number);
	else if (verdict != P4PMU_LINUX_ENOENT)
		digest(sum, "%u %llx %llx %llx", type, (unsigned long long)number,
		       (unsigned long long)event_of(&event)->config,
		       (unsigned long long)event_of(&event)->config1);
}

/* libpfm4's names are not listed, so they come from the rows. The digest is of AMD's. */
static void digest_other_names(uint32_t *sum, struct p4pmu_machine machine)
{
	const struct event_list *list = model_of(machine.pmu)->events;
	const struct catalogue *catalogue = list->catalogue;

	for (unsigned row = 1; row < catalogue->row_count; row++) {
		unsigned base = catalogue->rows[row].base, masks = 0;
		char name[P4PMU_MAX_EVENT_TEXT] = "";

		if (!list_has(list, row) || !base || strstr(base_name(catalogue, row), "OCR") ||
		    strstr(base_name(catalogue, row), "OFFCORE_RESPONSE"))
			continue;
		append(name, "%s%s%s", base_name(catalogue, row),
		       *mask_name(catalogue, row) ? "." : "", mask_name(catalogue, row));
		struct p4pmu_event event = event_from(machine, name);

		assert_round_trip(machine, event);
		for (char *at = name; *at; at++)
			*at = fold_case(*at);
		FOR_EACH_ROW(list, base, other)
			masks += *mask_name(catalogue, other) != '\0';
		if (layout_of(machine.pmu)->vendor == VENDOR_AMD && (!masks || strchr(name, '.')))
			digest_encoding(sum, name, event);
	}
}

static void digest_model(struct p4pmu_machine machine, uint32_t sums[COLUMNS])
{
	struct p4pmu_entry entry;

	for (size_t index = 0; next_event(machine.pmu, &index, &entry); sums[NAMES]++) {
		struct p4pmu_event event = event_from(machine, entry.name);

		digest_encoding(&sums[ENCODINGS], entry.name, event);
		digest_marks(&sums[MARKS], machine, entry.name, event);
		digest(&sums[COUNTERS], "%s %llx %llx %llx %llx", entry.name,
		       counters_at(machine, 0, event, 0),
		       counters_at(machine, P4PMU_MACHINE_HT, event, 0),
		       counters_at(machine, 0, event, 1), counters_at(machine, 0, event, 3));
		check_decoding(machine, entry.name, event);
		check_spellings(machine, entry.name, event);
	}
	for (uint64_t i = 0; i < 10; i++)
		digest_generic(&sums[GENERIC], machine, TYPE_HARDWARE, i);
	for (uint64_t i = 0; i < UINT64_C(7) * 3 * 2; i++)
		digest_generic(&sums[GENERIC], machine, TYPE_CACHE,
			       i % 7 | i / 7 % 3 << 8 | i / 21 << 16);
	digest_other_names(&sums[OTHER_NAMES], machine);
}

TEST(each_model_has_its_published_events)
{
	static const char *const columns[COLUMNS] = { "",	    "names",	"encodings",
						      "marks",	    "counters", "generic events",
						      "other names" };
	size_t models = 0, names = 0, different = 0;
	struct p4pmu_machine machine;
	FILE *file = NULL;

	for (struct row row; next_model(&file, &row, &machine); models++) {
		uint32_t sums[COLUMNS] = { 0 };

		digest_model(machine, sums);
		names += sums[NAMES];
		for (size_t i = NAMES; i < COLUMNS; i++)
			if (strtoul(row.cell[i], NULL, i == NAMES ? 10 : 16) != sums[i] &&
			    ++different)
				print_message("%s: the %s differ\n", row.cell[MODEL], columns[i]);
	}
	print_message("%zu names of %zu models\n", names, models);
	assert_int_equal(different, 0);
	for (size_t i = 0; p4pmu_pmu_at(i); i++)
		models -= is_advisory(p4pmu_pmu_at(i));
	assert_int_equal(models, 0);
}

TEST(print_lines)
{
	digest_model(machine_called(printed_model, 0), (uint32_t[COLUMNS]){ 0 });
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(each_model_has_its_published_events) };
	const struct CMUnitTest printing[] = { cmocka_unit_test(print_lines) };

	printed_model = argc > 1 ? argv[1] : NULL;
	return printed_model ? cmocka_run_group_tests(printing, NULL, NULL)
			     : cmocka_run_group_tests(tests, NULL, NULL);
}
