// Receives bytes: a start bit, eight bits from the lowest, and a stop bit.

`timescale 1ns / 1ps
`default_nettype none

module serial_in #(
    parameter [15:0] CLOCKS_PER_BIT = 217
) (
    input  wire       clk,
    input  wire       rst,
    input  wire       line,
    output reg  [7:0] data,
    output reg        valid,
    input  wire       ready,
    // A byte came before the last was taken.
    output reg        overrun
);
    reg [1:0] line_sync;
    reg [15:0] until_sample;
    reg [3:0] bits_left;
    reg [7:0] bits;

    always @(posedge clk) begin
        line_sync <= {line, line_sync[1]};
        overrun <= 1'b0;
        if (ready) valid <= 1'b0;

        if (bits_left == 0) begin
            // Samples fall in the middle of each bit.
            until_sample <= CLOCKS_PER_BIT / 2 - 1;
            if (!line_sync[0]) bits_left <= 10;
        end else if (until_sample != 0) begin
            until_sample <= until_sample - 1;
        end else begin
            until_sample <= CLOCKS_PER_BIT - 1;
            bits <= {line_sync[0], bits[7:1]};
            // A start bit that did not last was noise.
            bits_left <= bits_left == 10 && line_sync[0] ? 0 : bits_left - 1;
            if (bits_left == 1 && line_sync[0]) begin
                if (valid && !ready) overrun <= 1'b1;
                else {valid, data} <= {1'b1, bits};
            end
        end

        if (rst) {line_sync, bits_left, valid} <= {2'b11, 4'd0, 1'b0};
    end
endmodule

`default_nettype wire
