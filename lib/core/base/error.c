#include "core/base/error.h"

const char *p4pmu_strerror(int code)
{
	static const char *const words[] = {
		[-P4PMU_OK] = "success",
		[-P4PMU_E_ARGUMENT] = "bad argument",
		[-P4PMU_E_SYNTAX] = "malformed text",
		[-P4PMU_E_NAME] = "unknown name",
		[-P4PMU_E_INVALID] = "invalid for this hardware",
		[-P4PMU_E_AMBIGUOUS] = "ambiguous",
		[-P4PMU_E_UNSUPPORTED] = "not supported",
		[-P4PMU_E_CONFLICT] = "events do not fit together",
		[-P4PMU_E_GAVE_UP] = "the search gave up",
		[-P4PMU_E_LIMIT] = "past a limit",
		[-P4PMU_E_SPACE] = "memory too small",
		[-P4PMU_E_MISCOUNT] = "Linux would miscount",
		[-P4PMU_E_PERMISSION] = "permission denied",
		[-P4PMU_E_LOCKDOWN] = "register writes are locked",
		[-P4PMU_E_NO_DEVICE] = "no such device or process",
		[-P4PMU_E_BUSY] = "in use",
		[-P4PMU_E_REGISTER] = "register access failed",
		[-P4PMU_E_RESOURCES] = "out of memory or descriptors",
		[-P4PMU_E_CORRUPT] = "damaged data",
		[-P4PMU_E_SYSTEM] = "system call failed",
	};

	return code <= 0 && code > -(int)ARRAY_SIZE(words) ? words[-code] : "unknown error";
}

static void PRINTF_LIKE(2, 0) append(struct p4pmu_error *why, const char *format, va_list arguments)
{
	if (!error_is_wanted(why))
		return;
	struct text text = { why->message, sizeof why->message,
			     p4pmu_token(why->message, sizeof why->message - 1).length };
	size_t start = text.length;

	p4pmu_vprint(&text, format, arguments);
	/* Quoted input must not break the line or steer a terminal. */
	for (char *at = why->message + start, *end = why->message + MIN(text.length, text.size - 1);
	     at < end; at++)
		if ((unsigned char)*at < ' ' || *at == 0x7f)
			*at = '?';
	if (text.length >= text.size)
		memcpy(why->message + text.size - sizeof "...", "...", sizeof "...");
}

struct text p4pmu_error_begin(struct p4pmu_error *why, int code)
{
	if (!error_is_wanted(why))
		return p4pmu_text(NULL, 0);
	why->code = code;
	why->os_error = 0;
	why->offset = why->length = why->event_count = 0;
	why->register_name[0] = why->suggestion[0] = '\0';
	return p4pmu_text(why->message, sizeof why->message);
}

void p4pmu_error_set(struct p4pmu_error *why, int code, const char *format, ...)
{
	va_list arguments;

	p4pmu_error_begin(why, code);
	va_start(arguments, format);
	append(why, format, arguments);
	va_end(arguments);
}

void p4pmu_error_append(struct p4pmu_error *why, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	append(why, format, arguments);
	va_end(arguments);
}

void p4pmu_error_prepend(struct p4pmu_error *why, const char *subject)
{
	size_t length = p4pmu_token(subject, 200).length;

	if (!error_is_wanted(why))
		return;
	memmove(why->message + length + 2, why->message, sizeof why->message - length - 3);
	why->message[sizeof why->message - 1] = '\0';
	memcpy(why->message, subject, length);
	why->message[length] = ':';
	why->message[length + 1] = ' ';
}

void p4pmu_error_span(struct p4pmu_error *why, size_t offset, size_t length)
{
	if (!error_is_wanted(why))
		return;
	why->offset = (uint32_t)offset;
	why->length = (uint32_t)length;
}

void p4pmu_error_event(struct p4pmu_error *why, size_t index)
{
	if (error_is_wanted(why) && why->event_count < P4PMU_MAX_ERROR_EVENTS)
		why->events[why->event_count++] = (uint16_t)index;
}

void p4pmu_error_only_event(struct p4pmu_error *why, size_t index)
{
	if (error_is_wanted(why))
		why->event_count = 0;
	p4pmu_error_event(why, index);
}

void p4pmu_error_register(struct p4pmu_error *why, const char *name)
{
	if (!error_is_wanted(why))
		return;
	struct text text = p4pmu_text(why->register_name, sizeof why->register_name);
	p4pmu_put(&text, name);
}

void p4pmu_error_errno(struct p4pmu_error *why, int os_error)
{
	if (error_is_wanted(why))
		why->os_error = os_error;
}

void p4pmu_error_suggest(struct p4pmu_error *why, const struct nearest *nearest)
{
	_Static_assert(sizeof why->suggestion == sizeof nearest->name, "copied whole");

	if (!error_is_wanted(why) || !nearest->name[0])
		return;
	memcpy(why->suggestion, nearest->name, sizeof why->suggestion);
	p4pmu_error_append(why, " (did you mean %s?)", nearest->name);
}

void p4pmu_error_choices(struct p4pmu_error *why, struct token typo,
			 const char *(*name_at)(const void *list, size_t index), const void *list)
{
	struct nearest nearest = { .typo = typo };
	const char *name;

	if (!error_is_wanted(why))
		return;
	for (size_t i = 0; (name = name_at(list, i)); i++)
		p4pmu_nearest_offer(&nearest, name);
	p4pmu_error_suggest(why, &nearest);
	for (size_t i = 0; (name = name_at(list, i)); i++)
		p4pmu_error_append(why, "%s %s", i ? "," : "; choose from", name);
}
