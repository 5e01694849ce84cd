/* From an event to a perf_event_attr. */
#include <p4pmu/branch.h>

#include "core/base/error.h"
#include "core/base/perf_attr.h"
#include "core/event/event.h"

/* All of Linux 6.3's attr, of which a caller may have less or more. */
struct whole_attr {
	struct perf_attr start;
	uint64_t sample_regs_user;
	uint32_t sample_stack_user, clockid;
	uint64_t sample_regs_intr;
	uint32_t aux_watermark;
	uint16_t sample_max_stack, reserved;
	uint32_t aux_sample_size, aux_action;
	uint64_t sig_data, config3;
};

_Static_assert(offsetof(struct whole_attr, config3) == ATTR_CONFIG3_OFFSET, "Linux's layout");

/* In sample_type. */
enum {
	WITH_TIME = 1 << 2,
	WITH_READ = 1 << 4,
	WITH_CALLCHAIN = 1 << 5,
	WITH_BRANCHES = 1 << 11,
	WITH_REGISTERS = 1 << 12,
	WITH_STACK = 1 << 13,
	WITH_AUX = 1 << 20,
};

static void put_bits(uint64_t *word, uint64_t bits, bool set, bool clear)
{
	*word = (*word & ~(clear ? bits : 0)) | (set ? bits : 0);
}

static void put_call_graph(struct whole_attr *attr, const struct settings *settings)
{
	enum { NO_FLAGS = 1 << 14, NO_CYCLES = 1 << 15 };
	bool unwinds = settings->call_graph == GRAPH_DWARF;

	put_bits(&attr->start.sample_type, WITH_CALLCHAIN, settings->call_graph != GRAPH_NONE,
		 true);
	put_bits(&attr->start.sample_type, WITH_REGISTERS | WITH_STACK, unwinds, false);
	put_bits(&attr->start.flags, ATTR_EXCLUDE_CALLCHAIN_USER, unwinds, true);
	if (unwinds) {
		attr->sample_regs_user |= GENERAL_REGISTERS;
		attr->sample_stack_user =
			attr->sample_stack_user ? attr->sample_stack_user : DEFAULT_STACK_SIZE;
	}
	if (settings->call_graph == GRAPH_LBR) {
		attr->start.sample_type |= WITH_BRANCHES;
		attr->start.branch_sample_type = P4PMU_BRANCH_USER | P4PMU_BRANCH_CALL_STACK |
						 P4PMU_BRANCH_HW_INDEX | NO_FLAGS | NO_CYCLES;
	}
}

static void COLD put_settings(struct whole_attr *attr, const struct settings *settings)
{
	uint64_t *flags = &attr->start.flags, *sample = &attr->start.sample_type;
	uint32_t set = settings->flags;

	put_bits(flags, ATTR_PINNED, set & SET_PINNED, false);
	put_bits(flags, ATTR_AUX_OUTPUT, set & SET_AUX_OUTPUT, false);
	put_bits(flags, ATTR_EXCLUDE_GUEST, set & SET_NO_GUEST, set & SET_GUEST);
	put_bits(flags, ATTR_EXCLUDE_HOST, set & SET_NO_HOST, set & SET_HOST);
	put_bits(flags, ATTR_INHERIT, set & SET_INHERIT, set & SET_NO_INHERIT);
	put_bits(flags, ATTR_WRITE_BACKWARD, set & SET_OVERWRITE, set & SET_NO_OVERWRITE);
	put_bits(flags, ATTR_FREQ, settings->frequency, false);
	put_bits(sample, WITH_READ, set & SET_SAMPLE_READ, false);
	put_bits(sample, WITH_TIME, set & SET_TIME, set & SET_NO_TIME);
	put_bits(sample, WITH_AUX, settings->aux_sample_size, false);
	put_bits(sample, WITH_BRANCHES, settings->branch_type, set & SET_NO_BRANCHES);
	if (settings->branch_type || set & SET_NO_BRANCHES)
		attr->start.branch_sample_type = settings->branch_type;
	if (settings->frequency)
		attr->start.sample_period = settings->frequency;
	if (settings->max_stack)
		attr->sample_max_stack = settings->max_stack;
	if (settings->stack_size)
		attr->sample_stack_user = settings->stack_size;
	if (settings->aux_sample_size)
		attr->aux_sample_size = settings->aux_sample_size;
	if (settings->call_graph)
		put_call_graph(attr, settings);
}

static ALWAYS_INLINE void put_event(struct perf_attr *attr, const struct event *event,
				    const struct p4pmu_config *config)
{
	attr->type = config->type;
	attr->config = config->config;
	attr->config1 = config->config1;
	attr->config2 = config->config2;
	attr->bp_type = event->type == TYPE_BREAKPOINT ? event->row : 0;
	put_bits(&attr->flags, ATTR_EXCLUDE_USER, config->flags & P4PMU_EXCLUDE_USER, true);
	put_bits(&attr->flags, ATTR_EXCLUDE_KERNEL, config->flags & P4PMU_EXCLUDE_KERNEL, true);
	put_bits(&attr->flags, ATTR_EXCLUDE_HV, config->flags & P4PMU_EXCLUDE_HV, true);
	put_bits(&attr->flags, ATTR_EXCLUDE_IDLE, event->flags & EVENT_NOT_IDLE, false);
	put_bits(&attr->flags, ATTR_EXCLUSIVE, event->flags & EVENT_EXCLUSIVE, false);
	if (config->precise)
		attr->flags = field_set(attr->flags, ATTR_PRECISE_IP, config->precise);
	if (event->period) {
		attr->sample_period = event->period;
		attr->flags &= ~ATTR_FREQ;
	}
}

/* Whether all is zero from byte `size` on. */
static bool fits(const struct whole_attr *attr, size_t size)
{
	while (size < sizeof *attr && !((const char *)attr)[size])
		size++;
	return size >= sizeof *attr;
}

/* The long way, for an event that reaches past the start of an attr, or an attr that is in use. */
static int COLD fill_whole_attr(const struct host_event *host, const struct p4pmu_config *config,
				void *attr, size_t size, bool keep, struct p4pmu_error *why)
{
	const struct settings settings = p4pmu_settings_of(host);
	struct whole_attr ours = { 0 };
	size_t shared = MIN(size, sizeof ours);

	if (keep)
		memcpy(&ours, attr, shared);
	ours.start.size = (uint32_t)size;
	ours.config3 = host_event_has(&host->event, HOST_CONFIG3) ? host->config3 : 0;
	put_event(&ours.start, &host->event, config);
	put_settings(&ours, &settings);
	ours.start.branch_sample_type |= config->branch_filter;
	if (!fits(&ours, size))
		return FAIL(why, P4PMU_E_SPACE,
			    "this event needs %s, which a perf_event_attr of %zu bytes lacks; "
			    "build with the headers of Linux 6.3 or later",
			    ours.config3 ? "config3" : "a field for samples", size);
	if (!keep)
		memset((char *)attr + shared, 0, size - shared);
	memcpy(attr, &ours, shared);
	return 0;
}

static int fill_attr(const struct p4pmu_event *event, void *attr, size_t size, bool keep,
		     struct p4pmu_error *why)
{
	enum { LEAST = sizeof(struct perf_attr), MOST = 4096 };
	const struct host_event *host = (const struct host_event *)event;
	struct p4pmu_config config;

	if (!attr || size < LEAST || size > MOST)
		return FAIL(why, P4PMU_E_SPACE,
			    "a perf_event_attr has %d to %d bytes; pass its address and its sizeof",
			    LEAST, MOST);
	if (!event || !host->event.pmu)
		return FAIL(why, P4PMU_E_ARGUMENT, "give an event that was parsed");
	int status = p4pmu_encode(&host->event, &config, why);

	if (status)
		return status;
	if (keep || host->has_settings || host_event_has(&host->event, HOST_CONFIG3))
		return fill_whole_attr(host, &config, attr, size, keep, why);
	struct perf_attr start = { .size = (uint32_t)size,
				   .branch_sample_type = config.branch_filter };

	put_event(&start, &host->event, &config);
	memcpy(attr, &start, sizeof start);
	memset((char *)attr + sizeof start, 0, size - sizeof start);
	return 0;
}

int p4pmu_event_to_attr(const struct p4pmu_event *event, void *attr, size_t size,
			struct p4pmu_error *why)
{
	return fill_attr(event, attr, size, false, why);
}

int p4pmu_event_update_attr(const struct p4pmu_event *event, void *attr, size_t size,
			    struct p4pmu_error *why)
{
	return fill_attr(event, attr, size, true, why);
}
