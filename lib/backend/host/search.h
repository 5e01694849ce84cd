/* Looking a name up by listing its folder, so that letter case does not matter and no text of the
 * user's becomes part of a path. */
#ifndef P4PMU_BACKEND_HOST_SEARCH_H
#define P4PMU_BACKEND_HOST_SEARCH_H

#include <limits.h>

#include "backend/linux/os.h"
#include "core/base/text.h"

enum { NAME_SIZE = NAME_MAX + 1 };

/* Start from { .nearest.typo = name }. */
struct search {
	struct nearest nearest;
	char found[NAME_SIZE];
};

/* Visit the entries of root/name/folder. Returns as os->list() does. */
int p4pmu_list_below(const struct os *os, const char *root, const char *name, const char *folder,
		     int (*visit)(void *context, const char *name), void *context);

bool p4pmu_find_name(const struct os *os, struct search *search, const char *root, const char *name,
		     const char *folder);

/* Whether a file is a detail of an event, as NAME.scale is, or hidden. Names may have other dots.
 */
bool p4pmu_sysfs_is_detail(const char *name);

/* Linux names its events in small letters, without dots. */
bool p4pmu_is_in_sysfs_style(struct token name);

/* Patterns are the shell's, in any letter case. */
bool p4pmu_is_pattern(struct token text);
bool p4pmu_fits_pattern(struct token pattern, const char *name);

#endif
