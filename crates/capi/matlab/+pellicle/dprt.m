function transform = dprt(image, varargin)
% TRANSFORM = pellicle.dprt(IMAGE, NAME, VALUE, ...) is the discrete periodic Radon transform of each plane.
% The image is padded to a prime side N, and the transform has N + 1 rows of N. Of whole numbers under 2^31 it is exact.
%
% Options:
%   'backend': What does the work. One of auto, reference, cpu, cuda, rtl. The default is ('backend', 'auto').
%   'threads': The number of threads. By default all cores are used.
%   'instructions': The vector instructions of the CPU backend. By default they are the widest that the CPU has. One of
%       avx512, avx2, portable. It needs ('backend', 'cpu') or ('backend', 'auto').
%   'device': The number of the GPU, as the doctor command lists them. It needs ('backend', 'cuda') or ('backend',
%       'auto'). The default is ('device', 0).
%   'trace': A VCD file for the waveform of every signal of the core. It ends at 1 GiB. It needs ('backend', 'rtl').
%   'simulator': What runs the core: Verilator, on its Verilog, or the simulator of rust_hdl. One of verilator, native.
%       It needs ('backend', 'rtl'). The default is ('simulator', 'verilator').
%   'rows': The strip height, which is the number of rows that are summed at once. By default it is 16, or N if that is
%       less. It needs ('backend', 'rtl').
%   'lanes': The samples in each beat of the streams. By default it is a whole row for the DPRT, and 1 for unwrapping.
%       It needs ('backend', 'rtl').
%   'bits': The width of a pixel. By default it is the whole bytes that the image needs. It needs ('backend', 'rtl').
transform = pellicle.internal.exactly('dprt', image, 'int32', pellicle.internal.options(varargin));
end
