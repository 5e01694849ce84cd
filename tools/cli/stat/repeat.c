/* `p4pmu stat`: several runs, one for each pass (--rerun) and for each repeat (-r). */
#include <math.h>
#include <stdlib.h>

#include "stat/stat.h"

/* Welford's running mean and spread. A long double holds any count exactly. */
struct mean {
	long double count, raw, enabled_ns, running_ns, squares;
	unsigned runs, state, flags;
};

static void add_to_mean(struct mean *mean, const struct p4pmu_count *count)
{
	long double step = count->count - mean->count;

	if (count->state == P4PMU_COUNT_NEVER_RAN)
		return;
	mean->runs++;
	mean->flags |= count->flags;
	mean->count += step / mean->runs;
	mean->squares += step * (count->count - mean->count);
	mean->raw += (count->raw - mean->raw) / mean->runs;
	mean->enabled_ns += (count->enabled_ns - mean->enabled_ns) / mean->runs;
	mean->running_ns += (count->running_ns - mean->running_ns) / mean->runs;
	if (count->state > mean->state)
		mean->state = count->state;
}

static void take_means(const struct mean *means, size_t count, struct result *result)
{
	for (size_t i = 0; i < count; i++) {
		const struct mean *mean = &means[i];
		struct p4pmu_count *to = &result->counts[i];

		result->deviations[i] =
			mean->runs > 1 ? (double)sqrtl(mean->squares / (mean->runs - 1)) : 0;
		if (!mean->runs)
			continue;
		to->count = (uint64_t)roundl(mean->count);
		to->raw = (uint64_t)roundl(mean->raw);
		to->enabled_ns = (uint64_t)roundl(mean->enabled_ns);
		to->running_ns = (uint64_t)roundl(mean->running_ns);
		to->flags = mean->flags;
		/* A mean over only some of the runs is an estimate. */
		to->state = mean->runs < result->runs && !mean->state ? P4PMU_COUNT_SCALED
								      : mean->state;
	}
}

/* `elapsed_ns` gets the mean time of the runs. */
static bool run_passes(struct counting *counting, uint64_t *elapsed_ns)
{
	unsigned pass = 0;

	*elapsed_ns = 0;
	do {
		if (!run_once(counting, pass++, elapsed_ns))
			return false;
	} while (counting->rerun && pass < counting->passes && !counting->interrupted);
	*elapsed_ns /= pass;
	return true;
}

bool run_all(struct counting *counting)
{
	struct mean *means = NULL;
	struct result result = { 0 };
	uint64_t elapsed_ns, sum_ns = 0;
	bool good = true;

	while (result.runs < counting->repeats && !counting->interrupted) {
		good = run_passes(counting, &elapsed_ns);
		/* A run that was cut short would pull the mean down. */
		if (!good || (counting->interrupted && result.runs))
			break;
		means = means ? means : zeroed(counts_in(counting), sizeof *means);
		for (size_t i = 0; i < counts_in(counting); i++)
			add_to_mean(&means[i], &counting->counts[i]);
		sum_ns += elapsed_ns;
		result.elapsed_ns = sum_ns / ++result.runs;
	}
	result.counts = counting->counts;
	if (means && counting->repeats > 1) {
		result.deviations = zeroed(counts_in(counting), sizeof *result.deviations);
		take_means(means, counts_in(counting), &result);
	}
	good = good && (counting->interval_ns ||
			(output_begin(&counting->output) && print_result(counting, &result)));
	free(result.deviations);
	free(means);
	return good;
}
