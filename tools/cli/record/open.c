/* Opening the sampler. What the user did not ask for gives way to what the host allows. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "record/tracepoints.h"

/* Why the default event is not cycles in all modes. */
struct fallback {
	const char *clock_reason; /* NULL unless cpu-clock stands in */
	bool user_only;
};

static bool has_tracepoint(const struct request *request)
{
	struct p4pmu_config config;

	for (size_t i = 0; i < request->event_count; i++)
		if (!p4pmu_event_encode(&request->events[i], &config, NULL) &&
		    config.type == PERF_TYPE_TRACEPOINT)
			return true;
	return false;
}

/* False if the flag was not set, or the user asked for it. */
static bool give_up(struct recording *recording, uint32_t flag)
{
	bool may = recording->options.flags & ~recording->asked_flags & flag;

	recording->options.flags &= may ? ~flag : UINT32_MAX;
	return may;
}

static int open_events(struct recording *recording, struct p4pmu_error *why)
{
	const struct request *request = recording->request;

	while (p4pmu_sampler_open_events(&recording->sampler, request->events, request->event_count,
					 &recording->options, why)) {
		/* Before Linux 5.12, the build IDs are read from the files. */
		if (why->code == P4PMU_E_UNSUPPORTED && !why->event_count &&
		    give_up(recording, P4PMU_SAMPLE_BUILD_IDS))
			continue;
		if (why->code != P4PMU_E_PERMISSION || !why->event_count ||
		    !give_up(recording, P4PMU_SAMPLE_RAW))
			return why->code;
	}
	return 0;
}

static int open_named_events(struct recording *recording, struct p4pmu_error *why)
{
	const bool wants_fields = has_tracepoint(recording->request);

	recording->options.flags |= wants_fields ? P4PMU_SAMPLE_RAW : 0;
	if (open_events(recording, why))
		return why->code;
	if (wants_fields && !(recording->options.flags & P4PMU_SAMPLE_RAW))
		message("warning: this user may not read the tracepoints' fields, so the samples "
			"lack them; run with CAP_PERFMON, or run sysctl "
			"kernel.perf_event_paranoid=-1 as root");
	return 0;
}

/* Choose what to try after a failure. False if nothing else would help. */
static bool fall_back(const struct recording *recording, const struct p4pmu_error *why,
		      struct fallback *fallback)
{
	if (!why->event_count)
		return false;
	if (why->code == P4PMU_E_PERMISSION && !fallback->user_only) {
		fallback->user_only = true;
		return true;
	}
	/* A clock has no branches. */
	if (fallback->clock_reason || recording->options.branch_filter)
		return false;
	if (why->code == P4PMU_E_UNSUPPORTED)
		fallback->clock_reason = why->os_error == ENOENT ? "this host cannot count"
								 : "this host cannot sample";
	else if (why->code == P4PMU_E_MISCOUNT)
		fallback->clock_reason = "Linux would miscount with these options";
	return fallback->clock_reason;
}

static void explain_fallback(const struct recording *recording, struct fallback fallback)
{
	if (fallback.clock_reason)
		message("note: cpu-clock stands in for cycles, which %s%s", fallback.clock_reason,
			recording->options.period ? "; its period is in nanoseconds" : "");
	if (fallback.user_only)
		message("note: only user mode is sampled, as this user may not sample the kernel");
}

static int open_default_event(struct recording *recording, struct p4pmu_error *why)
{
	static const char *const names[2][2] = { { "cycles", "cycles:u" },
						 { "cpu-clock", "cpu-clock:u" } };
	struct fallback fallback = { 0 };

	do {
		recording->request->event_count = 0;
		if (!add_events(recording->request,
				names[!!fallback.clock_reason][fallback.user_only], why) &&
		    !open_events(recording, why)) {
			if (!recording->quiet)
				explain_fallback(recording, fallback);
			return 0;
		}
	} while (fall_back(recording, why, &fallback));
	return why->code;
}

static void describe_events(struct recording *recording)
{
	const struct request *request = recording->request;

	recording->names = resize(NULL, request->event_count, sizeof *recording->names);
	for (size_t i = 0; i < request->event_count; i++)
		recording->names[i] = name_of(&request->events[i]);
	recording->stream_count = totals(recording).streams;
	recording->streams = zeroed(recording->stream_count, sizeof *recording->streams);
	for (size_t i = 0; i < recording->stream_count; i++) {
		recording->streams[i].size = sizeof *recording->streams;
		p4pmu_sampler_stream(recording->sampler, i, &recording->streams[i]);
	}
	recording->tracepoints = find_tracepoints(recording);
}

int open_sampler(struct recording *recording, struct p4pmu_error *why)
{
	const struct p4pmu_perf_options perf = { .size = sizeof perf,
						 .filters = recording->request->filters };

	recording->asked_flags = recording->options.flags;
	/* Asked for on whole CPUs, they make some kernels mislabel the mappings of every other
	 * profiler. They are then read from the files. */
	if (recording->format == &perf_data_format && !recording->without_build_ids &&
	    recording->scope.kind != P4PMU_SCOPE_CPUS)
		recording->options.flags |= P4PMU_SAMPLE_BUILD_IDS;
	recording->options.perf = &perf;
	int status = recording->request->inputs.count ? open_named_events(recording, why)
						      : open_default_event(recording, why);

	recording->options.perf = NULL;
	if (!status)
		describe_events(recording);
	return status;
}

void close_sampler(struct recording *recording)
{
	p4pmu_sampler_close(recording->sampler);
	free_tracepoints(recording->tracepoints, recording->request->event_count);
	free(recording->streams);
	free(recording->names);
}

struct p4pmu_sampler_info totals(const struct recording *recording)
{
	struct p4pmu_sampler_info info = { .size = sizeof info };

	p4pmu_sampler_describe(recording->sampler, &info);
	return info;
}

struct perf_event_attr attr_of(const struct p4pmu_stream *stream)
{
	struct perf_event_attr attr = { 0 };

	memcpy(&attr, stream->attr,
	       stream->attr_size < sizeof attr ? stream->attr_size : sizeof attr);
	attr.size = sizeof attr;
	return attr;
}

uint64_t parts_of_samples(const struct recording *recording)
{
	uint64_t parts = 0;

	for (size_t i = 0; i < recording->stream_count; i++)
		parts |= attr_of(&recording->streams[i]).sample_type;
	return parts;
}
