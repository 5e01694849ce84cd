/* Saved states of the simulators. A refusal changes nothing, and what loads saves as the same bytes
 * and is safe to use. */
#include "fuzz.h"

enum { CHIPS = 8, FIRST_STATE_WORD = 5 };

static uint64_t memory[P4PMU_SIM_SIZE_MAX / 8], before[P4PMU_SIM_SIZE_MAX / 8];

static struct p4pmu_sim *power_on(unsigned chip)
{
	static const uint8_t cores[][2] = { { 6, 0xaf }, { 6, 0x57 }, { 6, 0x8f }, { 0x19, 0x11 } };
	struct p4pmu_intel_sim_options core = { .size = sizeof core,
						.family = cores[chip % 4][0],
						.model = cores[chip % 4][1] };
	struct p4pmu_netburst_sim_options pentium4 = { .size = sizeof pentium4,
						       .model = chip % 2 ? 1 : 4,
						       .threads = chip % 2 ? 1 : 2,
						       .errata = chip % 2 ? 0x7f : 0 };
	struct p4pmu_power8_sim_options power8 = { .size = sizeof power8, .flags = chip % 2 };
	struct p4pmu_sim *sim = NULL;

	REQUIRE(!(chip < 4   ? p4pmu_intel_sim_init(&sim, memory, sizeof memory, &core, NULL)
		  : chip < 6 ? p4pmu_netburst_sim_init(&sim, memory, sizeof memory, &pentium4, NULL)
			     : p4pmu_power8_sim_init(&sim, memory, sizeof memory, &power8, NULL)));
	return sim;
}

static void use(struct p4pmu_sim *sim)
{
	struct p4pmu_sim_block limits = { .size = sizeof limits };
	struct p4pmu_sim_block block = { sizeof block, 0, 0, 1009, 1301, 211, 13, 401, 157, 53, 7 };
	uint8_t bytes[P4PMU_SIM_STATE_SIZE_MAX];
	uint64_t value;

	REQUIRE(!p4pmu_sim_until_overflow(sim, &limits) && limits.cycles && limits.instructions);
	p4pmu_netburst_sim_branch(sim, 0, 1, 2);
	p4pmu_intel_sim_branch(sim, 1, 2, P4PMU_INTEL_SIM_RETURN, 0);
	p4pmu_sim_rdpmc(sim, 0x20000000, &value);
	REQUIRE(!p4pmu_sim_advance(sim, &block));
	p4pmu_sim_play(sim, 3500);

	/* Whatever a simulator can reach, it can load. */
	int size = p4pmu_sim_save(sim, bytes, sizeof bytes, NULL);
	REQUIRE(size > 0 && !p4pmu_sim_load(sim, bytes, (size_t)size, NULL));
}

static void try_load(struct p4pmu_sim *sim, const uint8_t *bytes, size_t size)
{
	struct p4pmu_error why = { .size = sizeof why };
	uint8_t again[P4PMU_SIM_STATE_SIZE_MAX];

	memcpy(before, memory, sizeof memory);

	int status = p4pmu_sim_load(sim, bytes, size, &why);
	require_explained(status, &why, NULL);
	if (status) {
		REQUIRE(!memcmp(before, memory, sizeof memory));
		return;
	}
	REQUIRE(p4pmu_sim_save(sim, again, sizeof again, NULL) == (int)size);
	REQUIRE(!memcmp(again, bytes, size));
	use(sim);
}

static void mend_checksum(uint8_t *bytes, size_t size)
{
	uint32_t crc = UINT32_MAX;

	for (size_t bit = 0; bit < 8 * (size - 8); bit++)
		crc = crc >> 1 ^ ((crc ^ bytes[bit / 8] >> bit % 8) & 1) * 0xedb88320;
	for (size_t i = 0; i < 4; i++)
		bytes[size - 8 + i] = (uint8_t)(~crc >> 8 * i);
}

/* The input is tried as it is. To get past the checksum, it is then a list of words to change in a
 * good state: one byte chooses the simulator, and then each has an index and a value. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct input input = { data, size };
	struct p4pmu_sim *sim = power_on((unsigned)take_number(&input, 1) % CHIPS);
	uint8_t bytes[P4PMU_SIM_STATE_SIZE_MAX];

	try_load(sim, data, size);

	size_t length = (size_t)p4pmu_sim_save(sim, bytes, sizeof bytes, NULL);
	while (input.size) {
		size_t word = take_number(&input, 1) % (length / 8 - 1 - FIRST_STATE_WORD);

		take(&input, bytes + 8 * (FIRST_STATE_WORD + word), 8);
	}
	mend_checksum(bytes, length);
	try_load(sim, bytes, length);
	return 0;
}
