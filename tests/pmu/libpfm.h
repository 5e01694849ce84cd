/* The models that libpfm4 knows too, and a walk through its events and masks. */
#ifndef P4PMU_TEST_LIBPFM_H
#define P4PMU_TEST_LIBPFM_H

#include <perfmon/pfmlib_perf_event.h>

#include "evtsel/listed.h"

struct shared_model {
	const char *ours, *theirs;
};

/* Debian's libpfm4 has only the PMUs of the architecture that it was built for. */
static const struct shared_model shared_models[] = {
	{ "netburst", "netburst" },
	{ "netburst_p", "netburst_p" },
	{ "knl", "knl" },
	{ "knl", "knm" },
	{ "nhm_ep", "nhm" },
	{ "nhm_ex", "nhm_ex" },
	{ "wsm_ep_sp", "wsm" },
	{ "wsm_ep_dp", "wsm_dp" },
	{ "wsm_ex", "wsm_dp" },
	{ "snb", "snb" },
	{ "jkt", "snb_ep" },
	{ "ivb", "ivb" },
	{ "ivt", "ivb_ep" },
	{ "hsw", "hsw" },
	{ "hsx", "hsw_ep" },
	{ "bdw", "bdw" },
	{ "bdx", "bdw_ep" },
	{ "bdw_de", "bdw_ep" },
	{ "skl", "skl" },
	{ "skx", "skx" },
	{ "clx", "clx" },
	{ "icl", "icl" },
	{ "icx", "icx" },
	{ "tgl", "icl" },
	{ "rkl", "icl" },
	{ "spr", "spr" },
	{ "bnl", "atom" },
	{ "slm", "slm" },
	{ "glm", "glm" },
	{ "snr", "tmt" },
	{ "ehl", "tmt" },
	{ "zen1", "amd64_fam17h_zen1" },
	{ "zen2", "amd64_fam17h_zen2" },
	{ "zen3", "amd64_fam19h_zen3" },
	{ "zen4", "amd64_fam19h_zen4" },
};

/* A PMU that was forced earlier stays active, so an event's text needs its prefix. */
static inline pfm_pmu_info_t force_pmu(const char *name)
{
	pfm_terminate();
	assert_int_equal(setenv("LIBPFM_FORCE_PMU", name, 1), 0);
	assert_int_equal(pfm_initialize(), PFM_SUCCESS);
	for (int id = 0; id < PFM_PMU_MAX; id++) {
		pfm_pmu_info_t pmu = { .size = sizeof pmu };

		if (!pfm_get_pmu_info((pfm_pmu_t)id, &pmu) && pmu.is_present &&
		    !strcmp(pmu.name, name))
			return pmu;
	}
	FAIL_TEST("libpfm4 does not take %s", name);
}

static inline pfm_event_attr_info_t attribute_of(const pfm_event_info_t *event, int index)
{
	pfm_event_attr_info_t attribute = { .size = sizeof attribute };

	assert_int_equal(pfm_get_event_attr_info(event->idx, index, PFM_OS_NONE, &attribute), 0);
	return attribute;
}

/* One of libpfm4's events, alone or with one mask. Start from { .pmu = ... }. */
struct their_name {
	pfm_pmu_info_t pmu;
	pfm_event_info_t event;
	pfm_event_attr_info_t mask; /* its name is NULL for the event alone */
	int next_attribute;
	char text[256];
};

static inline bool next_name(struct their_name *name)
{
	while (name->next_attribute < name->event.nattrs) {
		name->mask = attribute_of(&name->event, name->next_attribute++);
		if (name->mask.type != PFM_ATTR_UMASK)
			continue;
		snprintf(name->text, sizeof name->text, "%s::%s:%s", name->pmu.name,
			 name->event.name, name->mask.name);
		return true;
	}
	int index = name->event.name ? pfm_get_event_next(name->event.idx) : name->pmu.first_event;

	if (index == -1)
		return false;
	*name = (struct their_name){ .pmu = name->pmu, .event.size = sizeof name->event };
	assert_int_equal(pfm_get_event_info(index, PFM_OS_NONE, &name->event), 0);
	snprintf(name->text, sizeof name->text, "%s::%s", name->pmu.name, name->event.name);
	return true;
}

#endif
