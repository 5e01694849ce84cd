/* What an event keeps behind its struct event. Its texts and its settings share that room. */
#include "core/base/error.h"
#include "core/event/event.h"

/* How much of the label is left for texts. The settings come next, and config3 last. */
static size_t text_size(const struct host_event *host)
{
	size_t size = host_event_has(&host->event, HOST_CONFIG3) ? sizeof host->shorter_label
								 : sizeof host->label;

	return size - (host->has_settings ? sizeof(struct settings) : 0);
}

/* The text at the start of a room, and the room behind that text. */
static struct token text_in(struct token room)
{
	return room.length ? p4pmu_token(room.at, room.length - 1) : room;
}

static struct token room_behind(struct token room)
{
	return token_from(room, room.at + MIN(text_in(room).length + 1, room.length));
}

static struct token name_room(const struct host_event *host)
{
	struct token room = { host->label, text_size(host) };

	return host->event.flags & EVENT_LABELLED ? room_behind(room) : room;
}

struct token p4pmu_given_name(const struct host_event *host)
{
	return text_in(name_room(host));
}

int p4pmu_give_name(struct host_event *host, struct token name, struct p4pmu_error *why)
{
	struct token room = name_room(host);

	name = token_unquote(name);
	if (!name.length)
		return 0;
	if (name.length >= room.length)
		return FAIL(why, P4PMU_E_LIMIT,
			    "this event has room for a name= of %zu bytes; shorten it",
			    MAX(room.length, 1) - 1);
	char *to = host->label + (room.at - host->label);

	memset(to, 0, room.length);
	memcpy(to, name.at, name.length);
	return 0;
}

struct token p4pmu_spelling_room(const struct host_event *host)
{
	return room_behind(name_room(host));
}

bool p4pmu_relabel(struct host_event *host, const char *label)
{
	const struct host_event before = *host;
	struct token name = p4pmu_token(label, sizeof host->label);

	if (name.length >= text_size(host))
		return false;
	memset(host->label, 0, text_size(host));
	memcpy(host->label, name.at, name.length);
	host->event.flags |= EVENT_LABELLED;
	return !p4pmu_give_name(host, p4pmu_given_name(&before), NULL);
}

struct settings p4pmu_settings_of(const struct host_event *host)
{
	struct settings settings = { 0 };

	if (host->has_settings)
		memcpy(&settings, host->label + text_size(host), sizeof settings);
	return settings;
}

bool p4pmu_keep_settings(struct host_event *host, const struct settings *settings)
{
	if (!host->has_settings && settings_are_empty(settings))
		return true;
	if (!host->has_settings && p4pmu_spelling_room(host).length < sizeof *settings)
		return false;
	host->has_settings = true;
	memcpy(host->label + text_size(host), settings, sizeof *settings);
	host->has_settings = !settings_are_empty(settings);
	return true;
}
