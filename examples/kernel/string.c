/* All that the library needs from a kernel. */
#include <stddef.h>

void *memcpy(void *to, const void *from, size_t size)
{
	for (size_t i = 0; i < size; i++)
		((char *)to)[i] = ((const char *)from)[i];
	return to;
}

void *memmove(void *to, const void *from, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		size_t at = to < from ? i : size - 1 - i;

		((char *)to)[at] = ((const char *)from)[at];
	}
	return to;
}

void *memset(void *to, int byte, size_t size)
{
	while (size--)
		((char *)to)[size] = (char)byte;
	return to;
}

void *memchr(const void *bytes, int byte, size_t size)
{
	for (const unsigned char *at = bytes; size--; at++)
		if (*at == (unsigned char)byte)
			return (void *)at;
	return NULL;
}

int memcmp(const void *a, const void *b, size_t size)
{
	for (const unsigned char *left = a, *right = b; size--; left++, right++)
		if (*left != *right)
			return *left - *right;
	return 0;
}
