/* A signal-driven profiler, as a language runtime has one: at each overflow, the handler charges
 * the event to whatever the program says that it is doing. */
#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>

#include <p4pmu/counters.h>

enum { TIME, FAULTS, EVENTS };
enum { COMPUTE, ALLOCATE, PHASES };

/* A signal goes to the thread that is counted, so each thread would have its own of these. */
static struct p4pmu_counters *counters;
static volatile sig_atomic_t phase;
static volatile uint64_t samples[PHASES][EVENTS];

static void on_overflow(int signal)
{
	uint64_t overflows[EVENTS];
	int saved_errno = errno;

	(void)signal;
	if (p4pmu_counters_overflows(counters, overflows, EVENTS) > 0)
		for (int event = 0; event < EVENTS; event++)
			samples[phase][event] += overflows[event];
	errno = saved_errno;
}

static void compute(void)
{
	for (volatile long step = 0; step < 50000000; step++)
		continue;
}

/* Each turn takes one page fault. */
static void allocate(int turns)
{
	while (turns--) {
		char *page = mmap(NULL, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		if (page != MAP_FAILED)
			*(volatile char *)page = 1;
		munmap(page, 1);
	}
}

int main(void)
{
	struct p4pmu_counters_options options = { .size = sizeof options,
						  .overflow_signal = SIGPROF };
	struct sigaction action = { .sa_handler = on_overflow, .sa_flags = SA_RESTART };
	struct p4pmu_error why = { .size = sizeof why };

	sigaction(SIGPROF, &action, NULL);
	/* With a PMU, cycles:u:period=1000000 does as well. */
	int status = p4pmu_counters_open(
		&counters, "cpu-clock:u:period=1000000,page-faults:u:period=100", &options, &why);

	if (status == 0)
		status = p4pmu_counters_start(counters, &why);
	if (status == 0) {
		phase = COMPUTE;
		compute();
		phase = ALLOCATE;
		allocate(5000);
		status = p4pmu_counters_stop(counters, &why);
	}
	p4pmu_counters_close(counters, NULL);
	if (status < 0) {
		fprintf(stderr, "%s\n", why.message);
		return status == P4PMU_E_PERMISSION || status == P4PMU_E_UNSUPPORTED ? 77 : 1;
	}
	for (int i = 0; i < PHASES; i++)
		printf("%-8s %4" PRIu64 " ms %6" PRIu64 " faults\n",
		       i == COMPUTE ? "compute" : "allocate", samples[i][TIME],
		       samples[i][FAULTS] * 100);
	return 0;
}
