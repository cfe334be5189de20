function [unwrapped, components] = unwrap(phase, varargin)
% [UNWRAPPED, COMPONENTS] = pellicle.unwrap(PHASE, NAME, VALUE, ...) unwraps radians or a complex image in 2-D.
% Pixels that are left out are NaN. COMPONENTS labels the regions that are each unwrapped consistently.
%
% Options:
options = pellicle.internal.options([{'coherence', [], 'mask', []}, varargin, {'components', nargout > 1}]);
arrays = {phase, options.coherence, options.mask};
[unwrapped, components] = pellicle.internal.call('unwrap', arrays, rmfield(options, {'coherence', 'mask'}));
end
