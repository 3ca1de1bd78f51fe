// Converts a signed integer to the nearest float, in 6 cycles.
//
// A name that ends in a number is valid that many cycles after the operand.
module hls_integer_to_float #(
    parameter WIDTH = 32,
    parameter INTEGER_WIDTH = 32
) (
    input wire clk,
    input wire [INTEGER_WIDTH-1:0] a,
    output wire [WIDTH-1:0] result
);
    localparam EXPONENT = WIDTH == 32 ? 8 : 11;
    localparam PRECISION = WIDTH - EXPONENT;
    localparam BIAS = (1 << (EXPONENT - 1)) - 1;
    // Narrow integers are normalised in fewer cycles, which leaves one for finding the sticky bit.
    localparam NORMALISE_CYCLES = INTEGER_WIDTH > 64 ? 3 : INTEGER_WIDTH > 8 ? 2 : 1;
    // The exponent of the integer's top bit, in the form that rounding takes.
    localparam TOP_EXPONENT = BIAS - 1 + INTEGER_WIDTH - 1;
    localparam EXPONENT_WIDTH = TOP_EXPONENT < 2 << EXPONENT ? EXPONENT + 2 : $clog2(TOP_EXPONENT + 1);

    reg [INTEGER_WIDTH-1:0] a_1, magnitude_2;
    always @(posedge clk) begin
        a_1 <= a;
        magnitude_2 <= a_1[INTEGER_WIDTH-1] ? -a_1 : a_1;
    end

    wire [INTEGER_WIDTH-1:0] normal;
    wire [EXPONENT_WIDTH-1:0] exponent;
    hls_normalise #(.WIDTH(INTEGER_WIDTH), .EXPONENT_WIDTH(EXPONENT_WIDTH), .CYCLES(NORMALISE_CYCLES)) normalise (
        clk, magnitude_2, TOP_EXPONENT[EXPONENT_WIDTH-1:0], normal, exponent
    );

    // The padding serves integers with fewer bits than the significand.
    wire [INTEGER_WIDTH+PRECISION:0] padded = {normal, {PRECISION + 1{1'b0}}};
    wire [PRECISION+1:0] significand = {padded[INTEGER_WIDTH+:PRECISION+1], padded[INTEGER_WIDTH-1:0] != 0};
    wire overflow = exponent[EXPONENT_WIDTH-1:EXPONENT] != 0;

    wire sign_5;
    wire [EXPONENT:0] exponent_5;
    wire [PRECISION+1:0] significand_5;
    hls_delay #(1, 4) hold_sign (clk, a_1[INTEGER_WIDTH-1], sign_5);
    hls_delay #(EXPONENT + 1, 3 - NORMALISE_CYCLES) hold_exponent (clk, {overflow, exponent[EXPONENT-1:0]}, exponent_5);
    hls_delay #(PRECISION + 2, 3 - NORMALISE_CYCLES) hold_significand (clk, significand, significand_5);

    hls_float_round #(WIDTH) round (clk, sign_5, 1'b0, exponent_5, significand_5, result);
endmodule
