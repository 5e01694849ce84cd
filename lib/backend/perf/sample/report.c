/* What a sampler tells about itself, to programs and to people. */
#include "backend/notes.h"
#include "backend/perf/sample/sampler.h"
#include "backend/quirks/quirks.h"

/* The family's notes on a stream. Returns their doubts. */
static uint32_t ask_quirks(const struct p4pmu_sampler *sampler, const struct stream *stream,
			   const char *name, struct text *text)
{
	const struct sample_totals totals = { .count = stream->count,
					      .running_ns = stream->running_ns,
					      .taken = stream->samples + stream->lost,
					      .follows_tasks = sampler->perf.targets[0].pid != -1,
					      .default_period = stream->default_period };

	if (!(stream->flags & P4PMU_STREAM_SAMPLES) || !member_is_native(stream->member) ||
	    !sampler->perf.quirks->note_samples)
		return 0;
	return sampler->perf.quirks->note_samples(&stream->member->attr, &totals, name, text);
}

int p4pmu_sampler_describe(const struct p4pmu_sampler *sampler, struct p4pmu_sampler_info *info)
{
	if (!sampler)
		return P4PMU_E_ARGUMENT;

	struct p4pmu_sampler_info ours = {
		.events = (uint32_t)sampler->event_count,
		.streams = (uint32_t)sampler->perf.member_count,
		.ended = sampler->ended,
		.doubts = sampler->perf.doubts,
	};
	struct text nowhere = p4pmu_text(NULL, 0);

	for (size_t i = 0;
	     i < sampler->perf.member_count && !stream_is_side_band(&sampler->streams[i]); i++) {
		ours.samples += sampler->streams[i].samples;
		ours.lost += sampler->streams[i].lost;
		ours.throttles += sampler->streams[i].throttles;
		/* Those compare the count at the stop with the samples, once all are read. */
		if (sampler->drained)
			ours.doubts |= ask_quirks(sampler, &sampler->streams[i], "", &nowhere);
	}
	return p4pmu_copy_out(info, &ours, sizeof ours);
}

int p4pmu_sampler_stream(const struct p4pmu_sampler *sampler, size_t index,
			 struct p4pmu_stream *stream)
{
	if (!sampler)
		return P4PMU_E_ARGUMENT;
	if (index >= sampler->perf.member_count)
		return 0;

	const struct stream *own = &sampler->streams[index];
	const struct p4pmu_stream ours = {
		.flags = own->flags,
		.event = own->member->index,
		.attr_size = sizeof own->member->attr,
		.samples = own->samples,
		.lost = own->lost,
		.attr = &own->member->attr,
		.ids = own->ids,
		.id_count = own->id_count,
	};

	return p4pmu_copy_out(stream, &ours, sizeof ours) < 0 ? P4PMU_E_ARGUMENT : 1;
}

int p4pmu_sampler_descriptor(const struct p4pmu_sampler *sampler, size_t index,
			     struct p4pmu_descriptor *descriptor)
{
	return sampler ? p4pmu_perf_descriptor(&sampler->perf, index, descriptor)
		       : P4PMU_E_ARGUMENT;
}

const struct p4pmu_event *p4pmu_sampler_event(const struct p4pmu_sampler *sampler, size_t index)
{
	return sampler && index < sampler->event_count ? &sampler->events[index] : NULL;
}

static void note_samples(const struct p4pmu_sampler *sampler, const struct stream *stream,
			 const char *name, struct text *text)
{
	if (stream->period_raised)
		p4pmu_print(text, "%s: the period is %d ns, the shortest that Linux's timer has\n",
			    name, SHORTEST_CLOCK_PERIOD);
	if (stream->lost)
		p4pmu_print(text,
			    "%s: %llu samples were lost; use larger buffers or sample less often\n",
			    name, (unsigned long long)stream->lost);
	if (stream->throttles)
		p4pmu_print(
			text,
			"%s: Linux paused it %llu times and took no samples meanwhile; sample less "
			"often, or raise kernel.perf_event_max_sample_rate\n",
			name, (unsigned long long)stream->throttles);
	if (!stream->group->software && !stream->group->cpus && stream->enabled_ns &&
	    !stream->running_ns)
		p4pmu_print(
			text,
			"%s: it never had a counter; sample fewer events, or stop the NMI watchdog "
			"and other users of the PMU\n",
			name);
	ask_quirks(sampler, stream, name, text);
}

static void note_stream(const struct p4pmu_sampler *sampler, const struct stream *stream,
			struct text *text)
{
	const struct p4pmu_event *event = &sampler->events[stream->member->index];
	char name[P4PMU_MAX_EVENT_TEXT];

	p4pmu_event_format(event, name, sizeof name);
	if (!stream->member->copy)
		p4pmu_note_warnings(&sampler->machine, event, name, text);
	if (stream->flags & P4PMU_STREAM_SAMPLES)
		note_samples(sampler, stream, name, text);
	else if (!(stream->flags & P4PMU_STREAM_LOGS) &&
		 !(sampler->options.flags & P4PMU_SAMPLE_VALUES))
		p4pmu_print(
			text,
			"%s: it does not log, and only the first event of a logging group samples; "
			"sample it in another run\n",
			name);
}

static void note_side_band_losses(const struct stream *stream, struct text *text)
{
	const struct perf_event_attr *attr = &stream->member->attr;
	const char *all =
		attr->context_switch ? "switches, mappings and tasks" : "mappings and tasks";

	p4pmu_print(text, "%llu records of %s were lost%s; use larger buffers\n",
		    (unsigned long long)stream->lost, attr->mmap ? all : "switches",
		    attr->mmap ? ", so some samples may lack symbols" : "");
}

int p4pmu_sampler_notes(const struct p4pmu_sampler *sampler, char *text, size_t size)
{
	struct text notes = p4pmu_text(text, size);

	if (!sampler)
		return P4PMU_E_ARGUMENT;
	for (size_t i = 0; i < sampler->perf.member_count; i++) {
		const struct stream *stream = &sampler->streams[i];

		if (stream_is_side_band(stream) && stream->lost)
			note_side_band_losses(stream, &notes);
		if (!stream_is_side_band(stream) && !(stream->flags & P4PMU_STREAM_HELPER))
			note_stream(sampler, stream, &notes);
	}
	p4pmu_perf_notes(&sampler->perf, &notes);
	p4pmu_note_doubts(sampler->perf.doubts, &notes);
	if (sampler->perf.planned_count > 1)
		p4pmu_print(&notes,
			    "the events need %zu passes and are multiplexed, so each samples only "
			    "part of the time; sample fewer at once\n",
			    sampler->perf.planned_count);
	if (!sampler->counts_losses)
		p4pmu_print(&notes, "Linux before 6.0 does not tell of samples lost at the very "
				    "end, so more may be missing than is reported\n");
	return (int)notes.length;
}
