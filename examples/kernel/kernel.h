/* What the files of this kernel call in each other. */
#ifndef KERNEL_H
#define KERNEL_H

#include "p4pmu.h"

/* main.c, for boot.S */
void kernel_main(void);
void handle_nmi(void);

/* profiler.c */
int profiler_start(struct p4pmu_error *why);
int profiler_interrupt(void);
int profiler_stop(struct p4pmu_count *instructions, unsigned *samples, struct p4pmu_error *why);

/* processor.c. A register access returns 0, or not 0 after a fault. */
int processor_init(struct p4pmu_error *why);
void processor_run(unsigned cycles);
int rdmsr_safe(uint32_t address, uint64_t *value);
int wrmsr_safe(uint32_t address, uint64_t value);
void unmask_counter_interrupt(void);

#endif
