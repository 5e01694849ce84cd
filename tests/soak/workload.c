/* soak-workload tick|call [ORDER]: does an exact amount of work, as test_soak.py orders.
 *
 * A unit of work is a tick in the guest, or else a system call that nothing else makes. Given an
 * order it does that alone. Otherwise it reads orders from descriptor 3 and answers on 4:
 *   work CPU UNITS            work in the main thread
 *   fork CPU UNITS            work in a child process
 *   crew THREADS              start threads that wait
 *   churn MICROSECONDS RELAY  keep replacing them; with RELAY, from a new thread each time
 *   settle                    stop replacing them
 *   release CPU UNITS         let each of them work and end
 *   open KIND FLAGS BACKEND EVENTS   open and start a handle, given the API's numbers
 *   read                      read it, also from a signal handler, and print what was seen
 *   hold [CPU UNITS]          as an argument: work, say "ready", and wait for SIGUSR1
 *   end */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <p4pmu/counters.h>

enum { ORDERS = 3, REPLIES = 4, TICK_MSR = 0x7ffff, BROKEN = 99 };
enum { MAX_WORDS = 5, MAX_CREW = 512, MAX_EVENTS = 2, MAX_SEEN = 8 };

struct job {
	int cpu;
	uint64_t units;
};

struct member {
	pthread_t thread;
	sem_t go;
	struct job job;
};

/* The different results that one reader has had. */
struct readings {
	struct p4pmu_count seen[MAX_SEEN][MAX_EVENTS];
	size_t count;
	struct p4pmu_error why;
};

static bool ticks;
static cpu_set_t everywhere;

static struct member crew[MAX_CREW];
static size_t crew_size, oldest;
static atomic_bool churning;
static bool relay;
static unsigned pause_us;
static sem_t settled;

static struct p4pmu_counters *handle;
static struct p4pmu_counters_info info = { .size = sizeof info };
static struct readings in_thread, in_handler;
static volatile sig_atomic_t handler_reads, reads_wanted;

static void must(bool holds, const char *what)
{
	if (!holds) {
		perror(what);
		_exit(BROKEN);
	}
}

static void tick(struct job job)
{
	char path[32];

	snprintf(path, sizeof path, "/dev/cpu/%d/msr", job.cpu);
	int msr = open(path, O_WRONLY);
	must(pwrite(msr, &job.units, sizeof job.units, TICK_MSR) > 0, path);
	close(msr);
}

static void work(struct job job)
{
	cpu_set_t there;

	CPU_ZERO(&there);
	CPU_SET(job.cpu, &there);
	must(!sched_setaffinity(0, sizeof there, &there), "move");
	if (ticks)
		tick(job);
	for (uint64_t i = 0; !ticks && i < job.units; i++)
		syscall(SYS_sched_rr_get_interval, -1, NULL);
	must(!sched_setaffinity(0, sizeof everywhere, &everywhere), "move back");
}

static void work_in_child(struct job job)
{
	pid_t child = fork();
	int status;

	if (!child) {
		work(job);
		_exit(0);
	}
	must(child > 0 && waitpid(child, &status, 0) == child && !status, "fork");
}

static void await(sem_t *semaphore)
{
	while (sem_wait(semaphore))
		continue;
}

static void *serve(void *argument)
{
	struct member *member = argument;

	await(&member->go);
	if (member->job.units)
		work(member->job);
	return NULL;
}

static void hire(struct member *member)
{
	member->job.units = 0;
	sem_init(&member->go, 0, 0);
	must(!pthread_create(&member->thread, NULL, serve, member), "start a thread");
}

static void start_churn(void);

static void *churn(void *unused)
{
	pthread_detach(pthread_self());
	while (churning) {
		struct member *member = &crew[oldest++ % crew_size];

		sem_post(&member->go);
		pthread_join(member->thread, NULL);
		hire(member);
		usleep(pause_us);
		/* Back off: a pause shorter than the guest's task switch starves the others. */
		if (ticks)
			pause_us += pause_us / 32;
		if (relay) {
			start_churn();
			return unused;
		}
	}
	sem_post(&settled);
	return unused;
}

static void start_churn(void)
{
	pthread_t thread;

	must(!pthread_create(&thread, NULL, churn, NULL), "start a thread");
}

static void settle(void)
{
	if (atomic_exchange(&churning, false))
		await(&settled);
}

static void release(struct job job)
{
	settle();
	for (size_t i = 0; i < crew_size; i++) {
		crew[i].job = job;
		sem_post(&crew[i].go);
	}
	while (crew_size)
		pthread_join(crew[--crew_size].thread, NULL);
}

static _Noreturn void refuse(const struct p4pmu_error *why)
{
	printf("p4pmu: %s\n", why->message);
	fflush(stdout);
	p4pmu_counters_close(handle, NULL);
	_exit(1);
}

static void open_handle(int kind, int flags, char **words)
{
	struct p4pmu_error why = { .size = sizeof why };
	struct p4pmu_scope scope = { .size = sizeof scope,
				     .kind = (uint32_t)kind,
				     .flags = (uint32_t)flags };
	struct p4pmu_counters_options options = { .size = sizeof options,
						  .backend = (uint32_t)atoi(words[3]),
						  .scope = &scope };

	if (p4pmu_counters_open(&handle, words[4], &options, &why) ||
	    p4pmu_counters_start(handle, &why))
		refuse(&why);
	must(!p4pmu_counters_describe(handle, &info) && info.events <= MAX_EVENTS, "describe");
}

static bool are_alike(const struct p4pmu_count *a, const struct p4pmu_count *b)
{
	for (size_t i = 0; i < info.events; i++)
		if (a[i].state != b[i].state ||
		    (a[i].state == P4PMU_COUNT_EXACT && a[i].count != b[i].count))
			return false;
	return true;
}

static void read_once(struct readings *readings)
{
	struct p4pmu_count counts[MAX_EVENTS] = { 0 };

	if (readings->why.code || p4pmu_counters_read(handle, counts, info.events, &readings->why))
		return;
	for (size_t i = 0; i < readings->count; i++)
		if (are_alike(readings->seen[i], counts))
			return;
	if (readings->count < MAX_SEEN)
		memcpy(readings->seen[readings->count++], counts, sizeof counts);
}

/* The timer is set anew each time, so that slow reads in the guest cannot starve the thread. */
static void set_timer(void)
{
	setitimer(ITIMER_REAL, &(struct itimerval){ .it_value.tv_usec = ticks ? 2000 : 50 }, NULL);
}

static void read_in_handler(int signal)
{
	int error = errno;

	(void)signal;
	read_once(&in_handler);
	if (++handler_reads < reads_wanted)
		set_timer();
	errno = error;
}

static void print_readings(const struct readings *readings)
{
	for (size_t r = 0; r < readings->count; r++)
		for (size_t i = 0; i < info.events; i++)
			printf("{\"count\":%" PRIu64 ",\"state\":\"%s\"}\n",
			       readings->seen[r][i].count,
			       p4pmu_count_state_name(readings->seen[r][i].state));
	fflush(stdout);
}

/* Every other thread is started with the signal blocked, so it interrupts this one. */
static void mask_signal(int how, int signal)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, signal);
	pthread_sigmask(how, &set, NULL);
}

/* Nobody works meanwhile, so every read has the same right answer. */
static void read_handle(void)
{
	in_thread = in_handler = (struct readings){ .why.size = sizeof in_thread.why };
	handler_reads = 0;
	reads_wanted = ticks ? 4 : 40;
	mask_signal(SIG_UNBLOCK, SIGALRM);
	set_timer();
	do
		read_once(&in_thread);
	while (handler_reads < reads_wanted);
	mask_signal(SIG_BLOCK, SIGALRM);
	print_readings(&in_thread);
	print_readings(&in_handler);
	if (in_thread.why.code || in_handler.why.code)
		refuse(in_thread.why.code ? &in_thread.why : &in_handler.why);
}

static void say_ready(void)
{
	dprintf(REPLIES, "ready %d %d\n", getpid(), getppid());
}

static void hold(struct job job)
{
	sigset_t set;
	int signal;

	sigemptyset(&set);
	sigaddset(&set, SIGUSR1);
	mask_signal(SIG_BLOCK, SIGUSR1);
	if (job.units)
		work(job);
	say_ready();
	sigwait(&set, &signal);
}

static void obey(char **words)
{
	const char *order = words[0];
	int first = words[1] ? atoi(words[1]) : 0;
	int second = words[1] && words[2] ? atoi(words[2]) : 0;
	struct job job = { first, (uint64_t)second };

	if (!strcmp(order, "work")) {
		work(job);
	} else if (!strcmp(order, "fork")) {
		work_in_child(job);
	} else if (!strcmp(order, "crew") && first <= MAX_CREW) {
		while (crew_size < (size_t)first)
			hire(&crew[crew_size++]);
	} else if (!strcmp(order, "churn") && crew_size) {
		pause_us = (unsigned)first;
		relay = second;
		churning = true;
		start_churn();
	} else if (!strcmp(order, "settle")) {
		settle();
	} else if (!strcmp(order, "release")) {
		release(job);
	} else if (!strcmp(order, "open")) {
		open_handle(first, second, words);
	} else if (!strcmp(order, "read")) {
		read_handle();
	} else {
		must(!strcmp(order, "hold"), order);
		hold(job);
	}
}

static void take_orders(void)
{
	FILE *orders = fdopen(ORDERS, "r");
	char line[256];

	must(orders, "orders");
	say_ready();
	while (fgets(line, sizeof line, orders) && strcmp(line, "end\n") != 0) {
		char *words[MAX_WORDS] = { strtok(line, " \n") };

		for (size_t i = 1; i < MAX_WORDS; i++)
			words[i] = strtok(NULL, " \n");
		obey(words);
		dprintf(REPLIES, "done\n");
	}
	fclose(orders);
}

int main(int argc, char **argv)
{
	struct p4pmu_error why = { .size = sizeof why };
	struct rlimit files;

	if (argc < 2)
		return fputs("usage: soak-workload tick|call [ORDER]\n", stderr), 2;
	ticks = !strcmp(argv[1], "tick");
	memset(&everywhere, 0xff, sizeof everywhere);
	/* A handle takes a descriptor for each event and thread. */
	getrlimit(RLIMIT_NOFILE, &files);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ files.rlim_max, files.rlim_max });
	mask_signal(SIG_BLOCK, SIGALRM);
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = read_in_handler }, NULL);

	if (argc > 2)
		obey(argv + 2);
	else
		take_orders();
	release((struct job){ 0 });
	if (p4pmu_counters_close(handle, &why)) {
		handle = NULL;
		refuse(&why);
	}
	return 0;
}
