/* A 32-bit x86 machine on the Unicorn emulator, whose PMU is one of libp4pmu's simulators. */
#ifndef MACHINE_H
#define MACHINE_H

#include <stdbool.h>

#include <p4pmu/sim.h>
#include <unicorn/unicorn.h>

/* The guest starts at BOOT in ring 0. The counter interrupt calls HANDLER, with the flags pushed.
 */
enum { BOOT = 0x1000, HANDLER = 0x2000, DATA = 0x3000, RAM_SIZE = 0x8000 };

struct machine {
	_Alignas(4096) uint8_t ram[RAM_SIZE];
	uint64_t left, batch; /* instructions to go in this batch, and in all of it */
	uint64_t to_pause;    /* instructions to go after the last batch */
	uc_engine *cpu;
	struct p4pmu_sim *pmu;
	struct p4pmu_port msrs;
	bool paused, faulted;
};

struct snapshot {
	uint8_t ram[RAM_SIZE];
	uint32_t registers[10];
	uint8_t pmu[P4PMU_SIM_STATE_SIZE_MAX];
	size_t pmu_size;
};

/* The machine starts cleared but for its RAM. If `hook` is not NULL, it replaces our own. */
bool machine_open(struct machine *machine, struct p4pmu_sim *pmu, uc_cb_hookcode_t hook);
void machine_close(struct machine *machine);

/* Run until the guest halts, or pause after so many instructions. False if it faults. */
bool machine_run(struct machine *machine, uint64_t instructions);

bool machine_save(struct machine *machine, struct snapshot *snapshot, struct p4pmu_error *why);
bool machine_load(struct machine *machine, const struct snapshot *snapshot,
		  struct p4pmu_error *why);

#endif
