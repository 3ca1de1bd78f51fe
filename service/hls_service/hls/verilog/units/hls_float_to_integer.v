// Converts a float to an integer, in 6 cycles: toward zero, modulo 2**INTEGER_WIDTH. Infinity and NaN give 0.
//
// A name that ends in a number is valid that many cycles after the operand.
module hls_float_to_integer #(
    parameter WIDTH = 32,
    parameter INTEGER_WIDTH = 32
) (
    input wire clk,
    input wire [WIDTH-1:0] a,
    output wire [INTEGER_WIDTH-1:0] result
);
    localparam EXPONENT = WIDTH == 32 ? 8 : 11;
    localparam FRACTION = WIDTH - EXPONENT - 1;
    localparam BIAS = (1 << (EXPONENT - 1)) - 1;
    // A longer shift than this leaves no bit in the integer.
    localparam DISTANCE_WIDTH = $clog2(INTEGER_WIDTH + FRACTION);

    reg [WIDTH-1:0] a_1;
    always @(posedge clk) a_1 <= a;

    // Below 1.0 the power of two is negative, so its high bits rule that out as well.
    wire [EXPONENT-1:0] field_1 = a_1[WIDTH-2-:EXPONENT];
    wire [31:0] power_1 = {{32 - EXPONENT{1'b0}}, field_1} - BIAS;
    reg zero_2;
    reg [DISTANCE_WIDTH-1:0] distance_2;
    reg [FRACTION-1:0] fraction_2;
    always @(posedge clk) begin
        zero_2 <= &field_1 || power_1[31:DISTANCE_WIDTH] != 0;
        distance_2 <= power_1[DISTANCE_WIDTH-1:0];
        fraction_2 <= a_1[FRACTION-1:0];
    end

    wire [INTEGER_WIDTH+FRACTION:0] fixed_2 = {{INTEGER_WIDTH{1'b0}}, 1'b1, fraction_2} << distance_2;
    wire [FRACTION:0] unused_bits = {fixed_2[INTEGER_WIDTH+FRACTION], fixed_2[FRACTION-1:0]};

    wire sign_3;
    hls_delay #(1, 2) hold_sign (clk, a_1[WIDTH-1], sign_3);

    reg [INTEGER_WIDTH-1:0] magnitude_3, result_4;
    always @(posedge clk) begin
        magnitude_3 <= zero_2 ? {INTEGER_WIDTH{1'b0}} : fixed_2[FRACTION+:INTEGER_WIDTH];
        result_4 <= sign_3 ? -magnitude_3 : magnitude_3;
    end

    hls_delay #(INTEGER_WIDTH, 2) hold_result (clk, result_4, result);
endmodule
