/* What the driver and a family's register code share. */
#ifndef P4PMU_CORE_DRIVER_PORT_H
#define P4PMU_CORE_DRIVER_PORT_H

#include <p4pmu/driver.h>

#include "core/plan/placement.h"

/* A port whose failures are explained. */
struct checked_port {
	struct p4pmu_port raw;
	struct p4pmu_error *why;
};

int p4pmu_read_register(const struct checked_port *port, uint32_t address, uint64_t *value);
int p4pmu_write_register(const struct checked_port *port, uint32_t address, uint64_t value);
/* Write the bits in `mask` and keep the others. */
int p4pmu_modify_register(const struct checked_port *port, uint32_t address, uint64_t mask,
			  uint64_t value);

/* For a register that a hypervisor may hide. One failed read is not enough to tell: to ignore a
 * register that is there can keep the counters at 0. */
static inline bool register_is_absent(const struct checked_port *port, uint32_t address)
{
	const struct checked_port quiet = { port->raw, NULL };
	uint64_t value;

	for (int tries = 0; tries < 2; tries++)
		if (p4pmu_read_register(&quiet, address, &value) != P4PMU_E_REGISTER)
			return false;
	return true;
}

/* The slots of one pass, with their counters, and how they are driven. */
struct pass {
	const struct request *request;
	const struct slot *slots[MAX_PASS_SLOTS]; /* in the order asked for, helpers last */
	unsigned count;
	unsigned thread; /* the port's */
	bool interrupts;
	bool verifies;	   /* it expects other users */
	uint32_t features; /* what the family's survey() learnt; 0 without a port */
	uint64_t ds_area;
};

/* The writes of a pass, as they are collected. */
struct writes {
	struct p4pmu_write *list; /* room for P4PMU_MAX_WRITES */
	unsigned count;		  /* it goes on past that, so that the core can refuse the pass */
};

static inline void add_write(struct writes *writes, enum p4pmu_write_kind kind, uint32_t address,
			     uint64_t mask, uint64_t value)
{
	if (writes->count < P4PMU_MAX_WRITES)
		writes->list[writes->count] =
			(struct p4pmu_write){ value & mask, mask, address, kind };
	writes->count++;
}

/* Where one counter, its controls and its overflow flag are. A slot whose event has no PMU stands
 * for the counter alone, whoever uses it. */
struct counter_location {
	const char *refusal; /* why the driver would miscount the slot's event, with the cure */
	/* The bits that program this counter alone. Without any, whoever uses one counter has the
	 * whole PMU. */
	uint64_t control_bits;
	uint64_t interrupt_bits; /* those of them that make an overflow interrupt */
	uint32_t control_address;
	/* Registers that have a bit for each counter, at its number; 0 if there is none. */
	uint32_t gate_address, precise_address;
	uint64_t flag;	       /* the sticky overflow bit; 0 if there is none */
	uint64_t alert_bits;   /* bits beside it that an overflow changes until rearm() */
	uint32_t flag_address; /* the register that holds them */
	uint32_t ack_address;  /* writing the bit here clears it; 0: clear it in place */
	uint32_t read_address, load_address;
	/* The next counter, if it serves this one. It holds the bits above this one's width, so the
	 * pair overflows only once those are all set. */
	struct {
		uint32_t address, control_address;
		uint64_t needed_by; /* the bits of this counter's control that call for it */
	} partner;
	uint64_t control_as_partner; /* the control with which this one serves the one before */
	bool flags_every_count;	     /* or misses wraps: either way the flag says nothing of them */
	bool cannot_interrupt;	     /* by an erratum */
	bool reloads_itself;	     /* for precise samples, so its value does not tell the count */
};

#endif
