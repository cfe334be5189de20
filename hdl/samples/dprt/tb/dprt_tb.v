// Self-checking testbench for the core "dprt". From the folder that holds core.json:
//
//     iverilog -g2005 -o tb.vvp tb/dprt_tb.v *.v && vvp tb.vvp
//
// It sends 3 frames back to back. The first has no stalls, and its clocks are counted; for
// the others both sides stall at random. It prints PASS, or FAIL and why.
// Each line of the two vector files is one beat: {tdest, tuser, tlast, tdata}; tdest has two bits,
// and only the input has it.

`timescale 1ns / 1ps
`default_nettype none

module dprt_tb;
    parameter INPUT_FILE = "tb/dprt_input.hex";
    parameter EXPECTED_FILE = "tb/dprt_expected.hex";

    localparam FRAMES = 3;
    localparam OUT_FRAMES = 3;
    localparam IN_BITS = 56;
    localparam IN_BEATS = 7;
    localparam ALL_IN_BEATS = 21;
    localparam OUT_BITS = 112;
    localparam OUT_BEATS = 8;
    localparam CYCLES_PER_FRAME = 47;

    reg [IN_BITS+3:0] stimulus [0:ALL_IN_BEATS-1];
    reg [OUT_BITS+1:0] expected [0:OUT_FRAMES*OUT_BEATS-1];

    reg clk = 1'b0;
    reg rst = 1'b1;
    reg [IN_BITS+3:0] s_beat;
    reg s_valid = 1'b0;
    wire s_ready;
    wire [OUT_BITS+1:0] m_beat;
    wire m_valid;
    reg m_ready = 1'b0;
    wire error;
    assign m_beat[OUT_BITS+1] = 1'b0; // this core has no tuser

    dprt core (
        .clk(clk),
        .rst(rst),
        .s_axis_tdata(s_beat[IN_BITS-1:0]),
        .s_axis_tvalid(s_valid),
        .s_axis_tready(s_ready),
        .s_axis_tlast(s_beat[IN_BITS]),
        .m_axis_tdata(m_beat[OUT_BITS-1:0]),
        .m_axis_tvalid(m_valid),
        .m_axis_tready(m_ready),
        .m_axis_tlast(m_beat[OUT_BITS]),
        .error(error)
    );

    integer sent = 0;
    integer received = 0;
    integer cycles = 0;
    integer clocks = 0;

    task fail(input [8*40-1:0] why);
        begin
            $display("FAIL: %0s, at output beat %0d", why, received);
`ifdef __ICARUS__
            $fatal; // not Verilog-2005, but it sets the exit status
`else
            $stop;
`endif
        end
    endtask

    initial begin
        $readmemh(INPUT_FILE, stimulus);
        $readmemh(EXPECTED_FILE, expected);
        if (^{stimulus[ALL_IN_BEATS-1], expected[OUT_FRAMES*OUT_BEATS-1]} === 1'bx)
            fail("the vector files were not read");
    end

    always #5 clk = !clk;

    always @(posedge clk) begin
        rst <= 1'b0;
        clocks = clocks + 1;
        if (clocks / (8 * FRAMES) > CYCLES_PER_FRAME) fail("timed out");

        if (!rst) begin
            if (error !== 1'b0) fail("error is not low");
            if (^{s_ready, m_valid} === 1'bx) fail("a handshake is X");

            if (s_valid && s_ready) sent = sent + 1;
            if (sent > 0) cycles = cycles + 1;
            if (!s_valid || s_ready) begin
                s_valid <= sent < ALL_IN_BEATS && (sent < IN_BEATS || $random % 3 != 0);
                s_beat <= stimulus[sent % ALL_IN_BEATS];
            end

            if (m_valid && m_beat !== expected[received]) fail("wrong data, tlast or tuser");
            if (m_valid && m_ready) begin
                received = received + 1;
                if (received == OUT_BEATS && cycles != CYCLES_PER_FRAME) fail("wrong latency");
                if (received == OUT_FRAMES * OUT_BEATS) begin
                    $display("PASS: %0d frames, the first in %0d clocks", FRAMES, CYCLES_PER_FRAME);
                    $finish;
                end
            end
            m_ready <= received < OUT_BEATS || $random % 3 != 0;
        end
    end
endmodule

`default_nettype wire
