// Sends words of 16 bits as two bytes, the low one first.

`timescale 1ns / 1ps
`default_nettype none

module serial_out #(
    parameter [15:0] CLOCKS_PER_BIT = 217
) (
    input  wire        clk,
    input  wire        rst,
    input  wire [15:0] data,
    input  wire        valid,
    output wire        ready,
    output wire        line
);
    reg [15:0] until_next;
    reg [4:0] bits_left;
    // Inverted, so that the line is idle when flip-flops power up as 0.
    reg [19:0] bits;

    assign ready = bits_left == 0;
    assign line = !bits[0];

    always @(posedge clk) begin
        if (ready) begin
            until_next <= CLOCKS_PER_BIT - 1;
            if (valid) {bits_left, bits} <= {5'd20, ~{1'b1, data[15:8], 2'b01, data[7:0], 1'b0}};
        end else if (until_next != 0) begin
            until_next <= until_next - 1;
        end else begin
            until_next <= CLOCKS_PER_BIT - 1;
            {bits_left, bits} <= {bits_left - 5'd1, bits >> 1};
        end

        if (rst) {bits_left, bits} <= 0;
    end
endmodule

`default_nettype wire
