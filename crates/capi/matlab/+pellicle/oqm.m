function [phase, amplitude] = oqm(mixed, signal, reference, dark, varargin)
% [PHASE, AMPLITUDE] = pellicle.oqm(MIXED, SIGNAL, REFERENCE, DARK, NAME, VALUE, ...) is quadrature microscopy.
% Each input is rows x columns x 4 cameras, a quarter turn apart, and may have frames as a fourth dimension.
% 'alignments' is a cell of four 2 x 3 maps from each camera's (x, y, 1) to the common (x, y), counted from 0.
%
% Options:
[phase, amplitude] = pellicle.internal.call('oqm', {mixed, signal, reference, dark}, pellicle.internal.options(varargin));
end
