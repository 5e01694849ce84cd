/* The private contents of struct p4pmu_driver. open.c makes one, driver.c changes its state,
 * program.c orders the writes, counter.c reads, and owner.c knows which registers are still ours.
 */
#ifndef P4PMU_CORE_DRIVER_H
#define P4PMU_CORE_DRIVER_H

#include "core/plan/plan.h"

/* One programmed hardware counter. */
struct counter {
	struct counter_location location;
	const struct slot *slot;
	uint64_t period; /* 0 if it runs free from zero */
};

/* One event's count, widened to 64 bits. It lasts while other passes have the counters. */
struct wide_count {
	uint64_t raw, running_ns;
	uint32_t flags; /* enum p4pmu_count_flag and enum p4pmu_doubt */
	bool ran;
};

/* All that a read changes. A handler may interrupt any call, so a tally is changed in a copy,
 * which then replaces it in one step. Arrays and masks go by the counters of the pass. */
struct tally {
	uint64_t enabled_ns, last_ns;
	uint32_t counted_flags; /* overflow flags that are still set, but in the counts already */
	uint32_t unloaded;	/* counters whose load failed, so that `last` may be wrong */
	unsigned count;		/* of the counts below that stand in for the driver's */
	bool started, running;
	struct wide_count counts[MAX_PASS_SLOTS];
	uint64_t last[MAX_PASS_SLOTS]; /* each counter's value at the latest read or load */
};

struct p4pmu_driver {
	struct checked_port port;
	const struct p4pmu_pmu *pmu;
	const struct family_driver *family;
	struct p4pmu_plan *plan;
	struct wide_count *counts;
	struct pass pass;
	struct counter counters[MAX_PASS_SLOTS];
	struct p4pmu_write writes[P4PMU_MAX_WRITES];
	/* What to write back, last first. */
	struct p4pmu_write undo[P4PMU_MAX_WRITES + 2 * MAX_PASS_SLOTS];
	unsigned write_count, undo_count;
	uint64_t enabled_writes; /* the ENABLE writes that are in force */

	/* What someone else has taken since the pass was programmed. */
	uint64_t lost_bits[P4PMU_MAX_WRITES]; /* of each write */
	uint32_t lost_counters, lost_partners;
	bool disturbed;

	struct tally tallies[2];
	unsigned version; /* grows with each change; its lowest bit chooses the tally */
	unsigned depth;	  /* calls in progress */
	bool changing;	  /* one of them is not a read */
	bool stopping, resetting;

	uint32_t flags; /* enum p4pmu_driver_flag */
	bool programmed, suspended, starts_on_resume;
};

/* In the undo list: a counter, which is written with more care than a control register. */
enum { WRITE_COUNTER = 100 };

/* Keeps the compiler from moving memory accesses past a point where a handler may look. */
static inline void handler_fence(void)
{
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
}

static inline const struct tally *tally_of(const struct p4pmu_driver *driver)
{
	return &driver->tallies[driver->version & 1];
}

static inline uint64_t read_clock(const struct checked_port *port)
{
	return port->raw.clock ? port->raw.clock(port->raw.context) : 0;
}

/* Copy a caller's machine and port in, and check that the driver can use them. */
int p4pmu_port_import(struct checked_port *port, struct p4pmu_machine *ours,
		      const struct p4pmu_machine *theirs, const struct p4pmu_port *given,
		      struct p4pmu_error *why);

/* Narrow a mask of counters to those that interrupt or take precise samples, as only a kernel's
 * do. This and the next need a PMU whose counters have controls of their own. */
int p4pmu_port_find_interrupting(const struct p4pmu_machine *machine,
				 const struct checked_port *port, uint64_t *counters);

/* Stop and zero one counter, whoever uses it. */
int p4pmu_port_clear_counter(const struct p4pmu_machine *machine, const struct checked_port *port,
			     unsigned counter);

/* Work out the writes and counters of a pass, and claim them. */
int p4pmu_pass_choose(struct p4pmu_driver *driver, unsigned number);

/* Forget what others had taken of the pass. */
void p4pmu_pass_claim(struct p4pmu_driver *driver);

/* Save and write the registers of the pass, stopped. A failure is rolled back. */
int p4pmu_pass_program(struct p4pmu_driver *driver);

/* Make the ENABLE writes, or their opposite. */
int p4pmu_pass_switch(struct p4pmu_driver *driver, bool on);

/* Restore what is still ours, going on past a failure. */
int p4pmu_pass_restore(struct p4pmu_driver *driver);

/* The same after a failure, whose `status` and explanation it keeps. */
int p4pmu_pass_roll_back(struct p4pmu_driver *driver, int status);

/* Move the counts of the pass from the tally to the driver's, and back. */
void p4pmu_put_counts_away(struct p4pmu_driver *driver);
void p4pmu_take_counts_out(struct p4pmu_driver *driver);

/* Write a counter, with the errata in mind. */
int p4pmu_write_counter(const struct p4pmu_driver *driver, uint32_t address, uint64_t value);

/* Replace the tally. Only for a call that has set `changing`. */
void p4pmu_tally_replace(struct p4pmu_driver *driver, const struct tally *next);

/* Preset a counter to overflow after `distance` counts (0: run free), and clear its flag. */
int p4pmu_counter_load(struct p4pmu_driver *driver, unsigned index, uint64_t distance);

/* Whether a preset counter has overflowed: 1, 0 or a failure. Writes nothing. */
int p4pmu_counter_overflowed(const struct p4pmu_driver *driver, unsigned index);

/* What a stopped counter has left of its period; after an overflow, of its next period. */
uint64_t p4pmu_counter_distance(const struct p4pmu_driver *driver, unsigned index);

/* Bring a running driver's tally up to date, and give a copy of it. */
int p4pmu_driver_update(struct p4pmu_driver *driver, struct tally *result);

enum read_mode {
	READ_UPDATE,
	READ_PEEK,	/* change neither the driver nor a register */
	READ_LAST_KNOWN /* do not use the port */
};

/* p4pmu_driver_read() that adds to `sums`, and leaves them to be judged. */
int p4pmu_driver_add_counts(struct p4pmu_driver *driver, enum read_mode mode,
			    struct p4pmu_count *sums, size_t count, struct p4pmu_error *why);

/* See whether anyone else has written the registers of the pass: 1, 0 or a failure. With
 * `remember`, the driver gives up what they took. */
int p4pmu_find_intruder(struct p4pmu_driver *driver, bool remember);

/* Give up what anyone else has taken: 0 or a failure. */
int p4pmu_check_owner(struct p4pmu_driver *driver);

/* With our counters off, give up the registers of the pass that count for someone else. Those
 * may hold the very values that we wrote. Counters are included `with_counters`. */
int p4pmu_yield_busy_registers(struct p4pmu_driver *driver, bool with_counters);

/* The bits of a write, or of an entry of the undo list, that the driver may still make. */
uint64_t p4pmu_owned_bits(const struct p4pmu_driver *driver, const struct p4pmu_write *write);

#endif
