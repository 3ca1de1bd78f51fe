CFLAGS = -O2 -Wall -Werror

packer: main.o pack.o
	$(CC) $(CFLAGS) -o $@ $^

main.o pack.o: pack.h
