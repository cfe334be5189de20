function sums = convolve(image, kernel, varargin)
% SUMS = pellicle.convolve(IMAGE, KERNEL, NAME, VALUE, ...) is conv2 of whole numbers, exactly and as integers.
% Options: mode ('full', 'same', 'valid' or 'circular') and correlate.
options = pellicle.internal.options(varargin);
% Of an even side, conv2 takes the later sample as the middle, and the library the earlier one.
if isfield(options, 'mode') && strcmp(options.mode, 'same') && ~isempty(kernel)
    added = ~mod([size(kernel, 1), size(kernel, 2)], 2);
    kernel(end + 1:end + added(1), :, :) = 0;
    kernel(:, end + 1:end + added(2), :) = 0;
    if isfield(options, 'correlate') && options.correlate
        kernel = circshift(kernel, double(added));
    end
end
sums = pellicle.internal.call('convolve', {image, kernel}, options);
end
