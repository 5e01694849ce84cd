/* What the parts of `p4pmu record` share. */
#ifndef P4PMU_CLI_RECORD_H
#define P4PMU_CLI_RECORD_H

#include <p4pmu/sampler.h>

#include "common/cli.h"
#include "common/output.h"
#include "common/process.h"

struct recording {
	const struct request *request;
	const struct format *format;
	struct p4pmu_sampler *sampler;
	struct p4pmu_sampler_options options;
	struct p4pmu_scope scope;
	struct output output;
	struct event_name *names;     /* of the events */
	struct p4pmu_stream *streams; /* as they were opened */
	size_t stream_count, top_blocks;
	void *state; /* the format's own */
};

/* What is mapped in a process, or with KERNEL_PID in the kernel. */
struct mapping {
	uint32_t pid;
	uint64_t start, length, offset;
	const char *path;
	bool is_data;
};

#define KERNEL_PID UINT32_MAX

/* A way to write what was sampled. All but add() may be NULL. */
struct format {
	void (*begin)(struct recording *recording);
	void (*add)(struct recording *recording, const struct p4pmu_record *record);
	/* Every buffer has been read once more. */
	void (*end_round)(struct recording *recording);
	void (*finish)(struct recording *recording);
	/* For visit_running(), which needs mapping(). */
	void (*thread)(struct recording *recording, uint32_t pid, uint32_t tid, const char *name);
	void (*mapping)(struct recording *recording, const struct mapping *mapping);
};

extern const struct format perf_data_format, json_lines_format, blocks_format;

/* Linux announces only what starts or is mapped from now on. This visits what is there already: the
 * kernel and the processes in scope, as far as this user may see them. */
void visit_running(struct recording *recording);

#endif
