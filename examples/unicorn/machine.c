/* All that joins Unicorn to a simulator. An instruction takes one cycle. The hook only counts down,
 * and the simulator hears of a whole batch at once: at the next overflow, or when the guest looks.
 */
#include <string.h>

#include "machine.h"

/* Each is two bytes, of which the first is ESCAPE. */
enum { ESCAPE = 0x0f, WRMSR = 0x30, RDMSR = 0x32, RDPMC = 0x33, CPUID = 0xa2 };

/* The first four are in the order that p4pmu_sim_cpuid() takes. */
static const int registers[] = { UC_X86_REG_EAX, UC_X86_REG_EBX,   UC_X86_REG_ECX, UC_X86_REG_EDX,
				 UC_X86_REG_ESI, UC_X86_REG_EDI,   UC_X86_REG_EBP, UC_X86_REG_ESP,
				 UC_X86_REG_EIP, UC_X86_REG_EFLAGS };

static uint32_t get(const struct machine *machine, int which)
{
	uint32_t value = 0;

	uc_reg_read(machine->cpu, which, &value);
	return value;
}

static void set(struct machine *machine, int which, uint32_t value)
{
	uc_reg_write(machine->cpu, which, &value);
}

static uint64_t least(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

/* Report what has run, and size the next batch so that it ends at the next overflow. */
static void end_batch(struct machine *machine)
{
	struct p4pmu_sim_block block = { .size = sizeof block, .flags = P4PMU_SIM_BLOCK_KERNEL };

	block.cycles = block.instructions = machine->batch - machine->left;
	machine->to_pause -= block.instructions;
	if (p4pmu_sim_is_counting(machine->pmu))
		p4pmu_sim_advance(machine->pmu, &block);
	p4pmu_sim_until_overflow(machine->pmu, &block);
	machine->batch = least(least(block.cycles, block.instructions), machine->to_pause);
	machine->left = machine->batch;
}

static void push(struct machine *machine, uint32_t value)
{
	uint32_t top = get(machine, UC_X86_REG_ESP) - 4;
	uint8_t bytes[] = { value & 0xff, value >> 8 & 0xff, value >> 16 & 0xff, value >> 24 };

	machine->faulted |= uc_mem_write(machine->cpu, top, bytes, sizeof bytes) != UC_ERR_OK;
	set(machine, UC_X86_REG_ESP, top);
}

/* Returns false for an instruction that is not the PMU's, which Unicorn then executes. */
static bool execute(struct machine *machine, uint8_t opcode)
{
	uint32_t eax = get(machine, UC_X86_REG_EAX), ecx = get(machine, UC_X86_REG_ECX);
	uint64_t value = (uint64_t)get(machine, UC_X86_REG_EDX) << 32 | eax;

	if (opcode == CPUID) {
		uint32_t answer[4] = { 0 }; /* this machine has no features of its own to add */

		p4pmu_sim_cpuid(machine->pmu, eax, ecx, answer);
		for (size_t i = 0; i < 4; i++)
			set(machine, registers[i], answer[i]);
		return true;
	}
	if (opcode != RDPMC && !p4pmu_sim_owns(machine->pmu, ecx))
		return false;
	if (opcode == WRMSR)
		machine->faulted = machine->msrs.write(machine->msrs.context, ecx, value) < 0;
	else if (opcode == RDMSR)
		machine->faulted = machine->msrs.read(machine->msrs.context, ecx, &value) < 0;
	else
		machine->faulted = p4pmu_sim_rdpmc(machine->pmu, ecx, &value) < 0;
	set(machine, UC_X86_REG_EAX, (uint32_t)value);
	set(machine, UC_X86_REG_EDX, (uint32_t)(value >> 32));
	return true;
}

static bool is_for_the_pmu(const uint8_t *code, uint32_t size)
{
	return size == 2 && code[0] == ESCAPE &&
	       (code[1] == WRMSR || code[1] == RDMSR || code[1] == RDPMC || code[1] == CPUID);
}

/* Out of line, so that the hook itself saves no registers. */
static __attribute__((noinline)) void attend(struct machine *machine, uint32_t address,
					     uint32_t size)
{
	const uint8_t *code = &machine->ram[address];

	end_batch(machine);
	machine->paused = !machine->to_pause;
	if (machine->paused) {
		uc_emu_stop(machine->cpu);
	} else if (p4pmu_sim_take_interrupt(machine->pmu, 0)) {
		push(machine, address);
		push(machine, get(machine, UC_X86_REG_EFLAGS));
		set(machine, UC_X86_REG_EIP, HANDLER);
	} else if (is_for_the_pmu(code, size) && execute(machine, code[1])) {
		/* A write may move the overflow, so this instruction is a batch of its own. */
		machine->batch = !machine->faulted;
		machine->left = 0;
		if (!machine->faulted)
			set(machine, UC_X86_REG_EIP, address + size);
	} else {
		machine->left--;
	}
	if (machine->faulted) /* a whole emulator would raise a protection fault */
		uc_emu_stop(machine->cpu);
}

/* Unicorn has no hook for RDMSR, WRMSR or RDPMC, so look at each instruction before it runs. It
 * fails to fetch one that is outside the RAM. */
static void on_instruction(uc_engine *cpu, uint64_t address, uint32_t size, void *context)
{
	struct machine *machine = context;

	(void)cpu;
	if (machine->left && !is_for_the_pmu(&machine->ram[address], size))
		machine->left--;
	else
		attend(machine, (uint32_t)address, size);
}

bool machine_open(struct machine *machine, struct p4pmu_sim *pmu, uc_cb_hookcode_t hook)
{
	/* Unicorn takes every kind of callback as a data pointer. */
	union {
		uc_cb_hookcode_t function;
		void *pointer;
	} callback = { hook ? hook : on_instruction };
	uc_hook handle;

	machine->pmu = pmu;
	machine->msrs.size = sizeof machine->msrs;
	if (p4pmu_sim_port(pmu, 0, &machine->msrs) < 0 ||
	    uc_open(UC_ARCH_X86, UC_MODE_32, &machine->cpu) ||
	    uc_mem_map_ptr(machine->cpu, 0, RAM_SIZE, UC_PROT_ALL, machine->ram) ||
	    uc_hook_add(machine->cpu, &handle, UC_HOOK_CODE, callback.pointer, machine, 1, 0))
		return false;
	set(machine, UC_X86_REG_EIP, BOOT);
	set(machine, UC_X86_REG_ESP, RAM_SIZE);
	return true;
}

void machine_close(struct machine *machine)
{
	uc_close(machine->cpu);
}

bool machine_run(struct machine *machine, uint64_t instructions)
{
	machine->left = machine->batch = 0;
	machine->to_pause = instructions;
	machine->paused = false;
	machine->faulted |= uc_emu_start(machine->cpu, get(machine, UC_X86_REG_EIP), RAM_SIZE, 0,
					 0) != UC_ERR_OK;
	end_batch(machine);
	return !machine->faulted;
}

bool machine_save(struct machine *machine, struct snapshot *snapshot, struct p4pmu_error *why)
{
	int size = p4pmu_sim_save(machine->pmu, snapshot->pmu, sizeof snapshot->pmu, why);

	if (size < 0)
		return false;
	snapshot->pmu_size = (size_t)size;
	memcpy(snapshot->ram, machine->ram, RAM_SIZE);
	for (size_t i = 0; i < sizeof registers / sizeof *registers; i++)
		snapshot->registers[i] = get(machine, registers[i]);
	return true;
}

bool machine_load(struct machine *machine, const struct snapshot *snapshot, struct p4pmu_error *why)
{
	if (p4pmu_sim_load(machine->pmu, snapshot->pmu, snapshot->pmu_size, why) < 0)
		return false;
	memcpy(machine->ram, snapshot->ram, RAM_SIZE);
	uc_ctl_remove_cache(machine->cpu, UINT64_C(0), (uint64_t)RAM_SIZE);
	for (size_t i = 0; i < sizeof registers / sizeof *registers; i++)
		set(machine, registers[i], snapshot->registers[i]);
	return true;
}
