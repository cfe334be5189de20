function [unwrapped, components] = unwrap(phase, varargin)
% [UNWRAPPED, COMPONENTS] = pellicle.unwrap(PHASE, NAME, VALUE, ...) unwraps radians or a complex image in 2-D.
% Pixels that are left out are NaN. COMPONENTS labels the regions that are each unwrapped consistently.
%
% Options:
%   'coherence': The coherence, from 0 to 1, or to 255 in bytes. It has one plane, or one for each of the image's. By
%       default it is estimated from the phase.
%   'looks': The number of looks that were averaged into each pixel, or their rows and columns, as in 2x8. The default
%       is ('looks', 4).
%   'mask': An image that is 0 or NaN where pixels are to be left out. It has one plane, or one for each of the image's.
%   'estimate': A coarse unwrapped phase in radians, such as a model's. The phase is flattened by it, unwrapped and
%       restored, so slopes that are too steep to unwrap are recovered. Pixels are left out where it is missing.
%   'unwrapped': Take the input as already unwrapped, and only label its connected components. It needs 'components'.
%   'period': The size of one cycle, if the input is not wrapped radians: for example 360, 256, 1 or 2pi.
%   'nodata': A value that marks missing samples, in addition to the one that the file names.
%   'arithmetic': The number format of the sweeps. Fixed point gives exactly the bits of the core. By default it is
%       float, or fixed with ('backend', 'rtl') or ('method', 'realtime'). One of float, fixed.
%   'method': The method of unwrapping. One of relax, arm, lp, ls, realtime. The default is ('method', 'relax').
%   'p': The exponent of the norm that is minimised. 0 makes the fewest cuts, and 2 is least squares. From 0 to 2. It
%       needs ('method', 'lp'). The default is ('p', 0).
%   'memory': The memory that the process may use, such as 500M or 8G. A plane that needs more is unwrapped in pieces,
%       through a scratch file. Arrays that are already in memory do not count. By default it is half of the machine's.
%   'volume': Unwrap a stack in three dimensions. A fourth axis holds echoes. This is the default for NIfTI.
%   'planes': Unwrap plane by plane, even in NIfTI.
%   'magnitude': The magnitude of a volume, for each echo or for all. Weak voxels are unwrapped last, and those of 0 are
%       left out.
%   'auto_mask': Leave out the noise around the object in a volume, which is found from the phase and any magnitude.
%   'echo_times': The time of each echo in milliseconds, as in 3,6,9. By default they are those of BIDS's JSON files, or
%       else evenly spaced.
%   'wrap_around': The axes of a volume whose two ends are neighbours. One of x, y, z, xy, xz, yz, xyz.
%   'levels': How many times the image is halved, which is also how many solves are nested. By default it is as many as
%       fit the image, up to 5. From 0 to 20. It needs ('method', 'arm').
%   'sweeps': The sweeps on each level. It needs ('method', 'arm'). The default is ('sweeps', 2000).
%   'lambda': The weight of smoothness; 10 suits radar. If 'levels', 'lambda' and 'mu' are all left out and the default
%       would tear a slope, 0 is used. It needs ('method', 'arm'). The default is ('lambda', 0.1).
%   'mu': The squared misfit, in square radians, at which an edge has half its weight; 100 suits radar. If 'levels',
%       'lambda' and 'mu' are all left out and the default would tear a slope, 100 is used. It needs ('method', 'arm').
%       The default is ('mu', 0.3142).
%   'order': The order in which a sweep visits the pixels. Only the reference backend has the natural order. One of
%       red-black, natural. It needs ('method', 'arm'). The default is ('order', 'red-black').
%   'backend': What does the work. One of auto, reference, cpu, cuda, rtl. The default is ('backend', 'auto').
%   'threads': The number of threads. By default all cores are used.
%   'instructions': The vector instructions of the CPU backend. By default they are the widest that the CPU has. One of
%       avx512, avx2, portable. It needs ('backend', 'cpu') or ('backend', 'auto').
%   'device': The number of the GPU, as the doctor command lists them. It needs ('backend', 'cuda') or ('backend',
%       'auto'). The default is ('device', 0).
%   'trace': A VCD file for the waveform of every signal of the core. It ends at 1 GiB. It needs ('backend', 'rtl').
%   'simulator': What runs the core: Verilator, on its Verilog, or the simulator of rust_hdl. One of verilator, native.
%       It needs ('backend', 'rtl'). The default is ('simulator', 'verilator').
%   'lanes': The samples in each beat of the streams. By default it is a whole row for the DPRT, and 1 for unwrapping.
%       It needs ('backend', 'rtl').
%   'stages': The sweeps in one pass through the core. By default it is 4. It needs ('backend', 'rtl').
%   'max_width': The widest frame that the core takes. By default it is 1024, or the next power of two that holds the
%       image. It needs ('backend', 'rtl').
options = pellicle.internal.options([{'coherence', [], 'mask', [], 'estimate', []}, varargin, {'components', nargout > 1}]);
arrays = {phase, options.coherence, options.mask, options.estimate};
[unwrapped, components] = pellicle.internal.call('unwrap', arrays, rmfield(options, {'coherence', 'mask', 'estimate'}));
end
