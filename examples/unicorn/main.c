/* Give Unicorn a Pentium 4's counters. The guest counts its cycles, and takes an interrupt after
 * every 10,000 instructions. It runs once straight through, and once saved and loaded on the way.
 *   cc main.c machine.c $(pkg-config --cflags --libs p4pmu unicorn) */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <p4pmu/netburst_sim.h>

#include "guest.h"
#include "machine.h"

enum { PERIOD = 10000, ROUNDS = 11000 };
enum { SIGNATURE = DATA, INTERRUPTS = DATA + 4, CYCLES = DATA + 8, OVERSHOOT = DATA + 12 };

// clang-format off
static const uint8_t boot[] = {
	MOV(EAX, 1), CPUID, STORE_EAX(SIGNATURE),
	SET_MSR(0x174, 0, 8), /* SYSENTER_CS is not the PMU's, so Unicorn takes it */
	SET_MSR(FSB_ESCR0, 0, GLOBAL_POWER_EVENTS),
	SET_MSR(CRU_ESCR0, 0, INSTR_RETIRED),
	SET_MSR(IQ_COUNTER0, 0xff, 0U - PERIOD),
	SET_MSR(IQ_CCCR0, 0, ENABLE_ON_CRU | WITH_INTERRUPT),
	SET_MSR(BPU_CCCR0, 0, ENABLE_ON_FSB),
	MOV(ESI, ROUNDS),
	INC(EBX), DEC(ESI), JNZ_BACK(2),
	MOV(ECX, CYCLE_COUNTER), RDPMC, STORE_EAX(CYCLES),
	HLT,
};

static const uint8_t handler[] = {
	PUSHA,
	MOV(ECX, INSTRUCTION_COUNTER), RDPMC, STORE_EAX(OVERSHOOT),
	INC_MEMORY(INTERRUPTS),
	SET_MSR(IQ_COUNTER0, 0xff, 0U - PERIOD),
	SET_MSR(IQ_CCCR0, 0, ENABLE_ON_CRU | WITH_INTERRUPT), /* this clears the overflow flag */
	POPA, POPF, RET,
};
// clang-format on

/* Worked out from the listings. A Pentium 4 interrupts on the first count after the overflow, and
 * two more instructions come before the handler's RDPMC: any skid would add to that. */
enum { HANDLER_INSTRUCTIONS = 16, EXPECTED_INTERRUPTS = 3, EXPECTED_OVERSHOOT = 1 + 2 };
enum { EXPECTED_CYCLES = 2 + 3 * ROUNDS + 1 + EXPECTED_INTERRUPTS * HANDLER_INSTRUCTIONS };
/* 22 instructions come before the one that starts the counter. */
enum { FIRST_INTERRUPT = 22 + PERIOD + 1 };

static struct p4pmu_error why = { .size = sizeof why };

static void check(bool done, const char *what)
{
	if (!done) {
		fprintf(stderr, "%s\n", what);
		exit(1);
	}
}

static void power_on(struct machine *machine, uint64_t *memory)
{
	struct p4pmu_netburst_sim_options options = { .size = sizeof options, .model = 4 };
	struct p4pmu_sim *pmu;

	check(!p4pmu_netburst_sim_init(&pmu, memory, P4PMU_SIM_SIZE_MAX, &options, &why),
	      why.message);
	memcpy(machine->ram + BOOT, boot, sizeof boot);
	memcpy(machine->ram + HANDLER, handler, sizeof handler);
	check(machine_open(machine, pmu, NULL), "Unicorn cannot make an x86 machine");
}

static uint32_t result(const struct machine *machine, size_t address)
{
	const uint8_t *bytes = machine->ram + address;

	return (uint32_t)bytes[3] << 24 | bytes[2] << 16 | bytes[1] << 8 | bytes[0];
}

static void finish(struct machine *machine, const char *title)
{
	check(machine_run(machine, UINT64_MAX), "the guest faulted");
	printf("%s: CPU %#" PRIx32 ", %" PRIu32 " cycles, %" PRIu32
	       " interrupts, overshoot %" PRIu32 "\n",
	       title, result(machine, SIGNATURE), result(machine, CYCLES),
	       result(machine, INTERRUPTS), result(machine, OVERSHOOT));
	check(result(machine, SIGNATURE) >> 4 == 0xf4 &&
		      result(machine, CYCLES) == EXPECTED_CYCLES &&
		      result(machine, INTERRUPTS) == EXPECTED_INTERRUPTS &&
		      result(machine, OVERSHOOT) == EXPECTED_OVERSHOOT,
	      "those are not the figures that the listings give");
	machine_close(machine);
}

int main(void)
{
	static uint64_t memory[3][P4PMU_SIM_SIZE_MAX / sizeof(uint64_t)];
	static struct machine straight, saved, loaded;
	static struct snapshot snapshot;

	power_on(&straight, memory[0]);
	finish(&straight, "straight through");

	/* Save at the worst moment: the first interrupt is pending, and not yet delivered. */
	power_on(&saved, memory[1]);
	check(machine_run(&saved, FIRST_INTERRUPT), "the guest faulted");
	check(machine_save(&saved, &snapshot, &why), why.message);
	check(p4pmu_sim_take_interrupt(saved.pmu, 0), "no interrupt was pending");
	machine_close(&saved);

	power_on(&loaded, memory[2]);
	check(machine_load(&loaded, &snapshot, &why), why.message);
	finish(&loaded, "saved and loaded");
	return 0;
}
