/* A function tracer: the page faults of each function in each thread, with and without those of the
 * functions that it calls. Build it with -finstrument-functions -pthread. */
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include <p4pmu/counters.h>

#define UNTRACED __attribute__((no_instrument_function))

enum { THREADS = 3, MAX_DEPTH = 32, MAX_FUNCTIONS = 16 };

struct trace {
	struct p4pmu_counters *counters;
	struct frame {
		struct p4pmu_count at_entry;
		uint64_t in_callees;
	} stack[MAX_DEPTH];
	int depth;
	struct function {
		uintptr_t address;
		uint64_t calls, total, self;
	} functions[MAX_FUNCTIONS];
	int inexact; /* how many calls had no exact count */
	int scale, status;
	struct p4pmu_error why;
};

static _Thread_local struct trace *trace;

/* The last entry stands for all functions that find no room. */
UNTRACED static struct function *function_at(struct trace *of, uintptr_t address)
{
	struct function *function = of->functions;

	while (function->address && function->address != address &&
	       function < &of->functions[MAX_FUNCTIONS - 1])
		function++;
	function->address = address;
	return function;
}

UNTRACED void __cyg_profile_func_enter(void *address, void *caller);
UNTRACED void __cyg_profile_func_exit(void *address, void *caller);

void __cyg_profile_func_enter(void *address, void *caller)
{
	(void)address, (void)caller;
	if (!trace || ++trace->depth >= MAX_DEPTH)
		return;
	struct frame *frame = &trace->stack[trace->depth];

	frame->in_callees = 0;
	trace->inexact += p4pmu_counters_read(trace->counters, &frame->at_entry, 1, NULL) < 0;
}

/* The counter never stops. A region is the interval between two reads, so regions nest freely. */
void __cyg_profile_func_exit(void *address, void *caller)
{
	struct p4pmu_count count = { .state = P4PMU_COUNT_UNRELIABLE };

	(void)caller;
	if (!trace || trace->depth-- >= MAX_DEPTH)
		return;
	struct frame *frame = &trace->stack[trace->depth + 1];
	struct function *function = function_at(trace, (uintptr_t)address);

	p4pmu_counters_read(trace->counters, &count, 1, NULL);
	p4pmu_count_interval(&frame->at_entry, &count, &count);
	trace->inexact += count.state != P4PMU_COUNT_EXACT;
	function->calls++;
	function->total += count.count;
	function->self += count.count - frame->in_callees;
	frame[-1].in_callees += count.count;
}

/* The workload. A page that is given back faults again when it is next written. */
UNTRACED static void take_faults(char *page, int faults)
{
	while (faults--) {
		madvise(page, 1, MADV_DONTNEED);
		*(volatile char *)page = 1;
	}
}

static void inner(char *page, int scale)
{
	take_faults(page, 100 * scale);
}

static void outer(char *page, int scale)
{
	inner(page, scale);
	take_faults(page, 10 * scale);
	inner(page, scale);
}

UNTRACED static void *run_thread(void *argument)
{
	char *page = mmap(NULL, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct trace *own = argument;

	own->why.size = sizeof own->why;
	own->status = p4pmu_counters_open(&own->counters, "page-faults:u", NULL, &own->why);
	if (own->status == 0)
		own->status = p4pmu_counters_start(own->counters, &own->why);
	trace = own;
	/* The first round also faults in the code and the stack, so only the second is kept. */
	for (int round = 0; own->status == 0 && page != MAP_FAILED && round < 2; round++) {
		memset(own->functions, 0, sizeof own->functions);
		outer(page, own->scale);
	}
	trace = NULL;
	p4pmu_counters_close(own->counters, NULL);
	return NULL;
}

UNTRACED static void print_function(struct trace *of, const char *name, uintptr_t address)
{
	const struct function *function = function_at(of, address);

	printf("thread %d  %s  %" PRIu64 " calls  %4" PRIu64 " total  %4" PRIu64 " self  %s\n",
	       of->scale, name, function->calls, function->total, function->self,
	       of->inexact ? "inexact" : "exact");
}

UNTRACED int main(void)
{
	static struct trace traces[THREADS];
	pthread_t threads[THREADS];

	for (int i = 0; i < THREADS; i++) {
		traces[i].scale = i + 1;
		if (pthread_create(&threads[i], NULL, run_thread, &traces[i]))
			return 1;
	}
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	for (struct trace *of = traces; of < traces + THREADS; of++) {
		if (of->status < 0) {
			fprintf(stderr, "%s\n", of->why.message);
			return of->status == P4PMU_E_PERMISSION || of->status == P4PMU_E_UNSUPPORTED
				       ? 77
				       : 1;
		}
		print_function(of, "outer", (uintptr_t)outer);
		print_function(of, "inner", (uintptr_t)inner);
	}
	return 0;
}
