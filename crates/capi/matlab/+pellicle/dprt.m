function transform = dprt(image, varargin)
% TRANSFORM = pellicle.dprt(IMAGE, NAME, VALUE, ...) is the discrete periodic Radon transform of each plane.
% The image is padded to a prime side N, and the transform has N + 1 rows of N. Of whole numbers under 2^31 it is exact.
%
% Options:
transform = pellicle.internal.exactly('dprt', image, 'int32', pellicle.internal.options(varargin));
end
