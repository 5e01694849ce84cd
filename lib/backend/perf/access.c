/* The caller's own access to the perf events: a hook on their attrs, filters, and descriptors. */
#include "backend/perf/perf.h"
#include "core/base/error.h"

static bool keeps_our_fields(const struct perf_event_attr *ours, const struct perf_event_attr *now)
{
	return now->size == ours->size && now->sample_type == ours->sample_type &&
	       now->read_format == ours->read_format && now->disabled == ours->disabled &&
	       now->inherit == ours->inherit && now->inherit_thread == ours->inherit_thread &&
	       now->enable_on_exec == ours->enable_on_exec;
}

int p4pmu_perf_amend(const struct perf *perf, struct p4pmu_error *why)
{
	for (size_t m = 0; perf->options.amend && m < perf->member_count; m++) {
		struct perf_member *member = &perf->members[m];
		const struct perf_event_attr ours = member->attr;

		if (member->index == NO_EVENT || member->is_guard || member->is_padding)
			continue;
		perf->options.amend(perf->options.context, member->index, &member->attr);
		if (!keeps_our_fields(&ours, &member->attr))
			return p4pmu_perf_blame(
				member,
				FAIL(why, P4PMU_E_ARGUMENT,
				     "the hook changed a field that the library depends on; leave "
				     "those that <p4pmu/perf.h> lists"),
				why);
	}
	return 0;
}

static int refuse_filter(const struct perf_member *member, const char *filter, int error,
			 struct p4pmu_error *why)
{
	if (error == ENOMEM)
		return p4pmu_fail_memory(why);
	p4pmu_error_set(why, P4PMU_E_INVALID, "Linux refuses the filter '%.*s'; %s", 200, filter,
			member->attr.type == PERF_TYPE_TRACEPOINT
				? "compare fields from the tracepoint's `format` file in tracefs, "
				  "as in fd == 1"
				: "give filters only to tracepoints, and to tracing PMUs");
	p4pmu_error_errno(why, error);
	return p4pmu_perf_blame(member, P4PMU_E_INVALID, why);
}

int p4pmu_perf_set_filters(const struct perf *perf, struct p4pmu_error *why)
{
	for (size_t d = 0; perf->options.filters && d < descriptor_count(perf); d++) {
		const struct perf_member *member = &perf->members[d % perf->member_count];
		int fd = perf->descriptors[d].fd;

		if (fd < 0 || !member_is_asked_for(member) || !perf->options.filters[member->index])
			continue;
		const char *filter = perf->options.filters[member->index];
		int error = -perf->os->ioctl(perf->os, fd, PERF_EVENT_IOC_SET_FILTER,
					     (unsigned long)filter);

		if (error)
			return refuse_filter(member, filter, error, why);
	}
	return 0;
}

int p4pmu_perf_descriptor(const struct perf *perf, size_t index,
			  struct p4pmu_descriptor *descriptor)
{
	for (size_t d = 0; d < descriptor_count(perf); d++) {
		if (perf->descriptors[d].fd < 0 || index--)
			continue;
		const struct perf_member *member = &perf->members[d % perf->member_count];
		const struct target *target = &perf->targets[d / perf->member_count];
		const struct p4pmu_descriptor ours = {
			.flags = (perf->descriptors[d].group_size ? P4PMU_DESCRIPTOR_LEADS : 0) |
				 (member_is_asked_for(member) ? 0 : P4PMU_DESCRIPTOR_HELPER),
			.fd = perf->descriptors[d].fd,
			.event = member->index,
			.cpu = target->cpu,
			.tid = MAX(target->pid, -1),
		};

		return p4pmu_copy_out(descriptor, &ours, sizeof ours) ? P4PMU_E_ARGUMENT : 1;
	}
	return 0;
}
