/* What the parts of `p4pmu record` share. */
#ifndef P4PMU_CLI_RECORD_H
#define P4PMU_CLI_RECORD_H

#include <linux/perf_event.h>

#include <p4pmu/sampler.h>

#include "common/cli.h"
#include "common/output.h"
#include "common/process.h"

struct recording {
	struct request *request;
	const struct format *format;
	struct p4pmu_sampler *sampler;
	struct p4pmu_sampler_options options;
	uint32_t asked_flags; /* those of the options that are no default */
	bool quiet, without_build_ids;
	struct p4pmu_scope scope;
	struct output output;
	struct event_name *names;	/* of the events */
	struct tracepoint *tracepoints; /* likewise */
	struct p4pmu_stream *streams;	/* as they were opened */
	size_t stream_count, top_blocks;
	void *state; /* the format's own */
};

/* What perf has in the mappings of the kernel. */
#define KERNEL_PID UINT32_MAX
#define KERNEL_NAME "[kernel.kallsyms]"

/* A way to write what was sampled. All but add() may be NULL. */
struct format {
	void (*begin)(struct recording *recording);
	void (*add)(struct recording *recording, const struct p4pmu_record *record);
	/* Every buffer has been read once more. */
	void (*end_round)(struct recording *recording);
	void (*finish)(struct recording *recording);
	/* For visit_running(), which needs mapping(). */
	void (*thread)(struct recording *recording, uint32_t pid, uint32_t tid, const char *name);
	void (*mapping)(struct recording *recording, const struct p4pmu_mapping *mapping);
};

extern const struct format perf_data_format, json_lines_format, blocks_format;

/* Exits on bad usage. */
void read_record_options(struct recording *recording);

/* Open the request's events, or else the default one, and describe them in the recording. Returns 0
 * or an error's code. */
int open_sampler(struct recording *recording, struct p4pmu_error *why);
void close_sampler(struct recording *recording);

struct p4pmu_sampler_info totals(const struct recording *recording);
struct perf_event_attr attr_of(const struct p4pmu_stream *stream);
/* The PERF_SAMPLE_ bits that any event has, from the options or from its own terms. */
uint64_t parts_of_samples(const struct recording *recording);

/* Record as the command line says. Returns the status to exit with. */
int run_record(struct request *request);

/* Linux announces only what starts or is mapped from now on. This visits what is there already: the
 * kernel and the processes in scope, as far as this user may see them. */
void visit_running(struct recording *recording);

#endif
