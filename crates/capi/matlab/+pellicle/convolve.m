function sums = convolve(image, kernel, varargin)
% SUMS = pellicle.convolve(IMAGE, KERNEL, NAME, VALUE, ...) is conv2 of whole numbers, exactly and as integers.
%
% Options:
%   'mode': Which part of the result to give. The first three are as in SciPy, and circular wraps around the image. One
%       of full, same, valid, circular. The default is ('mode', 'full').
%   'correlate': Correlates instead of convolving, so the kernel is not flipped.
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
%   'n': The side of the core's tiles, which is a prime. By default it is 31, or less if the job fits. It needs
%       ('backend', 'rtl').
%   'convolvers': The directions that are convolved at once. By default it is 1. It needs ('backend', 'rtl').
options = pellicle.internal.options(varargin);
% Of an even side, conv2 takes the later sample as the middle, and the library the earlier one.
if isfield(options, 'mode') && strcmpi(options.mode, 'same') && ~isempty(kernel)
    added = ~mod([size(kernel, 1), size(kernel, 2)], 2);
    for dimension = find(added)
        sides = size(kernel);
        sides(dimension) = 1;
        kernel = cat(dimension, kernel, zeros(sides));
    end
    if isfield(options, 'correlate') && options.correlate
        kernel = circshift(kernel, double(added));
    end
end
sums = pellicle.internal.call('convolve', {image, kernel}, options);
end
