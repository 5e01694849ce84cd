/* A multiboot kernel for i386 that profiles a million cycles, and reports on the serial port. */
#include "kernel.h"

enum { SERIAL_DATA = 0x3f8, SERIAL_STATUS = 0x3fd, SERIAL_READY = 0x20 };

static volatile unsigned stray_nmis;

static uint8_t serial_status(void)
{
	uint8_t status;

	__asm__ volatile("inb %w1, %0" : "=a"(status) : "d"(SERIAL_STATUS));
	return status;
}

static void put(char c)
{
	while (!(serial_status() & SERIAL_READY))
		continue;
	__asm__ volatile("outb %0, %w1" : : "a"(c), "d"(SERIAL_DATA));
}

static void print(const char *text)
{
	while (*text)
		put(*text++);
}

static void print_number(unsigned number)
{
	if (number >= 10)
		print_number(number / 10);
	put((char)('0' + number % 10));
}

void handle_nmi(void)
{
	if (!profiler_interrupt())
		stray_nmis++;
}

static int profile(struct p4pmu_error *why)
{
	struct p4pmu_count instructions;
	unsigned samples;
	int status;

	if ((status = processor_init(why)) || (status = profiler_start(why)))
		return status;
	for (int batch = 0; batch < 1000; batch++)
		processor_run(1013);
	__asm__ volatile("int $2" : : : "memory"); /* an NMI from somewhere else */
	if ((status = profiler_stop(&instructions, &samples, why)))
		return status;
	print("instructions: ");
	print_number((unsigned)instructions.count);
	print(", ");
	print(p4pmu_count_state_name(instructions.state));
	print("\nsamples: ");
	print_number(samples);
	print("\nNMIs passed on: ");
	print_number(stray_nmis);
	return 0;
}

void kernel_main(void)
{
	static struct p4pmu_error why = { .size = sizeof why };

	if (profile(&why))
		print(why.message);
	print("\n");
}
