/* The circuits' <stdio.h>, but with real streams, so that what goes to stderr is no part of the output. */
#include_next <stdio.h>

#undef fprintf
#undef fputs
#undef fputc
#undef putc

char *gets(char *); /* no longer standard, but still taught */
void clearerr(FILE *);
