/** @file
 * What counting and sampling can both ask of perf_event_open(), beyond the events and the scope.
 */
#ifndef P4PMU_PERF_H
#define P4PMU_PERF_H

#include <p4pmu/api.h>

/** It is read only during the open. NULL asks for nothing. */
struct p4pmu_perf_options {
	uint32_t size;	   /**< sizeof this struct. */
	uint32_t reserved; /**< Zero. */
	/** Called with each @c perf_event_attr of event number @p event before it is opened, or
	 * NULL. An event has several if it brings helpers or the host is hybrid. The open fails
	 * with ::P4PMU_E_ARGUMENT if it changes @c size, @c sample_type, @c read_format or the
	 * fields that the scope decides: @c disabled, @c inherit, @c inherit_thread and
	 * @c enable_on_exec. */
	void (*amend)(void *context, size_t event, void *attr);
	void *context; /**< For @c amend. */
	/** NULL, or for each event its filter or NULL. A tracepoint's is like "fd == 1". */
	const char *const *filters;
};

/** What p4pmu_descriptor::flags may hold. */
enum p4pmu_descriptor_flag {
	P4PMU_DESCRIPTOR_LEADS = 1,  /**< It leads its group. */
	P4PMU_DESCRIPTOR_HELPER = 2, /**< It only serves @c event, and does not count it. */
};

/** A descriptor from perf_event_open(), for a BPF map or an event loop. The handle owns it: do not
 * close it, map it, or switch it on or off. */
struct p4pmu_descriptor {
	uint32_t size;	/**< sizeof this struct. */
	uint32_t flags; /**< ::p4pmu_descriptor_flag bits. */
	int32_t fd;	/**< The descriptor. */
	uint32_t event; /**< The event, by its place in the array, or UINT32_MAX for none. */
	int32_t cpu;	/**< Its CPU, or -1 for any. */
	int32_t tid;	/**< Its thread: 0 for the one that opened it, or -1 for any. */
};

#endif
