/* A toy emulator that gives its guest a Pentium 4's counters. The guest programs a counter of
 * instructions to interrupt after every million, and runs a loop. */
#include <inttypes.h>
#include <stdio.h>

#include <p4pmu/netburst_sim.h>

enum { CRU_ESCR0 = 0x3b8, IQ_COUNTER0 = 0x30c, IQ_CCCR0 = 0x36c };
enum { INSTR_RETIRED = 0x02, NBOGUSNTAG = 0x01 };

/* The guest's instruction set. WORK is a block that retires two instructions a cycle. */
struct instruction {
	enum { WRMSR, RDMSR, WORK, LOOP, END } operation;
	uint32_t operand;
	uint64_t value;
};

static const struct instruction program[] = {
	{ WRMSR, IQ_COUNTER0, 0xfffff0bdc0 }, /* minus one million */
	{ WRMSR, CRU_ESCR0, 0x04000204 },     /* instr_retired, user mode */
	{ WRMSR, IQ_CCCR0, 0x04039000 },      /* enable, with an interrupt */
	{ WORK, 0, 125000 },
	{ LOOP, 3, 10 }, /* back to the line above, for ten rounds */
	{ RDMSR, IQ_COUNTER0, 0 },
	{ END, 0, 0 },
};

/* It adds minus one million to the counter, and clears the overflow flag. */
static const struct instruction handler[] = {
	{ RDMSR, IQ_COUNTER0, 0 },
	{ WRMSR, IQ_COUNTER0, 0xfffff0bdc0 },
	{ WRMSR, IQ_CCCR0, 0x04039000 },
	{ END, 0, 0 },
};

struct cpu {
	struct p4pmu_sim *pmu;
	struct p4pmu_port msrs;
	uint64_t accumulator; /* RDMSR loads it; WRMSR adds it to its value, and clears it */
	unsigned interrupts;
};

/* Returns 0, or a negative status where a real emulator would raise a protection fault. */
static int execute(struct cpu *cpu, const struct instruction *code)
{
	static const struct p4pmu_netburst_activity work = {
		.unit = CRU_ESCR0, .select = INSTR_RETIRED, .mask = NBOGUSNTAG, .rate = 2
	};
	uint64_t rounds = 0;
	int status = 0;

	for (size_t next = 0; !status && code[next].operation != END;) {
		const struct instruction *now = &code[next++];

		if (now->operation == WRMSR) {
			status = cpu->msrs.write(cpu->msrs.context, now->operand,
						 cpu->accumulator + now->value);
			cpu->accumulator = 0;
		} else if (now->operation == RDMSR) {
			status = cpu->msrs.read(cpu->msrs.context, now->operand, &cpu->accumulator);
		} else if (now->operation == WORK) {
			status = p4pmu_netburst_sim_advance(cpu->pmu, &work, 1, now->value);
		} else if (++rounds < now->value) {
			next = now->operand;
		}
		if (!status && p4pmu_sim_take_interrupt(cpu->pmu, 0)) {
			cpu->interrupts++;
			status = execute(cpu, handler);
		}
	}
	return status;
}

int main(void)
{
	static uint64_t memory[P4PMU_SIM_SIZE_MAX / sizeof(uint64_t)];
	struct p4pmu_netburst_sim_options options = { .size = sizeof options, .model = 4 };
	struct p4pmu_error why = { .size = sizeof why };
	struct cpu cpu = { .msrs = { .size = sizeof cpu.msrs } };

	if (p4pmu_netburst_sim_init(&cpu.pmu, memory, sizeof memory, &options, &why) < 0) {
		fprintf(stderr, "%s\n", why.message);
		return 1;
	}
	if (p4pmu_sim_port(cpu.pmu, 0, &cpu.msrs) < 0 || execute(&cpu, program) < 0) {
		fputs("the guest faulted\n", stderr);
		return 1;
	}

	uint64_t to_go = (UINT64_C(1) << 40) - cpu.accumulator;
	printf("%u interrupts, and %" PRIu64 " instructions to go until the next\n", cpu.interrupts,
	       to_go);
	return cpu.interrupts == 2 && to_go == 500000 ? 0 : 1;
}
