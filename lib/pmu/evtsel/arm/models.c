/* Arm's 64-bit cores. The config is that of Linux 6.12, drivers/perf/arm_pmuv3.c, and the part
 * numbers are Arm's. Each is taken to have six general counters, unless the machine knows better.
 */
#include "pmu/evtsel/evtsel.h"
#include "pmu/evtsel/metrics/metrics.h"

extern const struct event_list p4pmu_e1_events, p4pmu_n1_events, p4pmu_n2_events, p4pmu_n3_events,
	p4pmu_v1_events, p4pmu_v3_events, p4pmu_a34_events, p4pmu_a35_events, p4pmu_a53_events,
	p4pmu_a55_events, p4pmu_a57_events, p4pmu_a73_events, p4pmu_a75_events, p4pmu_a76_events,
	p4pmu_a78_events, p4pmu_a510_events, p4pmu_a520_events, p4pmu_a710_events,
	p4pmu_a715_events, p4pmu_a720_events, p4pmu_x1_events, p4pmu_x4_events,
	p4pmu_c1_nano_events, p4pmu_c1_pro_events, p4pmu_c1_premium_events, p4pmu_arm_common_events;

#define ARM_EVENT BITS(15, 0)
#define ARM_THRESHOLD_COUNT BIT(2)
#define ARM_THRESHOLD_COMPARE BITS(4, 3)

static const struct modifier_field modifiers[] = {
	{ "threshold", "", ARM_THRESHOLD, true },
	{ "threshold_compare", "", ARM_THRESHOLD_COMPARE, true },
	{ "threshold_count", "", ARM_THRESHOLD_COUNT, true },
	{ "rdpmc", "", ARM_RDPMC, true },
	{ "long", "", ARM_LONG, true },
	{ NULL, NULL, 0, false },
};

static const struct layout layout = {
	.vendor = VENDOR_ARM,
	.vendor_name = "Arm",
	.event = ARM_EVENT,
	.config1 = BITS(16, 0),
	.modifiers = modifiers,
	.fields = &(const struct field_layout){ "event", ARM_EVENT },
	.field_count = 1,
};

static const struct term terms[] = {
	{ "event", ARM_EVENT, 0 },
	{ "long", ARM_LONG, 1 },
	{ "rdpmc", ARM_RDPMC, 1 },
	{ "threshold", ARM_THRESHOLD, 1 },
	{ "threshold_compare", ARM_THRESHOLD_COMPARE, 1 },
	{ "threshold_count", ARM_THRESHOLD_COUNT, 1 },
	{ NULL, 0, 0 },
};

static const char *counter_name(unsigned counter)
{
	static const char names[][11] = {
		"PMEVCNTR0",  "PMEVCNTR1",  "PMEVCNTR2",  "PMEVCNTR3",	"PMEVCNTR4",
		"PMEVCNTR5",  "PMEVCNTR6",  "PMEVCNTR7",  "PMEVCNTR8",	"PMEVCNTR9",
		"PMEVCNTR10", "PMEVCNTR11", "PMEVCNTR12", "PMEVCNTR13", "PMEVCNTR14",
		"PMEVCNTR15", "PMEVCNTR16", "PMEVCNTR17", "PMEVCNTR18", "PMEVCNTR19",
	};

	_Static_assert(ARRAY_SIZE(names) == MAX_GENERAL, "each has a name");
	return counter < MAX_GENERAL ? names[counter] : "PMCCNTR";
}

const struct family p4pmu_arm_family = {
	.names = &p4pmu_evtsel_names,
	.configs = &(const struct family_configs)EVTSEL_CONFIGS(terms),
	.placement = &(const struct family_placement)EVTSEL_PLACEMENT(counter_name),
	.manual = &p4pmu_evtsel_manual,
	.linux_model = &p4pmu_evtsel_linux,
};

static const struct constraint constraints[] = {
	{ ARM_EVENT, CODE_ARM_CYCLES, CODE_ARM_CYCLES, FIXED(0) | GENERAL_COUNTERS },
	{ 0 },
};

static const struct core core = {
	.layout = &layout,
	.constraints = constraints,
	.quirks = PRECISE_IS_IGNORED | FIRST_COME,
};

/* clang-format off */
/* Linux keeps a count to 32 bits unless it is :long, and no driver of ours sets a period. */
#define PMU(id, other_names, bits, words) { \
	.name = (id), .aliases = (other_names), .description = (words), \
	.family = &p4pmu_arm_family, .metrics = p4pmu_arm_metrics, .counters = GENERAL(6) | FIXED(0), \
	.overflow_at = BIT(32), .max_period = MAX_PERIOD, .width = (bits), .max_rate = 255, \
	.traits = PMU_ADVISORY }
#define PART(number) .family = 0x41, .models = { ONLY(number) }

static const struct model models[] = {
	{ PMU("neoverse_e1", "e1 neoverse-e1", 32, "Arm Neoverse E1"),
	  &core, &p4pmu_e1_events, { PART(0xd4a) } },
	{ PMU("neoverse_n1", "n1 neoverse-n1 arm_n1", 32, "Arm Neoverse N1"),
	  &core, &p4pmu_n1_events, { PART(0xd0c) } },
	{ PMU("neoverse_n2", "n2 neoverse-n2 arm_n2", 64, "Arm Neoverse N2 up to r0p2"),
	  &core, &p4pmu_n2_events, { PART(0xd49), .end_stepping = 3 } },
	{ PMU("neoverse_n2_r0p3", "n2_r0p3 neoverse-n2-r0p3 arm_n2", 64, "Arm Neoverse N2 from r0p3"),
	  &core, &p4pmu_n2_events, { PART(0xd49), .first_stepping = 3 } },
	{ PMU("neoverse_n3", "n3 neoverse-n3 arm_n3", 64, "Arm Neoverse N3"),
	  &core, &p4pmu_n3_events, { PART(0xd8e) } },
	{ PMU("neoverse_v1", "v1 neoverse-v1 arm_v1", 32, "Arm Neoverse V1"),
	  &core, &p4pmu_v1_events, { PART(0xd40) } },
	{ PMU("neoverse_v2", "v2 neoverse-v2 arm_v2", 64, "Arm Neoverse V2"),
	  &core, &p4pmu_n2_events, { PART(0xd4f) } },
	{ PMU("neoverse_v3", "v3 neoverse-v3 arm_v3", 64, "Arm Neoverse V3"),
	  &core, &p4pmu_v3_events, { PART(0xd84) } },
	{ PMU("neoverse_v3ae", "v3ae neoverse-v3ae", 64, "Arm Neoverse V3AE"),
	  &core, &p4pmu_v3_events, { PART(0xd83) } },
	{ PMU("cortex_a34", "a34 cortex-a34", 32, "Arm Cortex-A34"),
	  &core, &p4pmu_a34_events, { PART(0xd02) } },
	{ PMU("cortex_a35", "a35 cortex-a35", 32, "Arm Cortex-A35"),
	  &core, &p4pmu_a35_events, { PART(0xd04) } },
	{ PMU("cortex_a53", "a53 cortex-a53 arm_ac53", 32, "Arm Cortex-A53"),
	  &core, &p4pmu_a53_events, { PART(0xd03) } },
	{ PMU("cortex_a55", "a55 cortex-a55 arm_ac55", 32, "Arm Cortex-A55"),
	  &core, &p4pmu_a55_events, { PART(0xd05) } },
	{ PMU("cortex_a57", "a57 cortex-a57 arm_ac57", 32, "Arm Cortex-A57"),
	  &core, &p4pmu_a57_events, { PART(0xd07) } },
	{ PMU("cortex_a65", "a65 cortex-a65", 32, "Arm Cortex-A65"),
	  &core, &p4pmu_e1_events, { PART(0xd06) } },
	{ PMU("cortex_a65ae", "a65ae cortex-a65ae", 32, "Arm Cortex-A65AE"),
	  &core, &p4pmu_e1_events, { PART(0xd43) } },
	{ PMU("cortex_a72", "a72 cortex-a72 arm_ac72", 32, "Arm Cortex-A72"),
	  &core, &p4pmu_a57_events, { PART(0xd08) } },
	{ PMU("cortex_a73", "a73 cortex-a73", 32, "Arm Cortex-A73"),
	  &core, &p4pmu_a73_events, { PART(0xd09) } },
	{ PMU("cortex_a75", "a75 cortex-a75", 32, "Arm Cortex-A75"),
	  &core, &p4pmu_a75_events, { PART(0xd0a) } },
	{ PMU("cortex_a76", "a76 cortex-a76 arm_ac76", 32, "Arm Cortex-A76"),
	  &core, &p4pmu_a76_events, { PART(0xd0b) } },
	{ PMU("cortex_a76ae", "a76ae cortex-a76ae", 32, "Arm Cortex-A76AE"),
	  &core, &p4pmu_a76_events, { PART(0xd0e) } },
	{ PMU("cortex_a77", "a77 cortex-a77", 32, "Arm Cortex-A77"),
	  &core, &p4pmu_a76_events, { PART(0xd0d) } },
	{ PMU("cortex_a78", "a78 cortex-a78", 32, "Arm Cortex-A78"),
	  &core, &p4pmu_a78_events, { PART(0xd41) } },
	{ PMU("cortex_a78c", "a78c cortex-a78c", 32, "Arm Cortex-A78C"),
	  &core, &p4pmu_a78_events, { PART(0xd4b) } },
	{ PMU("cortex_a510", "a510 cortex-a510", 64, "Arm Cortex-A510"),
	  &core, &p4pmu_a510_events, { PART(0xd46) } },
	{ PMU("cortex_a520", "a520 cortex-a520", 64, "Arm Cortex-A520"),
	  &core, &p4pmu_a520_events, { PART(0xd80) } },
	{ PMU("cortex_a710", "a710 cortex-a710", 64, "Arm Cortex-A710"),
	  &core, &p4pmu_a710_events, { PART(0xd47) } },
	{ PMU("cortex_a715", "a715 cortex-a715", 64, "Arm Cortex-A715"),
	  &core, &p4pmu_a715_events, { PART(0xd4d) } },
	{ PMU("cortex_a720", "a720 cortex-a720", 64, "Arm Cortex-A720"),
	  &core, &p4pmu_a720_events, { PART(0xd81) } },
	{ PMU("cortex_x1", "x1 cortex-x1", 32, "Arm Cortex-X1"),
	  &core, &p4pmu_x1_events, { PART(0xd44) } },
	{ PMU("cortex_x1c", "x1c cortex-x1c", 32, "Arm Cortex-X1C"),
	  &core, &p4pmu_a78_events, { PART(0xd4c) } },
	{ PMU("cortex_x2", "x2 cortex-x2", 64, "Arm Cortex-X2"),
	  &core, &p4pmu_a710_events, { PART(0xd48) } },
	{ PMU("cortex_x3", "x3 cortex-x3", 64, "Arm Cortex-X3"),
	  &core, &p4pmu_n2_events, { PART(0xd4e) } },
	{ PMU("cortex_x4", "x4 cortex-x4 arm_x4", 64, "Arm Cortex-X4"),
	  &core, &p4pmu_x4_events, { PART(0xd82) } },
	{ PMU("c1_nano", "c1-nano", 64, "Arm C1-Nano"),
	  &core, &p4pmu_c1_nano_events, { PART(0xd8a) } },
	{ PMU("c1_pro", "c1-pro", 64, "Arm C1-Pro"),
	  &core, &p4pmu_c1_pro_events, { PART(0xd8b) } },
	{ PMU("c1_premium", "c1-premium", 64, "Arm C1-Premium"),
	  &core, &p4pmu_c1_premium_events, { PART(0xd90) } },
	{ PMU("c1_ultra", "c1-ultra", 64, "Arm C1-Ultra"),
	  &core, &p4pmu_c1_premium_events, { PART(0xd8c) } },
	{ PMU("cortex_a725", "a725 cortex-a725", 64, "Arm Cortex-A725"),
	  &core, &p4pmu_arm_common_events, { PART(0xd87) } },
	{ PMU("cortex_x925", "x925 cortex-x925", 64, "Arm Cortex-X925"),
	  &core, &p4pmu_arm_common_events, { PART(0xd85) } },
	{ PMU("arm_common", "armv8_pmuv3", 32, "Any 64-bit Arm core, through its common events"),
	  &core, &p4pmu_arm_common_events, { 0 } },
};
/* clang-format on */

const struct model_list p4pmu_arm_models = { models, ARRAY_SIZE(models) };
