/* A tracepoint's fields: from the lines of its format, and from raw data to JSON. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "record/tracepoints.h"

/* Where a field's bytes are. The last two hold a 16-bit length and offset, which counts from the
 * start of the data, or from the end of the field. */
enum place { IN_PLACE, TO_THE_END, DATA_LOC, REL_LOC };
enum shape { NUMBER, ADDRESS, TEXT, NUMBERS, BYTES };

struct field {
	char name[64];
	size_t offset, size;
	size_t width; /* of a number */
	enum place place;
	enum shape shape;
	bool is_signed;
};

static bool skip_prefix(const char **text, const char *prefix)
{
	bool found = strncmp(*text, prefix, strlen(prefix)) == 0;

	*text += found ? strlen(prefix) : 0;
	return found;
}

static size_t number_after(const char *line, const char *key)
{
	const char *at = strstr(line, key);

	return at ? strtoul(at + strlen(key), NULL, 10) : 0;
}

static bool is_integer_width(size_t bytes)
{
	return bytes == 1 || bytes == 2 || bytes == 4 || bytes == 8;
}

/* `type` is the declaration without the field's name. `length` is in its brackets, or 0. */
static void choose_shape(struct field *field, const char *type, bool is_array, size_t length)
{
	bool is_pointer = strchr(type, '*');

	field->place = is_array && !field->size ? TO_THE_END : IN_PLACE;
	if (skip_prefix(&type, "__data_loc "))
		field->place = DATA_LOC;
	else if (skip_prefix(&type, "__rel_loc "))
		field->place = REL_LOC;
	skip_prefix(&type, "const ");
	field->width = length ? field->size / length : field->size;
	if (field->place == IN_PLACE && !is_array && is_integer_width(field->size))
		field->shape = is_pointer ? ADDRESS : NUMBER;
	else if (!is_pointer && skip_prefix(&type, "char") && strchr(" [", *type))
		field->shape = TEXT;
	else if (field->place == IN_PLACE && length && is_integer_width(field->width))
		field->shape = NUMBERS;
	else
		field->shape = BYTES;
}

/* A line reads "field:TYPE NAME[LENGTH];  offset:N;  size:N;  signed:N;". */
static bool parse_field(char *line, struct field *field)
{
	char *type = strstr(line, "field:"), *end = strchr(line, ';');

	if (!type || !end || end < type)
		return false;
	*field = (struct field){ .offset = number_after(end, "offset:"),
				 .size = number_after(end, "size:"),
				 .is_signed = number_after(end, "signed:") };
	type += strlen("field:");
	*end = '\0';

	char *brackets = end[-1] == ']' ? strchr(type, '[') : NULL,
	     *name = brackets ? brackets : end;

	for (end = name; isalnum((unsigned char)name[-1]) || name[-1] == '_';)
		name--;
	snprintf(field->name, sizeof field->name, "%.*s", (int)(end - name), name);
	size_t length = brackets ? strtoul(brackets + 1, &end, 10) : 0;

	/* An older kernel leaves a length such as "4 * 2" as it was written. */
	length = *end == ']' ? length : 0;
	*name = '\0';
	choose_shape(field, type, brackets, length);
	return field->name[0] && strncmp(field->name, "common_", strlen("common_")) != 0;
}

void parse_fields(struct tracepoint *tracepoint)
{
	char *lines = copy_of(tracepoint->format, SIZE_MAX);
	struct field field;

	for (char *rest = lines, *line; (line = strsep(&rest, "\n"));) {
		if (*line != '\t' || !parse_field(line, &field))
			continue;
		tracepoint->fields =
			resize(tracepoint->fields, tracepoint->field_count + 1, sizeof field);
		tracepoint->fields[tracepoint->field_count++] = field;
	}
	free(lines);
}

static uint64_t load(const char *bytes, size_t width)
{
	uint64_t value = 0;
	size_t skipped = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? sizeof value - width : 0;

	memcpy((char *)&value + skipped, bytes, width);
	return value;
}

/* The bytes of a field and their number, or NULL if they lie outside the data. */
static const char *locate(const struct field *field, const struct p4pmu_sample *sample,
			  size_t *size)
{
	const char *raw = sample->raw;
	size_t offset = field->offset;

	if (!raw || offset > sample->raw_size || field->size > sample->raw_size - offset)
		return NULL;
	*size = field->place == TO_THE_END ? sample->raw_size - offset : field->size;
	if (field->place != DATA_LOC && field->place != REL_LOC)
		return raw + offset;
	if (field->size != sizeof(uint32_t))
		return NULL;

	uint32_t place = (uint32_t)load(raw + offset, sizeof place);

	offset = (place & UINT16_MAX) + (field->place == REL_LOC ? offset + sizeof place : 0);
	*size = place >> 16;
	return offset + *size <= sample->raw_size ? raw + offset : NULL;
}

static void write_number(struct json *json, const char *key, const struct field *field,
			 const char *bytes)
{
	const uint64_t value = load(bytes, field->width);
	const uint64_t sign = UINT64_C(1) << (8 * field->width - 1);

	if (field->is_signed)
		json_signed(json, key, (int64_t)((value ^ sign) - sign));
	else
		json_number(json, key, value);
}

static void write_field(struct json *json, const struct field *field, const char *bytes,
			size_t size)
{
	static char text[UINT16_MAX + 1];

	switch (field->shape) {
	case NUMBER:
		write_number(json, field->name, field, bytes);
		break;
	case ADDRESS:
		json_hex(json, field->name, load(bytes, size));
		break;
	case TEXT:
		snprintf(text, sizeof text, "%.*s", (int)size, bytes);
		json_string(json, field->name, text);
		break;
	case NUMBERS:
		json_open(json, field->name, '[');
		for (size_t at = 0; at + field->width <= size; at += field->width)
			write_number(json, NULL, field, bytes + at);
		json_close(json, ']');
		break;
	case BYTES:
		json_bytes(json, field->name, bytes, size);
		break;
	}
}

void write_fields(struct json *json, const struct tracepoint *tracepoint,
		  const struct p4pmu_sample *sample)
{
	json_open(json, "fields", '{');
	for (size_t i = 0; i < tracepoint->field_count; i++) {
		const struct field *field = &tracepoint->fields[i];
		size_t size;
		const char *bytes = locate(field, sample, &size);

		if (bytes)
			write_field(json, field, bytes, size);
		else
			json_string(json, field->name, NULL);
	}
	json_close(json, '}');
}
