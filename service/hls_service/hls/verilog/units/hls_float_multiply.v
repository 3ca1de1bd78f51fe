// Multiplies floats, in 11 cycles.
//
// A name that ends in a number is valid that many cycles after the operands.
module hls_float_multiply #(
    parameter WIDTH = 32
) (
    input wire clk,
    input wire [WIDTH-1:0] a,
    input wire [WIDTH-1:0] b,
    output wire [WIDTH-1:0] result
);
    localparam EXPONENT = WIDTH == 32 ? 8 : 11;
    localparam PRECISION = WIDTH - EXPONENT;
    localparam BIAS = (1 << (EXPONENT - 1)) - 1;

    wire sign_4, nonfinite_4;
    wire [EXPONENT+1:0] a_exponent_4, b_exponent_4;
    wire [PRECISION-1:0] a_significand_4, b_significand_4;
    hls_float_factors #(.WIDTH(WIDTH), .DIVIDE(0)) factors (
        clk, a, b, sign_4, nonfinite_4, a_exponent_4, b_exponent_4, a_significand_4, b_significand_4
    );

    wire [2*PRECISION-1:0] product_7;
    hls_significand_multiply #(PRECISION) multiply (clk, a_significand_4, b_significand_4, product_7);

    wire [EXPONENT+1:0] exponent_7;
    hls_delay #(EXPONENT + 2, 3) hold_exponent (clk, a_exponent_4 + b_exponent_4, exponent_7);

    // The product of two significands is at least 1 and less than 4.
    localparam OFFSET = BIAS + 1;
    wire carried_7 = product_7[2*PRECISION-1];
    reg [EXPONENT+1:0] exponent_8;
    reg [PRECISION+1:0] significand_8;
    always @(posedge clk) begin
        exponent_8 <= exponent_7 - (carried_7 ? BIAS[EXPONENT+1:0] : OFFSET[EXPONENT+1:0]);
        significand_8[PRECISION+1:1] <= carried_7 ? product_7[2*PRECISION-1:PRECISION-1]
                                                  : product_7[2*PRECISION-2:PRECISION-2];
        significand_8[0] <= product_7[PRECISION-3:0] != 0 || (carried_7 && product_7[PRECISION-2]);
    end

    wire sign_8, nonfinite_8;
    hls_delay #(2, 4) hold_flags (clk, {sign_4, nonfinite_4}, {sign_8, nonfinite_8});

    wire [WIDTH-1:0] result_10;
    hls_float_pack #(WIDTH) pack (clk, sign_8, nonfinite_8, exponent_8, significand_8, result_10);
    hls_delay #(WIDTH, 1) hold_result (clk, result_10, result);
endmodule
