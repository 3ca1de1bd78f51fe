  // Each row is a kind, a place, the bits that count, and a word. A place is an address, or the number of a word.
  localparam ARGUMENT = 1, INPUT = 2, START = 3, RESULT = 4, OUTPUT = 5;
  reg [163:0] rows [0:ROWS-1];
  reg [3:0] row_kind;
  reg [31:0] row_place;
  reg [63:0] row_bits, row_word, found;
  reg [64*RESULT_WORDS-1:0] returned;
  integer row, lane, calls = 0;
  reg [63:0] cycles = 0;

  initial begin
    $readmemh("test/memory.hex", memory);
    $readmemh("test/calls.hex", rows);
    set_up;
    repeat (2) @(negedge clk);
    reset = 0;
    for (row = 0; row < ROWS; row = row + 1) begin
      {row_kind, row_place, row_bits, row_word} = rows[row];
      for (lane = 0; lane < 8; lane = lane + 1) found[8*lane+:8] = peek(row_place + lane);
      if (row_kind == ARGUMENT) arguments[64*row_place+:64] = row_word;
      if (row_kind == RESULT) found = returned[64*row_place+:64];
      for (lane = 0; lane < 8; lane = lane + 1)
        if (row_kind == INPUT && row_bits[8*lane]) memory[place(row_place + lane)] = row_word[8*lane+:8];
      if (row_kind == START) begin
        calls = calls + 1;
        busy = 0;
        start = 1;
        @(negedge clk) start = 0;
        wait (done) @(negedge clk) returned = result;
        if (error) begin
          $display("\nCall %0d aborts.", calls);
          problems = problems + 1;
        end
        cycles = cycles + busy - 1;
        if (log) $display("call %0d %0d", busy - 1, $signed(returned[31:0]));
        @(negedge clk);
      end
      if (row_kind >= RESULT && ((found ^ row_word) & row_bits) !== 0) begin
        if (problems < 10)
          $display("\nCall %0d: the %s %0h is %h, not %h.", calls, row_kind == RESULT ? "result's word" : "memory word at",
                   row_place, found & row_bits, row_word & row_bits);
        problems = problems + 1;
      end
    end
    if (misprinted(0)) $display("\nThe printed text is wrong.");
    $display("\n%s: %0d cycles, and the schedule predicts %0d.", problems || misprinted(0) ? "FAIL" : "PASS", cycles, CYCLES);
    $fflush;
    $finish;
  end

  always @(posedge clk) begin
    busy = busy + 1;
    if (busy > 2 * CYCLES + 100) begin
      $display("\nFAIL: call %0d does not end.", calls);
      $finish;
    end
  end
