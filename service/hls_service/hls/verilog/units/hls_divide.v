// Divides integers as C does, giving the quotient or the remainder after WIDTH cycles.
//
// This is long division of the magnitudes, one step a cycle. Registering the operands and dealing with signs take
// cycles too. They are won back from the first steps, which are only a few bits wide and so can share a cycle.
module hls_divide #(
    parameter WIDTH = 32,
    parameter SIGNED = 1,
    parameter REMAINDER = 0
) (
    input wire clk,
    input wire [WIDTH-1:0] a,
    input wire [WIDTH-1:0] b,
    output wire [WIDTH-1:0] result
);
    // The narrowest dividers have too few cycles for all of these registers, and too little logic to need them.
    localparam OPERAND_CYCLES = WIDTH > 1 ? 1 : 0;
    localparam MAGNITUDE_CYCLES = SIGNED != 0 && WIDTH > 2 ? 1 : 0;  // shared with the first two steps
    localparam RESULT_CYCLES = SIGNED != 0 ? 1 : 0;
    localparam STEP_CYCLES = WIDTH - OPERAND_CYCLES - MAGNITUDE_CYCLES - RESULT_CYCLES;

    wire [WIDTH-1:0] a_held, b_held;
    hls_delay #(WIDTH, OPERAND_CYCLES) hold_a (clk, a, a_held);
    hls_delay #(WIDTH, OPERAND_CYCLES) hold_b (clk, b, b_held);

    wire a_negative = SIGNED != 0 && a_held[WIDTH-1];
    wire b_negative = SIGNED != 0 && b_held[WIDTH-1];
    wire [WIDTH-1:0] a_magnitude = a_negative ? -a_held : a_held;
    wire [WIDTH-1:0] b_magnitude = b_negative ? -b_held : b_held;

    // Step k subtracts the divisor from the top k bits of the dividend, if it fits. What is left is the remainder.
    genvar k;
    generate
        for (k = 1; k <= WIDTH; k = k + 1) begin : step
            wire [WIDTH-1:0] dividend_in, divisor_in;
            wire [k-1:0] quotient_next;
            // One flag stands for the divisor's higher bits. It is found a step ahead and joins the subtraction,
            // so that the borrow alone decides.
            wire too_wide_in;
            wire [k+1:0] difference = {2'b00, dividend_in[WIDTH-1-:k]} - {1'b0, too_wide_in, divisor_in[k-1:0]};
            wire fits = !difference[k+1];
            wire unused_bit = difference[k];

            if (k == 1) begin : first
                assign dividend_in = a_magnitude;
                assign divisor_in = b_magnitude;
                assign too_wide_in = (b_magnitude >> 1) != 0;
                assign quotient_next = fits;
            end else begin : later
                assign dividend_in = step[k-1].dividend;
                assign divisor_in = step[k-1].divisor;
                assign too_wide_in = step[k-1].too_wide;
                assign quotient_next = {step[k-1].quotient, fits};
            end

            wire too_wide_next = (divisor_in >> (k + 1)) != 0;
            wire [WIDTH-1:0] dividend_next;
            assign dividend_next[WIDTH-1-:k] = fits ? difference[k-1:0] : dividend_in[WIDTH-1-:k];
            if (k < WIDTH) begin : not_last
                assign dividend_next[WIDTH-k-1:0] = dividend_in[WIDTH-k-1:0];
            end

            reg [WIDTH-1:0] dividend, divisor;
            reg [k-1:0] quotient;
            reg too_wide;
            if (k > WIDTH - STEP_CYCLES || (k == 2 && MAGNITUDE_CYCLES == 1)) begin : registered
                always @(posedge clk) begin
                    dividend <= dividend_next;
                    divisor <= divisor_in;
                    quotient <= quotient_next;
                    too_wide <= too_wide_next;
                end
            end else begin : shares_cycle
                always @* begin
                    dividend = dividend_next;
                    divisor = divisor_in;
                    quotient = quotient_next;
                    too_wide = too_wide_next;
                end
            end
        end
    endgenerate

    wire [WIDTH-1:0] magnitude = REMAINDER != 0 ? step[WIDTH].dividend : step[WIDTH].quotient;
    wire [WIDTH:0] unused_divisor = {step[WIDTH].too_wide, step[WIDTH].divisor};

    wire negative;
    hls_delay #(1, MAGNITUDE_CYCLES + STEP_CYCLES) hold_sign (
        clk, REMAINDER != 0 ? a_negative : a_negative != b_negative, negative
    );
    hls_delay #(WIDTH, RESULT_CYCLES) hold_result (clk, SIGNED != 0 && negative ? -magnitude : magnitude, result);
endmodule
