/* The most stack that each call of a kernel takes, over random NetBurst events, some of them
 * misspelled and some with a register access that fails. tools/bench builds this with the two files
 * of tools/amalgamate. Each call runs on a painted stack, and the simulator on another. */
#include <stdbool.h>
#include <string.h>
#include <ucontext.h>

#include "p4pmu.h"
#include "timing.h"

enum { SETS = 4000, MOST_EVENTS = 18, PAINT = 0xa5 };
enum call {
	NOTHING,
	PARSE,
	OPEN,
	START,
	READ,
	INTERRUPT,
	BRANCHES,
	STOP,
	RESET,
	SELECT,
	SUSPEND,
	RESUME,
	CLOSE,
	CALLS
};

static const char *const call_names[CALLS] = { "",	    "parse_list", "open", "start", "read",
					       "interrupt", "branches",	  "stop", "reset", "select",
					       "suspend",   "resume",	  "close" };

static unsigned char painted[32768];
static ucontext_t outside, inside;
static size_t deepest[CALLS];

/* What crosses between the two stacks. */
static struct {
	enum call call;
	int status;
	enum { RETURNED, READS, WRITES } need;
	uint32_t address;
	uint64_t value;
} mail;

static struct p4pmu_sim *sim;
static struct p4pmu_port simulated;
static struct p4pmu_machine machine = { .size = sizeof machine, .flags = P4PMU_MACHINE_HT };
static struct p4pmu_plan_options plan = { .size = sizeof plan, .branch_filter = P4PMU_BRANCH_ANY };
static char text[MOST_EVENTS * 128];
static size_t count;

static int port_read(void *context, uint32_t address, uint64_t *value)
{
	(void)context;
	mail.need = READS;
	mail.address = address;
	swapcontext(&inside, &outside);
	*value = mail.value;
	return mail.status;
}

static int port_write(void *context, uint32_t address, uint64_t value)
{
	(void)context;
	mail.need = WRITES;
	mail.address = address;
	mail.value = value;
	swapcontext(&inside, &outside);
	return mail.status;
}

static uint64_t port_clock(void *context)
{
	static uint64_t ns;

	(void)context;
	return ns += 1000;
}

static int make_call(enum call call)
{
	static const struct p4pmu_port port = {
		.size = sizeof port, .read = port_read, .write = port_write, .clock = port_clock
	};
	static const struct p4pmu_driver_options options = { .size = sizeof options,
							     .flags = P4PMU_DRIVER_INTERRUPTS |
								      P4PMU_DRIVER_VERIFY,
							     .plan = &plan };
	static uint64_t memory[P4PMU_DRIVER_SIZE_MAX(MOST_EVENTS) / sizeof(uint64_t)];
	static struct p4pmu_error why = { .size = sizeof why };
	static struct p4pmu_event events[MOST_EVENTS];
	static struct p4pmu_count counts[MOST_EVENTS];
	static struct p4pmu_branch branches[P4PMU_MAX_BRANCHES];
	static uint32_t overflowed[P4PMU_MAX_OVERFLOWS];
	static struct p4pmu_driver *driver;

	switch (call) {
	case PARSE:
		return p4pmu_event_parse_list(&machine, text, events, count, &why);
	case OPEN:
		return p4pmu_driver_open(&driver, memory, sizeof memory, &machine, &port, events,
					 count, &options, &why);
	case START:
		return p4pmu_driver_start(driver, &why);
	case READ:
		return p4pmu_driver_read(driver, counts, count, &why);
	case INTERRUPT:
		return p4pmu_driver_interrupt(driver, overflowed, &why);
	case BRANCHES:
		return p4pmu_driver_branches(driver, branches, LENGTH(branches), &why);
	case STOP:
		return p4pmu_driver_stop(driver, &why);
	case RESET:
		return p4pmu_driver_reset(driver, &why);
	case SELECT:
		return p4pmu_driver_select(driver, 1, &why);
	case SUSPEND:
		return p4pmu_driver_suspend(driver, &why);
	case RESUME:
		return p4pmu_driver_resume(driver, &why);
	case CLOSE:
		return p4pmu_driver_close(driver, &why);
	default:
		return 0;
	}
}

static void enter_painted_stack(void)
{
	mail.status = make_call(mail.call);
	mail.need = RETURNED;
}

static int measure(enum call call)
{
	size_t untouched = 0;

	memset(painted, PAINT, sizeof painted);
	getcontext(&inside);
	inside.uc_stack = (stack_t){ .ss_sp = painted, .ss_size = sizeof painted };
	inside.uc_link = &outside;
	makecontext(&inside, enter_painted_stack, 0);
	mail.call = call;
	for (swapcontext(&outside, &inside); mail.need != RETURNED; swapcontext(&outside, &inside))
		mail.status =
			mail.need == READS
				? simulated.read(simulated.context, mail.address, &mail.value)
				: simulated.write(simulated.context, mail.address, mail.value);
	while (painted[untouched] == PAINT)
		untouched++;
	if (sizeof painted - untouched > deepest[call])
		deepest[call] = sizeof painted - untouched;
	return mail.status;
}

/* Repeats of a few events reach all 18 counters, and so the solver's full depth. */
static void draw_text(void)
{
	static const char *const deep[] = { "ITLB_reference:HIT", "TC_misc", "x87_FP_uop",
					    "resource_stall" };
	struct p4pmu_entry entry = { .size = sizeof entry };
	bool is_deep = !random_below(4);
	char *end = text;

	count = is_deep ? MOST_EVENTS : 1 + random_below(MOST_EVENTS);
	for (size_t i = 0; i < count; i++) {
		struct p4pmu_event event;

		while (p4pmu_pmu_entry(machine.pmu, random_below(400), &entry) < 1 ||
		       p4pmu_event_parse(&machine, entry.name, &event, NULL))
			continue;
		end += sprintf(end, "%s%s:period=1000%s", i ? "," : "",
			       is_deep && random_below(9) ? deep[i < 16 ? i / 4 : 3] : entry.name,
			       random_below(200) ? "" : ":typo");
	}
}

int main(int argc, char **argv)
{
	static uint64_t memory[P4PMU_SIM_SIZE_MAX / sizeof(uint64_t)];
	struct p4pmu_netburst_sim_options chip = { .size = sizeof chip, .model = 4, .threads = 2 };

	if (argc != 2)
		give_up("usage: bench-stack SUFFIX");
	machine.pmu = p4pmu_netburst(4);
	simulated.size = sizeof simulated;
	for (int set = 0; set < SETS; set++) {
		if (p4pmu_netburst_sim_init(&sim, memory, sizeof memory, &chip, NULL) ||
		    p4pmu_sim_port(sim, 0, &simulated))
			give_up("cannot make a simulator");
		draw_text();
		plan.flags = P4PMU_PLAN_ALLOW_COUNTER1 | (set % 2 ? P4PMU_PLAN_SPLIT : 0);
		if (set % 3)
			p4pmu_sim_fail_access(sim, 1 + random_below(600));
		if (measure(PARSE) < 0 || measure(OPEN))
			continue;
		for (enum call call = START; call < CALLS; call++) {
			p4pmu_sim_play(sim, 5000);
			measure(call);
		}
	}
	measure(NOTHING);
	for (enum call call = PARSE; call < CALLS; call++)
		printf("stack_%s_%s %zu\n", call_names[call], argv[1],
		       deepest[call] - deepest[NOTHING]);
	return 0;
}
