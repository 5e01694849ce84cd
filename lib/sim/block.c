/* Activity as the totals of a block, and how long a block may be. */
#include "sim/sim.h"

_Static_assert(sizeof(struct sim_block) == sizeof(struct p4pmu_sim_block) &&
		       offsetof(struct sim_block, totals[TOTAL_CACHE_MISSES]) ==
			       offsetof(struct p4pmu_sim_block, cache_misses),
	       "one layout");

static bool take_block(const struct p4pmu_sim *sim, struct sim_block *ours,
		       const struct p4pmu_sim_block *theirs)
{
	return sim && theirs &&
	       !p4pmu_copy_in(ours, sizeof *ours, theirs, "p4pmu_sim_block", NULL) &&
	       ours->thread < sim->threads && ours->flags <= P4PMU_SIM_BLOCK_KERNEL;
}

static bool totals_can_happen(const uint64_t totals[TOTALS])
{
	uint64_t most = MIN(totals[TOTAL_CYCLES], UINT64_MAX / P4PMU_SIM_BLOCK_RATE_MAX) *
			P4PMU_SIM_BLOCK_RATE_MAX;

	for (unsigned t = TOTAL_INSTRUCTIONS; t < TOTALS; t++)
		if (totals[t] > most)
			return false;
	return totals[TOTAL_BRANCH_MISSES] <= totals[TOTAL_BRANCHES] &&
	       totals[TOTAL_CACHE_MISSES] <= totals[TOTAL_CACHE_REFERENCES];
}

int p4pmu_sim_advance(struct p4pmu_sim *sim, const struct p4pmu_sim_block *block)
{
	struct sim_block ours;

	if (!take_block(sim, &ours, block) || !totals_can_happen(ours.totals))
		return P4PMU_E_ARGUMENT;
	if (ours.totals[TOTAL_CYCLES])
		sim->ops->advance(sim, &ours);
	return 0;
}

/* Remainders go to the earliest cycles, so a total that is part of another never has the higher
 * rate of the two. */
void p4pmu_sim_spread(struct p4pmu_sim *sim, const struct sim_block *block,
		      void (*run)(struct p4pmu_sim *sim, const struct sim_block *block,
				  const uint8_t rates[TOTALS], uint64_t cycles))
{
	uint64_t cycles = block->totals[TOTAL_CYCLES], remainders[TOTALS];
	uint8_t wholes[TOTALS] = { 0 }, rates[TOTALS];

	for (unsigned t = 0; t < TOTALS; t++)
		for (remainders[t] = block->totals[t]; remainders[t] >= cycles; wholes[t]++)
			remainders[t] -= cycles;
	for (uint64_t start = 0, end; start < cycles; start = end) {
		end = cycles;
		for (unsigned t = 0; t < TOTALS; t++) {
			rates[t] = wholes[t] + (start < remainders[t]);
			if (start < remainders[t])
				end = MIN(end, remainders[t]);
		}
		run(sim, block, rates, end - start);
	}
}

/* Totals that feed one counter share its distance equally, so that together they stay short of it.
 */
void p4pmu_sim_limit(struct sim_block *limits, uint64_t distance, const uint8_t gains[TOTALS])
{
	unsigned shares = 0;

	for (unsigned t = 0; t < TOTALS; t++)
		shares += gains[t];
	if (!shares)
		return;

	uint64_t each = quotient_of(distance - 1, shares) + 1;
	for (unsigned t = 0; t < TOTALS; t++)
		if (gains[t])
			limits->totals[t] = MIN(limits->totals[t], each);
}

int p4pmu_sim_until_overflow(const struct p4pmu_sim *sim, struct p4pmu_sim_block *limits)
{
	struct sim_block ours;

	if (!take_block(sim, &ours, limits))
		return P4PMU_E_ARGUMENT;
	memset(ours.totals, 0xff, sizeof ours.totals);
	if (sim->counting)
		sim->ops->limit(sim, &ours);
	return p4pmu_copy_out(limits, &ours, sizeof ours);
}
