/** @file
 * Sampling on Linux, through perf_event_open().
 *
 * Open, start, and read whenever the descriptor is readable. Then stop, and read what is left.
 * A handle belongs to one thread at a time. Separate handles need no locks.
 *
 * A signal handler may call p4pmu_sampler_read() and the functions of record.h. If it interrupts a
 * read of the same handle, it gets ::P4PMU_E_BUSY and no record is lost. Any other read ends the
 * life of the records before it.
 *
 * The child of a fork() has no buffers. It may describe and close the handle, which does not
 * disturb the parent. Starting, stopping and reading fail there with ::P4PMU_E_ARGUMENT.
 */
#ifndef P4PMU_SAMPLER_H
#define P4PMU_SAMPLER_H

#include <p4pmu/count.h>
#include <p4pmu/event.h>
#include <p4pmu/perf.h>
#include <p4pmu/record.h>
#include <p4pmu/scope.h>

/** What p4pmu_sampler_options::flags may hold. Every sample has its instruction address, thread,
 * CPU, period and time (of @c CLOCK_MONOTONIC). */
enum p4pmu_sampler_flag {
	P4PMU_SAMPLE_CHAIN = 1,	  /**< Add the call chain, found by frame pointers. */
	P4PMU_SAMPLE_ADDRESS = 2, /**< Add the data address and source, where there are any. */
	/** Count all events as one group. Only the first samples, with the values of all. */
	P4PMU_SAMPLE_VALUES = 4,
	/** Also give Linux's MMAP2, COMM, FORK and EXIT records, for finding symbols. */
	P4PMU_SAMPLE_MAPPINGS = 8,
	P4PMU_SAMPLE_RAW = 16,	     /**< Add raw data, such as a tracepoint's fields. */
	P4PMU_SAMPLE_REGISTERS = 32, /**< Add the registers of user mode. */
	/** Add those and the top of the user's stack, for an unwinder. The call chain then has only
	 * the kernel's frames. */
	P4PMU_SAMPLE_STACK = 64,
	P4PMU_SAMPLE_WEIGHT = 128,	/**< Add the weights, where the event has any. */
	P4PMU_SAMPLE_DATA_SOURCE = 256, /**< Add the data source without the address. */
	P4PMU_SAMPLE_SWITCHES = 512,	/**< Also give a record for each context switch. */
	/** Like ::P4PMU_SAMPLE_MAPPINGS, with the files' build IDs. It needs Linux 5.12.
	 * Many kernels then also flag other profilers' records of the same mappings as having one.
	 */
	P4PMU_SAMPLE_BUILD_IDS = 1024,
};

/** The most bytes of stack that Linux copies into a sample. */
#define P4PMU_MAX_STACK_SIZE 65528

/** The event of the records of mappings, tasks and switches, and of their losses. */
#define P4PMU_NO_EVENT UINT32_MAX

/** How to sample. NULL stands for all defaults: the calling thread, 4,000 times a second; but every
 * hit of a tracepoint or a breakpoint, and every 1,000,003rd count of a NetBurst event. An event's
 * own terms, such as `period=`, `call-graph=` and `branch_type=`, come before these. */
struct p4pmu_sampler_options {
	uint32_t size;	    /**< sizeof this struct. */
	uint32_t flags;	    /**< ::p4pmu_sampler_flag bits. */
	uint64_t period;    /**< Counts between samples. */
	uint64_t frequency; /**< Or samples a second; Linux then adjusts the period. */
	/** ::p4pmu_branch_filter bits, for the hardware events. With ::P4PMU_BRANCH_COUNTERS all
	 * events are one group and only the first samples. */
	uint64_t branch_filter;
	/** Bytes of each event's buffer on each CPU, rounded up to a power of two pages. 0 shares
	 * 512 KiB among the events, or 2 MiB with stacks, or less if this user may not lock that
	 * much. */
	size_t ring_size;
	const struct p4pmu_scope *scope;       /**< NULL is the calling thread. */
	const struct p4pmu_perf_options *perf; /**< Filters and a hook, or NULL. */
	/** Bytes of stack, rounded up to a multiple of 8; 0 is 8,192. It and @c registers need a
	 * flag or an event that asks for that part. */
	size_t stack_size;
	/** The registers, as bits numbered by `<asm/perf_regs.h>`; 0 is the general ones. */
	uint64_t registers;
};

/** Open events with their ring buffers. */
struct p4pmu_sampler;

/** Open @p count events, stopped. They are copied. On failure @p sampler is set to NULL and nothing
 * stays open. @return 0, a failure of p4pmu_plan_build(), ::P4PMU_E_MISCOUNT, ::P4PMU_E_PERMISSION,
 * ::P4PMU_E_UNSUPPORTED, ::P4PMU_E_NO_DEVICE, ::P4PMU_E_RESOURCES or ::P4PMU_E_SYSTEM. */
P4PMU_API int p4pmu_sampler_open_events(struct p4pmu_sampler **sampler,
					const struct p4pmu_event *events, size_t count,
					const struct p4pmu_sampler_options *options,
					struct p4pmu_error *why);

/** Open a list of events such as "cycles:upp,page-faults:u".
 * @return 0, or a failure of p4pmu_host_parse_list() or p4pmu_sampler_open_events(). */
P4PMU_API int p4pmu_sampler_open(struct p4pmu_sampler **sampler, const char *events,
				 const struct p4pmu_sampler_options *options,
				 struct p4pmu_error *why);

/** Start or go on sampling. @return 0, or a failure with nothing left running. */
P4PMU_API int p4pmu_sampler_start(struct p4pmu_sampler *sampler, struct p4pmu_error *why);

/** Stop sampling. Call it even if the target has ended, then read until there is nothing: samples
 * that were lost at the very end are reported only then.
 * @return 0 or a failure; it can be tried again. */
P4PMU_API int p4pmu_sampler_stop(struct p4pmu_sampler *sampler, struct p4pmu_error *why);

/** @return A descriptor to poll(), which the handle owns. It is readable when a buffer is half
 * full, and stays readable once the target has ended. Or ::P4PMU_E_ARGUMENT. */
P4PMU_API int p4pmu_sampler_fd(const struct p4pmu_sampler *sampler);

/** Decode up to @p capacity records, without waiting or allocating. They are in order for one event
 * on one CPU; sort the rest by time. Every loss comes as a ::P4PMU_RECORD_LOST or
 * ::P4PMU_RECORD_LOST_SAMPLES.
 * @return How many. 0 once every buffer has been read, however fast they fill; the next call
 * starts over. Or ::P4PMU_E_ARGUMENT, ::P4PMU_E_BUSY or ::P4PMU_E_CORRUPT. */
P4PMU_API int p4pmu_sampler_read(struct p4pmu_sampler *sampler, struct p4pmu_record *records,
				 size_t capacity, struct p4pmu_error *why);

/** Facts about a handle, and the totals of what has been read. */
struct p4pmu_sampler_info {
	uint32_t size;	    /**< sizeof this struct. */
	uint32_t events;    /**< How many events were asked for. */
	uint32_t streams;   /**< How many p4pmu_sampler_stream() gives. */
	uint32_t ended;	    /**< 1 once a read has found that every task in the scope is gone. */
	uint64_t samples;   /**< Samples read. */
	uint64_t lost;	    /**< Samples lost. */
	uint64_t throttles; /**< Times that Linux paused an event. */
	/** ::p4pmu_doubt bits: why samples may be missing beyond those lost, or values wrong. It is
	 * complete after the stop and the last read. */
	uint64_t doubts;
};

/** Fill @p info, whose @c size is set. @return 0 or ::P4PMU_E_ARGUMENT. */
P4PMU_API int p4pmu_sampler_describe(const struct p4pmu_sampler *sampler,
				     struct p4pmu_sampler_info *info);

/** What p4pmu_stream::flags may hold. */
enum p4pmu_stream_flag {
	P4PMU_STREAM_SAMPLES = 1, /**< It takes samples. */
	P4PMU_STREAM_LOGS = 2,	  /**< It logs into the branch stack. */
	P4PMU_STREAM_MEMBER = 4,  /**< It is in the group of the stream before it. */
	P4PMU_STREAM_HELPER = 8,  /**< It only feeds @c event. */
};

/** One member of a group, with its @c perf_event_attr as it was opened: what a writer of perf.data
 * needs. An event has several if it brings helpers or the host is hybrid. The pointers last until
 * the handle is closed. */
struct p4pmu_stream {
	uint32_t size;	     /**< sizeof this struct. */
	uint32_t flags;	     /**< ::p4pmu_stream_flag bits. */
	uint32_t event;	     /**< The event, by its place in the array, or ::P4PMU_NO_EVENT. */
	uint32_t attr_size;  /**< Bytes at @c attr. */
	uint64_t samples;    /**< Samples read. */
	uint64_t lost;	     /**< Records lost. */
	const void *attr;    /**< The @c perf_event_attr. */
	const uint64_t *ids; /**< The p4pmu_record::id of each of its descriptors. */
	size_t id_count;     /**< Entries in @c ids. */
};

/** Fill @p stream, whose @c size is set, with stream number @p index, in the order of opening.
 * @return 1, 0 past the end, or ::P4PMU_E_ARGUMENT. */
P4PMU_API int p4pmu_sampler_stream(const struct p4pmu_sampler *sampler, size_t index,
				   struct p4pmu_stream *stream);

/** Fill @p descriptor, whose @c size is set, with descriptor number @p index. There is one for each
 * stream on each thread and CPU that it is open on. @return As p4pmu_sampler_stream(). */
P4PMU_API int p4pmu_sampler_descriptor(const struct p4pmu_sampler *sampler, size_t index,
				       struct p4pmu_descriptor *descriptor);

/** @return Event number @p index, valid until the handle is closed, or NULL past the end. */
P4PMU_API const struct p4pmu_event *p4pmu_sampler_event(const struct p4pmu_sampler *sampler,
							size_t index);

/** Write what a person should know, one line for each finding: odd events, losses, throttling and
 * whatever else skews the samples. It is complete after the last read.
 * @return The length; 0 if there is nothing to say. */
P4PMU_API int p4pmu_sampler_notes(const struct p4pmu_sampler *sampler, char *text, size_t size);

/** Stop and free the handle. @p sampler may be NULL. */
P4PMU_API void p4pmu_sampler_close(struct p4pmu_sampler *sampler);

#endif
