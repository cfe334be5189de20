// A core with an AXI4 master keeps to AXI whatever its inputs and its memory do, and whatever its
// registers hold at power-up.
module master (
    input clk, rst,
    input [`IN_BITS-1:0] s_axis_tdata,
    input s_axis_tvalid, s_axis_tlast, s_axis_tuser, m_axis_tready,
    input m_axi_awready, m_axi_wready, m_axi_bid, m_axi_bvalid,
    input m_axi_arready, m_axi_rid, m_axi_rlast, m_axi_rvalid,
    input [1:0] m_axi_bresp, m_axi_rresp,
    input [`DATA_BITS-1:0] m_axi_rdata
);
    wire [31:0] m_axis_tdata, m_axi_awaddr, m_axi_araddr;
    wire s_axis_tready, m_axis_tvalid, m_axis_tlast, m_axis_tuser, error;
    wire m_axi_awid, m_axi_awlock, m_axi_awvalid, m_axi_wlast, m_axi_wvalid, m_axi_bready;
    wire m_axi_arid, m_axi_arlock, m_axi_arvalid, m_axi_rready;
    wire [7:0] m_axi_awlen, m_axi_arlen;
    wire [2:0] m_axi_awsize, m_axi_arsize, m_axi_awprot, m_axi_arprot;
    wire [1:0] m_axi_awburst, m_axi_arburst;
    wire [3:0] m_axi_awcache, m_axi_arcache;
    wire [`DATA_BITS-1:0] m_axi_wdata;
    wire [`DATA_BITS/8-1:0] m_axi_wstrb;
    `TOP core (.*);

    reg started = 0;
    always @(posedge clk) started <= 1;
    always @* if (!started) assume (rst);

    axi_channel #(34) stream (clk, rst, m_axis_tvalid, m_axis_tready, {m_axis_tuser, m_axis_tlast, m_axis_tdata});
    burst_channel writes (clk, rst, m_axi_awvalid, m_axi_awready, m_axi_awaddr, m_axi_awlen, m_axi_awsize, m_axi_awburst);
    burst_channel reads (clk, rst, m_axi_arvalid, m_axi_arready, m_axi_araddr, m_axi_arlen, m_axi_arsize, m_axi_arburst);
    axi_channel #(`DATA_BITS * 9 / 8 + 1) write_data (
        clk, rst, m_axi_wvalid, m_axi_wready, {m_axi_wlast, m_axi_wstrb, m_axi_wdata}
    );

    reg [7:0] beat;
    always @(posedge clk)
        if (rst) beat <= 0;
        else if (m_axi_wvalid && m_axi_wready) beat <= m_axi_wlast ? 0 : beat + 1;
    // What induction needs to know of the writer. It is proved too, not assumed.
    (* hierconn *) wire [`BEAT_BITS-1:0] \core.writer_0.beats ;
    always @* if (started) begin
        last_ends_the_burst: assert (m_axi_wlast == (beat == m_axi_awlen));
        never_holds_up_the_bus: assert (m_axi_bready && m_axi_rready);
        assert (beat == \core.writer_0.beats );
    end
endmodule

module burst_channel (
    input clk, rst, valid, ready,
    input [31:0] address,
    input [7:0] length,
    input [2:0] size,
    input [1:0] kind
);
    axi_channel #(45) channel (clk, rst, valid, ready, {address, length, size, kind});
    always @* if (valid) begin
        is_whole_beats: assert (kind == 1 && 8 << size == `DATA_BITS && address % (`DATA_BITS / 8) == 0);
        stays_in_its_page: assert (address[11:0] + ((length + 1) << size) <= 4096);
    end
endmodule
