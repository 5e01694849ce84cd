/* From a cold process to the first perf_event_attr for the host, against libpfm4. Each sample is a
 * new process, which loads one of the libraries, has it find the host's PMU and encodes an event.
 */
#include <dlfcn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <perfmon/pfmlib_perf_event.h>

#include <p4pmu/p4pmu.h>

#include "timing.h"

enum { ROUNDS = 301 };
enum stage { LOADING, FIRST_ATTR, BOTH, STAGES };

/* Every host has it, even one for which a library has no tables. */
#define EVENT "instructions:u"

#define CALL(library, function) (__extension__(__typeof__(function) *) find(library, #function))

static void *find(void *library, const char *name)
{
	void *function = dlsym(library, name);

	if (!function)
		give_up(dlerror());
	return function;
}

static int first_attr_ours(void *library)
{
	struct p4pmu_machine machine = { .size = sizeof machine };
	struct perf_event_attr attr;
	struct p4pmu_event event;

	return CALL(library, p4pmu_host_machine)(&machine, NULL) ||
	       CALL(library, p4pmu_event_parse)(&machine, EVENT, &event, NULL) ||
	       CALL(library, p4pmu_event_to_attr)(&event, &attr, sizeof attr, NULL);
}

static int first_attr_theirs(void *library)
{
	struct perf_event_attr attr = { 0 };
	pfm_perf_encode_arg_t argument = { .attr = &attr, .size = sizeof argument };

	return CALL(library, pfm_initialize)() ||
	       CALL(library, pfm_get_os_event_encoding)(EVENT, PFM_PLM0 | PFM_PLM3,
							PFM_OS_PERF_EVENT, &argument);
}

static void start_library(const char *path, int (*first_attr)(void *library), double times[STAGES])
{
	double start = now();
	void *library = dlopen(path, RTLD_LAZY);

	if (!library)
		give_up(dlerror());
	times[LOADING] = now() - start;
	if (first_attr(library))
		give_up("a library refused " EVENT);
	times[BOTH] = now() - start;
	times[FIRST_ATTR] = times[BOTH] - times[LOADING];
}

/* Lower each of the best times to that of one more process. This one never loads a library. */
static void sample(const char *path, int (*first_attr)(void *library), double best[STAGES])
{
	double times[STAGES];
	int ends[2];
	pid_t child = pipe(ends) ? -1 : fork();

	if (!child) {
		start_library(path, first_attr, times);
		_exit(write(ends[1], times, sizeof times) < 0);
	}
	if (child < 0 || close(ends[1]) || read(ends[0], times, sizeof times) != sizeof times)
		give_up("a process did not get its attr");
	close(ends[0]);
	waitpid(child, NULL, 0);
	for (int stage = 0; stage < STAGES; stage++)
		if (best[stage] == 0 || times[stage] < best[stage])
			best[stage] = times[stage];
}

int main(int argc, char **argv)
{
	double ours[STAGES] = { 0 }, theirs[STAGES] = { 0 };

	if (argc != 2)
		give_up("usage: bench-startup LIBP4PMU_SO");
	/* In turns, so that both meet the same load. */
	for (int round = 0; round < ROUNDS; round++) {
		sample(argv[1], first_attr_ours, ours);
		sample("libpfm.so.4", first_attr_theirs, theirs);
	}
	fprintf(stderr, "# loading takes %.0f us, and %.0f us for libpfm4\n", ours[LOADING] / 1e3,
		theirs[LOADING] / 1e3);
	fprintf(stderr, "# the first attr then takes %.0f us, and %.0f us in libpfm4\n",
		ours[FIRST_ATTR] / 1e3, theirs[FIRST_ATTR] / 1e3);
	printf("startup_vs_libpfm4 %.1f\n", theirs[BOTH] / ours[BOTH]);
	return 0;
}
