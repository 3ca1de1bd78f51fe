// Converts a 32-bit float to 64 bits, in 2 cycles.
//
// A name that ends in a number is valid that many cycles after the operand.
module hls_float_extend (
    input wire clk,
    input wire [31:0] a,
    output wire [63:0] result
);
    localparam [10:0] BIAS_DIFFERENCE = 1023 - 127;

    reg [31:0] a_1;
    always @(posedge clk) a_1 <= a;

    wire sign_1, nonfinite_1, nan_1;
    wire [7:0] exponent_1;
    wire [23:0] significand_1;
    hls_float_unpack #(32) unpack (a_1, sign_1, exponent_1, significand_1, nonfinite_1, nan_1);

    wire zero_1 = a_1[30:0] == 0;
    wire [10:0] rebiased_1 = zero_1 ? 11'h000 : nonfinite_1 ? 11'h7ff : {3'b000, exponent_1} + BIAS_DIFFERENCE;

    // Subnormal numbers become normal ones.
    wire unused_leading_bit;
    wire [22:0] fraction_2;
    wire [10:0] exponent_2;
    hls_normalise #(.WIDTH(24), .EXPONENT_WIDTH(11), .CYCLES(1)) normalise (
        clk, significand_1, rebiased_1, {unused_leading_bit, fraction_2}, exponent_2
    );

    wire sign_2, nan_2;
    hls_delay #(2, 1) hold_flags (clk, {sign_1, nan_1}, {sign_2, nan_2});

    assign result = {sign_2, exponent_2, fraction_2[22] || nan_2, fraction_2[21:0], 29'b0};
endmodule
