/* power8-replay: play a register scenario from standard input on the POWER8 model, and print what
 * a bare-metal program running it on QEMU prints. README.md has the format. */
#include <errno.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include <p4pmu/power8_sim.h>

enum { MAX_OPERATIONS = 20000, MAX_INSTRUCTIONS = 200000000, BAD_INPUT = 2 };
enum { CTRL = 152, PVR = 287, PMC1 = 787, PMC6 = 792, MMCR0 = 795, MMCR1 = 798, USER_OFFSET = 16 };
enum { MSR_PROBLEM = 0x4000, MMCR0_PMCJCE = 0x4000 };

struct operation {
	enum { READ, WRITE, EXEC, STATE } kind;
	uint32_t spr;
	unsigned long line;
	uint64_t operand;
	char label[32]; /* its first two words */
};

struct cpu {
	struct p4pmu_sim *sim;
	uint64_t now_ns, msr;
	uint64_t cut_ns; /* where QEMU will cut a block, if that is still to come */
	bool timer_set, pmcjce;
};

static _Noreturn void reject(unsigned long line, const char *problem, const char *word)
{
	fprintf(stderr, "power8-replay: line %lu: %s%.80s\n", line, problem, word);
	exit(BAD_INPUT);
}

static uint64_t parse_number(unsigned long line, const char *word, uint64_t low, uint64_t high)
{
	bool hex = !strncasecmp(word, "0x", 2);
	const char *digits = word + (hex ? 2 : 0);

	/* A leading zero might mean octal. */
	if (!*digits || digits[strspn(digits, hex ? "0123456789abcdefABCDEF" : "0123456789")] ||
	    (!hex && digits[0] == '0' && digits[1]))
		reject(line, "not a decimal or 0x number: ", word);
	errno = 0;
	uint64_t value = strtoull(digits, NULL, hex ? 16 : 10);

	if (errno || value < low || value > high)
		reject(line, "out of range: ", word);
	return value;
}

static uint32_t parse_spr(unsigned long line, const char *word)
{
	static const struct {
		const char *name;
		uint32_t number;
	} sprs[] = { { "SIER", 784 },	 { "MMCR2", 785 }, { "MMCRA", 786 }, { "PMC1", PMC1 },
		     { "PMC2", 788 },	 { "PMC3", 789 },  { "PMC4", 790 },  { "PMC5", 791 },
		     { "PMC6", PMC6 },	 { "SIAR", 796 },  { "SDAR", 797 },  { "MMCR0", MMCR0 },
		     { "MMCR1", MMCR1 }, { "CTRL", CTRL } };
	bool user = word[0] == 'U' || word[0] == 'u';

	for (size_t i = 0; i < sizeof sprs / sizeof sprs[0]; i++)
		if (!strcasecmp(word + user, sprs[i].name))
			return sprs[i].number - (user ? USER_OFFSET : 0);
	if (strcasecmp(word, "PVR") != 0)
		reject(line, "unknown SPR: ", word);
	return PVR;
}

/* False for a line with no operation. */
static bool parse_line(char *text, unsigned long line, struct operation *operation)
{
	const char *word[4];
	size_t words = 0;

	text[strcspn(text, "#")] = '\0';
	while (words < 4 && (word[words] = strtok(words ? NULL : text, " \t\r\n\v\f")))
		words++;
	if (!words)
		return false;
	*operation = (struct operation){ .line = line };
	if (words == 2 && !strcasecmp(word[0], "read")) {
		operation->spr = parse_spr(line, word[1]);
	} else if (words == 3 && !strcasecmp(word[0], "write")) {
		operation->kind = WRITE;
		operation->spr = parse_spr(line, word[1]);
		operation->operand = parse_number(line, word[2], 0, UINT64_MAX);
	} else if (words == 2 && !strcasecmp(word[0], "runlatch")) {
		operation->kind = WRITE;
		operation->spr = CTRL;
		operation->operand = parse_number(line, word[1], 0, 1);
	} else if (words == 2 && !strcasecmp(word[0], "exec")) {
		operation->kind = EXEC;
		operation->operand = parse_number(line, word[1], 1, MAX_INSTRUCTIONS);
	} else if (words == 2 && !strcasecmp(word[0], "state")) {
		operation->kind = STATE;
		operation->operand = strcasecmp(word[1], "problem") ? 0 : MSR_PROBLEM;
		if (!operation->operand && strcasecmp(word[1], "privileged") != 0)
			reject(line, "the state is problem or privileged, not ", word[1]);
	} else {
		reject(line,
		       "expected read SPR, write SPR VALUE, exec N, state NAME or runlatch N at ",
		       word[0]);
	}
	snprintf(operation->label, sizeof operation->label, "%s %s", word[0], word[1]);
	return true;
}

static size_t parse_scenario(struct operation operations[MAX_OPERATIONS + 1])
{
	char *text = NULL;
	size_t size = 0, count = 0;
	uint64_t instructions = 0;
	ssize_t length;

	for (unsigned long line = 1; (length = getline(&text, &size, stdin)) >= 0; line++) {
		size_t bom = line == 1 && !strncmp(text, "\xef\xbb\xbf", 3) ? 3 : 0;

		if (strlen(text) != (size_t)length)
			reject(line, "a NUL byte; save the scenario as UTF-8 text", "");
		if (!parse_line(text + bom, line, &operations[count]))
			continue;
		instructions += operations[count].kind == EXEC ? operations[count].operand : 0;
		if (++count > MAX_OPERATIONS || instructions > MAX_INSTRUCTIONS)
			reject(line, "past 20000 operations or 200000000 instructions", "");
	}
	free(text);
	if (ferror(stdin)) {
		perror("power8-replay: standard input");
		exit(EXIT_FAILURE);
	}
	return count;
}

/* QEMU cuts a block where a cycle overflow falls due, even one that has been called off since.
 * Only a new first timer makes it think again. */
static uint64_t until_cut(struct cpu *cpu)
{
	uint64_t due = p4pmu_power8_sim_ns_to_overflow(cpu->sim);
	bool passed = cpu->cut_ns <= cpu->now_ns;

	if (due != UINT64_MAX && (passed || !cpu->timer_set || cpu->now_ns + due < cpu->cut_ns))
		cpu->cut_ns = cpu->now_ns + due;
	else if (passed)
		cpu->cut_ns = UINT64_MAX;
	cpu->timer_set = due != UINT64_MAX;
	return cpu->cut_ns - cpu->now_ns;
}

/* One translation block. */
static void run_block(struct cpu *cpu, uint64_t length)
{
	while (length) {
		uint64_t room = until_cut(cpu);
		uint64_t part = room < length ? room : length;

		cpu->now_ns += part;
		p4pmu_power8_sim_advance(cpu->sim, cpu->now_ns, part);
		length -= part;
	}
}

/* A loop of one-instruction blocks, taken in strides that end at each overflow. */
static void run_loop(struct cpu *cpu, uint64_t turns)
{
	while (turns) {
		uint64_t room = p4pmu_power8_sim_instructions_to_overflow(cpu->sim);
		uint64_t stride = room < turns ? room : turns;

		run_block(cpu, stride);
		turns -= stride;
	}
}

/* An instruction that interrupts takes a cycle and is not counted. The handler's blocks follow. */
static void run_interrupt(struct cpu *cpu, bool is_fault)
{
	p4pmu_power8_sim_set_msr(cpu->sim, ++cpu->now_ns, 0);
	p4pmu_power8_sim_advance(cpu->sim, cpu->now_ns, 0);
	run_block(cpu, 2);
	if (is_fault)
		run_block(cpu, 9);
	p4pmu_power8_sim_set_msr(cpu->sim, cpu->now_ns, cpu->msr);
	run_block(cpu, 3);
}

/* QEMU ends a block behind an access that needs the clock or changes how it translates. */
static bool ends_block(const struct cpu *cpu, const struct operation *operation)
{
	uint32_t spr = operation->spr + (cpu->msr ? USER_OFFSET : 0);

	return (spr >= PMC1 && spr <= PMC6) ||
	       (operation->kind == WRITE && (spr == MMCR0 || spr == MMCR1 || spr == CTRL));
}

static void run_access(struct cpu *cpu, const struct operation *operation)
{
	bool alone = ends_block(cpu, operation);
	bool counted = p4pmu_power8_sim_counts_instructions(cpu->sim);
	uint64_t when = cpu->now_ns + alone, value = 0;
	int fault =
		operation->kind == WRITE
			? p4pmu_power8_sim_mtspr(cpu->sim, when, operation->spr, operation->operand)
			: p4pmu_power8_sim_mfspr(cpu->sim, when, operation->spr, &value);

	if (fault) {
		printf("%lu: %s exception %s\n", operation->line, operation->label,
		       fault == P4PMU_POWER8_FACILITY ? "0xf60 cause=3" : "0x700 srr1=0x40000");
		run_interrupt(cpu, true);
		return;
	}
	if (operation->kind == READ)
		printf("%lu: %s = 0x%" PRIx64 " (%" PRIu64 ")\n", operation->line, operation->label,
		       value, value);
	if (operation->kind == WRITE && operation->spr == MMCR0) {
		bool pmcjce = operation->operand & MMCR0_PMCJCE;

		cpu->timer_set &= cpu->pmcjce || !pmcjce; /* their timers are new ones */
		cpu->pmcjce = pmcjce;
	}
	if (alone)
		p4pmu_power8_sim_advance(cpu->sim, ++cpu->now_ns, counted);
	run_block(cpu, alone ? 3 : 4);
}

static void run(struct cpu *cpu, const struct operation *operation)
{
	if (operation->kind == EXEC) {
		run_block(cpu, 2);
		run_loop(cpu, operation->operand - 1);
		run_block(cpu, 2);
	} else if (operation->kind == STATE) {
		cpu->msr = operation->operand;
		run_interrupt(cpu, false);
	} else {
		run_access(cpu, operation);
	}
}

int main(int argc, char **argv)
{
	static struct operation operations[MAX_OPERATIONS + 1];
	static uint64_t memory[P4PMU_SIM_SIZE_MAX / sizeof(uint64_t)];
	struct p4pmu_power8_sim_options options = { sizeof options, P4PMU_POWER8_SIM_QEMU_7_2 };
	struct p4pmu_error why = { .size = sizeof why };
	struct cpu cpu = { 0 };

	if (argc == 2 && !strcmp(argv[1], "--architecture")) {
		options.flags = 0;
	} else if (argc > 1) {
		bool asked = argc == 2 && !strcmp(argv[1], "--help");

		fputs("usage: power8-replay [--architecture] < SCENARIO\n"
		      "Plays on the model of QEMU 7.2, or with --architecture on the default "
		      "one.\n",
		      asked ? stdout : stderr);
		return asked ? EXIT_SUCCESS : BAD_INPUT;
	}
	if (p4pmu_power8_sim_init(&cpu.sim, memory, sizeof memory, &options, &why)) {
		fprintf(stderr, "power8-replay: %s\n", why.message);
		return EXIT_FAILURE;
	}
	for (size_t i = 0, count = parse_scenario(operations); i < count; i++)
		run(&cpu, &operations[i]);
	if (fflush(stdout) || ferror(stdout)) {
		perror("power8-replay: standard output");
		return EXIT_FAILURE;
	}
	return EXIT_SUCCESS;
}
