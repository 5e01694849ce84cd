/* The top-down tree of every model, against the vendors' formulas. */
#include "support/fixtures.h"

enum { ROUNDS = 32, MOST_EVENTS = 32, MOST_NODES = 16 };
enum variant { WITH_SMT = 1, WITH_PERF_METRICS = 2, VARIANTS = 4 };

struct tree {
	struct p4pmu_machine machine;
	struct p4pmu_topdown_node nodes[MOST_NODES];
	size_t count;
	struct p4pmu_event events[MOST_EVENTS];
	struct p4pmu_formula_set set;
};

static struct p4pmu_machine machine_of(const char *model, unsigned variant)
{
	struct p4pmu_machine machine = MACHINE(p4pmu_pmu_find(model, NULL));

	assert_string_equal(p4pmu_pmu_name(machine.pmu), model);
	machine.flags = variant & WITH_SMT ? P4PMU_MACHINE_HT : 0;
	machine.counters = variant & WITH_PERF_METRICS ? 0 : ~P4PMU_PERF_METRICS_COUNTERS;
	return machine;
}

/* One lives at a time. */
static const struct tree *tree_of(struct p4pmu_machine machine, const char *names)
{
	static struct tree tree;
	struct p4pmu_error why = NEW_ERROR;

	tree.machine = machine;
	tree.set = (struct p4pmu_formula_set){ .size = sizeof tree.set,
					       .machine = &tree.machine,
					       .events = tree.events,
					       .capacity = MOST_EVENTS };
	for (tree.count = 0; tree.count < MOST_NODES; tree.count++) {
		struct p4pmu_topdown_node *node = &tree.nodes[tree.count];

		node->size = sizeof *node;
		int status = p4pmu_topdown_at(&machine, names, tree.count, node, &why);

		assert_ok(status, why);
		if (!status)
			return &tree;
		assert_ok(p4pmu_formula_add(&tree.set, node->formula, &why), why);
	}
	FAIL_TEST("the tree has no end");
}

static const struct p4pmu_topdown_node *node_called(const struct tree *tree, const char *name)
{
	for (size_t i = 0; i < tree->count; i++)
		if (!strcmp(tree->nodes[i].name, name))
			return &tree->nodes[i];
	FAIL_TEST("%s lacks %s", p4pmu_pmu_name(tree->machine.pmu), name);
}

/* The counts differ up to a thousandfold, so that min(), max() and if() go both ways. */
static uint64_t count_of(uint64_t config, unsigned round)
{
	uint64_t seed = config * ROUNDS + round, bits = random_next(&seed);

	return (ONE(30) + (bits >> 34)) >> bits % 10;
}

static double sum_of_rounds(const struct tree *tree, const struct p4pmu_topdown_node *node)
{
	struct p4pmu_count counts[MOST_EVENTS] = { { 0 } };
	uint64_t configs[MOST_EVENTS];
	double sum = 0, value;

	for (size_t i = 0; i < tree->set.count; i++) {
		/* A generic event would count on every kind of core of a hybrid. */
		assert_int_equal(config_of(tree->events[i]).type, 4);
		configs[i] = config_of(tree->events[i]).config;
	}
	for (unsigned round = 0; round < ROUNDS; round++) {
		for (size_t i = 0; i < tree->set.count; i++)
			counts[i].count = count_of(configs[i], round);
		assert_int_equal(
			p4pmu_formula_compute(&tree->set, node->formula, counts, 0, &value),
			P4PMU_COUNT_EXACT);
		sum += value;
	}
	return sum;
}

static double expected_of(const struct row *row, unsigned variant)
{
	return strtod(row->cell[*row->cell[2 + variant] == '=' ? 2 : 2 + variant], NULL);
}

/* The rows of the metrics, and then those of topdown and topdown2. */
static void check_model(const char *model, unsigned variant, const struct row *rows, size_t count)
{
	const struct tree *tree = tree_of(machine_of(model, variant), "topdown2");

	assert_int_equal(tree->count, count - 2);
	assert_int_equal(tree->set.count, expected_of(&rows[count - 1], variant));
	for (const struct row *row = rows; row < rows + count - 2; row++) {
		const struct p4pmu_topdown_node *node = node_called(tree, row->cell[0]);
		double sum = sum_of_rounds(tree, node), error = sum / expected_of(row, variant) - 1;

		if (!(error > -1e-7 && error < 1e-7))
			FAIL_TEST("%s of %s, variant %u, sums to %.9g: %s", node->name, model,
				  variant, sum, node->formula);
		assert_string_equal(node->level == 1 ? "-" : node->parent, row->cell[1]);
		assert_true(node->level == 1 ? !node->parent[0]
					     : node_called(tree, node->parent) < node);
		assert_in_range(strlen(node->description), 10, sizeof node->description - 2);
	}
	assert_int_equal(tree_of(machine_of(model, variant), "topdown")->set.count,
			 expected_of(&rows[count - 2], variant));
}

TEST(every_metric_equals_the_vendors_formula)
{
	static struct row rows[MOST_NODES + 2], heading;
	struct p4pmu_topdown_node node = { .size = sizeof node };
	FILE *file = open_data("pmu/evtsel/metrics/topdown.tsv");
	struct p4pmu_machine machine = MACHINE(NULL);
	unsigned checked = 0, with_formulas = 0;

	while (read_row(file, &heading)) {
		size_t count = 0;

		do
			assert_true(count < LENGTH(rows) && read_row(file, &rows[count]));
		while (strcmp(rows[count++].cell[0], "topdown2") != 0);
		for (char *rest = heading.cell[0]; rest; checked++) {
			const char *model = strsep(&rest, " ");

			for (unsigned variant = 0; variant < VARIANTS; variant++)
				check_model(model, variant, rows, count);
		}
	}
	fclose(file);
	for (size_t i = 0; (machine.pmu = p4pmu_pmu_at(i)); i++)
		with_formulas += p4pmu_topdown_at(&machine, "topdown", 0, &node, NULL) > 0;
	assert_int_equal(with_formulas, checked);
}

static unsigned passes_for_perf(struct p4pmu_machine machine, const char *names)
{
	const struct tree *tree = tree_of(machine, names);
	const struct attempt *tried =
		try_events(machine, tree->events, tree->set.count,
			   OPTIONS(plan, .target = P4PMU_TARGET_PERF, .flags = P4PMU_PLAN_SPLIT));

	assert_ok(tried->status, tried->why);
	return tried->info.passes;
}

TEST(linux_takes_every_tree_also_in_a_virtual_machine)
{
	struct p4pmu_topdown_node node = { .size = sizeof node };
	struct p4pmu_machine machine = MACHINE(NULL);

	for (size_t i = 0; (machine.pmu = p4pmu_pmu_at(i)); i++) {
		if (p4pmu_topdown_at(&machine, "topdown", 0, &node, NULL) < 0)
			continue;
		for (machine.flags = 0; machine.flags <= P4PMU_MACHINE_HT; machine.flags++) {
			machine.counters = 0x70000000f; /* four general ones, and three fixed */
			assert_in_range(passes_for_perf(machine, "topdown2"), 1, 5);
			machine.counters = 0;
			assert_in_range(passes_for_perf(machine, "topdown"), 1, 2);
		}
		machine.flags = 0;
	}
}

TEST(slots_leads_the_perf_metrics_in_one_pass)
{
	static const char *const names[] = { "topdown2", "retiring" };

	for (size_t i = 0; i < LENGTH(names); i++) {
		const struct tree *tree = tree_of(machine_of("spr", WITH_PERF_METRICS), names[i]);
		const struct attempt *tried =
			try_events(tree->machine, tree->events, tree->set.count, FOR_PERF);

		assert_ok(tried->status, tried->why);
		assert_int_equal(config_of(slot_at(tried->plan, 0).event).config, 0x400);
		/* Slots, and eight metrics with the dropped uops, or four without. */
		assert_int_equal(tried->info.slots, i ? 5 : 10);
	}
}

static void assert_names(const char *model, const char *names, const char *expected)
{
	const struct tree *tree = tree_of(machine_of(model, 0), names);
	char found[512] = "";

	for (size_t i = 0; i < tree->count; i++)
		append(found, "%s%s/%s", i ? " " : "", tree->nodes[i].name,
		       tree->nodes[i].share_of);
	assert_string_equal(found, expected);
}

TEST(names_choose_metrics_in_the_order_of_the_tree)
{
	static const char level_1[] =
		"frontend_bound/slots bad_speculation/slots backend_bound/slots retiring/slots";

	assert_names("skx", "TopdownL1", level_1);
	assert_names("skx", " TOPDOWN , retiring,pipelinel1", level_1);
	assert_names("neoverse_v1", "topdownl2", level_1);
	assert_names("spr", "TMA_Retiring,tma_memory_bound", "memory_bound/slots retiring/slots");
	assert_names("neoverse_n3", "backend_mem_bound,backend_bound",
		     "backend_bound/slots backend_mem_bound/stalls");
	assert_names("neoverse_n1", "topdown",
		     "frontend_stalled_cycles/cycles backend_stalled_cycles/cycles");
}

TEST(without_counts_amd_gives_zero_and_the_others_no_value)
{
	static const char *const models[] = { "zen4", "zen6", "spr", "neoverse_v3" };
	const struct p4pmu_count zeros[MOST_EVENTS] = { { 0 } };

	for (size_t m = 0; m < LENGTH(models); m++) {
		const struct tree *tree = tree_of(machine_of(models[m], 0), "topdown2");

		for (size_t i = 0; i < tree->count; i++) {
			double value = 1;

			assert_int_equal(p4pmu_formula_compute(&tree->set, tree->nodes[i].formula,
							       zeros, 0, &value),
					 m < 2 ? P4PMU_COUNT_EXACT : P4PMU_COUNT_NEVER_RAN);
			assert_true(value == 0);
		}
	}
}

static struct p4pmu_error refused(const char *model, const char *names, int code)
{
	struct p4pmu_topdown_node node = { .size = sizeof node };
	struct p4pmu_machine machine = machine_of(model, 0);
	struct p4pmu_error why = NEW_ERROR;

	assert_int_equal(p4pmu_topdown_at(&machine, names, 0, &node, &why), code);
	assert_int_equal(why.code, code);
	return why;
}

TEST(bad_names_get_a_reason)
{
	struct p4pmu_error why = refused("spr", "topdown,tma_retirng", P4PMU_E_NAME);
	struct p4pmu_machine machine = machine_of("spr", 0);
	struct p4pmu_topdown_node node = { 0 };

	assert_string_equal(why.suggestion, "retiring");
	assert_int_equal(why.offset, 8);
	why = refused("zen4", "memory_bound", P4PMU_E_UNSUPPORTED);
	assert_contains(why.message, "backend_bound_memory");
	why = refused("zen3", "topdown", P4PMU_E_UNSUPPORTED);
	assert_contains(why.message, "no top-down formulas for the zen3 PMU");
	why = refused("knl", "topdwn", P4PMU_E_NAME);
	assert_contains(why.message, "no top-down formulas for the knl PMU");
	refused("generic", "tma_retiring", P4PMU_E_UNSUPPORTED);
	refused("spr", "slots", P4PMU_E_NAME); /* only a part of the formulas */
	refused("spr", "topdown,", P4PMU_E_NAME);
	refused("spr", NULL, P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_topdown_at(NULL, "topdown", 0, &node, NULL), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_topdown_at(&machine, "topdown", 0, &node, NULL), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_topdown_at(&machine, "topdown", 0, NULL, NULL), P4PMU_E_ARGUMENT);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_metric_equals_the_vendors_formula),
		cmocka_unit_test(linux_takes_every_tree_also_in_a_virtual_machine),
		cmocka_unit_test(slots_leads_the_perf_metrics_in_one_pass),
		cmocka_unit_test(names_choose_metrics_in_the_order_of_the_tree),
		cmocka_unit_test(without_counts_amd_gives_zero_and_the_others_no_value),
		cmocka_unit_test(bad_names_get_a_reason),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
