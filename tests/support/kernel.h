/* A scripted Linux behind the call table: a test sets its fields, and looks into them afterwards.
 * It makes no system call. */
#ifndef P4PMU_TEST_KERNEL_H
#define P4PMU_TEST_KERNEL_H

#include "ring.h"

#include <p4pmu/sim.h>

#include "backend/host/host.h"
#include "backend/linux/cpus.h"

#define PARANOID "/proc/sys/kernel/perf_event_paranoid"
#define WATCHDOG "/proc/sys/kernel/nmi_watchdog"
#define STATUS "/proc/thread-self/status"
#define TRACEFS "/sys/kernel/tracing/events"
#define ONLY_PERFMON BIT(38) /* as capabilities */

/* CPUID.1:EAX */
enum {
	PENTIUM_III = 0x686, /* which has no tables */
	PRESCOTT = 0xf41,
	KNIGHTS_LANDING = 0x50671,
	SIERRA_FOREST = 0xa06f3,
	SKYLAKE = 0x506e3,
	SAPPHIRE_RAPIDS = 0x806f8,
	ALDER_LAKE = 0x90672,
	LUNAR_LAKE = 0xb06d1,
	ZEN_4 = 0xa10f11,
};

enum {
	FIRST_ID = 1000, /* an event's id is this plus its place in `events` */
	LOCK_BYTES = 256,
};

struct fake_file {
	char path[160];
	const char *text;
	int error;		    /* of opening it */
	struct fake_device *device; /* if it is an msr device */
};

struct fake_device {
	struct fake_file *file;
	struct p4pmu_port port;
	int lock_holders[LOCK_BYTES]; /* a descriptor, or 0 */
};

struct fake_event {
	struct perf_event_attr attr;
	int pid, cpu;
	struct fake_event *leader; /* a leader is its own */
	struct fake_event *output; /* whose ring takes its records, if not its own */
	bool open, enabled;
	unsigned enabled_at, disabled_at; /* the `calls` when it last happened, or 0 */
	int ran_on;			  /* the caller's only CPU when it was enabled, or -1 */
	int watcher;			  /* the poll set that has it, or 0 */
	bool task_ended;		  /* poll then reports a hang-up */
	int signal, signalled_tid;
	char filter[64];
	uint64_t value, enabled_ns, running_ns, lost; /* what read() gives */
	struct perf_event_mmap_page page;	      /* what is mapped for RDPMC */
	struct perf_event_mmap_page *ring;	      /* while one is mapped */
};

/* A descriptor with none of these is a poll set. */
struct fake_descriptor {
	bool open;
	const char *unread; /* the rest of a file */
	struct fake_event *event;
	struct fake_device *device;
};

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the fields go by subject
struct fake {
	struct os os;
	struct p4pmu_error why; /* for the test's own calls */

	/* Call number `fail_in` from now fails with `fail_with`. Those that count, here and in
	 * `calls`, open, read, switch, map or watch an event, lock, or get the affinity. */
	unsigned fail_in, calls;
	int fail_with;

	/* Files and descriptors. */
	struct fake_file files[96];
	size_t file_count;
	struct fake_descriptor table[1024];
	int last_fd;
	unsigned descriptors; /* how many are open */
	bool stdin_closed;    /* descriptor 0 is given out whenever it is free */

	/* The processor and the process. */
	bool intel;
	bool amd;
	uint32_t leaves[0x24][4], extended_leaves[0x24][4]; /* from 0, and from 0x80000000 */
	const char *platform;
	int process_id;
	uint64_t capabilities;
	struct cpus affinity, cpuset;
	uint64_t pmc, tsc, now_ns;
	unsigned rdpmcs;

	/* Perf events. */
	struct fake_event events[512]; /* in the order opened; never reused */
	size_t event_count;
	/* Gives the errno with which to refuse an event, or 0. */
	int (*refuse)(struct fake *fake, const struct fake_event *event);
	int refusal;	    /* the errno for every event */
	size_t group_limit; /* most members of a group; 0 is any number */
	bool before_6_0;    /* refuse what Linux 6.0 and later added */
	int read_error;
	size_t read_limit; /* most bytes of a read(); 0 is any number */
	unsigned reads;

	/* Memory. */
	bool offers_rdpmc;
	size_t lockable, locked; /* bytes of rings; a `lockable` of 0 is any number */
	unsigned mappings;	 /* of events */
	struct fake_memory {
		void *at;
		size_t size;
	} wiped_on_fork[8];

	/* The msr devices. */
	struct fake_device devices[2];
	int write_error;
	uint64_t first_locked_byte; /* starts as UINT64_MAX */
};

/* Root on two CPUs of an Intel processor. There is one fake, which each call renews. */
struct fake *fake_new(uint32_t signature);

/* Nothing may be open or mapped. */
void fake_assert_idle(const struct fake *fake);

/* Add or replace a file; NULL removes it. Folders are implied. */
struct fake_file *fake_file(struct fake *fake, const char *path, const char *text);
void fake_unprivileged(struct fake *fake, const char *paranoid);
void fake_filtered(struct fake *fake); /* unprivileged, and under seccomp */
void fake_hybrid(struct fake *fake);

/* Add or replace a file of a PMU in sysfs. */
void fake_pmu_file(struct fake *fake, const char *pmu, const char *file, const char *text);
/* Give a PMU the terms of an x86 core, and with `metrics` also slots and the top-down events. */
void fake_x86_pmu(struct fake *fake, const char *pmu, bool metrics);
/* Arm's cores in place of Intel's, with a PMU for each CPU if they differ. */
struct fake *fake_arm(const char *midr_0, const char *midr_1);
struct fake *fake_alder_lake(void);

/* For `refuse`: denies kernel mode and whole CPUs. */
int refuse_kernel_mode(struct fake *fake, const struct fake_event *event);

/* Make the two CPUs the threads of a simulated core, with an msr device each. Time is then the
 * simulator's. */
void fake_msr_devices(struct fake *fake, struct p4pmu_sim *sim);

/* Let time pass for the enabled groups, in which each event gains `count`. */
void fake_run(struct fake *fake, uint64_t ns, uint64_t count);

/* The events that are open now. */
size_t fake_open_count(const struct fake *fake);
struct fake_event *fake_open_event(struct fake *fake, size_t index);

#endif
