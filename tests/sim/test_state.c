/* Save, load and reset. The files in states/ are stored data of version 1: never remake them. */
#include "sim/chips.h"

struct saved {
	size_t size;
	uint8_t bytes[P4PMU_SIM_STATE_SIZE_MAX];
};

static void save(struct saved *saved)
{
	int size = p4pmu_sim_save(rig.sim, saved->bytes, sizeof saved->bytes, &rig.why);

	assert_ok(size, rig.why);
	saved->size = (size_t)size;
}

static int load(const struct saved *saved)
{
	return p4pmu_sim_load(rig.sim, saved->bytes, saved->size, &rig.why);
}

static void assert_saves_as(const struct saved *expected)
{
	struct saved now;

	save(&now);
	assert_int_equal(now.size, expected->size);
	assert_memory_equal(now.bytes, expected->bytes, now.size);
}

/* Words are numbered as in docs/sim-state.md. */
static uint64_t word(const struct saved *saved, size_t index)
{
	uint64_t value = 0;

	for (unsigned i = 0; i < 8; i++)
		value |= (uint64_t)saved->bytes[8 * index + i] << 8 * i;
	return value;
}

static void set_word(struct saved *saved, size_t index, uint64_t value)
{
	for (unsigned i = 0; i < 8; i++)
		saved->bytes[8 * index + i] = (uint8_t)(value >> 8 * i);
}

/* Change a word and mend the checksum, as a faulty converter would. */
static void forge(struct saved *saved, size_t index, uint64_t value)
{
	uint32_t crc = UINT32_MAX;

	set_word(saved, index, value);
	for (size_t bit = 0; bit < 8 * (saved->size - 8); bit++)
		crc = crc >> 1 ^ ((crc ^ saved->bytes[bit / 8] >> bit % 8) & 1) * 0xedb88320;
	set_word(saved, saved->size / 8 - 1, ~crc);
}

static void read_sample(struct saved *saved, const char *path)
{
	FILE *file = open_data(path);

	saved->size = fread(saved->bytes, 1, sizeof saved->bytes, file);
	fclose(file);
}

static void load_sample(struct saved *saved, enum chip chip, const char *path)
{
	read_sample(saved, path);
	power_on_chip(chip);
	assert_ok(load(saved), rig.why);
	assert_saves_as(saved);
	assert_true(p4pmu_sim_is_counting(rig.sim));
	assert_int_equal(word(saved, 1), 1);
	assert_int_equal(word(saved, 5), rig.port.clock(rig.port.context));
}

/* Thread 1 ran 130 instructions in 100 cycles from -100, and took one branch. Counter 0 has just
 * wrapped, and its interrupt for thread 0 is still to come. */
TEST(version_1_of_a_pentium_4)
{
	struct saved saved;

	load_sample(&saved, PRESCOTT_HT, "sim/states/netburst-1.state");
	assert_int_equal(saved.size, 8 * 248);
	assert_int_equal(word(&saved, 5), 100);
	assert_int_equal(word(&saved, 12 + 5 * 12), 30);
	assert_int_equal(word(&saved, 102 + 0x3b8 - 0x3a0), 0x04000201);
	assert_int_equal(word(&saved, 173 + 37 + 4 + 2), 0x401000);
	assert_int_equal(peek(0x30c), 30);
	assert_int_equal(peek(0x36c), 0x88039000);
	assert_int_equal(peek_on(1, 0x681), 0x401000);
	assert_int_equal(peek_on(1, 0x6c1), 0x402000);
	assert_false(interrupted(0));
	assert_true(interrupted(1));
	advance(.thread = 1, .cycles = 1, .instructions = 2);
	assert_int_equal(peek(0x30c), 32);
	assert_true(interrupted(0));
}

/* A branch, and then 130 instructions in 100 cycles from -100, on a counter that logs. */
TEST(version_1_of_an_intel_core)
{
	struct saved saved;

	load_sample(&saved, CRESTMONT, "sim/states/intel-1.state");
	assert_int_equal(saved.size, 8 * 181);
	assert_int_equal(word(&saved, 11), 30);
	assert_int_equal(word(&saved, 55), 0x8005100c0);
	assert_int_equal(word(&saved, 65), 0x10001);
	assert_int_equal(word(&saved, 78), 0x401000);
	assert_int_equal(peek(0xc1), 30);
	assert_int_equal(peek(0x30a), 100);
	assert_int_equal(peek(0x38e), 1);
	assert_int_equal(peek(0x1a6), 0x10001);
	assert_true(interrupted(0));
	assert_int_equal(p4pmu_intel_sim_branch(rig.sim, 1, 2, P4PMU_INTEL_SIM_CONDITIONAL, 0), 0);
	assert_int_equal(peek(0x1501), 0x401000);
	assert_int_equal(peek(0x1200), ONE(60) | UINT64_C(3) << 32 | 100);
}

/* 130 instructions in 100 cycles from -100. */
TEST(version_1_of_an_amd_core)
{
	struct saved saved;

	load_sample(&saved, ZEN4, "sim/states/amd-1.state");
	assert_int_equal(saved.size, 8 * 56);
	assert_int_equal(word(&saved, 47 + 1), 0x5100c0);
	assert_int_equal(peek(0xc0010203), 30);
	assert_int_equal(peek(0xc0000300), 2);
	assert_true(interrupted(0));
	advance(.cycles = 5, .instructions = 7);
	assert_int_equal(peek(0xc0010203), 37);
}

/* 130 instructions in 100 ns, from 100 before an overflow that alerts and does not freeze. */
TEST(version_1_of_a_power8)
{
	struct saved saved;

	load_sample(&saved, POWER8, "sim/states/power8-1.state");
	assert_int_equal(saved.size, 8 * 40);
	assert_int_equal(word(&saved, 8 + 2 * 4), 0x80000000 + 30);
	assert_int_equal(word(&saved, 20), 0x4080);
	assert_true(interrupted(0));
	p4pmu_power8_sim_advance(rig.sim, 150, 7);
	assert_int_equal(peek(791), 0x80000000 + 37);
	assert_int_equal(peek(792), 150);
}

static struct {
	size_t count;
	uint32_t addresses[400];
	uint64_t bits[400];
} known;

static void survey(enum chip chip)
{
	power_on_chip(chip);
	known.count = 0;
	FOR_EACH_ADDRESS(address) {
		if (p4pmu_sim_owns(rig.sim, address))
			known.addresses[known.count++] = address;
	}
	for (size_t i = 0; i < known.count; i++)
		known.bits[i] = writable_bits(known.addresses[i]);
	power_on_chip(chip);
}

/* Fills every register, so that counters run, wrap and interrupt. */
static void use_at_random(uint64_t seed)
{
	for (size_t step = 0; step < 2 * known.count; step++) {
		size_t i = random_below(&seed, known.count);
		uint64_t value = random_next(&seed);
		struct p4pmu_port port;

		port.size = sizeof port;
		if (p4pmu_sim_port(rig.sim, value >> 7 & 1, &port))
			port = rig.port;
		if (random_below(&seed, 2))
			value |= UINT64_MAX << 12;
		port.write(port.context, known.addresses[i], value & known.bits[i]);
		if (!random_below(&seed, known.count / 2))
			p4pmu_sim_play(rig.sim, random_below(&seed, 2500));
	}
}

/* The simulator's memory shows what a list of words has forgotten, where its registers may not. */
TEST(a_load_restores_every_byte_of_the_simulator)
{
	static uint64_t before[LENGTH(rig.sim_memory)];
	struct saved saved;

	for (enum chip chip = 0; chip < CHIPS; chip++) {
		survey(chip);
		for (uint64_t seed = 1; seed <= 12; seed++) {
			use_at_random(seed);
			p4pmu_sim_log(rig.sim, NULL, 0);
			memcpy(before, rig.sim_memory, sizeof before);
			save(&saved);
			assert_memory_equal(rig.sim_memory, before, sizeof before);
			if (seed % 2)
				use_at_random(~seed);
			else
				power_on_chip(chip);
			assert_ok(load(&saved), rig.why);
			p4pmu_sim_log(rig.sim, NULL, 0);
			assert_memory_equal(rig.sim_memory, before, sizeof before);
		}
	}
}

static uint64_t peek_if_readable(uint32_t address)
{
	return exists(address) ? peek(address) : 0;
}

TEST(a_reset_is_a_power_on_but_for_the_clock)
{
	static uint64_t fresh[LENGTH(known.addresses)];

	for (enum chip chip = 0; chip < CHIPS; chip++) {
		survey(chip);
		for (size_t i = 0; i < known.count; i++)
			fresh[i] = peek_if_readable(known.addresses[i]);
		use_at_random(chip);
		p4pmu_sim_play(rig.sim, 1 << 20);

		uint64_t then = rig.port.clock(rig.port.context);
		p4pmu_sim_reset(rig.sim);
		assert_int_equal(rig.port.clock(rig.port.context), then);
		assert_false(interrupted(0) || interrupted(1) || p4pmu_sim_is_counting(rig.sim));
		for (size_t i = 0; i < known.count; i++)
			assert_int_equal(peek_if_readable(known.addresses[i]), fresh[i]);
	}

	struct saved saved;
	load_sample(&saved, PRESCOTT_HT, "sim/states/netburst-1.state");
	p4pmu_sim_reset(rig.sim);
	assert_false(interrupted(1));
	p4pmu_sim_reset(NULL);
}

static void assert_refused(const struct saved *saved, int status, const char *words)
{
	static uint64_t before[LENGTH(rig.sim_memory)];

	memcpy(before, rig.sim_memory, sizeof before);
	assert_int_equal(load(saved), status);
	assert_int_equal(rig.why.code, status);
	assert_contains(rig.why.message, words);
	assert_int_equal(memcmp(rig.sim_memory, before, sizeof before), 0);
}

TEST(any_flipped_bit_and_any_other_length_is_damage)
{
	struct saved saved, damaged;

	load_sample(&saved, POWER8, "sim/states/power8-1.state");
	advance(.cycles = 9);
	for (size_t bit = 0; bit < 8 * saved.size; bit++) {
		damaged = saved;
		damaged.bytes[bit / 8] ^= 1 << bit % 8;
		assert_refused(&damaged, P4PMU_E_CORRUPT,
			       bit < 64	       ? "not a saved state"
			       : bit / 64 == 2 ? "says that"
					       : "checksum");
	}
	damaged = saved;
	for (damaged.size = 0; damaged.size < saved.size; damaged.size++)
		assert_refused(&damaged, P4PMU_E_CORRUPT, "what p4pmu_sim_save() wrote");
	damaged.size = saved.size + 8;
	assert_refused(&damaged, P4PMU_E_CORRUPT, "has 328 bytes, but says that it has 320");
	for (damaged.size = 32; damaged.size <= saved.size + 8; damaged.size += 8) {
		memcpy(damaged.bytes, saved.bytes, saved.size);
		forge(&damaged, 2, damaged.size);
		if (damaged.size != saved.size)
			assert_refused(&damaged, P4PMU_E_CORRUPT, "where this processor's has 320");
	}
}

TEST(an_impossible_value_is_refused_despite_its_checksum)
{
	static const struct {
		enum chip chip;
		size_t word;
		uint64_t value;
	} cases[] = {
		{ WILLAMETTE, 6, 2 },		/* an interrupt on an absent thread */
		{ PRESCOTT_HT, 12, ONE(40) },	/* a counter */
		{ PRESCOTT_HT, 13, 1 },		/* a reserved bit of a CCCR */
		{ PRESCOTT_HT, 14, 2 },		/* a flag */
		{ PRESCOTT_HT, 102 + 0x1a, 4 }, /* an ESCR that this model lacks */
		{ PRESCOTT_HT, 172, 1000 },	/* the workload's position */
		{ PRESCOTT_HT, 173, 0 },	/* the read-only bits of MISC_ENABLE */
		{ WILLAMETTE, 175, 4 },		/* the top of the LBR */
		{ CRESTMONT, 47, 0 },		/* MISC_ENABLE */
		{ CRESTMONT, 76, 0 },		/* the LBR's depth */
		{ CRESTMONT, 76, 40 },
		{ KNIGHTS_LANDING, 76, 16 },
		{ KNIGHTS_LANDING, 77, 8 }, /* its top */
		{ KNIGHTS_LANDING, 11, ONE(40) },
		{ ZEN2, 54, 0 }, /* a global control that does not exist */
		{ POWER8, 8, ONE(32) },
		{ POWER8, 35, 64 }, /* a seventh counter */
	};
	struct saved saved;
	char where[40];

	for (size_t i = 0; i < LENGTH(cases); i++) {
		power_on_chip(cases[i].chip);
		save(&saved);
		advance(.cycles = 9);
		forge(&saved, cases[i].word, cases[i].value);
		snprintf(where, sizeof where, "impossible value at byte %zu;", 8 * cases[i].word);
		assert_refused(&saved, P4PMU_E_CORRUPT, where);
	}
}

TEST(another_processor_or_a_later_version_is_not_damage)
{
	struct saved saved;

	for (enum chip chip = 0; chip < CHIPS; chip++) {
		power_on_chip(chip);
		save(&saved);
		for (enum chip other = 0; other < CHIPS; other++) {
			power_on_chip(other);
			if (other != chip)
				assert_refused(&saved, P4PMU_E_INVALID, "another processor");
		}
	}
	forge(&saved, 1, 2);
	assert_refused(&saved, P4PMU_E_UNSUPPORTED, "version 2 of the format");
	read_sample(&saved, "sim/states/netburst-1.state");
	power_on_pentium4(.model = 3, .threads = 2);
	assert_refused(&saved, P4PMU_E_INVALID, "it has model 0x4, and this simulator has 0x3");
}

TEST(a_save_needs_room_and_then_writes_nothing_more)
{
	uint8_t bytes[321];

	power_on_chip(POWER8);
	memset(bytes, 7, sizeof bytes);
	assert_int_equal(p4pmu_sim_save(rig.sim, bytes, 319, &rig.why), P4PMU_E_SPACE);
	assert_contains(rig.why.message, "give 320");
	assert_int_equal(bytes[24], 7);
	assert_int_equal(p4pmu_sim_save(rig.sim, bytes, 320, NULL), 320);
	assert_int_equal(bytes[320], 7);
	assert_int_equal(p4pmu_sim_save(rig.sim, NULL, 0, NULL), P4PMU_E_SPACE);
	assert_int_equal(p4pmu_sim_save(rig.sim, NULL, 320, NULL), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_sim_save(NULL, bytes, 320, NULL), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_sim_load(NULL, bytes, 320, NULL), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_sim_load(rig.sim, NULL, 320, NULL), P4PMU_E_ARGUMENT);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(version_1_of_a_pentium_4),
		cmocka_unit_test(version_1_of_an_intel_core),
		cmocka_unit_test(version_1_of_an_amd_core),
		cmocka_unit_test(version_1_of_a_power8),
		cmocka_unit_test(a_load_restores_every_byte_of_the_simulator),
		cmocka_unit_test(a_reset_is_a_power_on_but_for_the_clock),
		cmocka_unit_test(any_flipped_bit_and_any_other_length_is_damage),
		cmocka_unit_test(an_impossible_value_is_refused_despite_its_checksum),
		cmocka_unit_test(another_processor_or_a_later_version_is_not_damage),
		cmocka_unit_test(a_save_needs_room_and_then_writes_nothing_more),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
