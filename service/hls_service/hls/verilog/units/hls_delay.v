// Delays a signal by CYCLES clock cycles. With no cycles it is a wire, so that a register can be optional.
module hls_delay #(
    parameter WIDTH = 1,
    parameter CYCLES = 1
) (
    input wire clk,
    input wire [WIDTH-1:0] a,
    output wire [WIDTH-1:0] result
);
    generate
        if (CYCLES == 0) begin : none
            wire unused_clk = clk;
            assign result = a;
        end else if (CYCLES == 1) begin : one
            reg [WIDTH-1:0] held;
            always @(posedge clk) held <= a;
            assign result = held;
        end else begin : several
            // One vector, so that a simulator moves a line of flags with a single shift.
            reg [CYCLES*WIDTH-1:0] line;
            always @(posedge clk) line <= {line[(CYCLES-1)*WIDTH-1:0], a};
            assign result = line[CYCLES*WIDTH-1-:WIDTH];
        end
    endgenerate
endmodule
