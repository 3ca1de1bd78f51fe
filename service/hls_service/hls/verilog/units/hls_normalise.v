// Shifts a significand left until its top bit is set, and takes the distance off its exponent, in CYCLES cycles.
//
// Each cycle finds one digit of the distance, the highest first, so no cycle both searches and shifts the full range.
// With STOP_AT_ZERO the exponent does not go below zero, which leaves a subnormal number as it must be stored.
// Without it, a zero keeps its exponent.
module hls_normalise #(
    parameter WIDTH = 24,
    parameter EXPONENT_WIDTH = 10,  // more than $clog2(WIDTH)
    parameter CYCLES = 2,
    parameter STOP_AT_ZERO = 0
) (
    input wire clk,
    input wire [WIDTH-1:0] significand,
    input wire [EXPONENT_WIDTH-1:0] exponent,
    output wire [WIDTH-1:0] normal_significand,
    output wire [EXPONENT_WIDTH-1:0] normal_exponent
);
    localparam DISTANCE_WIDTH = $clog2(WIDTH);  // at least CYCLES

    genvar k;
    generate
        for (k = 0; k < CYCLES; k = k + 1) begin : stage
            // This stage finds bits HIGH-1 to LOW of the distance, by looking at groups of 2**LOW bits.
            localparam HIGH = DISTANCE_WIDTH - DISTANCE_WIDTH * k / CYCLES;
            localparam LOW = DISTANCE_WIDTH - DISTANCE_WIDTH * (k + 1) / CYCLES;
            localparam GROUP = 1 << LOW;
            localparam GROUPS = k == 0 ? (WIDTH + GROUP - 1) / GROUP : 1 << (HIGH - LOW);

            wire [WIDTH-1:0] significand_in;
            wire [EXPONENT_WIDTH-1:0] exponent_in;
            if (k == 0) begin : first
                assign significand_in = significand;
                assign exponent_in = exponent;
            end else begin : later
                assign significand_in = stage[k-1].shifted;
                assign exponent_in = stage[k-1].lowered;
            end

            // The padding completes the last group.
            wire [WIDTH+GROUP-1:0] padded = {significand_in, {GROUP{1'b0}}};
            reg [HIGH-LOW-1:0] digit;
            integer group;
            always @* begin
                digit = 0;
                for (group = GROUPS - 1; group >= 0; group = group - 1)
                    if (padded[WIDTH+GROUP-1-group*GROUP-:GROUP] != 0
                            || (STOP_AT_ZERO != 0 && exponent_in >> LOW == group[EXPONENT_WIDTH-1:0]))
                        digit = group[HIGH-LOW-1:0];
            end

            wire [EXPONENT_WIDTH-1:0] distance = {{EXPONENT_WIDTH - HIGH + LOW{1'b0}}, digit} << LOW;
            reg [WIDTH-1:0] shifted;
            reg [EXPONENT_WIDTH-1:0] lowered;
            always @(posedge clk) begin
                shifted <= significand_in << distance;
                lowered <= exponent_in - distance;
            end
        end
    endgenerate

    assign normal_significand = stage[CYCLES-1].shifted;
    assign normal_exponent = stage[CYCLES-1].lowered;
endmodule
