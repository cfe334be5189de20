// A DPRT core behind the USB serial port of a ULX3S. No board has run it.
//
// Send the 31 x 31 bytes of an image, row by row, at 115200 baud, 8N1. Then read its transform:
// 32 x 31 words of 16 bits, the low byte first. FIRE1 resets.

`timescale 1ns / 1ps
`default_nettype none

module ulx3s #(
    parameter [15:0] CLOCKS_PER_BIT = 217
) (
    input  wire clk_25mhz,
    input  wire fire1,
    input  wire from_host,
    output wire to_host,
    // Changes with every transform.
    output reg  led_frame,
    // Lit until reset once a byte is lost.
    output reg  led_fault,
    // High, so that the board's ESP32 boots as usual.
    output wire wifi_gpio0
);
    localparam [9:0] PIXELS = 31 * 31;

    // Also brings the button into the clock's domain.
    reg [2:0] running = 0;
    always @(posedge clk_25mhz) running <= {!fire1, running[2:1]};
    wire rst = !running[0];

    wire [7:0] pixel;
    wire [15:0] sum;
    wire pixel_valid, pixel_ready, sum_valid, sum_ready, sum_last, overrun, error;
    // A serial port has no tlast, so count.
    reg [9:0] pixels;
    wire pixel_last = pixels == PIXELS - 1;

    serial_in #(CLOCKS_PER_BIT) in (
        .clk(clk_25mhz), .rst(rst), .line(from_host),
        .data(pixel), .valid(pixel_valid), .ready(pixel_ready), .overrun(overrun)
    );

    dprt core (
        .clk(clk_25mhz), .rst(rst), .error(error),
        .s_axis_tdata(pixel), .s_axis_tvalid(pixel_valid), .s_axis_tready(pixel_ready), .s_axis_tlast(pixel_last),
        .m_axis_tdata(sum), .m_axis_tvalid(sum_valid), .m_axis_tready(sum_ready), .m_axis_tlast(sum_last)
    );

    serial_out #(CLOCKS_PER_BIT) out (
        .clk(clk_25mhz), .rst(rst), .line(to_host),
        .data(sum), .valid(sum_valid), .ready(sum_ready)
    );

    always @(posedge clk_25mhz) begin
        if (pixel_valid && pixel_ready) pixels <= pixel_last ? 0 : pixels + 1;
        if (sum_valid && sum_ready && sum_last) led_frame <= !led_frame;
        if (overrun || error) led_fault <= 1'b1;
        if (rst) {pixels, led_frame, led_fault} <= 0;
    end

    assign wifi_gpio0 = 1'b1;
endmodule

`default_nettype wire
