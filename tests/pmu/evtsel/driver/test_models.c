/* The driver on every x86 model. Expected counts follow from the vendors' own fields. */
#include "pmu/evtsel/driver/driver_test.h"

enum { SETS = 16, PAIR_COUNTERS = 0x15 };
enum { MOST_ON_AMD = 8 }; /* larger sets with pairs take long to split into the fewest passes */

/* For each fixed counter, its own event and the general events that count the same. */
static const uint32_t fixed_events[][3] = {
	{ 0xc0, 0x100, 0x1c0 }, { 0x3c, 0x200 },  { 0x300, 0x13c }, { 0x400 },
	{ 0x500, 0x73 },	{ 0x600, 0x19c }, { 0x700, 0x2c2 },
};

/* The fixed counter that counts the same as `event`, or -1. */
static int fixed_twin(uint32_t event)
{
	for (size_t n = 0; n < LENGTH(fixed_events); n++)
		for (size_t i = 0; i < 3 && fixed_events[n][i]; i++)
			if (fixed_events[n][i] == event)
				return (int)n;
	return -1;
}

static void cause(const struct listed *listed, uint32_t rate, uint64_t cycles, unsigned state)
{
	struct p4pmu_intel_activity all[3] = { { listed->value, listed->event, rate } };
	int twin = fixed_twin(listed->event);
	size_t count = 0;

	for (; twin >= 0 && count < 3 && fixed_events[twin][count]; count++)
		all[count] = (struct p4pmu_intel_activity){ 0, fixed_events[twin][count], rate };
	assert_int_equal(p4pmu_intel_sim_advance(rig.sim, all, count ? count : 1, cycles, state),
			 0);
}

/* What the manuals say that a counter adds in a cycle, before edge detection. */
static uint64_t level(const struct listed *listed, uint32_t rate)
{
	bool holds = strchr(listed->modifiers, 'q') ? rate == listed->cmask : rate >= listed->cmask;

	return listed->cmask ? holds == !strchr(listed->modifiers, 'i') : rate;
}

/* Let the event happen at the rates around its cmask. It counts only in one mode. */
static void check_count(const struct listed *listed, size_t index, unsigned mode, uint64_t *seed)
{
	uint32_t usual = listed->counters[0] == PAIR_COUNTERS ? 40 : 1 + random_below(seed, 14);
	uint32_t at = listed->cmask ? listed->cmask : usual;
	const uint32_t rates[] = { 0, at, at + 1, at - 1, 0, at };
	uint64_t expected = 0;

	cause(listed, 0, 1, mode);
	uint64_t before = reading(index).raw;
	for (size_t i = 1; i < LENGTH(rates); i++) {
		uint64_t cycles = 1 + random_below(seed, 100000), now = level(listed, rates[i]);

		cause(listed, rates[i], cycles, mode);
		expected += strchr(listed->modifiers, 'e') ? now && !level(listed, rates[i - 1])
							   : now * cycles;
	}
	cause(listed, at, 999, !mode);
	if (reading(index).raw - before != expected)
		FAIL_TEST("%s on %s counts %llu, not %llu", listed->name,
			  p4pmu_pmu_name(rig.machine.pmu),
			  (unsigned long long)(reading(index).raw - before),
			  (unsigned long long)expected);
}

static void check_registers(const struct listed *listed, unsigned counter)
{
	uint64_t allowed = listed->counters[!(rig.machine.flags & P4PMU_MACHINE_HT)];
	int twin = fixed_twin(listed->event);
	bool either_offcore = listed->address >> 1 == 0x1a6 >> 1;

	if (twin >= 0 && counter != 32U + (unsigned)twin && allowed >> 32)
		allowed = UINT32_MAX;
	if (!(allowed & ONE(counter)) && (twin < 0 || counter != 32U + (unsigned)twin))
		FAIL_TEST("%s on %s has counter %u", listed->name, p4pmu_pmu_name(rig.machine.pmu),
			  counter);
	if (listed->address && peek(listed->address) != listed->value)
		assert_true(either_offcore && peek(listed->address ^ 1) == listed->value);
	if (!exists(GLOBAL_CTRL))
		return;
	uint64_t any = counter < 32 ? peek(EVTSEL + counter) >> 21
				    : peek(FIXED_CTRL) >> (4 * (counter - 32) + 2);
	assert_int_equal(any & 1, strchr(listed->modifiers, 't') != NULL);
}

static void count_a_set(const struct facts *facts, uint64_t *seed)
{
	const struct listed *chosen[RIG_EVENTS];
	size_t count = 1 + random_below(seed, exists(GLOBAL_CTRL) ? RIG_EVENTS : MOST_ON_AMD);
	unsigned modes[RIG_EVENTS];
	struct p4pmu_slot slot = { .size = sizeof slot };
	struct snapshot before;
	char text[RIG_EVENTS * 132] = "";

	for (size_t i = 0; i < count; i++) {
		chosen[i] = &facts->events[random_below(seed, facts->count)];
		modes[i] = random_below(seed, 2);
		append(text, "%s%s:%c", i ? "," : "", chosen[i]->name, modes[i] ? 'k' : 'u');
	}
	litter();
	take(&before);
	begin(text, DRIVE(P4PMU_DRIVER_VERIFY, 0));
	for (size_t i = 0; p4pmu_plan_slot(p4pmu_driver_plan(rig.driver), i, &slot) > 0; i++) {
		assert_ok(p4pmu_driver_select(rig.driver, slot.pass, &rig.why), rig.why);
		if (!random_below(seed, 4)) {
			assert_ok(p4pmu_driver_suspend(rig.driver, &rig.why), rig.why);
			assert_restored(&before);
			assert_ok(p4pmu_driver_resume(rig.driver, &rig.why), rig.why);
		}
		check_registers(chosen[slot.index], slot.counter);
		check_count(chosen[slot.index], slot.index, modes[slot.index], seed);
		assert_int_equal(reading(slot.index).flags & P4PMU_DOUBT_ANY, 0);
	}
	finish();
	assert_restored(&before);
	assert_int_equal(gate.faults, 0);
}

/* Those whose first counter has Intel's name or AMD's. */
static bool is_x86(const struct p4pmu_pmu *pmu)
{
	struct p4pmu_registers set = { 0 };

	return !p4pmu_registers_add(pmu, &set, "PMC0", NULL) ||
	       !p4pmu_registers_add(pmu, &set, "PERF_CTR0", NULL);
}

#define FOR_EACH_X86_MODEL(name)                                                                   \
	for (size_t at = 0; p4pmu_pmu_at(at) && ((name) = p4pmu_pmu_name(p4pmu_pmu_at(at))); at++) \
		if (is_x86(p4pmu_pmu_at(at)))

TEST(seeded_sets_count_exactly_on_every_model)
{
	uint64_t seed = 12;
	unsigned models = 0;
	const char *name;

	FOR_EACH_X86_MODEL(name)
	{
		for (unsigned i = 0; i < SETS; i++) {
			power_on_model(name, i % 2 ? P4PMU_MACHINE_HT : 0);
			count_a_set(facts_of(name), &seed);
		}
		models++;
	}
	assert_true(models >= 55);
}

static bool is_refused_by_design(const char *message)
{
	return strstr(message, "PERF_METRICS holds") || strstr(message, "only while PEBS");
}

TEST(every_name_is_programmed_without_a_fault_or_refused_for_a_known_reason)
{
	struct p4pmu_entry entry = { .size = sizeof entry };
	unsigned opened = 0, refused = 0;
	const char *name;

	FOR_EACH_X86_MODEL(name)
	{
		power_on_model(name, 0);
		for (size_t i = 0; p4pmu_pmu_entry(rig.machine.pmu, i, &entry) > 0; i++) {
			if (entry.kind == P4PMU_ENTRY_SOFTWARE)
				continue;
			int status = try_open(entry.name, DEFAULTS(driver));

			if (gate.faults || (status && !is_refused_by_design(rig.why.message)))
				FAIL_TEST("%s on %s: %s", entry.name, name, rig.why.message);
			finish();
			*(status ? &refused : &opened) += 1;
		}
	}
	print_message("%u programmed, %u refused\n", opened, refused);
	assert_true(opened > 20000 && refused < opened / 40);
}

TEST(counts_are_widened_across_wraps_on_every_model)
{
	const char *name;

	FOR_EACH_X86_MODEL(name)
	{
		power_on_model(name, 0);
		/* On Intel, one of them gets a fixed counter. */
		begin("instructions,instructions", DEFAULTS(driver));
		uint64_t step = p4pmu_driver_safe_ns(rig.driver), steps = 45;

		for (uint64_t i = 1; i <= steps; i++) {
			happen(0xc0, 15, step);
			assert_counts(15 * step * i, 15 * step * i);
		}
		assert_true(peek(exists(0xc1) ? 0xc1 : AMD_COUNTER(0)) < reading(0).count / 2);
	}
}

TEST(overflows_are_served_on_every_model)
{
	uint32_t events[P4PMU_MAX_OVERFLOWS];
	const char *name;

	FOR_EACH_X86_MODEL(name)
	{
		power_on_model(name, 0);
		begin("instructions:period=700,instructions:period=1000",
		      DRIVE(P4PMU_DRIVER_INTERRUPTS, 0));
		for (uint64_t done = 100; done <= 2100; done += 100) {
			int due = done % 700 == 0 || done % 1000 == 0;

			happen(0xc0, 1, 100);
			assert_int_equal(interrupted(0), due);
			assert_int_equal(p4pmu_driver_interrupt(rig.driver, events, &rig.why), due);
			assert_true(!due || events[0] == (done % 1000 == 0));
		}
		assert_counts(2100, 2100);
		assert_int_equal(gate.faults, 0);
	}
}

TEST(a_survey_finds_and_a_reset_clears_what_runs_on_every_model)
{
	struct p4pmu_plan_info info = { .size = sizeof info };
	struct snapshot fresh;
	struct string used;
	const char *name;

	FOR_EACH_X86_MODEL(name)
	{
		power_on_model(name, P4PMU_MACHINE_HT);
		take(&fresh);
		begin("branches,branches,branches,branches,branches,branches,branches,branches,"
		      "branches,"
		      "branches,cycles,instructions",
		      DRIVE(P4PMU_DRIVER_VERIFY, 0));
		p4pmu_sim_play(rig.sim, ONE(50));
		p4pmu_plan_describe(p4pmu_driver_plan(rig.driver), &info);
		p4pmu_registers_format(rig.machine.pmu, &info.used, used.text, sizeof used.text);
		assert_string_equal(busy_registers().text, used.text);
		assert_ok(p4pmu_port_reset(&rig.machine, &rig.port, &rig.why), rig.why);
		assert_restored(&fresh);
		assert_true(reading(0).flags & P4PMU_DOUBT_ANY);
		assert_int_equal(gate.faults, 0);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(seeded_sets_count_exactly_on_every_model),
		cmocka_unit_test(
			every_name_is_programmed_without_a_fault_or_refused_for_a_known_reason),
		cmocka_unit_test(counts_are_widened_across_wraps_on_every_model),
		cmocka_unit_test(overflows_are_served_on_every_model),
		cmocka_unit_test(a_survey_finds_and_a_reset_clears_what_runs_on_every_model),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
