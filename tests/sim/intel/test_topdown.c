/* The workload's top-down tree, by the vendors' formulas and configs. */
#include "sim/intel/intel.h"

enum { RETIRING, SPECULATION, FRONT, BACK, LEVEL_1 };

/* Level 1, and one child of each. In this order they are the fields of PERF_METRICS. */
struct tree {
	double shares[LEVEL_1], children[LEVEL_1];
};

static double played(uint32_t select, uint32_t counter, uint64_t config)
{
	poke(select, config | USR | OS);
	poke(counter, 0);
	p4pmu_sim_play(rig.sim, 1000000);
	return (double)peek(counter);
}

static double count(uint64_t config)
{
	poke(GLOBAL_CTRL, 1);
	return played(EVTSEL, PMC, config);
}

static double amd_count(uint64_t config)
{
	poke(AMD_GLOBAL_CTRL, 1);
	return played(AMD_SELECT, AMD_COUNTER, config);
}

static void assert_share(double share, double expected)
{
	if (!(share > expected - 0.005 && share < expected + 0.005))
		fail_msg("%.4f is not about %.4f", share, expected);
}

/* A core with `width` slots retires 1044 in 1000 cycles, and the back end stalls in half of them.
 */
static void assert_sensible(struct tree tree, double width)
{
	double sum = 0;

	for (unsigned n = 0; n < LEVEL_1; n++) {
		assert_true(tree.children[n] > 0 && tree.children[n] < tree.shares[n]);
		sum += tree.shares[n];
	}
	assert_share(sum, 1);
	assert_share(tree.shares[RETIRING], 1.044 / width);
	assert_share(tree.shares[BACK], 0.5);
}

static void assert_perf_metrics_agrees(struct tree tree, unsigned fields)
{
	poke(FIXED_CTRL, 0x3000);
	poke(GLOBAL_CTRL, UINT64_C(0x1000800000000));
	p4pmu_sim_play(rig.sim, 1000000);
	assert_int_equal(peek(FIXED + 3), count(0x1a4));
	for (unsigned n = 0; n < fields; n++)
		assert_share((double)(peek(0x329) >> 8 * n & 255) / 255,
			     n < LEVEL_1 ? tree.shares[n] : tree.children[n - LEVEL_1]);
}

/* The share of the back end's stalls that is due to memory, on Skylake and Ice Lake. */
static double memory_fraction(double retiring, uint64_t stores)
{
	return (count(0x140014a3) + count(stores)) /
	       (count(0x40004a3) + count(0x2a6) + retiring * count(0x4a6) + count(stores));
}

static double mispredict_fraction(void)
{
	return count(0xc5) / (count(0xc5) + count(0x10401c3));
}

TEST(skylake_with_and_without_smt)
{
	for (unsigned smt = 0; smt < 2; smt++) {
		power_on_core(0, SKX, 0, smt ? P4PMU_INTEL_SIM_SMT : 0);

		double slots = 4 * (smt ? count(0x20003c) / 2 : count(0x3c));
		double issued = count(0x10e) + 4 * (smt ? count(0x20010d) / 2 : count(0x10d));
		double retiring = count(0x2c2) / slots, front = count(0x19c) / slots;
		double speculation = issued / slots - retiring, back = 1 - front - issued / slots;

		assert_sensible((struct tree){ { retiring, speculation, front, back },
					       { retiring + (count(0x4c2) - count(0xc0)) / slots,
						 speculation * mispredict_fraction(),
						 4 * count(0x400019c) / slots,
						 back * memory_fraction(retiring, 0x40a6) } },
				4);
	}
}

TEST(ice_lake)
{
	power_on_core(0, ICX, 0, 0);

	double slots = count(0x1a4), dropped = count(0x100d), retiring = count(0x2c2) / slots;
	double front = (count(0x19c) - dropped) / slots;
	double back = (count(0x2a4) + 5 * count(0x104010d)) / slots;
	double speculation = 1 - retiring - front - back;
	double heavy = retiring * (count(0x3079) / count(0x10e) +
				   (count(0x156) - count(0x1000156)) / count(0x479));
	struct tree tree = { { retiring, speculation, front, back },
			     { heavy, speculation * mispredict_fraction(),
			       (5 * count(0x500019c) - dropped) / slots,
			       back * memory_fraction(retiring, 0x20040a6) } };

	assert_sensible(tree, 5);
	assert_perf_metrics_agrees(tree, 4);
}

static void check_cove(double width, double dropped, double fetch_latency_cycles)
{
	double slots = count(0x1a4), retiring = count(0x2c2) / slots, back = count(0x2a4) / slots;
	double front = (count(0x19c) - dropped) / slots;
	struct tree tree = { { retiring, 1 - retiring - front - back, front, back },
			     { count(0x1c2) / slots, count(0x8a4) / slots,
			       (width * fetch_latency_cycles - dropped) / slots,
			       count(0x10a4) / slots } };

	assert_sensible(tree, width);
	assert_perf_metrics_agrees(tree, 8);
}

TEST(golden_and_lion_cove)
{
	power_on_core(0, SPR, 0, 0);
	check_cove(6, count(0x10ad), count(0x600019c));
	power_on_core(0, LNL, 0x40000003, 0);
	check_cove(8, 0, count(0x49c));
}

TEST(gracemont)
{
	power_on_core(0, ADL, 0x20000001, 0);

	double slots = 5 * count(0x3c), retiring = count(0xc2) / slots;
	double front = count(0x71) / slots, back = count(0x74) / slots;

	assert_share(retiring, 1.044 / 5);
	assert_share(back, 0.5);
	assert_share((count(0x7271) + count(0x8d71)) / slots, front);
	assert_share((count(0x473) + count(0x373)) / slots, 1 - retiring - front - back);
	assert_share(count(0x174) / slots, 0.2);
}

TEST(zen_4)
{
	power_on_core(0x19, 0x11, 0, 0);

	double slots = 6 * amd_count(0x76), retiring = amd_count(0xc1) / slots;
	double speculation = amd_count(0x7aa) / slots - retiring, missed = amd_count(0xc3);
	double back = amd_count(0x100001ea0) / slots, sibling = amd_count(0x1000060a0) / slots;

	assert_sensible((struct tree){ { retiring, speculation + sibling,
					 amd_count(0x1000001a0) / slots, back },
				       { amd_count(0x1000000c2) / slots,
					 speculation * missed / (missed + amd_count(0x96)),
					 6 * amd_count(0x1060001a0) / slots,
					 back * amd_count(0xa2d6) / amd_count(0x2d6) } },
			6);
	assert_share(amd_count(0xc0) / amd_count(0x76), 0.992);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(skylake_with_and_without_smt),
		cmocka_unit_test(ice_lake),
		cmocka_unit_test(golden_and_lion_cove),
		cmocka_unit_test(gracemont),
		cmocka_unit_test(zen_4),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
