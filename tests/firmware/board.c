/* Start-up code for QEMU's lm3s6965evb. */
#include <stddef.h>

extern char bss_start[], bss_end[], stack_top[];
void run(void);

/* With -ffreestanding lost, GCC would turn this into a call to itself. */
void *memset(void *to, int value, size_t length)
{
    for (char *at = to; length--;)
        *at++ = value;
    return to;
}

void put(char letter)
{
    *(volatile unsigned *)0x4000c000 = letter;
}

void delay(unsigned turns)
{
    for (volatile unsigned turn = 0; turn < turns; turn++)
        ;
}

void reset(void)
{
    memset(bss_start, 0, bss_end - bss_start);
    run();
    for (;;)
        ;
}

__attribute__((section(".vectors"), used)) static void *const vectors[] = {stack_top, reset};
