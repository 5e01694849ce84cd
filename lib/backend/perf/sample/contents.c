/* What a sampler asks Linux to put in its records. An event's own terms are in its attr already,
 * and come before the options. */
#include "backend/perf/sample/sampler.h"
#include "core/base/error.h"
#include "core/base/perf_attr.h"

static uint64_t parts_of_flags(const struct p4pmu_sampler *sampler)
{
	const uint32_t flags = sampler->options.flags;
	const uint64_t weight = sampler->splits_weights ? PART_WEIGHTS : PART_WEIGHT;

	return (flags & P4PMU_SAMPLE_ADDRESS ? PART_ADDRESS | PART_DATA_SOURCE : 0) |
	       (flags & P4PMU_SAMPLE_RAW ? PART_RAW : 0) |
	       (flags & P4PMU_SAMPLE_REGISTERS ? PART_REGISTERS : 0) |
	       (flags & P4PMU_SAMPLE_WEIGHT ? weight : 0) |
	       (flags & P4PMU_SAMPLE_DATA_SOURCE ? PART_DATA_SOURCE : 0);
}

static void set_call_graph(const struct p4pmu_sampler_options *options, struct perf_member *member)
{
	struct perf_event_attr *attr = &member->attr;

	if (settings_of(&member->event).call_graph == GRAPH_UNSAID)
		attr->sample_type |= (options->flags & P4PMU_SAMPLE_CHAIN ? PART_CHAIN : 0) |
				     (options->flags & P4PMU_SAMPLE_STACK ? PART_STACK : 0);
	if (attr->sample_type & PART_CHAIN) {
		attr->exclude_callchain_kernel = attr->exclude_kernel;
		/* Whoever unwinds the stack would get the user's frames twice. */
		attr->exclude_callchain_user |= !!(attr->sample_type & PART_STACK);
	}
	if (!(attr->sample_type & PART_STACK))
		return;
	attr->sample_type |= PART_REGISTERS;
	if (!attr->sample_stack_user)
		attr->sample_stack_user = (uint32_t)options->stack_size;
	if (!attr->sample_stack_user)
		attr->sample_stack_user = DEFAULT_STACK_SIZE;
	attr->sample_stack_user = (attr->sample_stack_user + 7) / 8 * 8;
}

int p4pmu_sampler_set_contents(const struct p4pmu_sampler *sampler, struct perf_member *member,
			       struct p4pmu_error *why)
{
	const struct p4pmu_sampler_options *options = &sampler->options;
	const struct settings own = settings_of(&member->event);
	struct perf_event_attr *attr = &member->attr;

	if (own.flags & SET_NO_TIME)
		return FAIL(why, P4PMU_E_UNSUPPORTED,
			    "a sampler's records always have a time; drop no-time");
	if (own.flags & (SET_OVERWRITE | SET_AUX_OUTPUT) || own.aux_sample_size)
		return FAIL(why, P4PMU_E_UNSUPPORTED,
			    "a sampler overwrites nothing and has no AUX buffer; drop overwrite, "
			    "aux-output and aux-sample-size, or open the event's attr yourself");
	attr->sample_type |= parts_of_flags(sampler);
	set_call_graph(options, member);
	if (!(attr->sample_type & PART_REGISTERS))
		return 0;
	if (options->registers)
		attr->sample_regs_user = options->registers;
	else if (!attr->sample_regs_user)
		attr->sample_regs_user = GENERAL_REGISTERS;
	if (!attr->sample_regs_user)
		return FAIL(why, P4PMU_E_UNSUPPORTED,
			    "this processor's registers are not known here; give their mask");
	return 0;
}

uint32_t p4pmu_sampler_largest_stack(const struct p4pmu_sampler *sampler)
{
	uint32_t largest = 0;

	FOR_EACH_MEMBER(&sampler->perf, group, member)
		if (member->attr.sample_type & PART_STACK)
			largest = MAX(largest, member->attr.sample_stack_user);
	return largest;
}

int p4pmu_sampler_check_contents(const struct p4pmu_sampler *sampler, struct p4pmu_error *why)
{
	const struct p4pmu_sampler_options *options = &sampler->options;
	uint64_t parts = options->flags & P4PMU_SAMPLE_STACK ? PART_STACK | PART_REGISTERS : 0;

	FOR_EACH_MEMBER(&sampler->perf, group, member)
		parts |= member->attr.sample_type;
	if (options->stack_size && !(parts & PART_STACK))
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "stack_size is set, but no sample has a stack; add P4PMU_SAMPLE_STACK");
	if (options->registers && !(parts & PART_REGISTERS))
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "registers is set, but no sample has any; add P4PMU_SAMPLE_REGISTERS");
	return 0;
}

void p4pmu_sampler_set_side_band(const struct p4pmu_sampler *sampler, struct perf_event_attr *attr)
{
	const uint32_t flags = sampler->options.flags;

	attr->context_switch = !!(flags & P4PMU_SAMPLE_SWITCHES);
	if (!(flags & (P4PMU_SAMPLE_MAPPINGS | P4PMU_SAMPLE_BUILD_IDS)))
		return;
	attr->mmap = attr->mmap2 = attr->comm = attr->comm_exec = attr->task = 1;
	/* An unwinder finds its tables in mappings that are not executable. */
	attr->mmap_data = flags & P4PMU_SAMPLE_ADDRESS || p4pmu_sampler_largest_stack(sampler);
	attr->build_id = !!(flags & P4PMU_SAMPLE_BUILD_IDS);
}
