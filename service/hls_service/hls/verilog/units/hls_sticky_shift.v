// Shifts right, and sets the lowest bit if a set bit was lost: all that rounding needs to know. Combinational.
module hls_sticky_shift #(
    parameter WIDTH = 26,
    parameter DISTANCE_WIDTH = 8  // more than $clog2(WIDTH)
) (
    input wire [WIDTH-1:0] a,
    input wire [DISTANCE_WIDTH-1:0] distance,
    output wire [WIDTH-1:0] result
);
    localparam NEAR_WIDTH = $clog2(WIDTH);

    // Any longer distance loses every bit, so the shifter need not be built for it.
    wire far = distance[DISTANCE_WIDTH-1:NEAR_WIDTH] != 0;
    wire [NEAR_WIDTH-1:0] near = distance[NEAR_WIDTH-1:0];
    wire [WIDTH-1:0] kept = far ? {WIDTH{1'b0}} : a >> near;
    wire [WIDTH-1:0] lost = far ? a : a & ~({WIDTH{1'b1}} << near);
    assign result = {kept[WIDTH-1:1], kept[0] || lost != 0};
endmodule
