/* Register addresses. Instances of one register are consecutive. */
#ifndef P4PMU_INTEL_MSR_H
#define P4PMU_INTEL_MSR_H

enum {
	MSR_PMC = 0xc1, /* a write takes 32 bits and extends their sign */
	MSR_PERFEVTSEL = 0x186,
	MSR_LBR_SELECT = 0x1c8,
	MSR_LBR_TOS = 0x1c9,
	MSR_DEBUGCTL = 0x1d9,
	MSR_FIXED_CTR = 0x309,
	MSR_PERF_CAPABILITIES = 0x345,
	MSR_FIXED_CTR_CTRL = 0x38d,
	MSR_GLOBAL_STATUS = 0x38e,
	MSR_GLOBAL_CTRL = 0x38f,
	MSR_GLOBAL_OVF_CTRL = 0x390,
	MSR_PEBS_ENABLE = 0x3f1,
	MSR_PMC_FULL_WIDTH = 0x4c1,
	MSR_KNL_LBR_FROM = 0x680,
	MSR_KNL_LBR_TO = 0x6c0,
	MSR_ARCH_LBR_INFO = 0x1200,
	MSR_LBR_CTL = 0x14ce,
	MSR_LBR_DEPTH = 0x14cf,
	MSR_ARCH_LBR_FROM = 0x1500,
	MSR_ARCH_LBR_TO = 0x1600,
};

#endif
