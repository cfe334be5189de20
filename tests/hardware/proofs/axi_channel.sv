// The rules of a channel that a core drives, in AXI4-Stream and AXI4-Lite alike.
module axi_channel #(parameter BITS = 1) (
    input clk, rst, valid, ready,
    input [BITS-1:0] payload
);
    reg started = 0;
    always @(posedge clk) begin
        started <= 1;
        if (started && $past(rst))
            silent_after_reset: assert (!valid);
        if (started && $past(!rst && valid && !ready))
            stays_on_offer: assert (valid && payload == $past(payload));
    end
endmodule
