/* The processor, the affinity and time. */
#include "calls.h"

static int fake_get_affinity(const struct os *os, struct cpus *cpus)
{
	*cpus = fake_of(os)->affinity;
	return fails_now(fake_of(os)) ? -fake_of(os)->fail_with : 0;
}

static int fake_set_affinity(const struct os *os, const struct cpus *cpus)
{
	if (!(cpus->words[0] & fake_of(os)->cpuset.words[0]))
		return -EINVAL;
	fake_of(os)->affinity = *cpus;
	return 0;
}

static void fake_cpuid(const struct os *os, uint32_t leaf, uint32_t registers[4])
{
	memcpy(registers, fake_of(os)->leaves[leaf], 4 * sizeof *registers);
	if (!leaf && fake_of(os)->intel) {
		registers[1] = 'G' | 'e' << 8 | 'n' << 16 | 'u' << 24;
		registers[3] = 'i' | 'n' << 8 | 'e' << 16 | 'I' << 24;
		registers[2] = 'n' | 't' << 8 | 'e' << 16 | 'l' << 24;
	}
}

static const char *fake_platform(const struct os *os)
{
	return fake_of(os)->platform;
}

static int fake_process_id(const struct os *os)
{
	return fake_of(os)->process_id;
}

static uint64_t fake_rdpmc(const struct os *os, uint32_t counter)
{
	fake_of(os)->rdpmcs++;
	return fake_of(os)->pmc + counter;
}

static uint64_t fake_rdtsc(const struct os *os)
{
	return fake_of(os)->tsc;
}

static uint64_t fake_clock(const struct os *os)
{
	const struct p4pmu_port *port = &fake_of(os)->devices[0].port;

	return port->clock ? port->clock(port->context) : fake_of(os)->now_ns;
}

static void fake_sleep(const struct os *os, long ns)
{
	fake_of(os)->now_ns += (uint64_t)ns;
}

void script_processor(struct os *os)
{
	os->get_affinity = fake_get_affinity;
	os->set_affinity = fake_set_affinity;
	os->cpuid = fake_cpuid;
	os->platform = fake_platform;
	os->process_id = fake_process_id;
	os->rdpmc = fake_rdpmc;
	os->rdtsc = fake_rdtsc;
	os->clock = fake_clock;
	os->sleep = fake_sleep;
}
