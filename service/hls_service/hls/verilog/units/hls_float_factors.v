// Prepares two floats for multiplication or division, in four cycles: normalises them and settles the special cases.
//
// An infinite or NaN result leaves as the first significand, with 1.0 as the second. It then comes through the
// arithmetic unchanged, and needs no registers of its own beside it.
// A name that ends in a number is valid that many cycles after the operands.
module hls_float_factors #(
    parameter WIDTH = 32,
    parameter DIVIDE = 0,
    // These two follow from WIDTH.
    parameter EXPONENT = WIDTH == 32 ? 8 : 11,
    parameter PRECISION = WIDTH - EXPONENT
) (
    input wire clk,
    input wire [WIDTH-1:0] a,
    input wire [WIDTH-1:0] b,
    output wire sign,  // of the result
    output wire nonfinite,  // the result is infinity or NaN, whatever the exponents
    output wire [EXPONENT+1:0] a_exponent,  // biased and signed
    output wire [EXPONENT+1:0] b_exponent,
    output wire [PRECISION-1:0] a_significand,
    output wire [PRECISION-1:0] b_significand
);
    localparam [PRECISION-1:0] ZERO = 0;
    localparam [PRECISION-1:0] ONE = {1'b1, {PRECISION - 1{1'b0}}};
    localparam [PRECISION-1:0] QUIET_NAN = {2'b11, {PRECISION - 2{1'b0}}};

    reg [WIDTH-1:0] a_1, b_1;
    always @(posedge clk) begin
        a_1 <= a;
        b_1 <= b;
    end

    wire a_sign_1, b_sign_1, a_nonfinite_1, b_nonfinite_1, a_nan_1, b_nan_1;
    wire [EXPONENT-1:0] a_exponent_1, b_exponent_1;
    wire [PRECISION-1:0] a_significand_1, b_significand_1;
    hls_float_unpack #(WIDTH) unpack_a (a_1, a_sign_1, a_exponent_1, a_significand_1, a_nonfinite_1, a_nan_1);
    hls_float_unpack #(WIDTH) unpack_b (b_1, b_sign_1, b_exponent_1, b_significand_1, b_nonfinite_1, b_nan_1);

    // Dividing by zero is like multiplying by infinity, and the other way round.
    wire a_zero_1 = a_1[WIDTH-2:0] == 0;
    wire b_zero_1 = b_1[WIDTH-2:0] == 0;
    wire b_gives_zero_1 = DIVIDE != 0 ? b_nonfinite_1 : b_zero_1;
    wire b_gives_infinity_1 = DIVIDE != 0 ? b_zero_1 : b_nonfinite_1;
    wire invalid_1 = (a_zero_1 && b_gives_infinity_1) || (a_nonfinite_1 && b_gives_zero_1);
    wire nonfinite_1 = a_nonfinite_1 || b_gives_infinity_1 || b_nan_1;

    reg sign_2, nonfinite_2;
    reg [EXPONENT+1:0] a_exponent_2, b_exponent_2;
    reg [PRECISION-1:0] a_significand_2, b_significand_2;
    always @(posedge clk) begin
        sign_2 <= a_nan_1 ? a_sign_1 : b_nan_1 ? b_sign_1 : invalid_1 || a_sign_1 != b_sign_1;
        nonfinite_2 <= nonfinite_1;
        a_exponent_2 <= {2'b00, a_exponent_1};
        b_exponent_2 <= {2'b00, b_exponent_1};
        if (a_nan_1) a_significand_2 <= a_significand_1 | QUIET_NAN;
        else if (b_nan_1) a_significand_2 <= b_significand_1 | QUIET_NAN;
        else if (invalid_1) a_significand_2 <= QUIET_NAN;
        else if (nonfinite_1) a_significand_2 <= ONE;
        else if (b_gives_zero_1) a_significand_2 <= ZERO;
        else a_significand_2 <= a_significand_1;
        b_significand_2 <= nonfinite_1 ? ONE : b_significand_1;
    end

    hls_normalise #(.WIDTH(PRECISION), .EXPONENT_WIDTH(EXPONENT + 2), .CYCLES(2)) normalise_a (
        clk, a_significand_2, a_exponent_2, a_significand, a_exponent
    );
    hls_normalise #(.WIDTH(PRECISION), .EXPONENT_WIDTH(EXPONENT + 2), .CYCLES(2)) normalise_b (
        clk, b_significand_2, b_exponent_2, b_significand, b_exponent
    );
    hls_delay #(2, 2) hold_flags (clk, {sign_2, nonfinite_2}, {sign, nonfinite});
endmodule
