/* Records a part of data/kernel_answers.tsv: opens the groups of random_groups.h on the running
 * kernel, and prints what becomes of each member. Run it as root, on one CPU.
 *
 *     ask-kernel MODEL DESIGN GROUPS [TYPE]
 *
 * TYPE is the PMU's on a hybrid. On x86, the PMU's `rdpmc` in sysfs must be 1, or the kernel does
 * not say which counter an event has. */
#include <errno.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "random_groups.h"

/* The events follow a thread that sleeps while they are opened and closed. That spares most
 * register accesses, which are slow in an emulator. */
static struct {
	pid_t tid;
	sem_t start, done;
	struct perf_event_mmap_page *pages[MOST_MEMBERS];
	char answer[MOST_MEMBERS + 1];
} watched;

static int open_member(const struct p4pmu_config *config, uint32_t hybrid_type, int leader)
{
	bool raw = config->type == PERF_TYPE_RAW;
	struct perf_event_attr attr = {
		.size = sizeof attr,
		.type = raw && hybrid_type ? hybrid_type : config->type,
		.config = config->config | (raw ? 0 : (uint64_t)hybrid_type << 32),
		.config1 = config->config1,
		.sample_period = config->flags & P4PMU_CONFIG_SAMPLES ? UINT64_C(1) << 62 : 0,
		.sample_type = config->branch_filter ? PERF_SAMPLE_BRANCH_STACK : 0,
		.branch_sample_type = config->branch_filter,
		.precise_ip = config->precise & 3U,
		.exclude_kernel = 1,
		.disabled = leader < 0,
		.enable_on_exec =
			leader < 0, /* or Arm's driver leaves the leader out of its check */
		.wakeup_events = 1, /* or a precise event hides its counter */
	};

	return (int)syscall(SYS_perf_event_open, &attr, watched.tid, -1, leader, 0);
}

/* The page has 1 + the operand of RDPMC. */
static char letter_of(const struct perf_event_mmap_page *page)
{
	enum { METRICS = 1 << 29, FIXED = 1 << 30 };
	uint32_t operand = page->index - 1;

	if (!page->index)
		return NEVER_RUNS;
	return counter_letter(operand & METRICS ? 48
			      : operand & FIXED ? 32 + operand - FIXED
						: operand);
}

static void *read_counters(void *unused)
{
	/* Once woken, it runs until it sleeps again. */
	sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 });
	watched.tid = gettid();
	while (!sem_post(&watched.done) && !sem_wait(&watched.start))
		for (size_t i = 0; watched.answer[i]; i++)
			if (watched.pages[i] != MAP_FAILED)
				watched.answer[i] = letter_of(watched.pages[i]);
	return unused;
}

static void ask(const struct p4pmu_config *configs, size_t count, uint32_t hybrid_type,
		bool shows_counters)
{
	size_t page_size = (size_t)getpagesize();
	int fds[MOST_MEMBERS], leader = -1;

	for (size_t i = 0; i < count; i++) {
		fds[i] = open_member(&configs[i], hybrid_type, leader);
		watched.answer[i] =
			fds[i] < 0 ? refusal_letter(strerrorname_np(errno)) : ON_SOME_COUNTER;
		watched.pages[i] = fds[i] >= 0 && shows_counters
					   ? mmap(NULL, page_size, PROT_READ, MAP_SHARED, fds[i], 0)
					   : MAP_FAILED;
		leader = leader < 0 ? fds[i] : leader;
	}
	watched.answer[count] = '\0';
	if (leader >= 0 && !ioctl(leader, PERF_EVENT_IOC_ENABLE, 0) && !sem_post(&watched.start))
		sem_wait(&watched.done);
	for (size_t i = count; i--;) {
		if (watched.pages[i] != MAP_FAILED)
			munmap(watched.pages[i], page_size);
		if (fds[i] >= 0)
			close(fds[i]);
	}
}

int main(int argc, char **argv)
{
	enum { PER_LINE = 20 };

	if (argc < 4) {
		fputs("usage: ask-kernel MODEL intel|amd|arm GROUPS [TYPE]\n", stderr);
		return 2;
	}
	uint64_t seed = seed_of(argv[1]);
	unsigned long groups = strtoul(argv[3], NULL, 0);
	uint32_t hybrid_type = argc > 4 ? (uint32_t)strtoul(argv[4], NULL, 0) : 0;
	pthread_t thread;

	if (sem_init(&watched.start, 0, 0) || sem_init(&watched.done, 0, 0) ||
	    pthread_create(&thread, NULL, read_counters, NULL) || sem_wait(&watched.done))
		return 1;
	/* While an event exists, Linux need not set the PMU up for each group. */
	open_member(&(struct p4pmu_config){ 0 }, hybrid_type, -1);
	for (unsigned long i = 0; i < groups; i++) {
		struct p4pmu_config configs[MOST_MEMBERS];
		size_t count = draw_group(&seed, argv[2], configs);

		ask(configs, count, hybrid_type, strcmp(argv[2], "arm") != 0);
		printf("%s%c%s%s", i % PER_LINE ? "" : argv[1], i % PER_LINE ? ' ' : '\t',
		       watched.answer, (i + 1) % PER_LINE && i + 1 < groups ? "" : "\n");
	}
	return 0;
}
