function [unwrapped, components] = unwrap(phase, varargin)
% [UNWRAPPED, COMPONENTS] = pellicle.unwrap(PHASE, NAME, VALUE, ...) unwraps radians or a complex image in 2-D.
% Options: coherence, from 0 to 1; mask, true where a pixel is used; looks, method, period and p.
% What is left out is NaN. COMPONENTS labels the regions that are each consistent in themselves.
options = pellicle.internal.options([{'coherence', [], 'mask', []}, varargin, {'components', nargout > 1}]);
arrays = {phase, options.coherence, options.mask};
[unwrapped, components] = pellicle.internal.call('unwrap', arrays, rmfield(options, {'coherence', 'mask'}));
end
