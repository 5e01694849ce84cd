/** @file
 * The Linux machine that this program runs on: its PMU, its events, and what stands in the way.
 *
 * Each call asks the system afresh, and any thread may make it. They pull every family into a
 * static link.
 */
#ifndef P4PMU_HOST_H
#define P4PMU_HOST_H

#include <p4pmu/event.h>

/** Fill @p machine, whose @c size is set, with this processor and this user. A processor without
 * tables gets p4pmu_generic(), and a hybrid its biggest core. @return 0 or ::P4PMU_E_ARGUMENT. */
P4PMU_API int p4pmu_host_machine(struct p4pmu_machine *machine, struct p4pmu_error *why);

/** Likewise for kind of core number @p index, the biggest first. Only a hybrid has more than one.
 * A vendor's name that p4pmu_event_parse() reads for one kind is counted on that kind alone.
 * @return 1, 0 past the last, or ::P4PMU_E_ARGUMENT. */
P4PMU_API int p4pmu_host_kind(size_t index, struct p4pmu_machine *machine, struct p4pmu_error *why);

/** p4pmu_event_parse_list() that also knows the host's tracepoints (`sched:sched_switch`) and the
 * PMUs that sysfs describes (`msr/tsc/`, `pmu/term=value/`). A NULL @p machine is the host. On a
 * hybrid, a vendor's name stands for each kind of core that has it, and `cpu_atom/NAME/` for one.
 * A pattern such as `sched:*` gives an event for each match, and `uncore_imc/NAME/` one event that
 * is the sum of those PMUs.
 * @return The number of events in the text, a failure of p4pmu_event_parse(), or
 * ::P4PMU_E_CORRUPT. */
P4PMU_API int p4pmu_host_parse_list(const struct p4pmu_machine *machine, const char *text,
				    struct p4pmu_event *events, size_t capacity,
				    struct p4pmu_error *why);

/** Call @p visit with each named event of sysfs, then with each tracepoint that this user can see,
 * until it returns something other than 0. The entry is valid during the call.
 * @return What @p visit returned last, or ::P4PMU_E_ARGUMENT. */
P4PMU_API int p4pmu_host_list(int (*visit)(void *context, const struct p4pmu_entry *entry),
			      void *context);

/** How a check came out. */
enum p4pmu_health {
	P4PMU_HEALTH_OK = 0,	      /**< It works. */
	P4PMU_HEALTH_LIMITED = 1,     /**< It works with a restriction. */
	P4PMU_HEALTH_UNAVAILABLE = 2, /**< It does not work. */
};

/** The result of one check. Its text is valid during the call that hands it over. */
struct p4pmu_finding {
	uint32_t health;    /**< A ::p4pmu_health. */
	int32_t code;	    /**< The ::p4pmu_status that an attempt would return, or 0. */
	const char *check;  /**< What was checked, such as "hardware-events". */
	const char *detail; /**< What was found; for a fault, the cause and the cure. One line. */
};

/** Find out what this user can count here, and call @p visit with each finding until it returns
 * something other than 0. It opens events to try them, and changes no register or setting.
 * @return What @p visit returned last, or ::P4PMU_E_ARGUMENT. */
P4PMU_API int p4pmu_host_diagnose(int (*visit)(void *context, const struct p4pmu_finding *finding),
				  void *context);

#endif
