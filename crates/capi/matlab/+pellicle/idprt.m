function image = idprt(transform, varargin)
% IMAGE = pellicle.idprt(TRANSFORM, NAME, VALUE, ...) undoes pellicle.dprt.
%
% Options:
options = pellicle.internal.options(varargin);
if isfield(options, 'dtype')
    options.dtype = regexprep(options.dtype, {'^single$', '^double$'}, {'float32', 'float64'});
end
image = pellicle.internal.exactly('idprt', transform, 'int64', options);
end
