/* From an event's text to a perf_event_attr, against libpfm4. The strings come in random order, and
 * are too many for a branch predictor to learn. */
#include <math.h>

#include "libpfm4.h"

/* A batch is short enough to be timed now and then without an interruption. */
enum { BATCHES = 60, BATCH = 100, STRINGS = BATCHES * BATCH, ROUNDS = 30, MODIFIERS = 6 };
enum { LEAST_ALIKE = 75 }; /* per cent */

static const char *const netburst_modifiers[MODIFIERS] = {
	":u", ":k", ":u:k", ":e", ":cmpl:thr=3:u", ":u=1:k=0",
};
static const char *const intel_modifiers[MODIFIERS] = {
	":u", ":k", ":u:k", ":c=2", ":c=1:i:u", ":u=1:k=0",
};

static const struct model {
	const char *name;
	pfm_pmu_t id;
	const char *const *modifiers;
	uint64_t compared; /* libpfm4 sets other bits of a config too, which Linux overrides */
} models[] = {
	{ "netburst", PFM_PMU_INTEL_NETBURST, netburst_modifiers, 0x7ffffff001fc0fff },
	{ "knl", PFM_PMU_INTEL_KNL, intel_modifiers, UINT64_MAX },
	{ "skx", PFM_PMU_INTEL_SKX, intel_modifiers, UINT64_MAX },
	{ "spr", PFM_PMU_INTEL_SPR, intel_modifiers, UINT64_MAX },
};

static struct names names;
static char strings[STRINGS][128];

/* A third get a prefix, and half get modifiers. Only then is a name drawn, until both libraries
 * accept the whole, so that refusals do not change those shares. */
static void draw_strings(const struct model *model)
{
	for (size_t i = 0; i < STRINGS; i++) {
		bool prefixed = !random_below(3);
		const char *modifiers =
			random_below(2) ? model->modifiers[random_below(MODIFIERS)] : "";
		int tries = 0;

		do {
			if (++tries > 1000)
				give_up("the libraries do not both accept a prefix or a modifier");
			snprintf(strings[i], sizeof strings[i], "%s%s%s%s",
				 prefixed ? model->name : "", prefixed ? "::" : "",
				 names.text[random_below(names.count)], modifiers);
		} while (!both_accept(&names.machine, strings[i]));
	}
}

/* The tests against libpfm4 list the few names on which it departs from the vendor. */
static double per_cent_alike(const struct model *model)
{
	size_t alike = 0;

	for (size_t i = 0; i < STRINGS; i++) {
		struct perf_event_attr ours, theirs;

		alike += !encode_ours(&names.machine, strings[i], &ours) &&
			 !encode_theirs(strings[i], &theirs) && ours.type == theirs.type &&
			 !((ours.config ^ theirs.config) & model->compared) &&
			 ours.config1 == theirs.config1 &&
			 ours.exclude_user == theirs.exclude_user &&
			 ours.exclude_kernel == theirs.exclude_kernel;
	}
	return 100.0 * (double)alike / STRINGS;
}

static double mean(const double batches[BATCHES])
{
	double sum = 0;

	for (size_t i = 0; i < BATCHES; i++)
		sum += batches[i];
	return sum / BATCHES;
}

static double speed_up(const struct model *model)
{
	double ours[BATCHES] = { 0 }, theirs[BATCHES] = { 0 };
	struct perf_event_attr attr;

	use_pmu(&names, model->name, model->id);
	draw_strings(model);
	double alike = per_cent_alike(model);

	fprintf(stderr, "# %s: %.1f%% of the strings give the same attr\n", model->name, alike);
	if (alike < LEAST_ALIKE)
		give_up("the libraries do not do the same job");
	for (int round = 0; round < ROUNDS; round++) {
		for (size_t batch = 0, next = 0; batch < BATCHES; batch++)
			TIME_ROUND(theirs[batch], BATCH, encode_theirs(strings[next++], &attr));
		for (size_t batch = 0, next = 0; batch < BATCHES; batch++)
			TIME_ROUND(ours[batch], BATCH,
				   encode_ours(&names.machine, strings[next++], &attr));
	}
	fprintf(stderr, "# %s: strings from %zu names take %.0f ns, and %.0f ns in libpfm4\n",
		model->name, names.count, mean(ours), mean(theirs));
	return mean(theirs) / mean(ours);
}

int main(void)
{
	const size_t count = LENGTH(models);
	double product = 1;

	for (size_t i = 0; i < count; i++) {
		double ratio = speed_up(&models[i]);

		printf("encode_%s_vs_libpfm4 %.1f\n", models[i].name, ratio);
		product *= ratio;
	}
	printf("encode_vs_libpfm4 %.1f\n", pow(product, 1 / (double)count));
	return 0;
}
