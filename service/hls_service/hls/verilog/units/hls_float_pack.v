// Makes a float of a normalised number that may be too small for a normal float, in two cycles.
module hls_float_pack #(
    parameter WIDTH = 32,
    // These two follow from WIDTH.
    parameter EXPONENT = WIDTH == 32 ? 8 : 11,
    parameter PRECISION = WIDTH - EXPONENT
) (
    input wire clk,
    // As for hls_float_round, but the exponent is signed, and only zero has a clear leading bit.
    input wire sign,
    input wire nonfinite,
    input wire [EXPONENT+1:0] exponent,
    input wire [PRECISION+1:0] significand,
    output wire [WIDTH-1:0] result
);
    // The distance is -exponent, which is ~exponent + 1. Shifting by the one in the wiring saves an adder.
    wire tiny = exponent[EXPONENT+1] && !nonfinite;
    wire [PRECISION+1:0] halved = {1'b0, significand[PRECISION+1:2], significand[1:0] != 0};
    wire [PRECISION+1:0] subnormal;
    hls_sticky_shift #(PRECISION + 2, EXPONENT + 1) denormalise (halved, ~exponent[EXPONENT:0], subnormal);

    reg sign_1, nonfinite_1;
    reg [EXPONENT:0] exponent_1;
    reg [PRECISION+1:0] significand_1;
    always @(posedge clk) begin
        sign_1 <= sign;
        nonfinite_1 <= nonfinite;
        exponent_1 <= exponent[EXPONENT:0];
        significand_1 <= tiny ? subnormal : significand;
    end

    hls_float_round #(WIDTH) round (clk, sign_1, nonfinite_1, exponent_1, significand_1, result);
endmodule
