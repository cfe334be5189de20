function result = exactly(job, values, type, options)
% Whole numbers are usually kept as doubles here. They go through a transform as integers of `type`, if they
% fit it, and come back as doubles.
is_whole = isfloat(values) && isreal(values) && ~issparse(values) && all(values(:) == cast(values(:), type));
if is_whole
    values = cast(values, type);
end
result = pellicle.internal.call(job, {values}, options);
if is_whole && ~isfield(options, 'dtype')
    result = double(result);
end
end
