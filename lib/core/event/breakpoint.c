/* perf's hardware breakpoints: mem:ADDRESS[/LENGTH][:rwx]. */
#include "core/event/parser.h"

/* By their bit in bp_type. */
static const char letters[] = "rwx";

enum { READ = 1, WRITE = 2, EXECUTE = 4, USUAL_LENGTH = 4 };

/* 0 unless the word is all of those letters, each once. */
static unsigned read_access(struct token word)
{
	unsigned access = 0;

	for (size_t i = 0; i < word.length; i++) {
		const char *letter = memchr(letters, fold_case(word.at[i]), sizeof letters - 1);

		if (!letter || access >> (letter - letters) & 1)
			return 0;
		access |= 1U << (letter - letters);
	}
	return access;
}

static void write_label(struct host_event *host)
{
	struct text label = p4pmu_text(host->label, sizeof host->label);

	p4pmu_print(&label, "mem:%#llx/%llu:", (unsigned long long)host->event.config1,
		    (unsigned long long)host->event.config2);
	for (unsigned left = host->event.row; left; left &= left - 1)
		p4pmu_print(&label, "%c", letters[lowest_bit(left)]);
	host->event.flags |= EVENT_LABELLED;
}

int p4pmu_read_breakpoint(struct parser *parser)
{
	struct event *event = parser->event;
	struct token place = p4pmu_token_cut(&parser->rest, ':'), length = place;
	struct token address = p4pmu_token_cut(&length, '/'), behind = parser->rest;
	struct token word = p4pmu_token_cut(&behind, ':');
	unsigned access = read_access(word);

	if (!p4pmu_token_number(address, 10, &event->config1) ||
	    (length.at &&
	     (!p4pmu_token_number(token_trim(length), 10, &event->config2) || !event->config2)))
		return PARSE_FAIL(parser, place, P4PMU_E_SYNTAX,
				  "this is no breakpoint; write mem:0xADDRESS[/LENGTH][:rwx], "
				  "with a length of 1 or more");
	if (word.length == 1 && *word.at == 'W')
		return PARSE_FAIL(parser, word, P4PMU_E_AMBIGUOUS,
				  "to perf, W means a weak group; write w for writes, or weak");
	if (access & EXECUTE && access != EXECUTE)
		return PARSE_FAIL(parser, word, P4PMU_E_INVALID,
				  "a breakpoint is on code or on data; write x, or r, w or rw");
	if (access)
		parser->rest = behind;
	if (!length.at)
		event->config2 = access == EXECUTE ? sizeof(long) : USUAL_LENGTH;
	event->type = TYPE_BREAKPOINT;
	event->row = (uint16_t)(access ? access : READ | WRITE);
	write_label((struct host_event *)event);
	return 0;
}
