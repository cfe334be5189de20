// Self-checking testbench for the core "relax". From the folder that holds core.json:
//
//     iverilog -g2005 -o tb.vvp tb/relax_tb.v *.v && vvp tb.vvp
//
// It sends 4 frames, each after its own register writes. The first has no stalls, and its
// clocks are counted; for the others both sides stall at random. It prints PASS, or FAIL and why.
// Each line of the input and the expected file is one beat: {tuser, tlast, tdata}. Each line of the
// writes is {the beats of the frame that follows it, or 0; address; data}, in 32, 8 and 32 bits.

`timescale 1ns / 1ps
`default_nettype none

module relax_tb;
    parameter INPUT_FILE = "tb/relax_input.hex";
    parameter EXPECTED_FILE = "tb/relax_expected.hex";
    parameter WRITES_FILE = "tb/relax_writes.hex";

    localparam BITS = 96;
    localparam BEATS = 191;
    localparam WRITES = 24;
    localparam FIRST_BEATS = 126;
    localparam FIRST_CYCLES = 240;
    localparam MAX_CLOCKS = 5736;

    reg [BITS+1:0] stimulus [0:BEATS-1];
    reg [BITS+1:0] expected [0:BEATS-1];
    reg [71:0] writes [0:WRITES-1];

    reg clk = 1'b0;
    reg rst = 1'b1;
    reg [BITS+1:0] s_beat;
    reg s_valid = 1'b0;
    wire s_ready;
    wire [BITS+1:0] m_beat;
    wire m_valid;
    reg m_ready = 1'b0;
    wire error;
    reg [71:0] write;
    reg aw_valid = 1'b0;
    reg w_valid = 1'b0;
    wire aw_ready, w_ready, b_valid;
    wire [1:0] b_response;
    assign m_beat[BITS+1] = 1'b0; // this core has no tuser

    relax core (
        .clk(clk),
        .rst(rst),
        .s_axis_tdata(s_beat[BITS-1:0]),
        .s_axis_tvalid(s_valid),
        .s_axis_tready(s_ready),
        .s_axis_tlast(s_beat[BITS]),
        .m_axis_tdata(m_beat[BITS-1:0]),
        .m_axis_tvalid(m_valid),
        .m_axis_tready(m_ready),
        .m_axis_tlast(m_beat[BITS]),
        .error(error),
        .s_axil_awaddr(write[39:32]),
        .s_axil_awvalid(aw_valid),
        .s_axil_awready(aw_ready),
        .s_axil_wdata(write[31:0]),
        .s_axil_wstrb(4'hf),
        .s_axil_wvalid(w_valid),
        .s_axil_wready(w_ready),
        .s_axil_bresp(b_response),
        .s_axil_bvalid(b_valid),
        .s_axil_bready(1'b1),
        .s_axil_araddr(8'd0),
        .s_axil_arvalid(1'b0),
        .s_axil_arready(),
        .s_axil_rdata(),
        .s_axil_rresp(),
        .s_axil_rvalid(),
        .s_axil_rready(1'b0)
    );

    integer written = 0;
    integer allowed = 0; // the beats whose settings have been written
    integer sent = 0;
    integer received = 0;
    integer cycles = 0;
    integer clocks = 0;
    reg writing = 1'b0;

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
        $readmemh(WRITES_FILE, writes);
        if (^{stimulus[BEATS-1], expected[BEATS-1], writes[WRITES-1]} === 1'bx)
            fail("the vector files were not read");
    end

    always #5 clk = !clk;

    always @(posedge clk) begin
        rst <= 1'b0;
        clocks = clocks + 1;
        if (clocks > MAX_CLOCKS) fail("timed out");

        if (!rst) begin
            if (error !== 1'b0) fail("error is not low");
            if (^{s_ready, m_valid, aw_ready, w_ready, b_valid} === 1'bx) fail("a handshake is X");

            if (aw_ready) aw_valid <= 1'b0;
            if (w_ready) w_valid <= 1'b0;
            if (b_valid) begin
                if (b_response !== 2'd0) fail("a write was refused");
                allowed = allowed + write[71:40];
                written = written + 1;
                writing = 1'b0;
            end
            if (!writing && received == allowed) begin
                writing = 1'b1;
                write <= writes[written];
                aw_valid <= 1'b1;
                w_valid <= 1'b1;
            end

            if (s_valid && s_ready) sent = sent + 1;
            if (sent > 0) cycles = cycles + 1;
            if (!s_valid || s_ready) begin
                s_valid <= sent < allowed && (sent < FIRST_BEATS || $random % 3 != 0);
                s_beat <= stimulus[sent % BEATS];
            end

            if (m_valid && m_beat !== expected[received]) fail("wrong data, tlast or tuser");
            if (m_valid && m_ready) begin
                received = received + 1;
                if (received == FIRST_BEATS && cycles != FIRST_CYCLES) fail("wrong latency");
                if (received == BEATS) begin
                    $display("PASS: 4 frames, the first in %0d clocks", FIRST_CYCLES);
                    $finish;
                end
            end
            m_ready <= received < FIRST_BEATS || $random % 3 != 0;
        end
    end
endmodule

`default_nettype wire
