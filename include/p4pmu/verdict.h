/** @file
 * What Linux 6.12 will do with an event or a group, worked out without asking it.
 */
#ifndef P4PMU_VERDICT_H
#define P4PMU_VERDICT_H

#include <p4pmu/event.h>

/** Linux's answer. */
enum p4pmu_verdict {
	P4PMU_LINUX_OK = 0,	       /**< It opens and counts correctly. */
	P4PMU_LINUX_MISCOUNTS = 1,     /**< It opens, but miscounts on some thread. */
	P4PMU_LINUX_INEXPRESSIBLE = 2, /**< No perf config expresses it. */
	P4PMU_LINUX_EINVAL = 3,	       /**< perf_event_open() fails with EINVAL. */
	P4PMU_LINUX_EACCES = 4,	       /**< It fails with EACCES. */
	P4PMU_LINUX_ENOENT = 5,	       /**< It fails with ENOENT. */
	P4PMU_LINUX_EOPNOTSUPP = 6,    /**< It fails with EOPNOTSUPP. */
	P4PMU_LINUX_UNKNOWN = 7,       /**< Only opening it can tell. */
};

/** @return "ok", "miscounts", "inexpressible", "unknown" or the errno's name. */
P4PMU_API const char *p4pmu_verdict_name(int verdict);

/** Judge @p event with its helpers, as the perf backend would open them, on every thread. Unless
 * the verdict is ::P4PMU_LINUX_OK, @p why gets the reason and the code that opening would return.
 * An event of a PMU that only sysfs describes gets ::P4PMU_LINUX_UNKNOWN. On p4pmu_generic(), only
 * the user's rights are judged.
 * @return A ::p4pmu_verdict, or ::P4PMU_E_ARGUMENT. */
P4PMU_API int p4pmu_linux_verdict(const struct p4pmu_machine *machine,
				  const struct p4pmu_event *event, struct p4pmu_error *why);

/** Most members that p4pmu_linux_group() judges. */
#define P4PMU_MAX_GROUP 32

/** What becomes of one member of a group. */
struct p4pmu_outcome {
	int32_t verdict; /**< A ::p4pmu_verdict. */
	int32_t counter; /**< The counter that Linux gives it, or -1. */
};

/** Judge @p count configs exactly as written, valid or not, opened in order as one group by a task
 * on hardware thread @p thread. A refused member stays out of the group. @p outcomes may be NULL.
 * @return The first verdict that is not ::P4PMU_LINUX_OK, with its reason in @p why; or
 * ::P4PMU_E_LIMIT or ::P4PMU_E_ARGUMENT. */
P4PMU_API int p4pmu_linux_group(const struct p4pmu_machine *machine,
				const struct p4pmu_config *configs, size_t count, unsigned thread,
				struct p4pmu_outcome *outcomes, struct p4pmu_error *why);

#endif
