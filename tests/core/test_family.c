/* What the core promises a family, and what it relies on. The made-up family here has only the
 * required parts, or those and a driver that lists as many writes as it is told to. */
#include "core/family.h"
#include "pmu/models.h"
#include "support/fixtures.h"

/* Two counters and one event. The config of ticks:writes=N is N. */
static int lookup(struct parser *parser, struct token name)
{
	(void)parser;
	return token_is(name, "ticks");
}

static int modify(struct parser *parser, const struct modifier *modifier)
{
	if (!token_is(modifier->key, "writes"))
		return 0;
	int status = p4pmu_modifier_value(parser, modifier, 255, &parser->event->config);
	return status ? status : 1;
}

static bool generic(uint32_t type, uint64_t config, struct event *event)
{
	(void)event;
	return type == TYPE_HARDWARE && config == 0;
}

static int accept_event(struct parser *parser)
{
	(void)parser;
	return 0;
}

static const char *modifier_at(const struct event *event, size_t index)
{
	(void)event;
	return index ? NULL : "writes=";
}

static void format(const struct event *event, struct text *text)
{
	p4pmu_print(text, "ticks:writes=%u", (unsigned)event->config);
}

static bool entry(const struct p4pmu_pmu *pmu, size_t index, struct p4pmu_entry *found)
{
	(void)pmu;
	strcpy(found->name, "ticks");
	return index == 0;
}

static void warn(const struct p4pmu_machine *machine, const struct event *event, struct text *text)
{
	(void)machine, (void)event, (void)text;
}

static const char *describe(const struct event *event)
{
	(void)event;
	return "";
}

static bool field(const struct event *event, size_t index, struct p4pmu_field *found)
{
	(void)event, (void)index, (void)found;
	return false;
}

static int admit(const struct request *request, const struct slot *slot, struct p4pmu_error *why)
{
	(void)request, (void)slot, (void)why;
	return 0;
}

static unsigned place(const struct request *request, const struct slot *slot, unsigned choice,
		      struct placement *placement)
{
	(void)slot, (void)choice;
	placement->counters = request->machine.pmu->counters;
	return 1;
}

static void resolve(const struct request *request, const struct slot *slot,
		    struct p4pmu_slot *resolved)
{
	(void)request, (void)slot, (void)resolved;
}

static const char *counter_name(unsigned counter)
{
	return counter ? "RIGHT" : "LEFT";
}

static const char *resource_name(const struct p4pmu_pmu *pmu, unsigned resource)
{
	(void)pmu, (void)resource;
	return NULL;
}

static const char *resource_rule(unsigned resource)
{
	return resource_name(NULL, resource);
}

static int survey(const struct p4pmu_machine *machine, const struct checked_port *port,
		  struct register_set *busy, uint32_t *features)
{
	(void)machine, (void)port, (void)busy;
	*features = 0;
	return 0;
}

static void list_writes(const struct pass *pass, struct writes *writes)
{
	for (unsigned i = 0; i < pass->count; i++)
		for (uint32_t n = 0; n < pass->slots[i]->event.config; n++)
			add_write(writes, P4PMU_WRITE_SETUP, 0x100 + writes->count, UINT64_MAX, 1);
}

static void locate(const struct pass *pass, const struct slot *slot,
		   struct counter_location *location)
{
	(void)pass;
	location->read_address = location->load_address = slot->counter;
}

static const struct family_driver test_driver = { .survey = survey,
						  .list_writes = list_writes,
						  .locate = locate };

/* One lives at a time. `driver` may be NULL. */
static struct p4pmu_machine made_up(const struct family_driver *driver)
{
	static const struct family_names names = {
		.lookup = lookup,
		.modify = modify,
		.modifier_at = modifier_at,
		.format = format,
		.entry = entry,
	};
	static const struct family_configs configs = {
		.generic = generic,
		.decode = accept_event,
		.finish = accept_event,
	};
	static const struct family_manual manual = {
		.entry = entry,
		.describe = describe,
		.warn = warn,
		.field = field,
	};
	static const struct family_placement placement = {
		.admit = admit,
		.place = place,
		.resolve = resolve,
		.counter_name = counter_name,
		.resource_name = resource_name,
		.resource_rule = resource_rule,
	};
	static struct family family = {
		.names = &names, .configs = &configs, .manual = &manual, .placement = &placement
	};
	static const struct p4pmu_pmu pmu = {
		.name = "made_up",
		.description = "",
		.family = &family,
		.counters = 3,
		.overflow_at = BIT(32),
		.max_period = BIT(31),
		.width = 32,
		.max_rate = 1,
	};

	family.driver = driver;
	return (struct p4pmu_machine){ .size = sizeof(struct p4pmu_machine),
				       .flags = P4PMU_MACHINE_HT,
				       .pmu = &pmu };
}

static struct {
	uint64_t values[0x200];
	unsigned accesses, writes;
} registers;

static int read_register(void *context, uint32_t address, uint64_t *value)
{
	(void)context;
	registers.accesses++;
	*value = registers.values[address];
	return 0;
}

static int write_register(void *context, uint32_t address, uint64_t value)
{
	(void)context;
	registers.accesses++;
	registers.writes++;
	registers.values[address] = value;
	return 0;
}

static uint64_t stopped_clock(void *context)
{
	(void)context;
	return 0;
}

static const struct p4pmu_port port = {
	.size = sizeof port, .read = read_register, .write = write_register, .clock = stopped_clock
};

static int open_driver(struct p4pmu_driver **driver, struct p4pmu_machine machine, const char *list,
		       struct p4pmu_error *why)
{
	static uint64_t memory[P4PMU_DRIVER_SIZE_MAX(3) / sizeof(uint64_t)];
	struct p4pmu_plan_options plan = OPTIONS(plan, .flags = P4PMU_PLAN_SPLIT);
	struct p4pmu_driver_options options = OPTIONS(driver, .plan = &plan);
	struct p4pmu_event events[3];
	int count = p4pmu_event_parse_list(&machine, list, events, LENGTH(events), why);

	assert_ok(count, *why);
	memset(&registers, 0, sizeof registers);
	return p4pmu_driver_open(driver, memory, sizeof memory, &machine, &port, events,
				 (size_t)count, &options, why);
}

TEST(required_parts_parse_and_format)
{
	struct p4pmu_machine machine = made_up(NULL);
	struct p4pmu_event event = event_from(machine, "made_up::Ticks:u:writes=7");
	struct p4pmu_event helpers[P4PMU_MAX_HELPERS];

	assert_string_equal(canonical(event).text, "ticks:writes=7:u");
	assert_int_equal(config_of(event).config, 7);
	assert_int_equal(p4pmu_event_helpers(&event, helpers), 0);
	assert_string_equal(canonical(event_from(machine, "cpu/config=9/")).text, "ticks:writes=9");
	assert_string_equal(canonical(event_from(machine, "cycles")).text, "cycles");
	assert_string_equal(refusal(machine, "tocks", P4PMU_E_NAME).suggestion, "ticks");
	assert_string_equal(refusal(machine, "ticks:wrotes=1", P4PMU_E_NAME).suggestion, "writes=");
	assert_contains(refusal(machine, "cpu/confog=1/", P4PMU_E_NAME).message,
			"(did you mean config?); choose from config, config1, config2, period");
	refusal(machine, "ticks:cascade", P4PMU_E_UNSUPPORTED);
}

TEST(required_parts_plan_for_every_target)
{
	for (uint32_t target = P4PMU_TARGET_CORE; target <= P4PMU_TARGET_PERF; target++) {
		const struct attempt *tried =
			try_plan(made_up(NULL), "ticks,cycles", OPTIONS(plan, .target = target));

		assert_ok(tried->status, tried->why);
		assert_int_equal(BIT(slot_at(tried->plan, 0).counter) |
					 BIT(slot_at(tried->plan, 1).counter),
				 3);

		tried = try_plan(made_up(NULL), "ticks,ticks,ticks",
				 OPTIONS(plan, .target = target));
		assert_int_equal(tried->status, P4PMU_E_CONFLICT);
		assert_int_equal(tried->why.event_count, 3);
		assert_contains(tried->why.message, "too few counters");

		tried = try_plan(made_up(NULL), "ticks,{ticks,ticks}",
				 OPTIONS(plan, .target = target, .flags = P4PMU_PLAN_SPLIT));
		assert_ok(tried->status, tried->why);
		assert_int_equal(tried->info.passes, 2);
		assert_int_equal(slot_at(tried->plan, 1).pass, 1);
	}
}

TEST(without_a_model_of_linux_perf_is_promised_no_counter)
{
	const struct attempt *tried =
		try_plan(made_up(NULL), "ticks,ticks:counter=0", DEFAULTS(plan));

	assert_ok(tried->status, tried->why);
	assert_string_equal(slot_at(tried->plan, 1).counter_name, "LEFT");
	tried = try_plan(made_up(NULL), "ticks,ticks:counter=0",
			 OPTIONS(plan, .target = P4PMU_TARGET_PERF));
	assert_int_equal(tried->status, P4PMU_E_UNSUPPORTED);
	assert_contains(tried->why.message, "Linux picks the counter itself");
	assert_int_equal(tried->why.events[0], 1);
}

TEST(without_a_model_of_linux_only_permission_is_judged)
{
	struct p4pmu_machine machine = made_up(NULL);
	struct p4pmu_event event = event_from(machine, "ticks"),
			   user = event_from(machine, "ticks:u");
	struct p4pmu_config configs[] = { config_of(event), config_of(user) };
	struct p4pmu_outcome outcomes[2];

	assert_int_equal(p4pmu_linux_verdict(&machine, &event, NULL), P4PMU_LINUX_OK);
	machine.flags |= P4PMU_MACHINE_UNPRIVILEGED;
	machine.paranoid = 2;
	assert_int_equal(p4pmu_linux_verdict(&machine, &event, NULL), P4PMU_LINUX_EACCES);
	assert_int_equal(p4pmu_linux_group(&machine, configs, 2, 0, outcomes, NULL),
			 P4PMU_LINUX_EACCES);
	assert_int_equal(outcomes[1].verdict, P4PMU_LINUX_OK);
	assert_int_equal(outcomes[1].counter, -1);
}

TEST(without_a_driver_no_register_is_touched)
{
	struct p4pmu_machine machine = made_up(NULL);
	struct p4pmu_write writes[P4PMU_MAX_WRITES];
	struct p4pmu_registers set = { 0 };
	struct p4pmu_error why = NEW_ERROR;
	struct p4pmu_driver *driver;

	assert_int_equal(
		p4pmu_plan_writes(try_plan(machine, "ticks", DEFAULTS(plan))->plan, 0, writes),
		P4PMU_E_UNSUPPORTED);
	assert_int_equal(open_driver(&driver, machine, "ticks", &why), P4PMU_E_UNSUPPORTED);
	assert_null(driver);
	assert_contains(why.message, "use the perf backend");
	assert_int_equal(p4pmu_port_survey(&machine, &port, &set, NULL), P4PMU_E_UNSUPPORTED);
	assert_int_equal(p4pmu_port_reset(&machine, &port, NULL), P4PMU_E_UNSUPPORTED);
	assert_int_equal(registers.accesses, 0);
	assert_int_equal(p4pmu_registers_add(machine.pmu, &set, "RIGHT", NULL), 0);
	assert_int_equal(p4pmu_registers_add(machine.pmu, &set, "0x100", NULL), P4PMU_E_NAME);
}

TEST(a_list_of_writes_stays_within_its_array)
{
	struct p4pmu_machine machine = made_up(&test_driver);
	struct p4pmu_write writes[P4PMU_MAX_WRITES + 1] = { { 0 } };

	assert_int_equal(
		p4pmu_plan_writes(try_plan(machine, "ticks:writes=64", DEFAULTS(plan))->plan, 0,
				  writes),
		P4PMU_MAX_WRITES);
	assert_int_equal(writes[P4PMU_MAX_WRITES - 1].address, 0x100 + P4PMU_MAX_WRITES - 1);
	assert_int_equal(
		p4pmu_plan_writes(try_plan(machine, "ticks:writes=65", DEFAULTS(plan))->plan, 0,
				  writes),
		P4PMU_E_LIMIT);
	assert_int_equal(writes[P4PMU_MAX_WRITES].mask, 0);
}

TEST(the_driver_writes_nothing_of_a_pass_that_is_too_long)
{
	static const uint64_t zeros[LENGTH(registers.values)];
	struct p4pmu_machine machine = made_up(&test_driver);
	struct p4pmu_error why = NEW_ERROR;
	struct p4pmu_driver *driver;

	assert_int_equal(open_driver(&driver, machine, "ticks:writes=65", &why), P4PMU_E_LIMIT);
	assert_null(driver);
	assert_contains(why.message, "more than 64 register writes");
	assert_int_equal(registers.writes, 0);

	assert_ok(open_driver(&driver, machine, "{ticks:writes=64,ticks},ticks:writes=65", &why),
		  why);
	assert_int_equal(registers.values[0x100 + P4PMU_MAX_WRITES - 1], 1);
	assert_int_equal(p4pmu_driver_select(driver, 1, &why), P4PMU_E_LIMIT);
	assert_memory_equal(registers.values, zeros, sizeof zeros);
	assert_int_equal(p4pmu_driver_start(driver, &why), P4PMU_E_ARGUMENT);
	assert_ok(p4pmu_driver_select(driver, 0, &why), why);
	assert_ok(p4pmu_driver_close(driver, &why), why);
}

/* The most claims of any placement of an event or its helpers, in the middle of a cascade too. */
static unsigned most_claims(const struct p4pmu_machine *machine, const struct event *event)
{
	const struct family *family = machine->pmu->family;
	struct event events[1 + P4PMU_MAX_HELPERS] = { *event };
	unsigned count = 1 + p4pmu_helpers(event, events + 1), most = 0;
	bool cascades = family->names->event_flags & EVENT_CASCADE;

	for (unsigned i = 0; i < count; i++) {
		for (uint32_t target = P4PMU_TARGET_CORE; target <= P4PMU_TARGET_PERF; target++) {
			struct request request = { .machine = *machine,
						   .placer = family->placement,
						   .target = target,
						   .branch_filter = P4PMU_BRANCH_ANY };
			struct slot slot = { .event = events[i],
					     .helper = (uint8_t)i,
					     .threads = 1,
					     .starts = cascades,
					     .awaits = 2 * cascades };

			for (unsigned choice = 0, choices = 1; choice < choices; choice++) {
				/* The second takes what a family would write past the first. */
				struct placement room[2] = { { 0 } };

				choices = family->placement->place(&request, &slot, choice, room);
				assert_in_range(choices, 1, MAX_CHOICES);
				most = MAX(most, room->claims);
			}
		}
	}
	return most;
}

/* Names alone make few claims. So climb from the event: keep each further config bit, and :p, that
 * leaves it valid and does not lower its claims. */
static unsigned most_claims_near(const struct p4pmu_machine *machine,
				 const struct p4pmu_event *from)
{
	unsigned most = most_claims(machine, const_event_of(from));
	struct p4pmu_config best;
	struct p4pmu_event event;

	if (p4pmu_event_encode(from, &best, NULL))
		return most;
	for (unsigned bit = 0; bit <= 64; bit++) {
		struct p4pmu_config config = best;

		if (bit < 64)
			config.config |= BIT(bit);
		else
			config.precise = 1;
		if (p4pmu_event_decode(machine, &config, &event, NULL) ||
		    !family_of(event_of(&event)))
			continue;
		unsigned claims = most_claims(machine, event_of(&event));
		if (claims >= most) {
			most = claims;
			best = config;
		}
	}
	return most;
}

/* The models of one core have the same rules, so one climb from a config serves them all. */
static bool is_first_climb(const struct event *event)
{
	static const struct core *climbed_on[1 << 16];

	if (p4pmu_model_vendor(event->pmu) == VENDOR_OTHER || event->config >= LENGTH(climbed_on))
		return true;
	bool is_first = climbed_on[event->config] != core_of(event->pmu);

	climbed_on[event->config] = core_of(event->pmu);
	return is_first;
}

/* claim() has no bound of its own, because the solver spends its time there. */
TEST(no_model_makes_more_claims_than_a_placement_holds)
{
	struct p4pmu_machine machine = { .size = sizeof machine, .flags = P4PMU_MACHINE_HT };
	struct p4pmu_entry name = { .size = sizeof name };
	struct p4pmu_event event;
	unsigned most = 0;

	for (size_t model = 0; (machine.pmu = p4pmu_pmu_at(model)); model++) {
		for (size_t i = 0; p4pmu_pmu_entry(machine.pmu, i, &name) > 0; i++) {
			if (p4pmu_event_parse(&machine, name.name, &event, NULL) ||
			    !family_of(event_of(&event)))
				continue;
			unsigned claims = is_first_climb(event_of(&event))
						  ? most_claims_near(&machine, &event)
						  : most_claims(&machine, event_of(&event));
			if (claims > MAX_CLAIMS)
				FAIL_TEST("%s::%s can make %u claims", machine.pmu->name, name.name,
					  claims);
			most = MAX(most, claims);
		}
	}
	/* The limit is no larger than it has to be, and the walk finds the worst case. */
	assert_int_equal(most, MAX_CLAIMS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(required_parts_parse_and_format),
		cmocka_unit_test(required_parts_plan_for_every_target),
		cmocka_unit_test(without_a_model_of_linux_perf_is_promised_no_counter),
		cmocka_unit_test(without_a_model_of_linux_only_permission_is_judged),
		cmocka_unit_test(without_a_driver_no_register_is_touched),
		cmocka_unit_test(a_list_of_writes_stays_within_its_array),
		cmocka_unit_test(the_driver_writes_nothing_of_a_pass_that_is_too_long),
		cmocka_unit_test(no_model_makes_more_claims_than_a_placement_holds),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
