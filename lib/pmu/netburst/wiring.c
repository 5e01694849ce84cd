/* Which ESCR feeds which counters (SDM vol. 3, table 18-63), and what the registers are called. */
#include "pmu/netburst/netburst.h"

// clang-format off
#define BPU_COUNTERS { 0x3, 0xc }
#define MS_COUNTERS { 0x30, 0xc0 }
#define FLAME_COUNTERS { 0x300, 0xc00 }
#define IQ_COUNTERS { 0x13000, 0x2c000 }
#define PAIR(unit, ...) [unit] = { { #unit "_ESCR0", #unit "_ESCR1" }, __VA_ARGS__ }

const struct escr_pair p4pmu_netburst_pairs[PAIRS] = {
	PAIR(BPU,   BPU_COUNTERS,   .address = 0x3b2, .select = 0),
	PAIR(IS,    BPU_COUNTERS,   .address = 0x3b4, .select = 1),
	PAIR(MOB,   BPU_COUNTERS,   .address = 0x3aa, .select = 2),
	PAIR(ITLB,  BPU_COUNTERS,   .address = 0x3b6, .select = 3),
	PAIR(PMH,   BPU_COUNTERS,   .address = 0x3ac, .select = 4),
	PAIR(IX,    BPU_COUNTERS,   .address = 0x3c8, .select = 5),
	PAIR(FSB,   BPU_COUNTERS,   .address = 0x3a2, .select = 6),
	PAIR(BSU,   BPU_COUNTERS,   .address = 0x3a0, .select = 7),
	PAIR(MS,    MS_COUNTERS,    .address = 0x3c0, .select = 0),
	PAIR(TC,    MS_COUNTERS,    .address = 0x3c4, .select = 1),
	PAIR(TBPU,  MS_COUNTERS,    .address = 0x3c2, .select = 2),
	PAIR(FLAME, FLAME_COUNTERS, .address = 0x3a6, .select = 0),
	PAIR(FIRM,  FLAME_COUNTERS, .address = 0x3a4, .select = 1),
	PAIR(SAAT,  FLAME_COUNTERS, .address = 0x3ae, .select = 2),
	PAIR(U2L,   FLAME_COUNTERS, .address = 0x3b0, .select = 3),
	PAIR(DAC,   FLAME_COUNTERS, .address = 0x3a8, .select = 5),
	PAIR(IQ,    IQ_COUNTERS,    .address = 0x3ba, .select = 0),
	PAIR(ALF,   IQ_COUNTERS,    .address = 0x3ca, .select = 1),
	PAIR(RAT,   IQ_COUNTERS,    .address = 0x3bc, .select = 2),
	[SSU]   = { { "SSU_ESCR0", "" },          IQ_COUNTERS, .address = 0x3be, .select = 3 },
	[CRU01] = { { "CRU_ESCR0", "CRU_ESCR1" }, IQ_COUNTERS, .address = 0x3b8, .select = 4 },
	[CRU23] = { { "CRU_ESCR2", "CRU_ESCR3" }, IQ_COUNTERS, .address = 0x3cc, .select = 5 },
	[CRU45] = { { "CRU_ESCR4", "CRU_ESCR5" }, IQ_COUNTERS, .address = 0x3e0, .select = 6 },
};

static const char counter_names[COUNTERS][16] = {
	"BPU_COUNTER0", "BPU_COUNTER1", "BPU_COUNTER2", "BPU_COUNTER3",
	"MS_COUNTER0", "MS_COUNTER1", "MS_COUNTER2", "MS_COUNTER3",
	"FLAME_COUNTER0", "FLAME_COUNTER1", "FLAME_COUNTER2", "FLAME_COUNTER3",
	"IQ_COUNTER0", "IQ_COUNTER1", "IQ_COUNTER2", "IQ_COUNTER3", "IQ_COUNTER4", "IQ_COUNTER5",
};
// clang-format on

const char *p4pmu_netburst_counter_name(unsigned counter)
{
	return counter_names[counter];
}

const char *p4pmu_netburst_resource_name(const struct p4pmu_pmu *pmu, unsigned resource)
{
	static const char *const others[] = {
		"PEBS_ENABLE",	   "front-end tag",   "front-end tag",
		"front-end tag",   "execution tag 0", "execution tag 1",
		"execution tag 2", "execution tag 3", "PEBS"
	};

	if (resource == RESOURCE_LINK_SCOPE)
		resource = RESOURCE_TAG_LOADS;
	if (resource >= RESOURCE_CASCADE0)
		return resource < RESOURCE_RECIPE0 ? "cascade wiring" : "execution tag";
	if (resource >= ESCRS)
		return resource <= RESOURCE_PEBS ? others[resource - RESOURCE_REPLAY] : NULL;
	if (resource == 2 * SSU + 1 || (resource / 2 == IQ && pmu->model >= 3))
		return NULL;
	return p4pmu_netburst_pairs[resource / 2].names[resource % 2];
}
