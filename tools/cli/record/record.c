/* p4pmu record: sample a command, a process or CPUs. */
#include "record/record.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "common/child.h"
#include "common/signals.h"

enum { BATCH = 64 };
/* How long a sample may wait in a buffer that fills slowly. */
#define IDLE_NS UINT64_C(1000000000)

static bool open_output(struct recording *recording)
{
	static char buffer[1 << 16];
	const bool is_perf_data = recording->format == &perf_data_format;
	const char *path = recording->request->output_path;
	struct output *output = &recording->output;
	struct stat status;

	if (is_perf_data && !path)
		path = "perf.data";
	/* Opening a pipe would wait for its reader. */
	bool refused = is_perf_data && !stat(path, &status) && S_ISFIFO(status.st_mode);

	/* Samples hold addresses, the kernel's too, so a new file is for its owner only. */
	if (!refused && !output_open(output, path, stdout, 0600))
		return false;
	if (refused || (is_perf_data && (!output->path || ftello(output->file) < 0))) {
		message("perf.data needs a file that can seek, and %s cannot; name a file with -o, "
			"or use --json",
			strcmp(path, "-") != 0 ? path : "standard output");
		return false;
	}
	setvbuf(output->file, buffer, _IOFBF, sizeof buffer);
	return true;
}

/* Open the sampler and let the command go. After a message, returns the status to exit with. */
static int start(struct recording *recording, struct child *child)
{
	const struct request *request = recording->request;
	struct p4pmu_error why = { .size = sizeof why };

	if (!child_start(child, request->command))
		return EXIT_NO;
	recording->scope = scope_of(request, 0, child->pid);
	bool at_exec = recording->scope.flags & P4PMU_SCOPE_AT_EXEC;

	if (open_sampler(recording, &why) ||
	    (!at_exec && p4pmu_sampler_start(recording->sampler, &why))) {
		add_hint(&why, request);
		message("%s", why.message);
		return why.code == P4PMU_E_SYNTAX ? EXIT_USAGE : EXIT_NO; /* of the list of CPUs */
	}
	return child_release(child, at_exec) ? EXIT_YES : child->status;
}

/* Read every buffer once. False if reading or writing failed. */
static bool drain(struct recording *recording)
{
	struct p4pmu_error why = { .size = sizeof why };
	struct p4pmu_record records[BATCH];
	int count = 0;

	while (output_ok(&recording->output) &&
	       (count = p4pmu_sampler_read(recording->sampler, records, BATCH, &why)) > 0)
		for (int i = 0; i < count; i++)
			recording->format->add(recording, &records[i]);
	if (recording->format->end_round)
		recording->format->end_round(recording);

	bool written = output_ok(&recording->output);

	return succeeded(count, &why) && written;
}

static bool sample(struct recording *recording, struct child *child)
{
	struct pollfd ready = { .fd = p4pmu_sampler_fd(recording->sampler), .events = POLLIN };
	struct p4pmu_error why = { .size = sizeof why };
	bool ok = output_ok(&recording->output);

	while (ok && !totals(recording).ended && !child_wait(child, &ready, 1, IDLE_NS))
		ok = drain(recording);
	bool stopped = succeeded(p4pmu_sampler_stop(recording->sampler, &why), &why);

	return ok && drain(recording) && stopped;
}

static void summarise(const struct recording *recording, const struct child *child)
{
	struct p4pmu_sampler_info info = totals(recording);
	size_t size = (size_t)p4pmu_sampler_notes(recording->sampler, NULL, 0) + 1;
	char *notes = resize(NULL, size, 1);
	const char *path = recording->output.path;

	if (child_is_detached(child))
		explain_detached();
	else if (p4pmu_sampler_notes(recording->sampler, notes, size) > 0)
		message_lines("warning", notes);
	free(notes);
	if (recording->quiet)
		return;
	message("%" PRIu64 " samples, %" PRIu64 " lost%s%s%s", info.samples, info.lost,
		path ? "; wrote " : "", path ? path : "", info.doubts ? "; unreliable" : "");
}

static int record(struct recording *recording)
{
	struct child child = { 0 };
	int status = start(recording, &child);

	if (!status && !output_begin(&recording->output))
		status = EXIT_NO;
	if (status) {
		child_finish(&child);
		return failure_status(status);
	}
	if (recording->format->begin)
		recording->format->begin(recording);

	bool ok = sample(recording, &child);

	if (recording->format->finish)
		recording->format->finish(recording);
	ok = output_close(&recording->output, ok);
	if (ok)
		summarise(recording, &child);
	child_finish(&child);
	return ok ? child.status : failure_status(EXIT_NO);
}

int run_record(struct request *request)
{
	struct recording recording = {
		.request = request,
		.options = { .size = sizeof recording.options, .scope = &recording.scope },
	};

	read_record_options(&recording);
	if (read_events(request).code)
		return EXIT_NO;
	recording.format = request->json ? &json_lines_format : &perf_data_format;
	if (recording.top_blocks)
		recording.format = &blocks_format;
	if (recording.format->mapping)
		recording.options.flags |= P4PMU_SAMPLE_MAPPINGS;
	prepare_to_measure();
	int status = open_output(&recording) ? record(&recording) : failure_status(EXIT_NO);

	output_close(&recording.output, false);
	close_sampler(&recording);
	return status;
}
