/* Formulas over counts. The only arithmetic in floating point, so a kernel leaves this file out. */
#include "core/family.h"

enum { MAX_NESTING = 16 };

/* Reading a formula gives both its events and, with counts, its value. */
struct formula {
	bool of_set; /* it has a set's grammar and limits, not a metric's */
	struct token rest;
	struct token names[P4PMU_MAX_FORMULA_EVENTS]; /* each one once */
	unsigned count;
	const struct p4pmu_count *counts; /* one for each name */
	double seconds;
	bool malformed, undefined;
};

static bool take(struct formula *formula, const char *word)
{
	formula->rest = token_trim(formula->rest);
	return p4pmu_token_skip(&formula->rest, word);
}

static void expect(struct formula *formula, const char *word)
{
	formula->malformed |= !take(formula, word);
}

static double event_term(struct formula *formula)
{
	struct token name = p4pmu_token_cut(&formula->rest, ']');
	unsigned most = formula->of_set ? P4PMU_MAX_FORMULA_EVENTS : P4PMU_MAX_METRIC_EVENTS, i = 0;

	while (i < formula->count && !p4pmu_tokens_match(formula->names[i], name))
		i++;
	if (!formula->rest.at || i == most) {
		formula->malformed = true;
		return 0;
	}
	formula->names[i] = name;
	formula->count = MAX(formula->count, i + 1);
	return formula->counts ? (double)formula->counts[i].count : 1;
}

/* Append digits to `value`, and multiply `scale` by 10 for each. */
static double digits(struct formula *formula, double value, double *scale)
{
	formula->malformed |= !formula->rest.length || !is_digit(*formula->rest.at);
	for (; formula->rest.length && is_digit(*formula->rest.at); formula->rest.length--) {
		value = value * 10 + (*formula->rest.at++ - '0');
		*scale *= 10;
	}
	return value;
}

static double number(struct formula *formula)
{
	double scale = 1, value = digits(formula, 0, &scale);

	if (!formula->of_set || !p4pmu_token_skip(&formula->rest, "."))
		return value;
	scale = 1;
	value = digits(formula, value, &scale);
	return value / scale;
}

static double comparison(struct formula *formula, unsigned depth);

/* A function's argument, or what is in parentheses. */
static double up_to(struct formula *formula, const char *end, unsigned depth)
{
	double value = comparison(formula, depth + 1);

	expect(formula, end);
	return value;
}

/* A division by zero does not matter in the branch that is not taken. */
static double branch(struct formula *formula, bool taken, const char *end, unsigned depth)
{
	bool undefined = formula->undefined;
	double value = up_to(formula, end, depth);

	formula->undefined = taken ? formula->undefined : undefined;
	return taken ? value : 0;
}

static double call(struct formula *formula, unsigned depth)
{
	enum { LEAST, MOST, RATIO, IF, FUNCTIONS };
	static const char openings[FUNCTIONS][8] = { "min(", "max(", "ratio(", "if(" };
	unsigned function = 0;

	while (function < FUNCTIONS && !take(formula, openings[function]))
		function++;
	if (function == FUNCTIONS)
		return number(formula);
	double a = up_to(formula, ",", depth);

	if (function == IF) {
		double value = branch(formula, a != 0, ",", depth);

		return value + branch(formula, a == 0, ")", depth);
	}
	double b = up_to(formula, ")", depth);

	if (function == RATIO)
		return b == 0 ? 0 : a / b;
	return function == LEAST ? MIN(a, b) : MAX(a, b);
}

static double term(struct formula *formula, unsigned depth)
{
	if (take(formula, "["))
		return event_term(formula);
	if (take(formula, "seconds"))
		return formula->seconds;
	if (depth < MAX_NESTING && take(formula, "("))
		return up_to(formula, ")", depth);
	return depth < MAX_NESTING && formula->of_set ? call(formula, depth) : number(formula);
}

static double product(struct formula *formula, unsigned depth)
{
	double value = term(formula, depth);

	for (;;) {
		if (take(formula, "*")) {
			value *= term(formula, depth);
		} else if (take(formula, "/")) {
			double divisor = term(formula, depth);

			formula->undefined |= divisor == 0;
			value = divisor == 0 ? 0 : value / divisor;
		} else {
			return value;
		}
	}
}

static double sum(struct formula *formula, unsigned depth)
{
	double value = product(formula, depth);

	for (;;) {
		if (take(formula, "+"))
			value += product(formula, depth);
		else if (take(formula, "-"))
			value -= product(formula, depth);
		else
			return value;
	}
}

static double comparison(struct formula *formula, unsigned depth)
{
	double value = sum(formula, depth);

	if (formula->of_set && take(formula, ">"))
		return value > sum(formula, depth);
	return value;
}

static size_t longest_text(const struct formula *formula)
{
	return formula->of_set ? P4PMU_MAX_FORMULA_TEXT - 1 : P4PMU_MAX_EVENT_TEXT;
}

static int evaluate(struct formula *formula, const char *text, double *value,
		    struct p4pmu_error *why)
{
	if (!text)
		return FAIL(why, P4PMU_E_ARGUMENT, "give a metric with a formula");
	formula->rest = p4pmu_token(text, longest_text(formula));
	formula->malformed = formula->rest.length > longest_text(formula);
	formula->undefined = false;
	*value = comparison(formula, 0);
	if (formula->malformed || token_trim(formula->rest).length)
		return FAIL(why, P4PMU_E_SYNTAX,
			    "the formula is malformed; use up to %d [events], %s, seconds, + - * / "
			    "and (), in %zu bytes",
			    formula->of_set ? P4PMU_MAX_FORMULA_EVENTS : P4PMU_MAX_METRIC_EVENTS,
			    formula->of_set ? "numbers, min(), max(), ratio(), if(), >"
					    : "whole numbers",
			    longest_text(formula));
	return 0;
}

/* The state of a value that evaluate() has worked out from counts. */
static int judge(const struct formula *formula, double *value)
{
	bool undefined = formula->undefined;
	unsigned worst = P4PMU_COUNT_EXACT;

	for (unsigned i = 0; i < formula->count; i++) {
		undefined |= formula->counts[i].state == P4PMU_COUNT_NEVER_RAN;
		worst = MAX(worst, formula->counts[i].state);
	}
	if (!undefined)
		return (int)worst;
	*value = 0;
	return P4PMU_COUNT_NEVER_RAN;
}

/* A formula's names, and what turns them into events. */
struct reader {
	struct formula formula;
	struct p4pmu_machine machine;
	struct parser parser;
	struct token modifiers;
};

static int start_reading(struct reader *reader, const struct p4pmu_machine *machine,
			 const char *text, const char *modifiers, struct p4pmu_error *why)
{
	double unused;
	int status = evaluate(&reader->formula, text, &unused, why);

	reader->modifiers = modifiers ? p4pmu_token(modifiers, P4PMU_MAX_EVENT_TEXT) : NO_TOKEN;
	return status ? status
		      : p4pmu_parser_start(&reader->parser, &reader->machine, machine, text,
					   longest_text(&reader->formula), why);
}

static int read_event(struct reader *reader, unsigned index, struct p4pmu_event *event)
{
	*event = (struct p4pmu_event){ 0 };
	reader->parser.event = event_of(event);
	reader->parser.whole = reader->formula.names[index];
	return p4pmu_parse_event(&reader->parser, reader->modifiers);
}

int p4pmu_metric_events(const struct p4pmu_machine *machine, const struct p4pmu_metric *metric,
			const char *modifiers, struct p4pmu_event events[P4PMU_MAX_METRIC_EVENTS],
			struct p4pmu_error *why)
{
	struct reader reader = { 0 };

	if (!events)
		return FAIL(why, P4PMU_E_ARGUMENT, "give a place for the events");
	int status =
		start_reading(&reader, machine, metric ? metric->formula : NULL, modifiers, why);

	for (unsigned i = 0; !status && i < reader.formula.count; i++) {
		status = read_event(&reader, i, &events[i]);
		event_of(&events[i])->flags |= i ? EVENT_GROUPED : 0;
	}
	return status ? status : (int)reader.formula.count;
}

int p4pmu_metric_compute(const struct p4pmu_metric *metric, const struct p4pmu_count *counts,
			 uint64_t elapsed_ns, double *value)
{
	struct formula formula = { .counts = counts, .seconds = (double)elapsed_ns / 1e9 };

	if (!metric || !counts || !value)
		return P4PMU_E_ARGUMENT;
	int status = evaluate(&formula, metric->formula, value, NULL);

	return status ? status : judge(&formula, value);
}

static bool has_events_for(const struct p4pmu_pmu *pmu, const struct p4pmu_metric *metric)
{
	struct p4pmu_machine machine = { .size = sizeof machine, .pmu = pmu };
	struct reader reader = { 0 };
	struct p4pmu_event event;
	bool has = !start_reading(&reader, &machine, metric->formula, NULL, NULL);

	for (unsigned i = 0; has && i < reader.formula.count; i++)
		has = !read_event(&reader, i, &event) && family_of(event_of(&event));
	return has;
}

/* The models whose tables advise share their vendor's list, in which neighbours of one name are
 * alternatives. A model has the first of them that its events allow. */
const struct p4pmu_metric *p4pmu_metric_at(const struct p4pmu_pmu *pmu, size_t index)
{
	const struct p4pmu_metric *metric = pmu ? pmu->metrics : NULL;

	if (pmu && !metric && pmu->family)
		metric = manual_of(pmu->family)->metrics;
	for (struct token last = NO_TOKEN; metric && metric->name; metric++) {
		if (token_is(last, metric->name) ||
		    (is_advisory(pmu) && !has_events_for(pmu, metric)))
			continue;
		if (!index--)
			return metric;
		last = p4pmu_token(metric->name, LONGEST_STRING);
	}
	return NULL;
}

static const char *name_at(const void *pmu, size_t index)
{
	const struct p4pmu_metric *metric = p4pmu_metric_at(pmu, index);

	return metric ? metric->name : NULL;
}

const struct p4pmu_metric *p4pmu_metric_find(const struct p4pmu_pmu *pmu, const char *text,
					     struct p4pmu_error *why)
{
	struct token name = token_trim(p4pmu_token(text ? text : "", 128));
	const struct p4pmu_metric *metric;

	for (size_t i = 0; (metric = p4pmu_metric_at(pmu, i)); i++)
		if (token_is(name, metric->name))
			return metric;
	p4pmu_error_set(why, P4PMU_E_NAME, "the %s PMU has no metric '%.*s'", p4pmu_pmu_name(pmu),
			SHOW(name));
	p4pmu_error_choices(why, name, name_at, pmu);
	return NULL;
}

/* Two names may spell one event. */
static bool count_alike(const struct event *a, const struct event *b)
{
	return a->pmu == b->pmu && a->type == b->type && a->config == b->config &&
	       a->config1 == b->config1 && a->config2 == b->config2 && a->period == b->period &&
	       a->generic == b->generic && a->subtype == b->subtype && a->precise == b->precise &&
	       a->pin == b->pin && !((a->flags ^ b->flags) & ~EVENT_GROUPED);
}

/* The set's count if it lacks the event. */
static uint32_t place_in(const struct p4pmu_formula_set *set, const struct p4pmu_event *event)
{
	uint32_t place = 0;

	while (place < set->count &&
	       !count_alike(const_event_of(&set->events[place]), const_event_of(event)))
		place++;
	return place;
}

static int import_set(struct p4pmu_formula_set *set, const struct p4pmu_formula_set *theirs,
		      struct p4pmu_error *why)
{
	if (p4pmu_copy_in(set, sizeof *set, theirs, "p4pmu_formula_set", why))
		return P4PMU_E_ARGUMENT;
	if (!set->events || set->count > set->capacity)
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "give a set with an array of events, and a count within its capacity");
	return 0;
}

int p4pmu_formula_add(struct p4pmu_formula_set *set, const char *formula, struct p4pmu_error *why)
{
	struct reader reader = { .formula.of_set = true };
	struct p4pmu_formula_set ours;
	struct p4pmu_event event;
	int status;

	if ((status = import_set(&ours, set, why)) ||
	    (status = start_reading(&reader, ours.machine, formula, ours.modifiers, why)))
		return status;
	for (unsigned i = 0; i < reader.formula.count; i++) {
		if ((status = read_event(&reader, i, &event)))
			return status;
		if (place_in(&ours, &event) < ours.count)
			continue;
		if (ours.count == ours.capacity)
			return FAIL(
				why, P4PMU_E_SPACE,
				"the formulas have more than %zu events; give the set more room",
				ours.capacity);
		event_of(&event)->flags |= ours.count ? EVENT_GROUPED : 0;
		ours.events[ours.count++] = event;
	}
	set->count = ours.count;
	return 0;
}

int p4pmu_formula_compute(const struct p4pmu_formula_set *set, const char *formula,
			  const struct p4pmu_count *counts, uint64_t elapsed_ns, double *value)
{
	struct reader reader = { .formula = { .of_set = true,
					      .seconds = (double)elapsed_ns / 1e9 } };
	struct p4pmu_count own[P4PMU_MAX_FORMULA_EVENTS];
	struct p4pmu_formula_set ours;
	struct p4pmu_event event;

	if (!counts || !value || import_set(&ours, set, NULL))
		return P4PMU_E_ARGUMENT;
	int status = start_reading(&reader, ours.machine, formula, ours.modifiers, NULL);

	if (status)
		return status;
	for (unsigned i = 0; i < reader.formula.count; i++) {
		uint32_t place =
			read_event(&reader, i, &event) ? ours.count : place_in(&ours, &event);

		if (place == ours.count)
			return P4PMU_E_ARGUMENT;
		own[i] = counts[place];
	}
	reader.formula.counts = own;
	evaluate(&reader.formula, formula, value, NULL);
	return judge(&reader.formula, value);
}
