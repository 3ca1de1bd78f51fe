/* <string.h> and <strings.h>, a byte at a time. The optimiser also emits calls to several of these. */
#include <ctype.h>
#include <stddef.h>
#include <stdint.h>
#include <strings.h>

typedef unsigned char byte;

void *memcpy(void *to, const void *from, size_t n) {
    for (size_t i = 0; i < n; i++) ((byte *)to)[i] = ((const byte *)from)[i];
    return to;
}

void *memmove(void *to, const void *from, size_t n) {
    if ((uintptr_t)to <= (uintptr_t)from) return memcpy(to, from, n);
    while (n--) ((byte *)to)[n] = ((const byte *)from)[n];
    return to;
}

void *memset(void *to, int value, size_t n) {
    for (size_t i = 0; i < n; i++) ((byte *)to)[i] = (byte)value;
    return to;
}

void bzero(void *to, size_t n) { memset(to, 0, n); }

/* LLVM folds a comparison to -1, 0 or 1, and a program that prints one must not see a change. */
static int sign(int x) { return (x > 0) - (x < 0); }

int memcmp(const void *a, const void *b, size_t n) {
    for (size_t i = 0; i < n; i++) {
        int difference = ((const byte *)a)[i] - ((const byte *)b)[i];
        if (difference) return sign(difference);
    }
    return 0;
}

int bcmp(const void *a, const void *b, size_t n) { return memcmp(a, b, n); }

void *memchr(const void *s, int c, size_t n) {
    for (size_t i = 0; i < n; i++)
        if (((const byte *)s)[i] == (byte)c) return (byte *)s + i;
    return NULL;
}

void *memrchr(const void *s, int c, size_t n) {
    while (n--)
        if (((const byte *)s)[n] == (byte)c) return (byte *)s + n;
    return NULL;
}

size_t strlen(const char *s) {
    size_t n = 0;
    while (s[n]) n++;
    return n;
}

size_t strnlen(const char *s, size_t limit) {
    size_t n = 0;
    while (n < limit && s[n]) n++;
    return n;
}

size_t wcslen(const wchar_t *s) {
    size_t n = 0;
    while (s[n]) n++;
    return n;
}

int strcmp(const char *a, const char *b) {
    while (*a && *a == *b) a++, b++;
    return sign((byte)*a - (byte)*b);
}

int strncmp(const char *a, const char *b, size_t n) {
    for (size_t i = 0; i < n; i++) {
        int difference = (byte)a[i] - (byte)b[i];
        if (difference || !a[i]) return sign(difference);
    }
    return 0;
}

int strncasecmp(const char *a, const char *b, size_t n) {
    for (size_t i = 0; i < n; i++) {
        int difference = tolower((byte)a[i]) - tolower((byte)b[i]);
        if (difference || !a[i]) return difference;
    }
    return 0;
}

int strcasecmp(const char *a, const char *b) { return strncasecmp(a, b, SIZE_MAX); }

char *stpcpy(char *to, const char *from) {
    while ((*to = *from++)) to++;
    return to;
}

char *strcpy(char *to, const char *from) {
    stpcpy(to, from);
    return to;
}

char *strncpy(char *to, const char *from, size_t n) {
    for (size_t i = 0; i < n; i++) from += (to[i] = *from) != 0;
    return to;
}

char *strcat(char *to, const char *from) {
    stpcpy(to + strlen(to), from);
    return to;
}

char *strncat(char *to, const char *from, size_t n) {
    char *end = to + strlen(to);
    while (n-- && *from) *end++ = *from++;
    *end = 0;
    return to;
}

char *strchr(const char *s, int c) {
    for (; *s != (char)c; s++)
        if (!*s) return NULL;
    return (char *)s;
}

char *strrchr(const char *s, int c) {
    const char *last = NULL;
    do {
        if (*s == (char)c) last = s;
    } while (*s++);
    return (char *)last;
}

char *strstr(const char *s, const char *wanted) {
    for (;; s++) {
        size_t n = 0;
        while (wanted[n] && s[n] == wanted[n]) n++;
        if (!wanted[n]) return (char *)s;
        if (!s[n]) return NULL;
    }
}

size_t strspn(const char *s, const char *set) {
    size_t n = 0;
    while (s[n] && strchr(set, s[n])) n++;
    return n;
}

size_t strcspn(const char *s, const char *set) {
    size_t n = 0;
    while (s[n] && !strchr(set, s[n])) n++;
    return n;
}

char *strpbrk(const char *s, const char *set) {
    s += strcspn(s, set);
    return *s ? (char *)s : NULL;
}

char *strtok(char *s, const char *separators) {
    static char *rest;
    if (!s) s = rest;
    s += strspn(s, separators);
    rest = s + strcspn(s, separators);
    if (rest == s) return NULL;
    if (*rest) *rest++ = 0;
    return s;
}
