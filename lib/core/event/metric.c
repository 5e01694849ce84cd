/* Formulas over counts. The only arithmetic in floating point, so a kernel leaves this file out. */
#include "core/family.h"

enum { MAX_NESTING = 16 };

const struct p4pmu_metric *p4pmu_metric_at(const struct p4pmu_pmu *pmu, size_t index)
{
	const struct p4pmu_metric *metric = pmu ? pmu->metrics : NULL;

	for (; metric && metric->name; metric++)
		if (!index--)
			return metric;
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

/* Reading a formula gives both its events and, with counts, its value. */
struct formula {
	struct token rest;
	struct token names[P4PMU_MAX_METRIC_EVENTS]; /* each one once */
	unsigned count;
	const struct p4pmu_count *counts;
	double seconds;
	bool malformed, undefined;
};

static bool take(struct formula *formula, const char *word)
{
	formula->rest = token_trim(formula->rest);
	return p4pmu_token_skip(&formula->rest, word);
}

static double event_term(struct formula *formula)
{
	struct token name = p4pmu_token_cut(&formula->rest, ']');
	unsigned i = 0;

	while (i < formula->count && !p4pmu_tokens_match(formula->names[i], name))
		i++;
	if (!formula->rest.at || i == P4PMU_MAX_METRIC_EVENTS) {
		formula->malformed = true;
		return 0;
	}
	formula->names[i] = name;
	formula->count = MAX(formula->count, i + 1);
	return formula->counts ? (double)formula->counts[i].count : 1;
}

static double sum(struct formula *formula, unsigned depth);

static double term(struct formula *formula, unsigned depth)
{
	double value = 0;

	if (take(formula, "["))
		return event_term(formula);
	if (take(formula, "seconds"))
		return formula->seconds;
	if (depth < MAX_NESTING && take(formula, "(")) {
		value = sum(formula, depth + 1);
		formula->malformed |= !take(formula, ")");
		return value;
	}
	formula->malformed |= !formula->rest.length || !is_digit(*formula->rest.at);
	for (; formula->rest.length && is_digit(*formula->rest.at); formula->rest.length--)
		value = value * 10 + (*formula->rest.at++ - '0');
	return value;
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

static int evaluate(struct formula *formula, const struct p4pmu_metric *metric, double *value,
		    struct p4pmu_error *why)
{
	if (!metric || !metric->formula)
		return FAIL(why, P4PMU_E_ARGUMENT, "give a metric with a formula");
	formula->rest = p4pmu_token(metric->formula, P4PMU_MAX_EVENT_TEXT);
	formula->malformed = formula->rest.length > P4PMU_MAX_EVENT_TEXT;
	*value = sum(formula, 0);
	if (formula->malformed || token_trim(formula->rest).length)
		return FAIL(why, P4PMU_E_SYNTAX,
			    "the formula is malformed; use up to %d [events], whole numbers, "
			    "seconds, + - * / and (), in %d bytes",
			    P4PMU_MAX_METRIC_EVENTS, P4PMU_MAX_EVENT_TEXT);
	return 0;
}

int p4pmu_metric_events(const struct p4pmu_machine *machine, const struct p4pmu_metric *metric,
			const char *modifiers, struct p4pmu_event events[P4PMU_MAX_METRIC_EVENTS],
			struct p4pmu_error *why)
{
	struct formula formula = { 0 };
	struct p4pmu_machine ours;
	struct token shared = modifiers ? p4pmu_token(modifiers, P4PMU_MAX_EVENT_TEXT) : NO_TOKEN;
	struct parser parser;
	double unused;
	int status;

	if (!events)
		return FAIL(why, P4PMU_E_ARGUMENT, "give a place for the events");
	if ((status = evaluate(&formula, metric, &unused, why)) ||
	    (status = p4pmu_parser_start(&parser, &ours, machine, metric->formula,
					 P4PMU_MAX_EVENT_TEXT, why)))
		return status;
	for (unsigned i = 0; i < formula.count; i++) {
		events[i] = (struct p4pmu_event){ 0 };
		parser.event = event_of(&events[i]);
		parser.whole = formula.names[i];
		if ((status = p4pmu_parse_event(&parser, shared)))
			return status;
		parser.event->flags |= i ? EVENT_GROUPED : 0;
	}
	return (int)formula.count;
}

int p4pmu_metric_compute(const struct p4pmu_metric *metric, const struct p4pmu_count *counts,
			 uint64_t elapsed_ns, double *value)
{
	struct formula formula = { .counts = counts, .seconds = (double)elapsed_ns / 1e9 };
	unsigned worst = P4PMU_COUNT_EXACT;

	if (!counts || !value)
		return P4PMU_E_ARGUMENT;
	int status = evaluate(&formula, metric, value, NULL);
	if (status)
		return status;
	for (unsigned i = 0; i < formula.count; i++) {
		formula.undefined |= counts[i].state == P4PMU_COUNT_NEVER_RAN;
		worst = MAX(worst, counts[i].state);
	}
	if (!formula.undefined)
		return (int)worst;
	*value = 0;
	return P4PMU_COUNT_NEVER_RAN;
}
