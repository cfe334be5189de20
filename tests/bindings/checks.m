% Nothing here is square or symmetric, so a transposed result would show.
rand('seed', 1);
image = uint8(floor(256 * rand(7, 5, 3, 2)));
transform = pellicle.dprt(image);
assert(isequal(size(transform), [8 7 3 2]) && isa(transform, 'uint32'));
plane = [double(image(:, :, 3, 1)), zeros(7, 2)];
for m = 0:6
    sums = zeros(1, 7);
    for i = 0:6
        sums = sums + circshift(plane(i + 1, :), -m * i);
    end
    assert(isequal(transform(m + 1, :, 3, 1), sums));
end
assert(isequal(pellicle.idprt(transform, 'size', [7 5]), image));
kernel = [1 -2 3; 4 5 -6];
assert(isequal(pellicle.convolve(plane, kernel), conv2(plane, kernel)));
assert(isequal(pellicle.convolve(plane, kernel, 'Mode', 'valid'), conv2(plane, kernel, 'valid')));
for even = {kernel, kernel', [1 2; 3 5]}
    assert(isequal(pellicle.convolve(plane, even{1}, 'mode', 'same'), conv2(plane, even{1}, 'same')));
    assert(isequal(pellicle.convolve(plane, even{1}, 'mode', 'same', 'correlate', 1), filter2(even{1}, plane)));
end
assert(isequal(pellicle.dprt(plane), double(transform(:, :, 3, 1))) && isa(pellicle.dprt(plane), 'double'));
assert(isequal(pellicle.idprt(pellicle.dprt(plane)), plane));
large = 2^30 * magic(7) / 32;
assert(isequal(pellicle.idprt(pellicle.dprt(large)), large));
assert(isequal(size(pellicle.convolve(image, ones(2, 2, 3, 2), 'mode', 'Same')), size(image)));
assert(isa(pellicle.idprt(transform, 'dtype', 'single'), 'single'));

[x, y] = meshgrid(0:49, 0:29);
truth = 0.01 * (x - 12) .^ 2 + 0.3 * y;
spread = @(values) max(values(:)) - min(values(:));
[phase, labels] = pellicle.unwrap(single(exp(1i * truth)), 'mask', x > 2, 'coherence', 0.5 + y / 60, 'looks', 8);
assert(isa(phase, 'single') && isequal(isnan(phase), x <= 2) && spread(phase - truth) < 1e-4);
assert(isa(labels, 'uint32') && ~any(labels(x <= 2)) && max(labels(:)) == 1);
assert(spread(pellicle.unwrap(exp(1i * (truth + 5 * x)), 'estimate', 5 * x) - truth - 5 * x) < 1e-9);
assert(spread(pellicle.unwrap(mod(truth * 180 / pi, 360), 'period', 360) - truth) < 1e-9);

frames = cat(4, truth, 0.9 * truth);
mixed = 13 + 12 * cos(frames - reshape(0:3, 1, 1, 4) * pi / 2);
level = ones(30, 50, 4);
[phase, amplitude] = pellicle.oqm(mixed, 4 * level, 9 * level, 0 * level);
assert(isequal(size(phase), [30 50 2]) && max(abs(amplitude(:) - 2)) < 1e-4);
assert(spread(phase(:, :, 2) - 0.9 * truth) < 1e-3);
same = [1 0 0; 0 1 0];
assert(isequal(pellicle.oqm(mixed, 4 * level, 9 * level, 0 * level, 'alignments', {same, same, same, same}), phase));

stack = 1 + rand(12, 17, 6);
psf = rand(3, 5, 3);
psf = psf / sum(psf(:));
estimate = stack;
for k = 1:4
    estimate = estimate .* convn(stack ./ convn(estimate, psf, 'same'), psf(end:-1:1, end:-1:1, end:-1:1), 'same');
end
sharp = pellicle.deconvolve(stack, psf, 'iterations', 4, 'edges', 'zero', 'psf_as_is', true);
assert(max(abs(sharp(:) - estimate(:))) < 1e-4);
series = 1 + rand(9, 11, 2, 4);
sharp = pellicle.deconvolve(series, psf, 'axes', 'YXCZ', 'offset', single(0.5), 'psf_as_is', 1);
assert(isequal(squeeze(sharp(:, :, 2, :)), pellicle.deconvolve(squeeze(series(:, :, 2, :)), psf, 'offset', 0.5, 'psf_as_is', 1)));

faults = {@() pellicle.deconvolve(stack, psf, 'offset', NaN), ...
          @() pellicle.dprt('text'), @() pellicle.dprt([]), @() pellicle.dprt(sparse(plane)), ...
          @() pellicle.unwrap(truth, 'method', 'best'), @() pellicle.dprt(plane, 'threads'), ...
          @() pellicle.convolve(plane, [0.5 0.5]), @() pellicle.oqm(mixed, level, level, truth)};
for k = 1:numel(faults)
    try
        faults{k}();
        error('fault %d went unnoticed', k);
    catch fault
        assert(strcmp(fault.identifier, 'pellicle:input'), fault.message);
    end
end
lastwarn('');
pellicle.deconvolve(-stack, psf, 'psf_as_is', true);
[~, identifier] = lastwarn();
assert(strcmp(identifier, 'pellicle:doubt'));
clear all
assert(isequal(size(pellicle.dprt(magic(3))), [4 3]));
disp('all checks passed');
