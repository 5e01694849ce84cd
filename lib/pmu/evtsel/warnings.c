/* What is odd about a valid event. */
#include "pmu/evtsel/evtsel.h"

static void warn_of_unlisted(const struct event *event, struct text *text)
{
	const struct layout *layout = layout_of(event->pmu);
	unsigned code = (unsigned)(event->config & layout->event & BITS(15, 0)) |
			(unsigned)((event->config & layout->event) >> 32 << 8);

	p4pmu_print(text, "%s lists no event %#x", layout->vendor_name, code);
	if (layout->umask)
		p4pmu_print(text, " with umask %#x",
			    (unsigned)field_get(event->config, EVTSEL_UMASK));
	if (extra_of(event->pmu, event->config) && is_advisory(event->pmu))
		p4pmu_put(text, " and this value");
	p4pmu_print(text, " for %s\n", event->pmu->name);
}

static void warn_of_row(const struct event *event, struct text *text)
{
	const struct traits *traits = traits_of(event);
	const char *vendor = layout_of(event->pmu)->vendor_name;

	if (!event->row || traits->unconfirmed)
		warn_of_unlisted(event, text);
	else if (event->precise && !traits->precise && core_of(event->pmu)->extras &&
		 !(event->generic && is_advisory(event->pmu)) &&
		 !(traits->unlisted && is_advisory(event->pmu)))
		p4pmu_print(text, "Intel does not list it as precise, so :p may not be exact\n");
	if (!event->precise && traits->pebs_only)
		p4pmu_print(text, "Intel defines it only with PEBS; sample it with :p\n");
	if (traits->alone)
		p4pmu_print(text, "Intel advises using it with no other event beside it\n");
	/* One of perf's names is not the vendor's, and its user has no other to choose. */
	if (traits->deprecated && !event->generic)
		p4pmu_print(text, "this name is deprecated, and %s's list may drop it\n", vendor);
	if (traits->errata && !event->generic)
		p4pmu_print(text, "it may miscount; see %s's errata %s\n", vendor,
			    catalogue_of(event)->words + traits->errata);
}

static void warn_of_bits(const struct event *event, struct text *text)
{
	const struct layout *layout = layout_of(event->pmu);
	uint64_t ignored = (event->extra & EXTRA_DROPPED) | (event->config & layout->controls);
	uint64_t unknown = event->config & ~(config_bits(event->pmu) | layout->controls);

	if (ignored)
		p4pmu_print(
			text,
			"config bits %#x are ignored, as in Linux; :u and :k choose the levels\n",
			(unsigned)ignored);
	if (unknown)
		p4pmu_print(text, "%s has no config bits %#llx, and Linux may drop them\n",
			    event->pmu->name, (unsigned long long)unknown);
	if (event->subtype & WARN_WORD_DROPPED)
		p4pmu_print(text,
			    "it has no register for its config1 or config2, which is ignored\n");
	if (event->subtype & WARN_RESERVED_DROPPED)
		p4pmu_print(text, "Linux's offcore value for it has reserved bits; what it counts "
				  "without them is unconfirmed\n");
	if (event->config & EVTSEL_INV & layout->filters && !(event->config & EVTSEL_CMASK))
		p4pmu_print(text, "inv inverts the cmask comparison, and there is no cmask\n");
}

static void warn_of_counters(const struct p4pmu_machine *machine, const struct event *event,
			     struct text *text)
{
	const struct event plain = { .pmu = event->pmu, .config = event->config & EVTSEL_CODE };
	uint64_t limit = p4pmu_evtsel_vendor_limit(machine, event);

	if (event->config & EVTSEL_ANY && !is_advisory(event->pmu) &&
	    !(p4pmu_evtsel_counters(machine, &plain) & FIXED_COUNTERS))
		p4pmu_print(text,
			    "any-thread counting is confirmed only for cycles, reference cycles "
			    "and instructions\n");
	if (limit && !p4pmu_evtsel_kept_limit(machine, event)) {
		p4pmu_print(text, "Intel lists it only for counter%s %u",
			    bit_count(limit) > 1 ? "s" : "", lowest_bit(limit));
		if (bit_count(limit) > 1)
			p4pmu_print(text, " to %u", lowest_bit(limit) + bit_count(limit) - 1);
		p4pmu_put(text, ", but Linux may give it another\n");
	}
	if (machine->flags & P4PMU_MACHINE_HT && p4pmu_evtsel_leaks(event) && !event->generic)
		p4pmu_put(text,
			  "by an erratum it leaks into the sibling thread's counter, so Linux "
			  "halves the general counters while it counts\n");
}

void p4pmu_evtsel_warn(const struct p4pmu_machine *machine, const struct event *event,
		       struct text *text)
{
	/* The machine may be another kind of core than the event's. */
	struct p4pmu_machine own = { .pmu = event->pmu, .flags = machine->flags };
	const char *fault;

	machine = machine->pmu == event->pmu ? machine : &own;
	if (is_advisory(event->pmu) && (fault = p4pmu_evtsel_fault(machine, event)))
		p4pmu_print(text, "%s\n", fault);
	if (event->period && event->period < core_of(event->pmu)->min_period)
		p4pmu_print(text, "Linux takes no period below %u here\n",
			    core_of(event->pmu)->min_period);
	warn_of_row(event, text);
	warn_of_bits(event, text);
	warn_of_counters(machine, event, text);
	if (offcore_of(event))
		p4pmu_evtsel_offcore_warn(event, text);
}
