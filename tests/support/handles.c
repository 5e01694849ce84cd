#include "handles.h"

int fake_parse(struct fake *fake, const char *text, struct p4pmu_event *events, size_t capacity)
{
	return p4pmu_host_parse_on(&fake->os, NULL, text, events, capacity, &fake->why);
}

int fake_try(struct fake *fake, struct p4pmu_counters **counters, const char *text,
	     struct p4pmu_counters_options options)
{
	struct p4pmu_event events[16];
	int count = fake_parse(fake, text, events, LENGTH(events));

	assert_ok(count, fake->why);
	options.size = sizeof options;
	return p4pmu_counters_open_on(&fake->os, counters, EVENT_ARRAY(events, (size_t)count),
				      &options, &fake->why);
}

struct p4pmu_counters *fake_counters(struct fake *fake, const char *text,
				     struct p4pmu_counters_options options)
{
	struct p4pmu_counters *counters;

	assert_ok(fake_try(fake, &counters, text, options), fake->why);
	return counters;
}

void fake_close(struct fake *fake, struct p4pmu_counters *counters)
{
	assert_int_equal(p4pmu_counters_close(counters, NULL), 0);
	fake_assert_idle(fake);
}

void fake_refuses(struct fake *fake, const char *text, struct p4pmu_counters_options options,
		  int code, const char *words)
{
	struct p4pmu_counters *counters;
	int status = fake_try(fake, &counters, text, options);

	assert_contains(fake->why.message, words);
	assert_int_equal(status, code);
	assert_int_equal(fake->why.code, code);
	assert_null(counters);
	fake_close(fake, NULL);
}

void fake_refuses_sampler(struct fake *fake, const char *text, struct p4pmu_sampler_options options,
			  int code, const char *words)
{
	struct p4pmu_sampler *sampler;

	assert_int_equal(fake_try_sampler(fake, &sampler, text, options), code);
	assert_contains(fake->why.message, words);
	fake_close_sampler(fake, sampler);
}

const char *notes_of(const struct p4pmu_counters *counters, const struct p4pmu_count *counts)
{
	static char text[4096];
	int length = p4pmu_counters_notes(counters, counts, text, sizeof text);

	assert_int_equal(length, strlen(text));
	return text;
}

int fake_try_sampler(struct fake *fake, struct p4pmu_sampler **sampler, const char *text,
		     struct p4pmu_sampler_options options)
{
	struct p4pmu_event events[16];
	int count = fake_parse(fake, text, events, LENGTH(events));

	assert_ok(count, fake->why);
	options.size = sizeof options;
	return p4pmu_sampler_open_on(&fake->os, sampler, EVENT_ARRAY(events, (size_t)count),
				     &options, &fake->why);
}

struct p4pmu_sampler *fake_sampler(struct fake *fake, const char *text,
				   struct p4pmu_sampler_options options)
{
	struct p4pmu_sampler *sampler;

	assert_ok(fake_try_sampler(fake, &sampler, text, options), fake->why);
	return sampler;
}

void fake_close_sampler(struct fake *fake, struct p4pmu_sampler *sampler)
{
	p4pmu_sampler_close(sampler);
	fake_assert_idle(fake);
}

void assert_notes(const struct p4pmu_sampler *sampler, const char *part)
{
	char notes[2048];
	int length = p4pmu_sampler_notes(sampler, notes, sizeof notes);

	assert_int_equal(length, strlen(notes));
	if (*part)
		assert_contains(notes, part);
	else
		assert_string_equal(notes, "");
}
