#include "common/json.h"

#include <inttypes.h>
#include <math.h>

/* The length of the well-formed UTF-8 sequence that starts with a byte above 0x7f, or 0. */
static size_t sequence_length(const unsigned char *bytes)
{
	static const uint32_t least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
	uint32_t code = bytes[0] & (0x7fU >> length);

	if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
		return 0;
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (bytes[i] & 0x3fU);
	}
	return code < least[length] || code > 0x10ffff || code >> 11 == 0x1b ? 0 : length;
}

static void put_string(FILE *out, const char *string)
{
	fputc('"', out);
	for (const unsigned char *at = (const unsigned char *)string; *at; at++) {
		size_t length = *at < 0x80 ? 1 : sequence_length(at);

		if (*at == '"' || *at == '\\')
			fprintf(out, "\\%c", *at);
		else if (*at < ' ' || *at == 0x7f || !length)
			fprintf(out, "\\u%04x", length ? *at : 0xfffdU);
		else
			at += fwrite(at, 1, length, out) == length ? length - 1 : 0;
	}
	fputc('"', out);
}

static void put_key(struct json *json, const char *key)
{
	if (json->needs_comma)
		fputc(',', json->out);
	if (key)
		fprintf(json->out, "\"%s\":", key);
	json->needs_comma = true;
}

void json_open(struct json *json, const char *key, char bracket)
{
	put_key(json, key);
	fputc(bracket, json->out);
	json->depth++;
	json->needs_comma = false;
}

void json_close(struct json *json, char bracket)
{
	fputc(bracket, json->out);
	json->needs_comma = --json->depth != 0;
	if (!json->depth)
		fputc('\n', json->out);
}

void json_string(struct json *json, const char *key, const char *value)
{
	put_key(json, key);
	if (value)
		put_string(json->out, value);
	else
		fputs("null", json->out);
}

void json_number(struct json *json, const char *key, uint64_t value)
{
	put_key(json, key);
	fprintf(json->out, "%" PRIu64, value);
}

void json_signed(struct json *json, const char *key, int64_t value)
{
	put_key(json, key);
	fprintf(json->out, "%" PRId64, value);
}

void json_real(struct json *json, const char *key, double value)
{
	put_key(json, key);
	if (isfinite(value))
		fprintf(json->out, "%.15g", value);
	else
		fputs("null", json->out);
}

void json_hex(struct json *json, const char *key, uint64_t value)
{
	put_key(json, key);
	fprintf(json->out, "\"0x%" PRIx64 "\"", value);
}

void json_bytes(struct json *json, const char *key, const void *bytes, size_t size)
{
	static const char digits[] = "0123456789abcdef";

	put_key(json, key);
	fputc('"', json->out);
	for (const uint8_t *at = bytes; size--; at++) {
		putc_unlocked(digits[*at >> 4], json->out);
		putc_unlocked(digits[*at & 15], json->out);
	}
	fputc('"', json->out);
}

void json_bool(struct json *json, const char *key, bool value)
{
	put_key(json, key);
	fputs(value ? "true" : "false", json->out);
}
