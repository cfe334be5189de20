function sharp = deconvolve(image, psf, varargin)
% SHARP = pellicle.deconvolve(IMAGE, PSF, NAME, VALUE, ...) is Richardson-Lucy, of rows x columns x depth, as single.
% Here 'axes' may also start with the rows and columns, as in 'YXC' for colour.
%
% Options:
options = pellicle.internal.options(varargin);
if isfield(options, 'axes') && strncmpi(options.axes, 'YX', 2)
    letters = char(options.axes);
    options.axes = [letters(end:-1:3), 'YX'];
end
sharp = pellicle.internal.call('deconvolve', {image, psf}, options);
end
