/* What the parts of the scripted kernel share. */
#ifndef P4PMU_TEST_KERNEL_CALLS_H
#define P4PMU_TEST_KERNEL_CALLS_H

#include "support/kernel.h"

static inline struct fake *fake_of(const struct os *os)
{
	return (struct fake *)os;
}

/* Count a call, and say whether it is the one to fail. */
static inline bool fails_now(struct fake *fake)
{
	fake->calls++;
	return fake->fail_in && !--fake->fail_in;
}

/* Each puts its calls into the table. */
void script_files(struct os *os);
void script_processor(struct os *os);
void script_perf(struct os *os);
void script_memory(struct os *os);
void script_msr(struct os *os);

int new_descriptor(struct fake *fake, struct fake_descriptor descriptor);

/* These fail the test unless `fd` is open, and of that kind. */
struct fake_descriptor *descriptor_at(struct fake *fake, int fd);
struct fake_event *event_at(struct fake *fake, int fd);

/* Returns the length or minus errno. */
ssize_t read_event(struct fake *fake, const struct fake_event *event, void *buffer, size_t size);

void release_locks(struct fake_device *device, int fd);

#endif
