/* The build IDs of the files that were mapped, by which perf knows that a file has not changed. */
#ifndef P4PMU_CLI_BUILD_IDS_H
#define P4PMU_CLI_BUILD_IDS_H

#include "record/record.h"

struct build_id {
	char *path;
	bool is_kernel;
	uint8_t size; /* 0 if the file has none */
	uint8_t bytes[P4PMU_MAX_BUILD_ID];
};

/* In the order of their paths. Start from all zero. */
struct build_ids {
	struct build_id *list;
	size_t count;
};

/* Keep the ID that a mapping of code states, or else read it from the file. */
void note_build_id(struct build_ids *ids, const struct p4pmu_mapping *mapping);
void free_build_ids(struct build_ids *ids);

#endif
