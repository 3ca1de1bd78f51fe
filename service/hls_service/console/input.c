/* Reading: the standard input, scanf and its kin, and numbers in strings. */
#include <stdio.h>

int __read(void); /* the next byte of the standard input */

enum { NOTHING = -2, MAX_ARGUMENTS = 64 };

struct __hls_file {
    const char *text; /* or null for the standard input */
    int ahead, is_at_end;
    long taken, end; /* a field ends when `end` bytes have been taken */
};

static FILE input = {0, NOTHING, 0, 0, -1};
FILE *stdin = &input;

static FILE of_text(const char *text) { return (FILE){text, *text ? NOTHING : EOF, 0, 0, -1}; }

static int peek(FILE *f) {
    if (f->taken == f->end) return EOF;
    if (f->ahead == NOTHING) f->ahead = !f->text ? __read() : *f->text ? (unsigned char)*f->text++ : EOF;
    f->is_at_end |= f->ahead == EOF;
    return f->ahead;
}

static int take(FILE *f) {
    int c = peek(f);
    if (c != EOF) f->ahead = NOTHING, f->taken++;
    return c;
}

static int accept(FILE *f, int one, int other) { return (peek(f) == one || peek(f) == other) && take(f); }
static int is_space(int c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
static int digit(int c) { return c >= '0' && c <= '9' ? c - '0' : (c | 32) >= 'a' ? (c | 32) - 'a' + 10 : 99; }
static int is_negative(FILE *f) { return !accept(f, '+', '+') && accept(f, '-', '-'); }

static void skip_space(FILE *f) {
    while (is_space(peek(f))) take(f);
}

int getchar(void) { return take(&input); }
int fgetc(FILE *f) { return take(f); }
int getc(FILE *f) { return take(f); }
int feof(FILE *f) { return f->is_at_end; }
int ferror(FILE *f) { return 0; }
void clearerr(FILE *f) { f->is_at_end = 0; }
int ungetc(int c, FILE *f) { return c == EOF ? EOF : (f->is_at_end = 0, f->ahead = (unsigned char)c); }

char *fgets(char *line, int size, FILE *f) {
    int length = 0, c = 0;
    while (length < size - 1 && c != '\n' && (c = take(f)) != EOF) line[length++] = c;
    if (size <= 0 || (c == EOF && !length)) return 0;
    line[length] = 0;
    return line;
}

char *gets(char *line) {
    if (peek(&input) == EOF) return 0;
    char *end = line;
    for (int c; (c = take(&input)) != EOF && c != '\n';) *end++ = c;
    *end = 0;
    return line;
}

static int read_integer(FILE *f, int base, long *result) {
    int negative = is_negative(f), found = 0;
    if ((base == 0 || base == 16) && (found = accept(f, '0', '0'))) base = accept(f, 'x', 'X') ? 16 : base ? base : 8;
    if (!base) base = 10;
    unsigned long value = 0;
    for (; digit(peek(f)) < base; found = 1) value = value * base + digit(take(f));
    *result = negative ? -value : value;
    return found;
}

/* Exact for up to 15 digits and powers of ten up to 22, where both operands of the last step are. */
static int read_real(FILE *f, double *result) {
    int negative = is_negative(f), found = 0;
    double digits = 0, scale = 1;
    long exponent = 0, written = 0;
    for (; digit(peek(f)) < 10; found = 1) digits = digits * 10 + digit(take(f));
    if (accept(f, '.', '.'))
        for (; digit(peek(f)) < 10; found = 1, exponent--) digits = digits * 10 + digit(take(f));
    if (found && accept(f, 'e', 'E') && read_integer(f, 10, &written)) exponent += written;
    for (long i = 0; (i < exponent || i < -exponent) && i < 400; i++) scale *= 10;
    digits = exponent < 0 ? digits / scale : digits * scale;
    *result = negative ? -digits : digits;
    return found;
}

long strtol(const char *text, char **end, int base) {
    FILE f = of_text(text);
    long value;
    skip_space(&f);
    int found = read_integer(&f, base, &value);
    if (end) *end = (char *)text + found * f.taken;
    return value;
}

double strtod(const char *text, char **end) {
    FILE f = of_text(text);
    double value;
    skip_space(&f);
    int found = read_real(&f, &value);
    if (end) *end = (char *)text + found * f.taken;
    return value;
}

long long strtoll(const char *text, char **end, int base) { return strtol(text, end, base); }
unsigned long strtoul(const char *text, char **end, int base) { return strtol(text, end, base); }
unsigned long long strtoull(const char *text, char **end, int base) { return strtol(text, end, base); }
float strtof(const char *text, char **end) { return strtod(text, end); }
double atof(const char *text) { return strtod(text, 0); }

/* A call of scanf becomes one of __argument for each pointer, and then one of __scanf. */
static void *arguments[MAX_ARGUMENTS];
static int given, used;

void __argument(void *pointer) { arguments[given++] = pointer; }
static void *next_argument(void) { return used < given ? arguments[used++] : 0; }

/* `set` is the text of a conversion %[...], after its bracket. Returns its closing bracket. */
static const char *match_set(const char *set, int c, int *is_in) {
    *is_in = *set == '^';
    const char *first = set + *is_in;
    int found = 0;
    for (set = first; *set && (*set != ']' || set == first); set++) {
        int is_range = *set == '-' && set != first && set[1] != ']';
        found |= is_range ? set[-1] <= c && c <= set[1] : *set == (char)c;
    }
    *is_in ^= found;
    return set;
}

static int read_text(FILE *f, const char *conversion, int stores, char *to) {
    long length = 0;
    for (int c, is_in; (c = peek(f)) != EOF; length++) {
        is_in = *conversion == 'c' || !is_space(c);
        if (*conversion == '[') match_set(conversion + 1, c, &is_in);
        if (!is_in) break;
        take(f);
        if (stores) to[length] = c;
    }
    if (stores && length && *conversion != 'c') to[length] = 0;
    return length > 0;
}

static int read_field(FILE *f, const char *conversion, int size, int stores) {
    int letter = *conversion | 32, base = letter == 'i' ? 0 : letter == 'x' ? 16 : letter == 'o' ? 8 : 10;
    void *to = stores ? next_argument() : 0;
    long whole = f->taken;
    double real;
    if (letter == 'c' || letter == 's' || *conversion == '[') return read_text(f, conversion, stores, to);
    if (letter >= 'e' && letter <= 'g') {
        if (!read_real(f, &real)) return 0;
        if (stores) size == 8 ? (*(double *)to = real) : (*(float *)to = real);
        return 1;
    }
    int is_integer = base != 10 || letter == 'd' || letter == 'u';
    if (letter != 'n' && !(is_integer && read_integer(f, base, &whole))) return 0;
    for (int byte = 0; stores && byte < size; byte++) ((char *)to)[byte] = whole >> 8 * byte;
    return 1;
}

int __fscanf(FILE *f, const char *format) {
    int assigned = 0, fits = 1, is_cut_short = 0, ignored;
    for (; fits && *format; format++) {
        if (is_space(*format)) {
            skip_space(f);
        } else if (*format != '%' || *++format == '%') {
            fits = accept(f, (unsigned char)*format, (unsigned char)*format);
        } else {
            int stores = *format != '*', width = 0, size = 4;
            for (format += !stores; digit(*format) < 10; format++) width = 10 * width + digit(*format);
            for (; *format == 'h' || (*format | 32) == 'l' || *format == 'z'; format++)
                size = *format == 'h' ? (size + 1) / 2 : 8;
            if (*format != 'c' && *format != '[' && *format != 'n') skip_space(f);
            f->end = width ? f->taken + width : *format == 'c' ? f->taken + 1 : -1;
            long start = f->taken;
            fits = read_field(f, format, size, stores);
            is_cut_short = !fits && f->taken > start; /* as a lone sign is: a mismatch, even at the end */
            f->end = -1;
            assigned += fits && stores && *format != 'n';
            if (*format == '[' && !*(format = match_set(format + 1, 0, &ignored))) break;
        }
    }
    given = used = 0;
    return !fits && !assigned && !is_cut_short && f->ahead == EOF ? EOF : assigned;
}

int __scanf(const char *format) { return __fscanf(&input, format); }

int __sscanf(const char *text, const char *format) {
    FILE f = of_text(text);
    return __fscanf(&f, format);
}
