CC = arm-none-eabi-gcc
CFLAGS = -mcpu=cortex-m3 -mthumb -Os -ffreestanding -fno-strict-aliasing -ffunction-sections -fdata-sections

firmware.bin: firmware.elf
	arm-none-eabi-objcopy -O binary $< $@

firmware.elf: board.o main.o pack.o
	$(CC) $(CFLAGS) -nostdlib -Wl,--gc-sections -T board.ld -o $@ $^ -lgcc
