/* Character classes of the C locale. */
#ifndef __HLS_CTYPE_H
#define __HLS_CTYPE_H

#include <bits/common.h>

__HLS_BEGIN_C

int isalnum(int);
int isalpha(int);
int isblank(int);
int iscntrl(int);
int isdigit(int);
int isgraph(int);
int islower(int);
int isprint(int);
int ispunct(int);
int isspace(int);
int isupper(int);
int isxdigit(int);
int tolower(int);
int toupper(int);

__HLS_END_C

#endif
