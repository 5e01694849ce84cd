/* The calls of <p4pmu/host.h> on a given system, and what else the backends ask about it. */
#ifndef P4PMU_BACKEND_HOST_H
#define P4PMU_BACKEND_HOST_H

#include <p4pmu/host.h>

#include "backend/host/kinds.h"

/* The host as the backends plan for it, with `paranoid` at most 1. A verdict does not know the
 * scope, so only its strongest cure, level 0, is sure to be enough. The lesser denials are left to
 * the kernel, and explained when they come. */
void p4pmu_host_detect(const struct os *os, struct p4pmu_machine *machine);

/* Likewise, for the kind of core that `wanted` is. That may be NULL; another PMU is refused. */
int p4pmu_host_require(const struct os *os, const struct p4pmu_machine *wanted,
		       struct p4pmu_machine *machine, struct p4pmu_error *why);

/* Whether the NMI watchdog holds a counter. */
bool p4pmu_host_watchdog(const struct os *os);

/* Most samples a second that Linux takes of one event. */
uint64_t p4pmu_host_max_sample_rate(const struct os *os);

/* What Linux lets the caller measure. */
struct rights {
	int paranoid;
	bool privileged; /* has CAP_PERFMON or CAP_SYS_ADMIN, in the first user namespace */
	bool namespaced; /* is in another one, where capabilities do not count */
	/* The level forbids every event without CAP_SYS_ADMIN. Distributions patch that in; other
	 * kernels treat a level above 2 as 2. */
	bool shut_out;
};

struct rights p4pmu_host_rights(const struct os *os);

/* The capability that lifts levels up to 2 on this kernel. */
const char *p4pmu_host_capability(const struct os *os);

/* The errno with which Linux refuses even the least demanding event, or 0. */
int p4pmu_host_refusal(const struct os *os);

/* Whether a task runs as another user than the caller. */
bool p4pmu_host_is_other_user(const struct os *os, int pid);

/* Whether a seccomp filter screens the caller's system calls. */
bool p4pmu_host_filtered(const struct os *os);

/* The events folder of tracefs, or NULL after filling `why`. */
const char *p4pmu_host_tracefs(const struct os *os, struct p4pmu_error *why);

bool p4pmu_host_kind_on(const struct os *os, size_t index, struct p4pmu_machine *machine);
int p4pmu_host_parse_on(const struct os *os, const struct p4pmu_machine *machine, const char *text,
			struct p4pmu_event *events, size_t capacity, struct p4pmu_error *why);
/* Make `own` what an event is on one kind of core of a hybrid. False if that kind lacks it. */
bool p4pmu_host_event_on_kind(const struct core_kind *kind, const struct p4pmu_event *event,
			      struct p4pmu_event *own);
int p4pmu_host_list_on(const struct os *os,
		       int (*visit)(void *context, const struct p4pmu_entry *entry), void *context);
int p4pmu_host_diagnose_on(const struct os *os,
			   int (*visit)(void *context, const struct p4pmu_finding *finding),
			   void *context);

#endif
