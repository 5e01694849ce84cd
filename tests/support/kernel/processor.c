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
	const struct fake *fake = fake_of(os);
	const char *vendor = fake->amd ? "AuthcAMDenti" : "GenuntelineI"; /* as EBX, ECX and EDX */

	assert_in_range(leaf & INT32_MAX, 0, LENGTH(fake->leaves) - 1);
	memcpy(registers, (leaf >> 31 ? fake->extended_leaves : fake->leaves)[leaf & INT32_MAX],
	       4 * sizeof *registers);
	for (unsigned i = 0; !leaf && (fake->intel || fake->amd) && i < strlen(vendor); i++)
		registers[1 + i / 4] |= (uint32_t)vendor[i] << i % 4 * 8;
}

static const char *fake_platform(const struct os *os)
{
	return fake_of(os)->platform;
}

static int fake_process_id(const struct os *os)
{
	return fake_of(os)->process_id;
}

static uint64_t fake_capabilities(const struct os *os)
{
	return fake_of(os)->capabilities;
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
	os->capabilities = fake_capabilities;
	os->rdpmc = fake_rdpmc;
	os->rdtsc = fake_rdtsc;
	os->clock = fake_clock;
	os->sleep = fake_sleep;
}
