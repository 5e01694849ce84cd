/* How PAPI, OProfile and perfex name events. */
#include "pmu/netburst/netburst.h"

/* From PAPI's papi_events.csv. Seven more are recipes. Where PAPI has several tables for
 * a preset, the table's name is a suffix. */
#define PRESET(name, spelling) #name "\0" spelling "\0"
// clang-format off
static const char presets[] =
	PRESET(TOT_CYC, "execution_event:mask=0xff:cmpl:thr=15")
	PRESET(TOT_IIS, "instr_retired:NBOGUSNTAG:NBOGUSTAG:BOGUSNTAG:BOGUSTAG")
	PRESET(BR_INS, "branch_retired:MMNP:MMNM:MMTP:MMTM")
	PRESET(BR_TKN, "branch_retired:MMTP:MMTM")
	PRESET(BR_NTK, "branch_retired:MMNP:MMNM")
	PRESET(BR_MSP, "branch_retired:MMNM:MMTM")
	PRESET(BR_PRC, "branch_retired:MMNP:MMTP")
	PRESET(TLB_DM, "page_walk_type:DTMISS")
	PRESET(TLB_IM, "page_walk_type:ITMISS")
	PRESET(TLB_TL, "page_walk_type:DTMISS:ITMISS")
	PRESET(L1_LDM, "replay_event:NBOGUS:L1_LD_MISS")
	PRESET(L2_LDM, "replay_event:NBOGUS:L2_LD_MISS")
	PRESET(L2_TCM, "BSQ_cache_reference:RD_2ndL_MISS")
	PRESET(L2_TCH, "BSQ_cache_reference:RD_2ndL_HITS:RD_2ndL_HITE:RD_2ndL_HITM")
	PRESET(L3_TCM, "BSQ_cache_reference:RD_3rdL_MISS")
	PRESET(L3_TCH, "BSQ_cache_reference:RD_3rdL_HITS:RD_3rdL_HITE:RD_3rdL_HITM")
	PRESET(L1_ICM, "BPU_fetch_request:TCMISS")
	PRESET(L1_ICA, "uop_queue_writes:FROM_TC_BUILD:FROM_TC_DELIVER")
	PRESET(RES_STL, "resource_stall:SBFULL")
	PRESET(LD_INS, "memory_loads")
	PRESET(SR_INS, "memory_stores")
	PRESET(FP_INS, "X87_FP_retired")
	PRESET(L2_TCA, "BSQ_cache_reference:RD_2ndL_HITS:RD_2ndL_HITE:RD_2ndL_HITM:RD_2ndL_MISS")
	PRESET(L3_TCA, "BSQ_cache_reference:RD_3rdL_HITS:RD_3rdL_HITE:RD_3rdL_HITM:RD_3rdL_MISS")
	PRESET(FP_OPS_X87, "X87_FP_retired")
	PRESET(FP_OPS_SSE_SP, "scalar_SP_retired")
	PRESET(FP_OPS_SSE_DP, "scalar_DP_retired")
	PRESET(FP_OPS_X87_SSE_DP, "PAPI_FP_OPS")
	PRESET(VEC_INS_SSE, "PAPI_VEC_INS");
// clang-format on

/* They are one string, as pointers to them would be a third of their size. */
bool p4pmu_netburst_next_preset(struct preset *preset)
{
	const char *last = preset->spelling;

	preset->name = last ? last + p4pmu_token(last, sizeof presets).length + 1 : presets;
	preset->spelling = preset->name + p4pmu_token(preset->name, sizeof presets).length + 1;
	return *preset->name;
}

/* CCCR/ESCR@counter, in hardware values. */
static int read_perfex(struct parser *parser, struct token spec)
{
	const uint64_t fast_read = BIT(31); /* a flag for RDPMC, not a part of the number */
	struct token after_at = spec, after_slash = p4pmu_token_cut(&after_at, '@');
	struct token before_slash = p4pmu_token_cut(&after_slash, '/');
	uint64_t cccr, escr, counter = 0;

	if (!after_slash.at && !after_at.at)
		return 0;
	if (!p4pmu_token_number(before_slash, 16, &cccr) ||
	    !p4pmu_token_number(token_trim(after_slash), 16, &escr) ||
	    (after_at.at && !p4pmu_token_number(token_trim(after_at), 10, &counter)))
		return PARSE_FAIL(parser, spec, P4PMU_E_SYNTAX,
				  "this is no perfex spec; write 0xCCCR/0xESCR@counter");
	if ((counter & ~fast_read) >= COUNTERS)
		return PARSE_FAIL(parser, after_at, P4PMU_E_INVALID,
				  "there is no such counter; they go from 0 to 17");
	int status = p4pmu_netburst_read_values(parser, escr, cccr,
						after_at.at ? (int)(counter & ~fast_read) : -1);
	return status ? status : 1;
}

int p4pmu_netburst_other_name(struct parser *parser, struct token name)
{
	if (is_digit(name.at[0]))
		return read_perfex(parser, name);
	if (!p4pmu_token_skip(&name, "PAPI_"))
		return 0;
	for (struct preset preset = { 0 }; p4pmu_netburst_next_preset(&preset);)
		if (token_is(name, preset.name))
			return p4pmu_parser_expand(parser, preset.spelling);
	return 0;
}

/* NAME:period[:mask[:kernel[:user]]], with the name read already. */
int p4pmu_netburst_oprofile(struct parser *parser)
{
	static const struct {
		const char *name;
		uint64_t most;
	} fields[] = {
		{ "period", INT64_MAX }, { "unit mask", 0xffff }, { "kernel", 1 }, { "user", 1 }
	};

	for (size_t i = 0; i < ARRAY_SIZE(fields) && parser->rest.at; i++) {
		struct token rest = parser->rest, word = p4pmu_token_cut(&rest, ':'), digits = word;
		uint64_t value;

		if (!p4pmu_token_number(word, 10, &value))
			break;
		if (!i && p4pmu_token_skip(&digits, "0x"))
			return PARSE_FAIL(parser, word, P4PMU_E_AMBIGUOUS,
					  "%.*s may be a mask or OProfile's period; "
					  "write mask=%.*s, or the period in decimal",
					  SHOW(word), SHOW(word));
		if (value > fields[i].most)
			return PARSE_FAIL(parser, word, P4PMU_E_INVALID,
					  "OProfile's %s field goes from 0 to %llu; lower it",
					  fields[i].name, (unsigned long long)fields[i].most);
		if (i == 0) {
			parser->event->period = value;
		} else if (i == 1) {
			parser->event->config |= PACK(0, value);
			parser->seen |= SEEN_MASK;
		} else if (!value) {
			parser->levels_off |= i == 2 ? P4PMU_EXCLUDE_KERNEL : P4PMU_EXCLUDE_USER;
		}
		parser->rest = rest;
	}
	return 1;
}
