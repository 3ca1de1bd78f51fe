// One bank of the memory: a block RAM with two ports, each of which reads or writes in every cycle.
module hls_bank #(
  parameter WIDTH = 8,
  parameter ROWS = 2,
  parameter ROW_BITS = 1,
  parameter CONTENTS = ""
) (
  input wire clk,
  input wire [ROW_BITS-1:0] row0, row1,
  input wire write0, write1,
  input wire [WIDTH-1:0] data0, data1,
  output reg [WIDTH-1:0] result0, result1
);
  // The schedule never has one port write what the other uses in the same cycle.
  (* no_rw_check, ram_style = "block" *)
  reg [WIDTH-1:0] cells [0:ROWS-1];

  initial if (CONTENTS != "") $readmemh(CONTENTS, cells);

  always @(posedge clk) begin
    if (write0) cells[row0] <= data0;
    result0 <= cells[row0];
  end

  always @(posedge clk) begin
    if (write1) cells[row1] <= data1;
    result1 <= cells[row1];
  end
endmodule
