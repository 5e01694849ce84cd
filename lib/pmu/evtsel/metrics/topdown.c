/* The top-down tree of a machine: which metrics it has, and their formulas written out in full. */
#include "pmu/evtsel/evtsel.h"
#include "pmu/evtsel/metrics/metrics.h"
#include "pmu/families.h"

_Static_assert(P4PMU_PERF_METRICS_COUNTERS == METRIC_COUNTERS, "they are the same counters");

/* A line has the names that vendors give a metric, what it is a share of, and its description. A
 * '-' makes it a child of the last line without one. */
/* clang-format off */
static const char all_metrics[] =
	"frontend_bound|slots|The front end delivered too few operations\n"
	"-fetch_latency ifetch_latency frontend_bound_latency frontend_bound_by_latency|slots|"
		"Fetch stood still, as after a miss in a cache or TLB\n"
	"-fetch_bandwidth ifetch_bandwidth frontend_bound_bandwidth frontend_bound_by_bandwidth|slots|"
		"Fetch and decode ran, but too slowly\n"
	"-frontend_core_bound|stalls|Front-end stall cycles due to the core itself\n"
	"-frontend_mem_bound|stalls|Front-end stall cycles due to caches, TLBs or memory\n"
	"bad_speculation|slots|Work was thrown away, or the core recovered from that\n"
	"-branch_mispredicts bad_speculation_mispredicts bad_speculation_from_mispredicts|slots|"
		"Lost to mispredicted branches\n"
	"-machine_clears bad_speculation_pipeline_restarts bad_speculation_from_pipeline_restarts|slots|"
		"Lost to other flushes of the pipeline\n"
	"backend_bound|slots|The back end could take no more operations\n"
	"-memory_bound backend_bound_memory backend_bound_by_memory|slots|"
		"The back end waited for caches or memory\n"
	"-core_bound backend_bound_cpu backend_bound_by_cpu|slots|"
		"The back end was held up by the core itself\n"
	"-resource_bound|slots|A buffer or scheduler of the back end was full\n"
	"-backend_core_bound|stalls|Back-end stall cycles due to the core itself\n"
	"-backend_mem_bound|stalls|Back-end stall cycles due to caches, TLBs or memory\n"
	"retiring|slots|Useful work: operations that retired\n"
	"-light_operations|slots|Instructions of one operation\n"
	"-heavy_operations|slots|Instructions of several operations, or microcode\n"
	"-base retiring_fastpath retiring_from_fastpath|slots|Operations from the decoders\n"
	"-ms_uops retiring_microcode retiring_from_microcode|slots|Operations from microcode\n"
	"smt_contention|slots|The core's other thread had the slot\n"
	"frontend_stalled_cycles|cycles|Cycles in which the front end delivered nothing\n"
	"backend_stalled_cycles|cycles|Cycles in which the back end took nothing";
/* clang-format on */

/* The names of whole levels: ours, and perf's on Intel, Arm and AMD. */
static const char level_names[2][32] = { "topdown TopdownL1 PipelineL1",
					 "topdown2 TopdownL2 PipelineL2" };

enum { MAX_DEFINITIONS = 64, MAX_NODES = 16 };

struct tree {
	const struct p4pmu_pmu *pmu;
	struct definition {
		struct token name, formula;
	} definitions[MAX_DEFINITIONS];
	struct node {
		char name[sizeof((struct p4pmu_topdown_node *)0)->name];
		const struct node *parent;
		struct token share_of, description;
		bool wanted;
	} nodes[MAX_NODES];
	unsigned definition_count, node_count;
};

static struct token whole(const char *string)
{
	return p4pmu_token(string, LONGEST_STRING);
}

static void read_definitions(struct tree *tree, const struct p4pmu_machine *machine,
			     struct token text)
{
	bool applies = false;

	while (text.length && tree->definition_count < MAX_DEFINITIONS) {
		struct token line = p4pmu_token_cut(&text, '\n');

		if (p4pmu_token_skip(&line, MARK_MODELS)) {
			applies = has_word(line, whole(tree->pmu->name));
			continue;
		}
		if (!applies ||
		    (p4pmu_token_skip(&line, MARK_SMT) && !(machine->flags & P4PMU_MACHINE_HT)) ||
		    (WITH_INTEL && p4pmu_token_skip(&line, MARK_PERF_METRICS) &&
		     !(p4pmu_evtsel_present(machine) & METRIC_COUNTERS)))
			continue;
		struct definition *definition = &tree->definitions[tree->definition_count++];

		definition->name = p4pmu_token_cut(&line, '=');
		definition->formula = line;
	}
}

/* NO_TOKEN if the machine does not define that name. */
static struct token formula_of(const struct tree *tree, struct token name)
{
	for (unsigned i = tree->definition_count; i--;)
		if (p4pmu_tokens_match(tree->definitions[i].name, name))
			return tree->definitions[i].formula;
	return NO_TOKEN;
}

static void put_token(struct text *text, struct token token)
{
	p4pmu_print(text, "%.*s", (int)token.length, token.at);
}

static void copy_token(char *buffer, size_t size, struct token token)
{
	struct text text = p4pmu_text(buffer, size);

	put_token(&text, token);
}

static void find_nodes(struct tree *tree)
{
	const struct node *parent = NULL;

	for (struct token text = whole(all_metrics); text.at;) {
		struct token line = p4pmu_token_cut(&text, '\n');
		bool is_child = p4pmu_token_skip(&line, "-");
		struct token names = p4pmu_token_cut(&line, '|');
		struct token share_of = p4pmu_token_cut(&line, '|');

		while (names.at && tree->node_count < MAX_NODES) {
			struct token name = p4pmu_token_cut(&names, ' ');
			struct node *node = &tree->nodes[tree->node_count];

			if (!formula_of(tree, name).at)
				continue;
			*node = (struct node){ .parent = is_child ? parent : NULL,
					       .share_of = share_of,
					       .description = line };
			copy_token(node->name, sizeof node->name, name);
			parent = is_child ? parent : node;
			tree->node_count++;
		}
	}
}

static void build_tree(struct tree *tree, const struct p4pmu_machine *machine)
{
	static const char *const *const vendors[] = {
		WITH_INTEL ? p4pmu_intel_topdown : NULL,
		WITH_AMD ? p4pmu_amd_topdown : NULL,
		WITH_ARM ? p4pmu_arm_topdown : NULL,
	};

	*tree = (struct tree){ .pmu = machine->pmu };
	for (size_t i = 0; i < ARRAY_SIZE(vendors); i++)
		for (const char *const *text = vendors[i]; text && *text; text++)
			read_definitions(tree, machine, whole(*text));
	find_nodes(tree);
}

static bool any_model_has(struct token name)
{
	for (struct token text = whole(all_metrics); text.at;) {
		struct token line = p4pmu_token_cut(&text, '\n');

		p4pmu_token_skip(&line, "-");
		if (has_word(p4pmu_token_cut(&line, '|'), name))
			return true;
	}
	return false;
}

static const char *choice_at(const void *list, size_t index)
{
	const struct tree *tree = list;

	if (index < 2)
		return index ? "topdown2" : "topdown";
	return index - 2 < tree->node_count ? tree->nodes[index - 2].name : NULL;
}

/* Mark the nodes that one name asks for. */
static int choose(struct tree *tree, struct token name, struct p4pmu_error *why)
{
	bool level_2 = has_word(whole(level_names[1]), name);
	bool level_1 = level_2 || has_word(whole(level_names[0]), name), found = false;

	p4pmu_token_skip(&name, "tma_");
	for (struct node *node = tree->nodes; node < tree->nodes + tree->node_count; node++)
		if ((node->parent ? level_2 : level_1) || token_is(name, node->name))
			found = node->wanted = true;
	if (found)
		return 0;
	int code = level_1 || any_model_has(name) ? P4PMU_E_UNSUPPORTED : P4PMU_E_NAME;

	if (!tree->node_count)
		return FAIL(why, code,
			    "there are no top-down formulas for the %s PMU; use its other metrics, "
			    "such as ipc",
			    tree->pmu->name);
	p4pmu_error_set(why, code, "the %s PMU has no top-down metric '%.*s'", tree->pmu->name,
			SHOW(name));
	p4pmu_error_choices(why, name, choice_at, tree);
	return code;
}

/* Take a word off the front, or else one character. */
static struct token take_piece(struct token *rest)
{
	const char *end = rest->at + 1, *last = rest->at + rest->length;
	struct token all = *rest;

	while (is_letter(all.at[0]) && end < last &&
	       (is_letter(*end) || is_digit(*end) || *end == '_' || *end == '.' || *end == ':'))
		end++;
	*rest = token_from(all, end);
	return token_between(all.at, end);
}

/* Whether it needs parentheses as an operand. Every operator has spaces around it. */
static bool has_outer_operator(struct token formula)
{
	int depth = 0;

	for (size_t i = 0; i < formula.length; i++) {
		depth += (formula.at[i] == '(') - (formula.at[i] == ')');
		if (!depth && formula.at[i] == ' ')
			return true;
	}
	return false;
}

/* Write a formula as an operand, with each defined word replaced and each event in brackets. */
static void expand(const struct tree *tree, struct token formula, struct text *text)
{
	bool wraps = has_outer_operator(formula);

	p4pmu_put(text, wraps ? "(" : "");
	while (formula.length) {
		struct token piece = take_piece(&formula);

		if (!is_letter(piece.at[0]) || (formula.length && formula.at[0] == '('))
			put_token(text, piece);
		else if (formula_of(tree, piece).at)
			expand(tree, formula_of(tree, piece), text);
		else
			p4pmu_print(text, "[%.*s]", SHOW(piece));
	}
	p4pmu_put(text, wraps ? ")" : "");
}

static int export_node(const struct tree *tree, const struct node *node,
		       struct p4pmu_topdown_node *theirs, struct p4pmu_error *why)
{
	struct p4pmu_topdown_node ours = { .level = node->parent ? 2 : 1 };
	struct text formula = p4pmu_text(ours.formula, sizeof ours.formula);

	memcpy(ours.name, node->name, sizeof ours.name);
	if (node->parent)
		memcpy(ours.parent, node->parent->name, sizeof ours.parent);
	copy_token(ours.share_of, sizeof ours.share_of, node->share_of);
	copy_token(ours.description, sizeof ours.description, node->description);
	p4pmu_put(&formula, "100 * ");
	expand(tree, whole(node->name), &formula);
	if (p4pmu_copy_out(theirs, &ours, sizeof ours))
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "give a struct p4pmu_topdown_node with its size member set");
	return 1;
}

int p4pmu_topdown_at(const struct p4pmu_machine *machine, const char *names, size_t index,
		     struct p4pmu_topdown_node *node, struct p4pmu_error *why)
{
	struct p4pmu_machine ours;
	struct parser parser;
	struct tree tree;

	if (!names)
		return FAIL(why, P4PMU_E_ARGUMENT, "the names are NULL; give one, such as topdown");
	int status = p4pmu_parser_start(&parser, &ours, machine, names, P4PMU_MAX_EVENT_TEXT, why);

	if (status)
		return status;
	build_tree(&tree, &ours);
	for (struct token rest = parser.whole; rest.at;) {
		struct token name = p4pmu_token_cut(&rest, ',');

		if ((status = choose(&tree, name, why))) {
			p4pmu_parser_blame(&parser, name);
			return status;
		}
	}
	for (unsigned i = 0; i < tree.node_count; i++)
		if (tree.nodes[i].wanted && !index--)
			return export_node(&tree, &tree.nodes[i], node, why);
	return 0;
}
