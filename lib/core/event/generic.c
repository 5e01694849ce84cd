/* The names and numbers are those of Linux's perf_event.h and of the perf tool. */
#include "core/event/generic.h"

#include "core/family.h"

enum { HARDWARE_EVENTS = 10, SOFTWARE_EVENTS = 12, NAMED = HARDWARE_EVENTS + SOFTWARE_EVENTS };
enum { CACHES = 7, OPERATIONS = 3, RESULTS = 2 };

_Static_assert(GENERIC_LAST == NAMED + CACHES * OPERATIONS * RESULTS, "every id has a meaning");

/* In the order of their configs. */
static const struct {
	const char *name, *alias, *description;
} named[NAMED] = {
	{ "cycles", "cpu-cycles", "Clock cycles while not halted" },
	{ "instructions", "", "Instructions retired" },
	{ "cache-references", "", "Accesses to the cache that Linux picks for this PMU" },
	{ "cache-misses", "", "Misses of the cache that Linux picks for this PMU" },
	{ "branches", "branch-instructions", "Branches retired" },
	{ "branch-misses", "", "Mispredicted branches retired" },
	{ "bus-cycles", "", "Bus clock cycles" },
	{ "stalled-cycles-frontend", "idle-cycles-frontend", "Cycles with nothing issued" },
	{ "stalled-cycles-backend", "idle-cycles-backend", "Cycles with nothing retired" },
	{ "ref-cycles", "", "Cycles of a clock that keeps its frequency" },

	{ "cpu-clock", "", "Nanoseconds on a CPU's own timer" },
	{ "task-clock", "", "Nanoseconds that the task ran" },
	{ "page-faults", "faults", "Page faults of every kind" },
	{ "context-switches", "cs", "Times that a task left its CPU" },
	{ "cpu-migrations", "migrations", "Moves to another CPU" },
	{ "minor-faults", "", "Page faults served from memory" },
	{ "major-faults", "", "Page faults that waited for storage" },
	{ "alignment-faults", "", "Misaligned accesses that the kernel repaired" },
	{ "emulation-faults", "", "Instructions that the kernel emulated" },
	{ "dummy", "", "Nothing; a carrier for side-band records" },
	{ "bpf-output", "", "Records that BPF programs write" },
	{ "cgroup-switches", "", "Switches to a task of another cgroup" },
};

/* The first spelling of each is the canonical one. */
typedef const char *const spellings[5];
static spellings caches[CACHES] = {
	{ "L1-dcache", "l1-data", "l1-d", "l1d" },
	{ "L1-icache", "l1-instruction", "l1-i", "l1i" },
	{ "LLC", "L2", "LL" },
	{ "dTLB", "d-tlb", "data-tlb" },
	{ "iTLB", "i-tlb", "instruction-tlb" },
	{ "branch", "bpu", "btb", "bpc" },
	{ "node" },
};
static spellings operations[OPERATIONS] = {
	{ "loads", "load", "read" },
	{ "stores", "store", "write" },
	{ "prefetches", "prefetch" },
};
static spellings results[RESULTS] = { { "refs", "reference", "ops", "access" },
				      { "misses", "miss" } };

/* Take one word and its dash off the name. Returns its row, or -1. */
static int take_word(struct token *name, spellings *table, int rows)
{
	for (int row = 0; row < rows; row++) {
		for (const char *const *word = table[row]; *word; word++) {
			struct token rest = *name;

			if (p4pmu_token_skip(&rest, *word) &&
			    (!rest.length || (p4pmu_token_skip(&rest, "-") && rest.length))) {
				*name = rest;
				return row;
			}
		}
	}
	return -1;
}

static unsigned cache_id(uint64_t cache, uint64_t operation, uint64_t result)
{
	if (cache >= CACHES || operation >= OPERATIONS || result >= RESULTS)
		return 0;
	return (unsigned)(NAMED + 1 + (cache * OPERATIONS + operation) * RESULTS + result);
}

unsigned p4pmu_generic_by_name(struct token name)
{
	for (unsigned i = 0; i < NAMED; i++)
		if (token_is(name, named[i].name) || token_is(name, named[i].alias))
			return i + 1;

	int cache = take_word(&name, caches, CACHES);
	int operation = take_word(&name, operations, OPERATIONS);
	int result = take_word(&name, results, RESULTS);

	if (cache < 0 || name.length || (operation < 0 && result < 0))
		return 0;
	return cache_id((unsigned)cache, (unsigned)MAX(operation, 0), (unsigned)MAX(result, 0));
}

static int place_in(const char *list, struct token word)
{
	return p4pmu_word_place(p4pmu_token(list, LONGEST_STRING), word);
}

/* As in libpfm4, a cache without masks means its read misses. */
static unsigned take_cache_masks(unsigned cache, struct token *rest)
{
	int operation = -1, result = -1;

	for (struct token after = *rest; after.at; *rest = after) {
		struct token mask = p4pmu_token_cut(&after, ':');

		if (operation < 0 && (operation = place_in("READ WRITE PREFETCH", mask)) >= 0)
			continue;
		if (result >= 0 || (result = place_in("ACCESS MISS", mask)) < 0)
			break;
	}
	return cache_id(cache, (unsigned)MAX(operation, 0), result != 0);
}

unsigned p4pmu_generic_by_constant(struct token name, struct token *rest)
{
	static const char constants[] = /* in the order of `named` */
		"HW_CPU_CYCLES HW_INSTRUCTIONS HW_CACHE_REFERENCES HW_CACHE_MISSES "
		"HW_BRANCH_INSTRUCTIONS HW_BRANCH_MISSES HW_BUS_CYCLES HW_STALLED_CYCLES_FRONTEND "
		"HW_STALLED_CYCLES_BACKEND HW_REF_CPU_CYCLES SW_CPU_CLOCK SW_TASK_CLOCK "
		"SW_PAGE_FAULTS SW_CONTEXT_SWITCHES SW_CPU_MIGRATIONS SW_PAGE_FAULTS_MIN "
		"SW_PAGE_FAULTS_MAJ SW_ALIGNMENT_FAULTS SW_EMULATION_FAULTS SW_DUMMY SW_BPF_OUTPUT "
		"SW_CGROUP_SWITCHES";

	if (!p4pmu_token_skip(&name, "PERF_COUNT_"))
		return 0;
	int place = place_in(constants, name);

	if (place >= 0 || !p4pmu_token_skip(&name, "HW_CACHE_"))
		return (unsigned)(place + 1);
	place = place_in("L1D L1I LL DTLB ITLB BPU NODE", name);
	return place < 0 ? 0 : take_cache_masks((unsigned)place, rest);
}

unsigned p4pmu_generic_by_config(uint32_t type, uint64_t config)
{
	if (type == TYPE_HARDWARE && config < HARDWARE_EVENTS)
		return 1 + (unsigned)config;
	if (type == TYPE_SOFTWARE && config < SOFTWARE_EVENTS)
		return 1 + HARDWARE_EVENTS + (unsigned)config;
	return type == TYPE_CACHE ? cache_id(config & 0xff, config >> 8 & 0xff, config >> 16) : 0;
}

void p4pmu_generic_config(unsigned id, uint32_t *type, uint64_t *config)
{
	unsigned row = id - 1;

	if (row < HARDWARE_EVENTS) {
		*type = TYPE_HARDWARE;
		*config = row;
	} else if (row < NAMED) {
		*type = TYPE_SOFTWARE;
		*config = row - HARDWARE_EVENTS;
	} else {
		row -= NAMED;
		*type = TYPE_CACHE;
		*config = row / RESULTS / OPERATIONS | row / RESULTS % OPERATIONS << 8 |
			  row % RESULTS << 16;
	}
}

struct short_name p4pmu_generic_name(unsigned id)
{
	struct short_name name = { "" };
	struct text text = p4pmu_text(name.text, sizeof name.text);
	unsigned row = id - 1 - NAMED, misses = row % RESULTS;

	if (id <= NAMED)
		p4pmu_put(&text, named[id - 1].name);
	else
		p4pmu_print(&text, "%s-%s%s", caches[row / RESULTS / OPERATIONS][0],
			    operations[row / RESULTS % OPERATIONS][misses],
			    misses ? "-misses" : "");
	return name;
}

const char *p4pmu_generic_description(unsigned id)
{
	if (id <= NAMED)
		return named[id - 1].description;
	return (id - 1 - NAMED) % RESULTS ? "Misses, as Linux maps them for this PMU"
					  : "Accesses, as Linux maps them for this PMU";
}

bool p4pmu_generic_event(unsigned id, struct event *event)
{
	const struct family *family = event->pmu->family;
	uint32_t type;
	uint64_t config;

	p4pmu_generic_config(id, &type, &config);
	event->generic = (uint8_t)id;
	if (type == TYPE_SOFTWARE || !family) {
		event->type = type;
		event->config = config;
		return true;
	}
	event->type = TYPE_RAW;
	event->flags |= EVENT_NATIVE;
	return family->configs->generic(type, config, event);
}
