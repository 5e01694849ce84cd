/** @file
 * The records that Linux writes to a perf ring buffer, and a reader for such a buffer. Everything
 * here is pure. sampler.h opens the buffers for you; use a ring directly only for an event that you
 * opened yourself.
 */
#ifndef P4PMU_RECORD_H
#define P4PMU_RECORD_H

#include <p4pmu/branch.h>
#include <p4pmu/count.h>

/** The records that are decoded, by their PERF_RECORD_ number. Others come as bytes. */
enum p4pmu_record_type {
	P4PMU_RECORD_LOST = 2,		/**< The buffer was full for @c period records. */
	P4PMU_RECORD_THROTTLE = 5,	/**< Linux paused an event that sampled too fast. */
	P4PMU_RECORD_UNTHROTTLE = 6,	/**< It samples again. */
	P4PMU_RECORD_SAMPLE = 9,	/**< A sample. */
	P4PMU_RECORD_MAPPING = 10,	/**< MMAP2: see p4pmu_record_mapping(). */
	P4PMU_RECORD_LOST_SAMPLES = 13, /**< The hardware dropped @c period samples. */
	P4PMU_RECORD_SWITCH = 14,	/**< A context switch: see p4pmu_record_switch(). */
	P4PMU_RECORD_CPU_SWITCH = 15,	/**< The same, where whole CPUs are sampled. */
};

/** One record. What it does not carry is zero. Its bytes, and all that the functions below find
 * in them, last until the next read of the ring or sampler that gave it. */
struct p4pmu_record {
	uint32_t type;	 /**< A ::p4pmu_record_type or another PERF_RECORD_ number. */
	uint16_t misc;	 /**< perf's PERF_RECORD_MISC_ bits: the processor mode and more. */
	uint16_t length; /**< Bytes at @c bytes. */
	uint64_t id;	 /**< Linux's number for the event's descriptor. */
	uint64_t ip;	 /**< Address of the instruction. */
	uint32_t pid;	 /**< The process. */
	uint32_t tid;	 /**< The thread. */
	uint64_t time;	 /**< In nanoseconds. */
	uint32_t cpu;	 /**< The logical CPU. */
	uint32_t event;	 /**< From a sampler: the event, by its place in the array. */
	/** How many events a sample stands for, or how many records a loss does. */
	uint64_t period;
	uint64_t address;   /**< Address of the data. */
	const void *bytes;  /**< The whole record as Linux wrote it, aligned and in one piece. */
	const void *layout; /**< Private. */
};

/** Entries of a call chain from this value up are no addresses: they are perf's PERF_CONTEXT_
 * marks, which say that kernel or user frames follow. */
#define P4PMU_CHAIN_MARK UINT64_C(0xfffffffffffff001)

/** Point @p chain at the call chain of @p record, innermost first. @return Its entries, or 0. */
P4PMU_API int p4pmu_record_chain(const struct p4pmu_record *record, const uint64_t **chain);

/** Give the running totals of the group of @p record. Only the first @p capacity are stored.
 * @return How many the record holds, or 0. */
P4PMU_API int p4pmu_record_values(const struct p4pmu_record *record, struct p4pmu_count *values,
				  size_t capacity);

/** Give the branch stack of @p record.
 * @param record The record.
 * @param branches Receives the branches, newest first.
 * @param capacity How many to store at most.
 * @param top Receives the hardware's index of the newest, or UINT64_MAX if the record lacks it.
 * May be NULL.
 * @return How many were stored. */
P4PMU_API int p4pmu_record_branches(const struct p4pmu_record *record,
				    struct p4pmu_branch *branches, size_t capacity, uint64_t *top);

/** The rest of a sample. What the sample does not carry is zero. */
struct p4pmu_sample {
	uint32_t size;	   /**< sizeof this struct. */
	uint32_t raw_size; /**< Bytes at @c raw, with up to 7 of padding. */
	/** The event's own data, aligned to 4 bytes. A tracepoint's format is in tracefs. */
	const void *raw;
	/** The registers of user mode: one for each bit of @c register_mask, the lowest first. A
	 * kernel thread has none. */
	const uint64_t *registers;
	const void *stack;	/**< A copy of the user's stack, from the stack pointer up. */
	size_t stack_size;	/**< Bytes at @c stack. */
	uint64_t register_mask; /**< Its bits are numbered as in `<asm/perf_regs.h>`. */
	uint32_t register_bits; /**< 32 or 64: the kind of task that the registers are of. */
	uint16_t weight2;	/**< A second cost, such as Intel's instruction latency. */
	uint16_t weight3;	/**< A third, such as Intel's retirement latency. */
	uint64_t weight;	/**< The PMU's measure of cost, such as a load's latency. */
	uint64_t data_source;	/**< Where the data was found: a `union perf_mem_data_src`. */
};

/** Fill @p sample, whose @c size is set. A read does not check these parts; this does.
 * @return 1, 0 if @p record is of another type, ::P4PMU_E_ARGUMENT or ::P4PMU_E_CORRUPT. */
P4PMU_API int p4pmu_record_sample(const struct p4pmu_record *record, struct p4pmu_sample *sample);

/** The most bytes of a build ID. */
#define P4PMU_MAX_BUILD_ID 20

/** Memory that a process has mapped. A file is known by its build ID, if that was asked for and
 * Linux could read one, and otherwise by its device and inode. */
struct p4pmu_mapping {
	uint32_t size;			      /**< sizeof this struct. */
	uint32_t pid;			      /**< The process. */
	uint64_t start;			      /**< The first address. */
	uint64_t length;		      /**< In bytes. */
	uint64_t offset;		      /**< Of @c start in the file. */
	uint64_t inode;			      /**< The file's inode. */
	uint32_t major;			      /**< The major number of its device. */
	uint32_t minor;			      /**< The minor number. */
	uint32_t protection;		      /**< mmap()'s PROT_ bits. */
	uint32_t build_id_size;		      /**< Bytes in @c build_id, or 0. */
	uint8_t build_id[P4PMU_MAX_BUILD_ID]; /**< From the file's ELF note. */
	uint32_t reserved;		      /**< Zero. */
	const char *path;		      /**< Or a name such as "[vdso]" or "//anon". */
};

/** Fill @p mapping, whose @c size is set. @return As p4pmu_record_sample(). */
P4PMU_API int p4pmu_record_mapping(const struct p4pmu_record *record,
				   struct p4pmu_mapping *mapping);

/** What p4pmu_switch::flags may hold. */
enum p4pmu_switch_flag {
	P4PMU_SWITCH_OUT = 1,	    /**< The thread left the CPU. Otherwise it got it. */
	P4PMU_SWITCH_PREEMPTED = 2, /**< It left although it could have run on. */
};

/** A context switch of the record's thread. */
struct p4pmu_switch {
	uint32_t size;	/**< sizeof this struct. */
	uint32_t flags; /**< ::p4pmu_switch_flag bits. */
	/** For ::P4PMU_RECORD_CPU_SWITCH, the process that it gave the CPU to or got it from.
	 * Otherwise UINT32_MAX. */
	uint32_t other_pid;
	uint32_t other_tid; /**< Likewise the thread. */
};

/** Fill @p change, whose @c size is set. @return As p4pmu_record_sample(). */
P4PMU_API int p4pmu_record_switch(const struct p4pmu_record *record, struct p4pmu_switch *change);

/** A mapped perf event. All events that write to it must have the same record layout. */
struct p4pmu_ring_source {
	uint32_t size;	     /**< sizeof this struct. */
	uint32_t attr_size;  /**< Bytes at @c attr; at least 64. */
	const void *attr;    /**< The @c perf_event_attr that it was opened with. */
	void *mapping;	     /**< What mmap() gave: writable, from the control page on. */
	size_t mapping_size; /**< The length that was mapped. */
	/** Events of its group with ::P4PMU_BRANCH_COUNTERS; 0 goes by @c attr alone. */
	uint32_t logged;
	uint32_t log_width; /**< The PMU's `caps/branch_counter_width`; 0 is 2. */
};

/** A reader. It lives in the caller's memory, which must not move, and needs no clean-up. */
struct p4pmu_ring;

/** No release needs more memory than this for a reader. Most of it holds a record that wraps. */
#define P4PMU_RING_SIZE_MAX (65536 + 1024)

/** @return The bytes that a reader needs, aligned as a @c uint64_t. */
P4PMU_API size_t p4pmu_ring_size(void);

/** Set up a reader of @p source in the @p size bytes at @p memory.
 * @return 0 with @p ring set, ::P4PMU_E_ARGUMENT, ::P4PMU_E_SPACE, ::P4PMU_E_UNSUPPORTED or
 * ::P4PMU_E_CORRUPT. */
P4PMU_API int p4pmu_ring_attach(struct p4pmu_ring **ring, void *memory, size_t size,
				const struct p4pmu_ring_source *source, struct p4pmu_error *why);

/** Give the space of the last call's records back to Linux, then decode up to @p capacity more.
 * Some 64 at a time is fastest. Only a record that wraps round the end is copied.
 * @return How many; 0 if there are none now. ::P4PMU_E_CORRUPT once the next record is damaged,
 * and from then on. */
P4PMU_API int p4pmu_ring_read(struct p4pmu_ring *ring, struct p4pmu_record *records,
			      size_t capacity, struct p4pmu_error *why);

#endif
