/* The x86 workloads repeat every 1000 cycles: 800 in user mode, then 200 in the kernel. Each mode's
 * time is cut into spans, and an event keeps one rate for a whole span. */
#ifndef P4PMU_SIM_PERIOD_H
#define P4PMU_SIM_PERIOD_H

#include "core/base/util.h"

enum { PERIOD = 1000, SPANS = 7, PHASES = 2 * SPANS };

/* The spans, named for their cycles in a period, both modes together. WRONG_PATH has 2. */
enum { S2 = 1, WRONG_PATH = 2, S9 = 4, S39 = 8, S100 = 16, S348 = 32, S500 = 64, ALWAYS = 127 };

static const uint16_t phase_cycles[PHASES] = { 1, 1, 7, 32, 80, 279, 400, 1, 1, 2, 7, 20, 69, 100 };

static inline bool phase_is_kernel(unsigned phase)
{
	return phase >= SPANS;
}

static inline unsigned phase_span(unsigned phase)
{
	return 1U << phase % SPANS;
}

/* The phase of the cycle at `position` in the period, and the cycles that are left of it. */
static inline unsigned phase_at(uint32_t position, uint32_t *left)
{
	unsigned phase = 0;

	while (position >= phase_cycles[phase])
		position -= phase_cycles[phase++];
	*left = phase_cycles[phase] - position;
	return phase;
}

#endif
