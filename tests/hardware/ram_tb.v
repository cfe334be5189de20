// Compares the ECP5's RAM with the portable one, under random writes, reads and stalls.
module ram_tb;
    parameter DEPTH = 512, WIDTH = 41;
    localparam ADDRESS_BITS = $clog2(DEPTH);

    reg clk = 0, write, ce;
    reg [ADDRESS_BITS-1:0] write_address, read_address;
    reg [WIDTH-1:0] data;
    wire [WIDTH-1:0] found, expected;
    integer clock, known = 0;

`ifdef MAPPED
    ecp5__ram
`else
    ecp5__ram #(WIDTH, DEPTH, ADDRESS_BITS)
`endif
        ecp5 (clk, write, write_address, data, ce, read_address, found);
    any__ram #(WIDTH, DEPTH, ADDRESS_BITS) any (clk, write, write_address, data, ce, read_address, expected);

    // Few addresses, so that most are written, but each bit of an address varies.
    function [ADDRESS_BITS-1:0] address(input integer draw);
        address = (1 << $unsigned(draw) % (ADDRESS_BITS + 1)) % DEPTH;
    endfunction

    initial begin
        for (clock = 0; clock < 300; clock = clock + 1) begin
            {write, ce, data} = {$random, $random};
            {write_address, read_address} = {address($random), address($random)};
            #1 clk = 1;
            #1 clk = 0;
            if (found !== expected) $fatal(1, "FAIL at clock %0d", clock);
            known = known + (^found !== 1'bx);
        end
        $display("%0s", known > 150 ? "PASS" : "FAIL");
    end
endmodule
