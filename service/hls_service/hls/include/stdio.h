/* Output. Only printing can be run; the rest is declared so that unused code compiles. */
#ifndef __HLS_STDIO_H
#define __HLS_STDIO_H

#include <bits/common.h>

#define EOF (-1)
#define BUFSIZ 8192
#define FILENAME_MAX 4096
#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2
#define _IOFBF 0
#define _IOLBF 1
#define _IONBF 2

__HLS_BEGIN_C

int printf(const char *, ...);
int puts(const char *);
int putchar(int);

typedef struct __hls_file FILE;
typedef long fpos_t;
extern FILE *stdin;

FILE *fopen(const char *, const char *);
FILE *freopen(const char *, const char *, FILE *);
int fclose(FILE *);
void setbuf(FILE *, char *);
int setvbuf(FILE *, char *, int, size_t);
int fprintf(FILE *, const char *, ...);
int sprintf(char *, const char *, ...);
int snprintf(char *, size_t, const char *, ...);
int vprintf(const char *, __builtin_va_list);
int vfprintf(FILE *, const char *, __builtin_va_list);
int vsprintf(char *, const char *, __builtin_va_list);
int vsnprintf(char *, size_t, const char *, __builtin_va_list);
int scanf(const char *, ...);
int fscanf(FILE *, const char *, ...);
int sscanf(const char *, const char *, ...);
int getchar(void);
int getc(FILE *);
int fgetc(FILE *);
int ungetc(int, FILE *);
char *fgets(char *, int, FILE *);
int putc(int, FILE *);
int fputc(int, FILE *);
int fputs(const char *, FILE *);
size_t fread(void *, size_t, size_t, FILE *);
size_t fwrite(const void *, size_t, size_t, FILE *);
int fseek(FILE *, long, int);
long ftell(FILE *);
void rewind(FILE *);
int feof(FILE *);
int ferror(FILE *);
void perror(const char *);
int remove(const char *);
int rename(const char *, const char *);

/* No file can be opened, so whatever is written goes to the one output. */
#define stdout ((FILE *)1)
#define stderr ((FILE *)2)
#define fprintf(stream, ...) printf(__VA_ARGS__)
#define fputs(text, stream) printf("%s", text)
#define fputc(character, stream) putchar(character)
#define putc(character, stream) putchar(character)
static __inline__ __attribute__((always_inline)) int fflush(FILE *stream) { return 0; }

__HLS_END_C

#endif
