# The clock of "relax" as a top module. In a design, constrain the clock that drives it.
create_clock -name clk -period 10.000 [get_ports clk]
