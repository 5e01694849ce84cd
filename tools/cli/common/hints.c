/* The library's messages name no subcommand or option. This adds the ones that help. */
#include <errno.h>
#include <string.h>

#include "common/cli.h"

void append_to_error(struct p4pmu_error *why, const char *text)
{
	size_t used = strlen(why->message);

	snprintf(why->message + used, sizeof why->message - used, "%s", text);
}

/* Offer --pmu or --ht where it exists. Of the backends, only the mock can be another machine. */
static void offer_machine(struct p4pmu_error *why, const struct request *request, const char *hint)
{
	if (!takes_machine(subcommand))
		return;
	append_to_error(why, hint);
	if (subcommand->measures && request->backend != P4PMU_BACKEND_MOCK)
		append_to_error(why, ", for --backend mock");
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
		append_to_error(why, "; `p4pmu plan` shows the registers of any event");
	} else if (is(why, P4PMU_E_NAME, "choose that PMU")) {
		offer_machine(why, request, "; --pmu chooses it");
	} else if (is(why, P4PMU_E_UNSUPPORTED, "no top-down formulas") && request->replaces_host) {
		append_to_error(why, "; --pmu chooses another PMU, such as spr");
	} else if (why->code == P4PMU_E_NAME) {
		append_to_error(why, request->pmu ? "; `p4pmu list --pmu " : "; `p4pmu list");
		append_to_error(why, request->pmu ? p4pmu_pmu_name(request->pmu) : "");
		append_to_error(why, "` shows the events, masks and metrics");
		if (request->machine.pmu == p4pmu_generic() || request->replaces_host)
			offer_machine(why, request, "; --pmu chooses another PMU");
	} else if (is(why, P4PMU_E_UNSUPPORTED, "no tables to plan with") ||
		   is(why, P4PMU_E_ARGUMENT, "a PMU with tables")) {
		offer_machine(why, request, "; --pmu takes a name from `p4pmu list --pmus`");
	} else if (is(why, P4PMU_E_INVALID, "Hyper-Threading")) {
		offer_machine(why, request, "; --ht describes one");
	} else if (is(why, P4PMU_E_UNSUPPORTED, "measure whole CPUs")) {
		append_to_error(why, "; -a or -C chooses the CPUs");
	} else if (is(why, P4PMU_E_CONFLICT, "p4pmu_host_reset()")) {
		append_to_error(why, "; run `p4pmu reset`");
	} else if (host_lacks_event) {
		append_to_error(why, "; `p4pmu list` shows other events");
	}
}
