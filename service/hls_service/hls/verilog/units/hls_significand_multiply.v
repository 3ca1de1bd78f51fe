// Gives the whole product of two unsigned numbers, in three cycles.
//
// The operands are cut into limbs that fit an 18-bit hardware multiplier. Left to itself, synthesis would put the
// multipliers and the adders that join them in one cycle.
module hls_significand_multiply #(
    parameter WIDTH = 24
) (
    input wire clk,
    input wire [WIDTH-1:0] a,
    input wire [WIDTH-1:0] b,
    output reg [2*WIDTH-1:0] result
);
    localparam LIMBS = (WIDTH + 17) / 18;
    localparam LIMB = (WIDTH + LIMBS - 1) / LIMBS;

    genvar i, j;
    generate
        // A row is all of a times one limb of b. `sum` adds up a row so far, and `partial` the rows so far.
        for (i = 0; i < LIMBS; i = i + 1) begin : row
            localparam B_WIDTH = i == LIMBS - 1 ? WIDTH - i * LIMB : LIMB;

            for (j = 0; j < LIMBS; j = j + 1) begin : column
                localparam A_WIDTH = j == LIMBS - 1 ? WIDTH - j * LIMB : LIMB;
                reg [A_WIDTH+B_WIDTH-1:0] product;
                always @(posedge clk) product <= a[j*LIMB+:A_WIDTH] * b[i*LIMB+:B_WIDTH];

                wire [j*LIMB+A_WIDTH+B_WIDTH-1:0] sum;
                if (j == 0) begin : first
                    assign sum = product;
                end else begin : later
                    assign sum = {
                        product + {{A_WIDTH{1'b0}}, column[j-1].sum[j*LIMB+:B_WIDTH]}, column[j-1].sum[j*LIMB-1:0]
                    };
                end
            end

            reg [WIDTH+B_WIDTH-1:0] total;
            always @(posedge clk) total <= column[LIMBS-1].sum;

            wire [i*LIMB+WIDTH+B_WIDTH-1:0] partial;
            if (i == 0) begin : top
                assign partial = total;
            end else begin : lower
                assign partial = {
                    total + {{B_WIDTH{1'b0}}, row[i-1].partial[i*LIMB+:WIDTH]}, row[i-1].partial[i*LIMB-1:0]
                };
            end
        end
    endgenerate

    always @(posedge clk) result <= row[LIMBS-1].partial;
endmodule
