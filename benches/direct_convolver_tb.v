// Compares the direct convolver with the formula, on random pixels and weights.

`timescale 1ns / 1ps

module direct_convolver_tb;
    parameter SIZE = 3, CLOCKS = 1;
    localparam WIDTH = 11, PIXELS = 200, TAPS = SIZE * SIZE;

    reg clk = 0, rst = 1, load = 0;
    reg [15:0] load_unit, load_phase;
    reg signed [7:0] weights [0:2*TAPS];
    reg [7:0] image [0:PIXELS+TAPS], load_weight;
    integer sent = 0, received = 0, checked = 0, expected, tap;
    wire step, done;
    wire signed [16+$clog2(TAPS)-1:0] sum;

    direct_convolver #(.SIZE(SIZE), .WIDTH(WIDTH), .CLOCKS(CLOCKS)) core (
        .clk(clk), .rst(rst), .load(load), .load_unit(load_unit), .load_phase(load_phase),
        .load_weight(load_weight), .step(step), .pixel(image[sent]), .done(done), .sum(sum)
    );

    always #5 clk = !clk;

    initial begin
        for (tap = 0; tap <= PIXELS + TAPS; tap = tap + 1) image[tap] = $random;
        for (tap = 0; tap < 2 * TAPS; tap = tap + 1) begin
            weights[tap] = $random;
            @(negedge clk) load = 1;
            {load_unit, load_phase} = (tap / CLOCKS) << 16 | tap % CLOCKS;
            load_weight = weights[tap];
        end
        @(negedge clk) {load, rst} = 0;
    end

    // The pixel that each result belongs to follows the core's own pipeline.
    reg [31:0] newest [0:63];
    integer clock = 0, term;
    always @(posedge clk) if (!rst) begin
        newest[clock % 64] = sent - 1;
        if (step) sent <= sent + 1;
        received = newest[(clock + 64 - core.LEVELS - 3) % 64];
        if (done && sent > 0 && received > SIZE * WIDTH) begin
            expected = 0;
            for (term = 0; term < TAPS; term = term + 1) begin
                expected = expected + weights[term] *
                    $signed({1'b0, image[received - term / SIZE - term % SIZE * WIDTH]});
            end
            if (sum !== expected) $fatal(1, "FAIL at pixel %0d: %0d, not %0d", received, sum, expected);
            checked = checked + 1;
        end
        clock = clock + 1;
        if (sent == PIXELS) begin
            $display("%0s: %0d sums", checked > 0 ? "PASS" : "FAIL", checked);
            $finish;
        end
    end
endmodule
