// Rounds to nearest, ties to even, and packs the float, in one cycle. Too large a number becomes infinity.
module hls_float_round #(
    parameter WIDTH = 32,
    // These two follow from WIDTH.
    parameter EXPONENT = WIDTH == 32 ? 8 : 11,
    parameter PRECISION = WIDTH - EXPONENT
) (
    input wire clk,
    input wire sign,
    // Infinity or NaN: the fraction is kept as it is, and the exponent is ignored.
    input wire nonfinite,
    // The biased exponent less one, so zero in the lowest normal binade. Ignored if the leading bit is clear.
    input wire [EXPONENT:0] exponent,
    // The leading bit, which is clear for zero and subnormal numbers; the fraction; a half bit; a sticky bit.
    input wire [PRECISION+1:0] significand,
    output reg [WIDTH-1:0] result
);
    wire normal = significand[PRECISION+1];
    wire [PRECISION-2:0] fraction = significand[PRECISION:2];
    wire up = !nonfinite && significand[1] && (significand[0] || significand[2]);
    wire overflow = !nonfinite && normal && (exponent[EXPONENT] || &exponent[EXPONENT-1:1]);

    // The leading bit adds the one that the exponent lacks. A carry out of the fraction moves the number up a binade,
    // which is also right from subnormal to normal, and from the largest number to infinity.
    wire [EXPONENT-1:0] binade = normal ? exponent[EXPONENT-1:0] : {EXPONENT{1'b0}};
    wire [WIDTH-2:0] rounded = {binade, fraction} + {{EXPONENT - 1{1'b0}}, normal, {PRECISION - 2{1'b0}}, up};

    always @(posedge clk)
        result <= {
            sign,
            nonfinite || overflow ? {EXPONENT{1'b1}} : rounded[WIDTH-2-:EXPONENT],
            overflow ? {PRECISION - 1{1'b0}} : rounded[PRECISION-2:0]
        };
endmodule
