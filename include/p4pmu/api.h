/** @file
 * Version, limits and the conventions that every header follows.
 *
 * - A function returns 0 or a count on success and a negative ::p4pmu_status on failure. It then
 *   fills @c why, if that is not NULL.
 * - A struct that leads with @c size may grow. Set @c size to its @c sizeof and leave the rest zero
 *   for the defaults, as P4PMU_INIT() does. A missing tail reads as zero; an unknown tail that is
 *   not zero is refused.
 * - A function that writes text works like snprintf(): it terminates the text whenever the buffer
 *   is not empty, and returns the length needed without the terminator.
 * - The P4PMU_MAX_ limits and the _SIZE_MAX ceilings hold for every release.
 * - A @e pure function makes no system call and allocates nothing.
 * - There is no global state. Const objects may be shared between threads; any other object
 *   belongs to one thread at a time.
 */
#ifndef P4PMU_API_H
#define P4PMU_API_H

#include <stddef.h>
#include <stdint.h>

/** @cond */
#ifdef __cplusplus
#define P4PMU_LINKAGE extern "C"
#else
#define P4PMU_LINKAGE
#endif
#if defined(__GNUC__) && defined(P4PMU_BUILDING)
#define P4PMU_API P4PMU_LINKAGE __attribute__((visibility("default")))
#else
#define P4PMU_API P4PMU_LINKAGE
#endif
/** @endcond */

/** The release that these headers belong to. */
#define P4PMU_VERSION "1.1.0"
#define P4PMU_VERSION_MAJOR 1 /**< Its first number. */
#define P4PMU_VERSION_MINOR 1 /**< Its second. */
#define P4PMU_VERSION_PATCH 0 /**< Its third. */
/** All three for an `#if`: 1.2.3 is 10203. */
#define P4PMU_VERSION_NUMBER                                                                       \
	(P4PMU_VERSION_MAJOR * 10000 + P4PMU_VERSION_MINOR * 100 + P4PMU_VERSION_PATCH)

#ifdef __cplusplus
extern "C++" template <typename T> inline T p4pmu_init()
{
	T value = T();

	value.size = sizeof value;
	return value;
}
#define P4PMU_INIT(tag) p4pmu_init<struct tag>()
#else
/** Initialises a struct that leads with its size, in C and in C++ alike:
 * `struct p4pmu_error why = P4PMU_INIT(p4pmu_error);` */
#define P4PMU_INIT(tag)                                                                            \
	{                                                                                          \
		.size = sizeof(struct tag)                                                         \
	}
#endif

/** Longest text of one event, in bytes. A buffer of this size also holds any canonical name. */
#define P4PMU_MAX_EVENT_TEXT 1024
/** Most events in one list, plan or handle. */
#define P4PMU_MAX_EVENTS 4096

/** @return The release of the library that is running, as static text. */
P4PMU_API const char *p4pmu_version(void);

#endif
