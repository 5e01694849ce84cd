/* The library's messages name no subcommand or option. This adds the ones that help. */
#include <errno.h>
#include <string.h>

#include "common/cli.h"

static void append(struct p4pmu_error *why, const char *text)
{
	size_t used = strlen(why->message);

	snprintf(why->message + used, sizeof why->message - used, "%s", text);
}

/* Offer --pmu or --ht where it exists. Of the backends, only the mock can be another machine. */
static void offer_machine(struct p4pmu_error *why, const struct request *request, const char *hint)
{
	if (!takes_machine(subcommand))
		return;
	append(why, hint);
	if (subcommand->measures && request->backend != P4PMU_BACKEND_MOCK)
		append(why, ", for --backend mock");
}

/* One code stands for several faults. Words of the message tell those apart. */
static bool is(const struct p4pmu_error *why, int code, const char *words)
{
	return why->code == code && strstr(why->message, words);
}

void add_hint(struct p4pmu_error *why, const struct request *request)
{
	bool host_lacks_event =
		why->code == P4PMU_E_UNSUPPORTED && why->event_count &&
		(why->os_error == ENOENT || why->os_error == ENODEV || why->os_error == ENXIO);

	if (is(why, P4PMU_E_NAME, "has no register")) {
		append(why, "; `p4pmu plan` shows the registers of any event");
	} else if (is(why, P4PMU_E_NAME, "choose that PMU")) {
		offer_machine(why, request, "; --pmu chooses it");
	} else if (why->code == P4PMU_E_NAME) {
		append(why, request->pmu ? "; `p4pmu list --pmu " : "; `p4pmu list");
		append(why, request->pmu ? p4pmu_pmu_name(request->pmu) : "");
		append(why, "` shows the events, masks and metrics");
		if (request->machine.pmu == p4pmu_generic())
			offer_machine(why, request, "; --pmu chooses another PMU");
	} else if (is(why, P4PMU_E_UNSUPPORTED, "no tables to plan with") ||
		   is(why, P4PMU_E_ARGUMENT, "a PMU with tables")) {
		offer_machine(why, request, "; --pmu takes a name from `p4pmu list --pmus`");
	} else if (is(why, P4PMU_E_INVALID, "Hyper-Threading")) {
		offer_machine(why, request, "; --ht describes one");
	} else if (is(why, P4PMU_E_UNSUPPORTED, "measure whole CPUs")) {
		append(why, "; -a or -C chooses the CPUs");
	} else if (is(why, P4PMU_E_CONFLICT, "p4pmu_host_reset()")) {
		append(why, "; run `p4pmu reset`");
	} else if (host_lacks_event) {
		append(why, "; `p4pmu list` shows other events");
	}
}
