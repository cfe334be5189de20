// Plays the host, on a faster line, with the first frame of the core's own vectors.
// Run it from the core's folder.

`timescale 1ns / 1ps

module ulx3s_tb;
    localparam CLOCKS_PER_BIT = 8, BIT_NS = 40 * CLOCKS_PER_BIT;
    localparam FRAMES = 3, PIXELS = 31 * 31, SUMS = 32 * 31;

    reg clk = 0, from_host = 1;
    wire to_host, led_frame, led_fault;
    always #20 clk = !clk;

    ulx3s #(CLOCKS_PER_BIT) board (
        .clk_25mhz(clk), .fire1(1'b0), .from_host(from_host), .to_host(to_host),
        .led_frame(led_frame), .led_fault(led_fault), .wifi_gpio0()
    );

    task send(input [7:0] value);
        integer i;
        begin
            from_host = 0;
            for (i = 0; i < 8; i = i + 1) #BIT_NS from_host = value[i];
            #BIT_NS from_host = 1;
            #BIT_NS;
        end
    endtask

    task receive(output [7:0] value);
        integer i;
        begin
            @(negedge to_host) #(BIT_NS / 2);
            for (i = 0; i < 8; i = i + 1) #BIT_NS value[i] = to_host;
            #BIT_NS if (to_host !== 1) $fatal(1, "FAIL: no stop bit");
        end
    endtask

    reg [11:0] pixels [0:FRAMES*PIXELS-1];
    reg [19:0] sums [0:FRAMES*SUMS-1];
    reg [15:0] sum;
    integer k;
    initial begin
        $readmemh("tb/dprt_input.hex", pixels);
        $readmemh("tb/dprt_expected.hex", sums);
        #1013;
        for (k = 0; k < PIXELS; k = k + 1) send(pixels[k][7:0]);
        for (k = 0; k < SUMS; k = k + 1) begin
            receive(sum[7:0]);
            receive(sum[15:8]);
            if (sum !== sums[k][15:0]) $fatal(1, "FAIL: sum %0d is %h", k, sum);
        end
        if (led_frame !== 1 || led_fault !== 0) $fatal(1, "FAIL: wrong lights");
        $display("PASS");
        $finish;
    end

    initial #(BIT_NS * 20 * (PIXELS + 2 * SUMS)) $fatal(1, "FAIL: no answer");
endmodule
