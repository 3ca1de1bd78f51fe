// Spreads one port's access over several banks, from the bank `lane` on, and gathers what they read.
module hls_lanes #(
  parameter WIDTH = 8,  // of a bank
  parameter LANE_BITS = 1,
  parameter ROW_BITS = 1,
  parameter ALIGNED = 0,  // no access goes on into the next row
  parameter BANKS = 1 << LANE_BITS
) (
  input wire clk,
  input wire [ROW_BITS-1:0] row,
  input wire [LANE_BITS-1:0] lane,
  input wire [BANKS-1:0] write,
  input wire [BANKS*WIDTH-1:0] data,
  output wire [BANKS*WIDTH-1:0] gathered,
  output wire [BANKS*ROW_BITS-1:0] bank_rows,
  output wire [BANKS-1:0] bank_writes,
  output wire [BANKS*WIDTH-1:0] bank_data,
  input wire [BANKS*WIDTH-1:0] bank_results
);
  reg [LANE_BITS-1:0] lane_read;
  always @(posedge clk) lane_read <= lane;

  wire [BANKS-1:0] wraps = ALIGNED != 0 ? {BANKS{1'b0}} : ~({BANKS{1'b1}} << lane);
  wire [ROW_BITS-1:0] next_row = row + 1'b1;

  genvar i;
  generate
    // Each stage rotates by a power of two, or not at all.
    for (i = 0; i < LANE_BITS; i = i + 1) begin : stage
      localparam BY = 1 << i, REST = BANKS - BY;
      wire [BANKS-1:0] write_in;
      wire [BANKS*WIDTH-1:0] data_in, read_in;
      if (i == 0) begin : first
        assign {write_in, data_in, read_in} = {write, data, bank_results};
      end else begin : later
        assign {write_in, data_in, read_in} = {stage[i-1].write_out, stage[i-1].data_out, stage[i-1].read_out};
      end
      wire [BANKS-1:0] write_out = lane[i] ? {write_in[0+:REST], write_in[REST+:BY]} : write_in;
      wire [BANKS*WIDTH-1:0] data_out = lane[i] ? {data_in[0+:REST*WIDTH], data_in[REST*WIDTH+:BY*WIDTH]} : data_in;
      wire [BANKS*WIDTH-1:0] read_out = lane_read[i] ? {read_in[0+:BY*WIDTH], read_in[BY*WIDTH+:REST*WIDTH]} : read_in;
    end
    for (i = 0; i < BANKS; i = i + 1) begin : bank
      assign bank_rows[i*ROW_BITS+:ROW_BITS] = wraps[i] ? next_row : row;
    end
  endgenerate

  assign bank_writes = stage[LANE_BITS-1].write_out;
  assign bank_data = stage[LANE_BITS-1].data_out;
  assign gathered = stage[LANE_BITS-1].read_out;
endmodule
