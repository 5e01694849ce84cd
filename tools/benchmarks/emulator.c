/* emulator_idle and emulator_counting: Unicorn with the example's hook over Unicorn with an empty
 * one, on a loop of four instructions. Counting is cycles, and instructions with an interrupt after
 * every 100,000. */
#include <string.h>

#include <p4pmu/netburst_sim.h>

#include "guest.h"
#include "machine.h"
#include "timing.h"

enum { ROUNDS = 500000, INSTRUCTIONS = 4 * ROUNDS, PERIOD = 100000, TRIES = 60 };
enum { EMPTY, IDLE, COUNTING, MACHINES };

// clang-format off
#define ARM \
	SET_MSR(IQ_COUNTER0, 0xff, 0U - PERIOD), \
	SET_MSR(IQ_CCCR0, 0, ENABLE_ON_CRU | WITH_INTERRUPT)
#define LOOP MOV(ESI, ROUNDS), ADD_TO_EAX(3), INC(EBX), DEC(ESI), JNZ_BACK(7), HLT

static const uint8_t plain[] = { LOOP };
static const uint8_t counted[] = {
	SET_MSR(FSB_ESCR0, 0, GLOBAL_POWER_EVENTS),
	SET_MSR(CRU_ESCR0, 0, INSTR_RETIRED),
	SET_MSR(BPU_CCCR0, 0, ENABLE_ON_FSB),
	ARM,
	LOOP,
};
static const uint8_t handler[] = { PUSHA, INC_MEMORY(DATA), ARM, POPA, POPF, RET };
// clang-format on

static void do_nothing(uc_engine *cpu, uint64_t address, uint32_t size, void *context)
{
	(void)cpu, (void)address, (void)size, (void)context;
}

static void run(struct machine *machine)
{
	uint32_t start = BOOT;

	p4pmu_sim_reset(machine->pmu);
	machine->ram[DATA] = 0;
	if (uc_reg_write(machine->cpu, UC_X86_REG_EIP, &start) || !machine_run(machine, UINT64_MAX))
		give_up("the guest faulted");
}

int main(void)
{
	static uint64_t memory[MACHINES][P4PMU_SIM_SIZE_MAX / sizeof(uint64_t)];
	static struct machine machines[MACHINES];
	struct p4pmu_netburst_sim_options options = { .size = sizeof options, .model = 4 };
	double best[MACHINES] = { 0 };
	uint64_t cycles = 0;

	for (int i = 0; i < MACHINES; i++) {
		struct p4pmu_sim *pmu;

		memcpy(machines[i].ram + BOOT, i == COUNTING ? counted : plain,
		       i == COUNTING ? sizeof counted : sizeof plain);
		memcpy(machines[i].ram + HANDLER, handler, sizeof handler);
		if (p4pmu_netburst_sim_init(&pmu, memory[i], sizeof memory[i], &options, NULL) ||
		    !machine_open(&machines[i], pmu, i == EMPTY ? do_nothing : NULL))
			give_up("cannot make a machine");
	}
	for (int round = 0; round < TRIES; round++)
		for (int i = 0; i < MACHINES; i++)
			TIME_ROUND(best[i], 1, run(&machines[i]));

	/* Eleven instructions are outside the loop, and the handler has thirteen. */
	unsigned interrupts = machines[COUNTING].ram[DATA];
	if (p4pmu_sim_rdpmc(machines[COUNTING].pmu, CYCLE_COUNTER, &cycles) ||
	    interrupts != INSTRUCTIONS / PERIOD || cycles != INSTRUCTIONS + 11 + 13 * interrupts)
		give_up("the simulator miscounted");
	fprintf(stderr,
		"# an instruction takes %.2f ns with an empty hook, %.2f idle, %.2f counting\n",
		best[EMPTY] / INSTRUCTIONS, best[IDLE] / INSTRUCTIONS,
		best[COUNTING] / INSTRUCTIONS);
	printf("emulator_idle %.2f\n", best[IDLE] / best[EMPTY]);
	printf("emulator_counting %.2f\n", best[COUNTING] / best[EMPTY]);
	for (int i = 0; i < MACHINES; i++)
		machine_close(&machines[i]);
	return 0;
}
