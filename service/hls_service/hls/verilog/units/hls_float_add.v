// Adds or subtracts floats, in 14 cycles.
//
// A name that ends in a number is valid that many cycles after the operands.
module hls_float_add #(
    parameter WIDTH = 32,
    parameter SUBTRACT = 0
) (
    input wire clk,
    input wire [WIDTH-1:0] a,
    input wire [WIDTH-1:0] b,
    output wire [WIDTH-1:0] result
);
    localparam EXPONENT = WIDTH == 32 ? 8 : 11;
    localparam PRECISION = WIDTH - EXPONENT;
    localparam [WIDTH-2:0] INFINITY = {{EXPONENT{1'b1}}, {PRECISION - 1{1'b0}}};

    reg [WIDTH-1:0] a_1, b_1;
    always @(posedge clk) begin
        a_1 <= a;
        b_1 <= b;
    end

    // Order the operands by magnitude, so that a difference is never negative. A NaN counts as the larger, and of
    // two NaNs the first does, because the larger operand gives the result its sign and payload.
    reg [WIDTH-1:0] a_2, b_2;
    reg swap_2, same_magnitude_2;
    always @(posedge clk) begin
        a_2 <= a_1;
        b_2 <= b_1;
        swap_2 <= b_1[WIDTH-2:0] > a_1[WIDTH-2:0] && a_1[WIDTH-2:0] <= INFINITY;
        same_magnitude_2 <= a_1[WIDTH-2:0] == b_1[WIDTH-2:0];
    end

    reg [WIDTH-1:0] larger_3, smaller_3;
    reg negate_3, same_magnitude_3;
    always @(posedge clk) begin
        larger_3 <= swap_2 ? b_2 : a_2;
        smaller_3 <= swap_2 ? a_2 : b_2;
        negate_3 <= SUBTRACT != 0 && swap_2;
        same_magnitude_3 <= same_magnitude_2;
    end

    wire larger_sign_3, smaller_sign_3, nonfinite_3, nan_3, unused_nonfinite, unused_nan;
    wire [EXPONENT-1:0] larger_exponent_3, smaller_exponent_3;
    wire [PRECISION-1:0] larger_significand_3, smaller_significand_3;
    hls_float_unpack #(WIDTH) unpack_larger (
        larger_3, larger_sign_3, larger_exponent_3, larger_significand_3, nonfinite_3, nan_3
    );
    hls_float_unpack #(WIDTH) unpack_smaller (
        smaller_3, smaller_sign_3, smaller_exponent_3, smaller_significand_3, unused_nonfinite, unused_nan
    );

    // Operands that cancel give +0, or if they are infinite the default NaN, which is negative. Infinity and NaN have
    // zero added to them, so that they need no registers of their own.
    wire subtract_3 = (larger_sign_3 != smaller_sign_3) != (SUBTRACT != 0);
    wire cancel_3 = subtract_3 && same_magnitude_3;
    wire quiet_3 = nan_3 || (nonfinite_3 && cancel_3);
    reg sign_4, nonfinite_4, subtract_4;
    reg [EXPONENT-1:0] exponent_4, distance_4;
    reg [PRECISION-1:0] larger_4, smaller_4;
    always @(posedge clk) begin
        sign_4 <= nan_3 ? larger_sign_3 : cancel_3 ? nonfinite_3 : larger_sign_3 != negate_3;
        nonfinite_4 <= nonfinite_3;
        subtract_4 <= subtract_3;
        exponent_4 <= larger_exponent_3;
        distance_4 <= larger_exponent_3 - smaller_exponent_3;
        larger_4 <= larger_significand_3 | {1'b0, quiet_3, {PRECISION - 2{1'b0}}};
        smaller_4 <= nonfinite_3 ? {PRECISION{1'b0}} : smaller_significand_3;
    end

    // Three more bits are enough: if aligning loses any, then the difference needs at most one shift to the left.
    wire [PRECISION+2:0] aligned_4;
    hls_sticky_shift #(PRECISION + 3, EXPONENT) align ({smaller_4, 3'b000}, distance_4, aligned_4);

    reg subtract_5;
    reg [PRECISION-1:0] larger_5;
    reg [PRECISION+2:0] smaller_5;
    always @(posedge clk) begin
        subtract_5 <= subtract_4;
        larger_5 <= larger_4;
        smaller_5 <= aligned_4;
    end

    // Subtracting by adding the complement and a carry takes one adder, where a choice of + and - would take two.
    wire [PRECISION+3:0] addend_5 = {1'b0, smaller_5} ^ {PRECISION + 4{subtract_5}};
    reg [PRECISION+3:0] sum_6;
    always @(posedge clk) sum_6 <= {1'b0, larger_5, 3'b000} + addend_5 + {{PRECISION + 3{1'b0}}, subtract_5};

    // The sum's top bit is the carry, one binade up. Rounding wants one less than that, so the exponent stands.
    wire [EXPONENT-1:0] exponent_6, exponent_8;
    wire [PRECISION+3:0] sum_8;
    hls_delay #(EXPONENT, 2) hold_exponent (clk, exponent_4, exponent_6);
    hls_normalise #(.WIDTH(PRECISION + 4), .EXPONENT_WIDTH(EXPONENT), .CYCLES(2), .STOP_AT_ZERO(1)) normalise (
        clk, sum_6, exponent_6, sum_8, exponent_8
    );

    wire sign_8, nonfinite_8;
    hls_delay #(2, 4) hold_flags (clk, {sign_4, nonfinite_4}, {sign_8, nonfinite_8});

    wire [WIDTH-1:0] result_9;
    hls_float_round #(WIDTH) round (
        clk, sign_8, nonfinite_8, {1'b0, exponent_8}, {sum_8[PRECISION+3:3], sum_8[2:0] != 0}, result_9
    );
    hls_delay #(WIDTH, 5) hold_result (clk, result_9, result);
endmodule
