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

/* The slots of one pass, with their counters, and how they are driven. */
struct pass {
	const struct request *request;
	const struct slot *slots[MAX_PASS_SLOTS]; /* in the order asked for, helpers last */
	unsigned count;
	unsigned thread; /* the port's */
	bool interrupts;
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

/* Where one counter, its controls and its overflow flag are. */
struct counter_location {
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
	bool flags_every_count; /* so the flag says nothing about wraps */
	bool cannot_interrupt;	/* by an erratum */
	bool reloads_itself;	/* for precise samples, so its value does not tell the count */
};

#endif
