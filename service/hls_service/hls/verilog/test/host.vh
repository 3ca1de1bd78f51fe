  // The host's view of memory: the circuit's own variables, and after them those outside it.
  reg [7:0] memory [0:INSIDE+OUTSIDE-1];
  integer now = 0, problems = 0;

  function integer place(input [31:0] address);
    place = address[31] ? INSIDE + address[30:0] : address;
  endfunction

  function [7:0] peek(input [31:0] address);
    peek = place(address) < INSIDE + OUTSIDE ? memory[place(address)] : 0;
  endfunction

  function [8*WIDTH-1:0] load(input [31:0] address);
    integer i;
    for (i = 0; i < WIDTH; i = i + 1) load[8*i+:8] = peek(address + i);
  endfunction

  // The latest stores, by cycle and port, with the bytes that they replaced.
  reg [31:0] stored_at [0:2*HISTORY-1];
  reg [WIDTH/GRAIN-1:0] stored_grains [0:2*HISTORY-1];
  reg [8*WIDTH-1:0] stored [0:2*HISTORY-1];

  // Does a store, and the next time undoes it.
  task swap(input integer entry);
    integer i;
    reg [8*WIDTH-1:0] replaced;
    begin
      replaced = load(stored_at[entry]);
      for (i = 0; i < WIDTH; i = i + 1)
        if (stored_grains[entry][i/GRAIN]) memory[place(stored_at[entry] + i)] = stored[entry][8*i+:8];
      stored[entry] = replaced;
    end
  endtask

  function integer entry_of(input integer cycles_ago, input integer port);
    entry_of = 2 * ((now - cycles_ago) % HISTORY) + port;
  endfunction

  task store(input integer port, input [31:0] address, input [WIDTH/GRAIN-1:0] grains, input [8*WIDTH-1:0] data);
    if (grains) begin
      stored_at[entry_of(0, port)] = address;
      stored_grains[entry_of(0, port)] = grains;
      stored[entry_of(0, port)] = data;
      swap(entry_of(0, port));
    end
  endtask
