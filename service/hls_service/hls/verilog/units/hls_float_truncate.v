// Converts a 64-bit float to the nearest of 32 bits, in 3 cycles.
//
// A name that ends in a number is valid that many cycles after the operand.
module hls_float_truncate (
    input wire clk,
    input wire [63:0] a,
    output wire [31:0] result
);
    // The bits that will be dropped matter only as a whole, which takes little time to find and saves 27 registers.
    reg sign_1, sticky_1;
    reg [10:0] field_1;
    reg [23:0] fraction_1;
    always @(posedge clk) begin
        {sign_1, field_1, fraction_1} <= a[63:28];
        sticky_1 <= a[27:0] != 0;
    end

    wire nonfinite_1 = &field_1;
    wire nan_1 = nonfinite_1 && (fraction_1 != 0 || sticky_1);

    // Packing wants the field less 1023 - 127 + 1. Far out of range, any exponent on the same
    // side will do. So zero and subnormal numbers can be given a leading one: they round to zero all the same.
    wire [9:0] rebiased_1 = field_1[9:0] - 10'd897;
    wire near_1 = field_1[10:8] == 3'b011 || field_1[10:8] == 3'b100;
    wire [9:0] exponent_1 = near_1 ? rebiased_1 : {!field_1[10], field_1[10], rebiased_1[7:0]};
    wire [25:0] significand_1 = {1'b1, fraction_1[23] || nan_1, fraction_1[22:0], sticky_1};

    hls_float_pack #(32) pack (clk, sign_1, nonfinite_1, exponent_1, significand_1, result);
endmodule
