// How to instantiate "conv". Copy the instance into your design, or use this module as it is: it
// has the clock and the active-low reset of AXI, and latches the core's `error` pulse until reset.

`timescale 1ns / 1ps
`default_nettype none

module conv_example (
    input  wire aclk,
    input  wire aresetn,
    input  wire [39:0] s_axis_tdata,
    input  wire s_axis_tvalid,
    output wire s_axis_tready,
    input  wire s_axis_tlast,
    input  wire [1:0] s_axis_tdest,
    output wire [119:0] m_axis_tdata,
    output wire m_axis_tvalid,
    input  wire m_axis_tready,
    output wire m_axis_tlast,
    output reg  lost_a_frame
);
    wire error;

    conv core (
        .clk(aclk),
        .rst(!aresetn),
        .s_axis_tdata(s_axis_tdata),
        .s_axis_tvalid(s_axis_tvalid),
        .s_axis_tready(s_axis_tready),
        .s_axis_tlast(s_axis_tlast),
        .s_axis_tdest(s_axis_tdest),
        .m_axis_tdata(m_axis_tdata),
        .m_axis_tvalid(m_axis_tvalid),
        .m_axis_tready(m_axis_tready),
        .m_axis_tlast(m_axis_tlast),
        .error(error)
    );

    always @(posedge aclk) lost_a_frame <= aresetn && (lost_a_frame || error);
endmodule

`default_nettype wire
