/* JSON lines. A NULL key writes an element of a list, or the line's own object. */
#ifndef P4PMU_CLI_JSON_H
#define P4PMU_CLI_JSON_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Start from { .out = stream }. */
struct json {
	FILE *out;
	unsigned depth;
	bool needs_comma;
};

/* `bracket` is '{' or '[', then '}' or ']'. Closing the outermost ends the line. */
void json_open(struct json *json, const char *key, char bracket);
void json_close(struct json *json, char bracket);

/* NULL gives null. Bytes that are not UTF-8 become U+FFFD. */
void json_string(struct json *json, const char *key, const char *value);
void json_number(struct json *json, const char *key, uint64_t value);
void json_signed(struct json *json, const char *key, int64_t value);
/* Infinity and NaN give null. */
void json_real(struct json *json, const char *key, double value);
/* As a "0x..." string. */
void json_hex(struct json *json, const char *key, uint64_t value);
/* As a string of two hexadecimal digits for each byte. */
void json_bytes(struct json *json, const char *key, const void *bytes, size_t size);
void json_bool(struct json *json, const char *key, bool value);

#endif
