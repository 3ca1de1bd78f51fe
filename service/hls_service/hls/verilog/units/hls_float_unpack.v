// Takes a float apart, so that subnormal numbers need no case of their own. Combinational.
module hls_float_unpack #(
    parameter WIDTH = 32,
    // These two follow from WIDTH. They are here because Verilog-2005 has no local parameters before the ports.
    parameter EXPONENT = WIDTH == 32 ? 8 : 11,
    parameter PRECISION = WIDTH - EXPONENT
) (
    input wire [WIDTH-1:0] a,
    output wire sign,
    output wire [EXPONENT-1:0] exponent,  // biased; 1 for zero and subnormal numbers
    output wire [PRECISION-1:0] significand,  // with its leading bit, which is set for infinity and NaN too
    output wire nonfinite,
    output wire nan
);
    wire [EXPONENT-1:0] field = a[WIDTH-2-:EXPONENT];
    wire [PRECISION-2:0] fraction = a[PRECISION-2:0];
    wire normal = field != 0;

    assign sign = a[WIDTH-1];
    assign exponent = {field[EXPONENT-1:1], field[0] || !normal};
    assign significand = {normal, fraction};
    assign nonfinite = &field;
    assign nan = nonfinite && fraction != 0;
endmodule
