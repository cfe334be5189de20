// For every image, and whatever its registers hold at power-up, a forward core with a row a beat gives
//
//     R(m, d) = sum_i f(i, d + m i)  for m < N,      R(N, d) = sum_j f(d, j)
//
// and has given all of it after `CYCLES clocks.
module definition (input clk);
    localparam N = `N, BITS = `BITS;
    (* anyconst *) reg [N*N*BITS-1:0] image;

    reg [7:0] clocks = 0, sent = 0, received = 0;
    reg [N*8-1:0] s_axis_tdata;
    wire [`OUT_BITS-1:0] m_axis_tdata;
    wire s_axis_tready, m_axis_tvalid, m_axis_tlast, error;
    wire rst = clocks == 0, m_axis_tready = 1;
    wire s_axis_tvalid = !rst && sent < N, s_axis_tlast = sent == N - 1;
    `TOP core (.*);

    always @(posedge clk) begin
        clocks <= clocks + 1;
        if (s_axis_tvalid && s_axis_tready) sent <= sent + 1;
        if (!rst && m_axis_tvalid) received <= received + 1;
    end

    localparam LANE = `OUT_BITS / N;
    reg [`OUT_BITS-1:0] expected;
    reg [LANE-1:0] sum;
    integer m, d, i;
    always @* begin
        {s_axis_tdata, expected} = 0;
        for (m = 0; m <= N; m = m + 1)
            for (d = 0; d < N; d = d + 1) begin
                sum = 0;
                for (i = 0; i < N; i = i + 1)
                    sum = sum + image[(m < N ? i * N + (d + m * i) % N : d * N + i) * BITS +: BITS];
                if (received == m) expected[d * LANE +: LANE] = sum;
                if (m < N && sent == m) s_axis_tdata[d * 8 +: 8] = image[(m % N * N + d) * BITS +: BITS];
            end
    end

    always @* if (!rst) begin
        if (m_axis_tvalid) is_the_transform: assert (received <= N && m_axis_tdata == expected);
        // A clock of reset, and one before the core is ready.
        if (clocks >= `CYCLES + 2) is_whole: assert (received == N + 1);
        assert (!error);
    end
endmodule
