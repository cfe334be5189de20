function sharp = deconvolve(image, psf, varargin)
% SHARP = pellicle.deconvolve(IMAGE, PSF, NAME, VALUE, ...) is Richardson-Lucy, of rows x columns x depth, as single.
% Here 'axes' may also start with the rows and columns, as in 'YXC' for colour.
%
% Options:
%   'iterations': The number of iterations. More give a sharper and noisier result. The default is ('iterations', 20).
%   'edges': What lies beyond the image: more of the object, darkness, or the image repeated. One of masked, zero,
%       periodic. The default is ('edges', 'masked').
%   'accelerate': Extrapolates each step, so that 30 iterations do the work of over 100 plain ones.
%   'flat_start': Starts from a uniform grey image, as scikit-image does. That costs about one iteration.
%   'offset': The camera's dark level, which is subtracted first. The default is ('offset', 0).
%   'nodata': A value that marks unmeasured samples, in addition to NaN and the one that the file names.
%   'axes': A letter for each axis of the image, such as ZYX or TZCYX. By default they come from its metadata, and the
%       last unnamed axis before the rows is Z.
%   'psf_grid': The rows and columns of a grid of PSFs, which are given row by row. Each applies to the centre of its
%       part of the image. From 1 to 256. The default is ('psf_grid', [1, 1]).
%   'psf_as_is': Uses the PSF as it is: its background is not removed, and it is not centred or resampled.
%   'voxel': The size of the image's voxels along z, y and x, in nanometres. A z that is left out or is 0 is unknown. By
%       default it comes from the metadata.
%   'psf_voxel': The size of the PSF's voxels, in the same form. If both sizes are known, the PSF is resampled to the
%       image's.
%   'tile': The longest side of a tile. By default it is the longest that fits the memory.
%   'guard': The width of the guard band that is deconvolved with each tile and then discarded. By default it is wide
%       enough to hide the seams.
%   'memory': The memory that each process may use, such as 500M or 8G. An image that is already in memory does not
%       count. By default the tiles are chosen to fit 4 GiB.
%   'backend': What does the work. One of auto, reference, cpu, cuda. The default is ('backend', 'auto').
%   'threads': The number of threads. By default all cores are used.
%   'instructions': The vector instructions of the CPU backend. By default they are the widest that the CPU has. One of
%       avx512, avx2, portable. It needs ('backend', 'cpu') or ('backend', 'auto').
%   'device': The number of the GPU, as the doctor command lists them. It needs ('backend', 'cuda') or ('backend',
%       'auto'). The default is ('device', 0).
options = pellicle.internal.options(varargin);
if isfield(options, 'axes') && strncmpi(options.axes, 'YX', 2)
    letters = char(options.axes);
    options.axes = [letters(end:-1:3), 'YX'];
end
sharp = pellicle.internal.call('deconvolve', {image, psf}, options);
end
