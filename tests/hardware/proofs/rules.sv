// A core keeps to AXI whatever its inputs do, and whatever its registers hold at power-up.
module rules (
    input clk, rst,
    input [`IN_BITS-1:0] s_axis_tdata,
    input [1:0] s_axis_tdest,
    input s_axis_tvalid, s_axis_tlast, s_axis_tuser, m_axis_tready,
    input [7:0] s_axil_awaddr, s_axil_araddr,
    input [31:0] s_axil_wdata,
    input [3:0] s_axil_wstrb,
    input [2:0] s_axil_awprot, s_axil_arprot,
    input s_axil_awvalid, s_axil_wvalid, s_axil_bready, s_axil_arvalid, s_axil_rready
);
    wire [`OUT_BITS-1:0] m_axis_tdata;
    wire s_axis_tready, m_axis_tvalid, m_axis_tlast, m_axis_tuser, error;
    wire s_axil_awready, s_axil_wready, s_axil_bvalid, s_axil_arready, s_axil_rvalid;
    wire [1:0] s_axil_bresp, s_axil_rresp;
    wire [31:0] s_axil_rdata;
    `TOP core (.*);

    reg started = 0;
    always @(posedge clk) started <= 1;
    always @* if (!started) assume (rst);

    axi_channel #(`OUT_BITS + 2) stream (
        clk, rst, m_axis_tvalid, m_axis_tready, {`VIDEO && m_axis_tuser, m_axis_tlast, m_axis_tdata}
    );

`ifdef ROWS
    // Every frame has all of its beats, and tlast and tuser are on the right ones.
    reg [7:0] row, beat;
    wire row_ends = beat == `ROW_BEATS - 1, in_last_row = row == `ROWS - 1;
    wire [7:0] next_row = in_last_row ? 0 : row + 1;
    always @(posedge clk)
        if (rst) {row, beat} <= 0;
        else if (m_axis_tvalid && m_axis_tready) {row, beat} <= row_ends ? {next_row, 8'd0} : {row, beat + 8'd1};
    always @* if (started && m_axis_tvalid) begin
        last_in_place: assert (m_axis_tlast == (row_ends && (`VIDEO || in_last_row)));
        if (`VIDEO) first_in_place: assert (m_axis_tuser == (row == 0 && beat == 0));
    end

    // What induction needs to know of the transmitter. These are proved too, not assumed.
    (* hierconn *) wire [$clog2(`ROWS)-1:0] \core.transmitter.rows ;
    (* hierconn *) wire [`BEAT_BITS-1:0] \core.transmitter.beats ;
    (* hierconn *) wire \core.transmitter.in_last_row , \core.transmitter.starts_row ;
    always @* if (started) begin
        assert (row < `ROWS && beat < `ROW_BEATS);
        assert (\core.transmitter.rows == (m_axis_tvalid ? next_row : row));
        if (!m_axis_tvalid) assert (beat == 0);
        // With a whole row in each beat, the transmitter has none of these.
        if (`ROW_BEATS > 1) begin
            assert (\core.transmitter.starts_row == (row_ends || !m_axis_tvalid));
            if (m_axis_tvalid) assert (\core.transmitter.beats == beat);
            if (m_axis_tvalid && !`VIDEO) assert (\core.transmitter.in_last_row == in_last_row);
        end
    end
`else
    axi_channel #(2) write_response (clk, rst, s_axil_bvalid, s_axil_bready, s_axil_bresp);
    axi_channel #(34) read_data (clk, rst, s_axil_rvalid, s_axil_rready, {s_axil_rresp, s_axil_rdata});

    // Every request gets one response, and none comes unasked.
    reg [1:0] reads, writes;
    always @(posedge clk) begin
        reads <= reads + (s_axil_arvalid && s_axil_arready) - (s_axil_rvalid && s_axil_rready);
        writes <= writes + s_axil_awready - (s_axil_bvalid && s_axil_bready);
        if (rst) {reads, writes} <= 0;
        if (started && s_axil_awready) takes_what_was_offered: assert ($past(s_axil_awvalid && s_axil_wvalid));
    end
    (* hierconn *) wire \core.lite.read_lookup , \core.lite.write_check , \core.lite.write_commit ;
    always @* if (started) begin
        answers_each_read: assert (reads == \core.lite.read_lookup + s_axil_rvalid);
        answers_each_write: assert (writes == \core.lite.write_check + \core.lite.write_commit + s_axil_bvalid);
        assert (reads + s_axil_arready == 1 && writes + s_axil_awready <= 1 && s_axil_awready == s_axil_wready);
    end
`endif
endmodule
