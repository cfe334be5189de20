function image = idprt(transform, varargin)
% IMAGE = pellicle.idprt(TRANSFORM, NAME, VALUE, ...) undoes pellicle.dprt.
%
% Options:
%   'size': Crops the result to these rows and columns from the top left, which undoes the padding.
%   'dtype': The sample type of the result, such as uint16 or float32. Floats are rounded to it, and a value that does
%       not fit is an error. By default it is the narrowest type that is exact.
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
options = pellicle.internal.options(varargin);
if isfield(options, 'dtype')
    options.dtype = regexprep(options.dtype, {'^single$', '^double$'}, {'float32', 'float64'});
end
image = pellicle.internal.exactly('idprt', transform, 'int64', options);
end
