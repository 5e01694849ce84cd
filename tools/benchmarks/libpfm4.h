/* libpfm4 as the baseline: its encoder, and the names that it lists. */
#ifndef P4PMU_BENCH_LIBPFM4_H
#define P4PMU_BENCH_LIBPFM4_H

#include <stdbool.h>
#include <string.h>

#include <perfmon/pfmlib_perf_event.h>

#include <p4pmu/p4pmu.h>

#include "timing.h"

static inline int encode_theirs(const char *text, struct perf_event_attr *attr)
{
	pfm_perf_encode_arg_t argument = { .attr = attr, .size = sizeof argument };

	*attr = (struct perf_event_attr){ 0 };
	return pfm_get_os_event_encoding(text, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT, &argument);
}

static inline int encode_ours(const struct p4pmu_machine *machine, const char *text,
			      struct perf_event_attr *attr)
{
	static struct p4pmu_error why = { .size = sizeof why };
	struct p4pmu_event event;

	return p4pmu_event_parse(machine, text, &event, &why) ||
	       p4pmu_event_to_attr(&event, attr, sizeof *attr, &why);
}

static inline bool both_accept(const struct p4pmu_machine *machine, const char *text)
{
	struct perf_event_attr attr;

	return !encode_theirs(text, &attr) && !encode_ours(machine, text, &attr);
}

struct names {
	struct p4pmu_machine machine;
	char text[2000][96];
	size_t count;
};

static inline void keep_if_both_accept(struct names *names, const char *text)
{
	if (!both_accept(&names->machine, text))
		return;
	if (names->count == LENGTH(names->text) || strlen(text) >= sizeof *names->text)
		give_up("libpfm4 has more or longer names than there is room for");
	memcpy(names->text[names->count++], text, strlen(text) + 1);
}

/* Tell libpfm4 which PMU to use, which is its fastest mode. Then list each of its events, alone and
 * with each mask, that both libraries accept. */
static inline void use_pmu(struct names *names, const char *name, pfm_pmu_t id)
{
	pfm_pmu_info_t pmu = { .size = sizeof pmu };
	char text[256];

	names->machine = (struct p4pmu_machine){ .size = sizeof names->machine,
						 .pmu = p4pmu_pmu_find(name, NULL) };
	names->count = 0;
	pfm_terminate();
	setenv("LIBPFM_FORCE_PMU", name, 1);
	if (pfm_initialize() || pfm_get_pmu_info(id, &pmu) || !pmu.is_present)
		give_up("libpfm4 lacks this PMU");
	for (int index = pmu.first_event; index != -1; index = pfm_get_event_next(index)) {
		pfm_event_info_t event = { .size = sizeof event };

		pfm_get_event_info(index, PFM_OS_NONE, &event);
		keep_if_both_accept(names, event.name);
		for (int i = 0; i < event.nattrs; i++) {
			pfm_event_attr_info_t mask = { .size = sizeof mask };

			pfm_get_event_attr_info(index, i, PFM_OS_NONE, &mask);
			snprintf(text, sizeof text, "%s:%s", event.name, mask.name);
			if (mask.type == PFM_ATTR_UMASK)
				keep_if_both_accept(names, text);
		}
	}
	if (!names->count)
		give_up("the libraries have no name in common");
}

#endif
