function sharp = deconvolve(image, psf, varargin)
% SHARP = pellicle.deconvolve(IMAGE, PSF, NAME, VALUE, ...) is Richardson-Lucy, of rows x columns x depth, as single.
% Here 'axes' may also start with the rows and columns, as in 'YXC' for colour.
%
% Options:
%   'iterations': The number of iterations. More give a sharper and noisier result. It is from 1 to 100,000, or auto,
%       which stops each channel before it fits the noise. The default is ('iterations', 20).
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
%   'model': The model of the PSF, where none is given. By default it is confocal if the metadata says so, and otherwise
%       born-wolf. One of born-wolf, gaussian, gibson-lanni, confocal.
%   'na': The numerical aperture of the objective. By default it comes from the metadata.
%   'wavelength': The emitted wavelength in nanometres, for all channels or for each. By default it comes from the
%       metadata.
%   'index': The refractive index of the immersion medium. By default it comes from the metadata.
%   'sample_index': The refractive index of the specimen, such as 1.33 for water, if it differs from the immersion's.
%       From 1 to 4.
%   'depth': How far the middle of the stack lies from the coverslip, in micrometres. Give it as negative if the planes
%       run towards the coverslip. By default the stack starts at the coverslip. From -500 to 500. It needs
%       'sample_index'.
%   'excitation': The wavelength that excites a confocal image, in nanometres, for all channels or for each. By default
%       it comes from the metadata.
%   'pinhole': The diameter of the confocal pinhole, in Airy units. By default it is 1. From 0.01 to 20.
%   'tile': The longest side of a tile across the image. By default the tiles are the fastest that fit the memory.
%   'guard': The width of the guard band that is deconvolved with each tile and then discarded. By default it is wide
%       enough to hide the seams.
%   'exchange': The iterations after which the tiles exchange their overlaps, or 0 for none. By default it is what takes
%       the least work, and 0 if the tile or the guard band is given.
%   'memory': The memory that each process may use, such as 500M or 8G. An image that is already in memory does not
%       count. By default it is half of the machine's, divided among the ranks on it.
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
