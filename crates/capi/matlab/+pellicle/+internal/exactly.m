function result = exactly(job, values, options)
% Whole numbers are usually kept as doubles here. They go through a transform as integers, and come back as doubles.
is_whole = isfloat(values) && isreal(values) && ~issparse(values) && all(values(:) == int32(values(:)));
if is_whole
    values = int32(values);
end
result = pellicle.internal.call(job, {values}, options);
if is_whole && ~isfield(options, 'dtype')
    result = double(result);
end
end
