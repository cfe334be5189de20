function varargout = call(job, arrays, options)
% Runs a job on a cell of arrays, with a struct of options.
for name = fieldnames(options)'
    value = options.(name{1});
    if iscell(value)
        options.(name{1}) = cellfun(@double, value, 'UniformOutput', false);
    elseif isnumeric(value)
        % JSON would take it as not given, which is right only for nodata.
        if ~all(isfinite(value(:))) && ~strcmp(name{1}, 'nodata')
            error('pellicle:input', 'the option %s is not finite', name{1});
        end
        options.(name{1}) = double(value);
    end
end
pellicle.internal.report(struct());
[report, varargout{1:nargout}] = pellicle.internal.gateway(job, jsonencode(options), arrays{:});
report = jsondecode(report);
pellicle.internal.report(report);
warnings = report.warnings;
for k = 1:numel(warnings)
    warning('pellicle:doubt', '%s', warnings{k});
end
end
