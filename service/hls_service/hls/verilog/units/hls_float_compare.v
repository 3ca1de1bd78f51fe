// Says whether the ordering of two floats is one of a set. Combinational.
module hls_float_compare #(
    parameter WIDTH = 32,
    parameter ORDERINGS = 1  // the sum of any of: 1 equal, 2 greater, 4 less, 8 unordered
) (
    input wire [WIDTH-1:0] a,
    input wire [WIDTH-1:0] b,
    output wire result
);
    localparam EXPONENT = WIDTH == 32 ? 8 : 11;
    localparam FRACTION = WIDTH - EXPONENT - 1;

    wire a_nan = &a[WIDTH-2:FRACTION] && a[FRACTION-1:0] != 0;
    wire b_nan = &b[WIDTH-2:FRACTION] && b[FRACTION-1:0] != 0;
    // The two zeros are equal.
    wire equal = a[WIDTH-2:0] == b[WIDTH-2:0] && (a[WIDTH-1] == b[WIDTH-1] || a[WIDTH-2:0] == 0);
    // This holds only for unequal numbers. Magnitudes are ordered as their bits are.
    wire less = a[WIDTH-1] != b[WIDTH-1] ? a[WIDTH-1] : (a[WIDTH-2:0] < b[WIDTH-2:0]) != a[WIDTH-1];

    assign result = a_nan || b_nan ? ORDERINGS[3] : equal ? ORDERINGS[0] : less ? ORDERINGS[2] : ORDERINGS[1];
endmodule
