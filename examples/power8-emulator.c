/* An emulator's main loop around the POWER8 model. Its "guest" asks for an interrupt every million
 * cycles, and each of its blocks is 50 instructions in 40 ns. */
#include <inttypes.h>
#include <stdio.h>

#include <p4pmu/power8_sim.h>

enum { CTRL = 152, PMC5 = 791, PMC6 = 792, MMCR0 = 795 };
enum { MMCR0_PMAE = 0x04000000, MMCR0_PMCJCE = 0x4000, PERIOD = 1000000 };

/* What the guest's kernel does at boot, and in its handler for vector 0xf00. */
static int guest_arms_counter(struct p4pmu_sim *pmu, uint64_t now)
{
	return p4pmu_power8_sim_mtspr(pmu, now, PMC6, 0x80000000 - PERIOD) ||
	       p4pmu_power8_sim_mtspr(pmu, now, MMCR0, MMCR0_PMAE | MMCR0_PMCJCE);
}

int main(void)
{
	static uint64_t memory[P4PMU_SIM_SIZE_MAX / sizeof(uint64_t)];
	struct p4pmu_error why = { .size = sizeof why };
	struct p4pmu_sim *pmu;
	uint64_t now = 0, instructions = 0;
	unsigned interrupts = 0;

	if (p4pmu_power8_sim_init(&pmu, memory, sizeof memory, NULL, &why)) {
		fprintf(stderr, "%s\n", why.message);
		return 1;
	}
	/* A result other than 0 names the exception to raise in the guest. */
	if (p4pmu_power8_sim_mtspr(pmu, now, CTRL, 1) || guest_arms_counter(pmu, now))
		return 1;

	while (now < 10 * PERIOD) {
		uint64_t ns = p4pmu_power8_sim_ns_to_overflow(pmu);
		uint64_t blocks = ns < 4000 ? (ns + 39) / 40 : 100;

		now += 40 * blocks; /* the guest runs here */
		p4pmu_power8_sim_advance(pmu, now, 50 * blocks);
		if (p4pmu_sim_take_interrupt(pmu, 0) && !guest_arms_counter(pmu, now))
			interrupts++;
	}

	if (p4pmu_power8_sim_mfspr(pmu, now, PMC5, &instructions))
		return 1;
	printf("%" PRIu64 " instructions, %u interrupts\n", instructions, interrupts);
	return instructions == 12500000 && interrupts == 10 ? 0 : 1;
}
