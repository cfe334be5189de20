function sums = convolve(image, kernel, varargin)
% SUMS = pellicle.convolve(IMAGE, KERNEL, NAME, VALUE, ...) is conv2 of whole numbers, exactly and as integers.
%
% Options:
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
