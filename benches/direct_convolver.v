// A direct convolver of video, which `hdl explore conv` compares the DPRT's core with.
//
// It keeps SIZE - 1 rows in a line buffer, and sums every product of a SIZE x SIZE window. It takes a
// pixel in every CLOCKS clocks, so each multiplier serves that many weights. It has no handshake and
// treats no border, so a complete core would be somewhat larger.

`timescale 1ns / 1ps
`default_nettype none

module direct_convolver #(
    parameter SIZE = 3,
    parameter WIDTH = 8,
    parameter BITS = 8,
    parameter KERNEL_BITS = 8,
    parameter CLOCKS = 1
) (
    input  wire clk,
    input  wire rst,
    // Weight `load_phase` of multiplier `load_unit` is written.
    input  wire load,
    input  wire [15:0] load_unit,
    input  wire [15:0] load_phase,
    input  wire [KERNEL_BITS-1:0] load_weight,
    // The pixel is taken in this clock.
    output wire step,
    input  wire [BITS-1:0] pixel,
    output reg  done,
    output reg  signed [BITS+KERNEL_BITS+$clog2(SIZE*SIZE)-1:0] sum
);
    localparam TAPS = SIZE * SIZE;
    localparam UNITS = (TAPS + CLOCKS - 1) / CLOCKS;
    localparam LEVELS = $clog2(UNITS);
    localparam PRODUCT_BITS = BITS + KERNEL_BITS;
    localparam PHASE_BITS = CLOCKS > 1 ? $clog2(CLOCKS) : 1;

    reg  [PHASE_BITS-1:0] count;
    wire [PHASE_BITS-1:0] phase = CLOCKS > 1 ? count : 0;
    assign step = phase == CLOCKS - 1;
    always @(posedge clk) count <= rst || step ? 0 : count + 1;

    // A word of the line buffer is one column of the earlier rows.
    (* no_rw_check *)
    reg  [(SIZE-1)*BITS-1:0] lines [0:WIDTH-1];
    reg  [(SIZE-1)*BITS-1:0] above;
    reg  [$clog2(WIDTH)-1:0] column, last_column;
    wire [SIZE*BITS-1:0] slice = {above, pixel};
    // Tap SIZE x + y is the pixel of x columns and y rows ago.
    reg  [TAPS*BITS-1:0] window;

    always @(posedge clk) begin
        if (step) begin
            lines[last_column] <= slice[(SIZE-1)*BITS-1:0];
            above <= lines[column];
            last_column <= column;
            column <= column == WIDTH - 1 ? 0 : column + 1;
            window <= {window, slice};
        end
        if (rst) column <= 0;
    end

    genvar level, k;
    generate
        for (level = 0; level <= LEVELS; level = level + 1) begin : tree
            for (k = 0; k < (UNITS + (1 << level) - 1) >> level; k = k + 1) begin : node
                reg signed [PRODUCT_BITS+level-1:0] value;
                if (level == 0) begin : unit
                    reg signed [KERNEL_BITS-1:0] weights [0:CLOCKS-1];
                    reg signed [KERNEL_BITS-1:0] weight;
                    reg [BITS-1:0] tap;
                    wire [CLOCKS*BITS-1:0] taps = window >> (k * CLOCKS * BITS);
                    integer j;
                    always @(posedge clk) begin
                        if (load && load_unit == k) begin
                            weights[CLOCKS > 1 ? load_phase[PHASE_BITS-1:0] : 0] <= load_weight;
                        end
                        weight <= weights[phase];
                        for (j = 0; j < CLOCKS; j = j + 1) if (phase == j) tap <= taps[j*BITS +: BITS];
                        value <= weight * $signed({1'b0, tap});
                    end
                end else if ((2 * k + 1) << (level - 1) < UNITS) begin : pair
                    always @(posedge clk) begin
                        value <= tree[level-1].node[2*k].value + tree[level-1].node[2*k+1].value;
                    end
                end else begin : single
                    always @(posedge clk) value <= tree[level-1].node[2*k].value;
                end
            end
        end
    endgenerate

    // Bit j says that a window's last products started j + 1 clocks ago.
    reg [LEVELS+1:0] steps;
    always @(posedge clk) begin
        {done, steps} <= {steps, step};
        if (done) sum <= tree[LEVELS].node[0].value;
        else sum <= sum + tree[LEVELS].node[0].value;
    end
endmodule

`default_nettype wire
