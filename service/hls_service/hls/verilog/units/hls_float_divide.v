// Divides floats, in 33 cycles for 32 bits and 61 for 64.
//
// A name that ends in a number is valid that many cycles after the operands.
module hls_float_divide #(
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
    localparam LATENCY = WIDTH == 32 ? 33 : 61;
    // The first bit of the quotient may be zero, and rounding needs a half bit.
    localparam STEPS = PRECISION + 2;

    wire sign_4, nonfinite_4;
    wire [EXPONENT+1:0] a_exponent_4, b_exponent_4;
    wire [PRECISION-1:0] a_significand_4, b_significand_4;
    hls_float_factors #(.WIDTH(WIDTH), .DIVIDE(1)) factors (
        clk, a, b, sign_4, nonfinite_4, a_exponent_4, b_exponent_4, a_significand_4, b_significand_4
    );

    // Long division, one step a cycle. The last step comes after the loop, since it needs no remainder.
    genvar k;
    generate
        for (k = 1; k < STEPS; k = k + 1) begin : step
            wire [PRECISION:0] dividend;
            wire [PRECISION-1:0] divisor_in;
            // The dividend is less than twice the divisor, so the top bit of the difference is its sign.
            wire [PRECISION:0] difference = dividend - {1'b0, divisor_in};
            wire fits = !difference[PRECISION];

            reg [PRECISION-1:0] remainder, divisor;
            reg [k-1:0] quotient;
            always @(posedge clk) begin
                remainder <= fits ? difference[PRECISION-1:0] : dividend[PRECISION-1:0];
                divisor <= divisor_in;
            end

            if (k == 1) begin : first
                assign dividend = {1'b0, a_significand_4};
                assign divisor_in = b_significand_4;
                always @(posedge clk) quotient <= fits;
            end else begin : later
                assign dividend = {step[k-1].remainder, 1'b0};
                assign divisor_in = step[k-1].divisor;
                always @(posedge clk) quotient <= {step[k-1].quotient, fits};
            end
        end
    endgenerate

    wire last_fits = {step[STEPS-1].remainder, 1'b0} >= {1'b0, step[STEPS-1].divisor};
    wire [STEPS-1:0] bits = {step[STEPS-1].quotient, last_fits};
    // An exact quotient has no more significant bits than the dividend, so it has ended before the last step.
    wire inexact = step[STEPS-1].remainder != 0;

    wire [EXPONENT+1:0] exponent_difference;
    hls_delay #(EXPONENT + 2, STEPS - 1) hold_exponent (clk, a_exponent_4 - b_exponent_4, exponent_difference);

    // The quotient of two significands is more than 1/2 and less than 2.
    localparam WHOLE_OFFSET = BIAS - 1;
    localparam HALF_OFFSET = BIAS - 2;
    wire whole = bits[STEPS-1];
    reg [EXPONENT+1:0] exponent;
    reg [PRECISION+1:0] significand;
    always @(posedge clk) begin
        exponent <= exponent_difference + (whole ? WHOLE_OFFSET[EXPONENT+1:0] : HALF_OFFSET[EXPONENT+1:0]);
        significand <= {whole ? bits[STEPS-1:1] : bits[STEPS-2:0], inexact};
    end

    wire sign, nonfinite;
    hls_delay #(2, STEPS) hold_flags (clk, {sign_4, nonfinite_4}, {sign, nonfinite});

    wire [WIDTH-1:0] rounded;
    hls_float_pack #(WIDTH) pack (clk, sign, nonfinite, exponent, significand, rounded);
    hls_delay #(WIDTH, LATENCY - (4 + STEPS + 2)) hold_result (clk, rounded, result);
endmodule
