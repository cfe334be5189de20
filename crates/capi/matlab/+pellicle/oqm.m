function [phase, amplitude] = oqm(mixed, signal, reference, dark, varargin)
% [PHASE, AMPLITUDE] = pellicle.oqm(MIXED, SIGNAL, REFERENCE, DARK, NAME, VALUE, ...) is quadrature microscopy.
% Each input is rows x columns x 4 cameras, a quarter turn apart, and may have frames as a fourth dimension.
% 'alignments' is a cell of four 2 x 3 maps from each camera's (x, y, 1) to the common (x, y), counted from 0.
%
% Options:
%   'wavelength': The wavelength of the light. By default it is the one that the acquisition gives. It needs
%       'path_difference'.
%   'method': The method of unwrapping. One of relax, arm, lp, ls, realtime. The default is ('method', 'relax').
%   'p': The exponent of the norm that is minimised. 0 makes the fewest cuts, and 2 is least squares. From 0 to 2. It
%       needs ('method', 'lp'). The default is ('p', 0).
%   'levels': How many times the image is halved, which is also how many solves are nested. By default it is as many as
%       fit the image, up to 5. From 0 to 20. It needs ('method', 'arm').
%   'sweeps': The sweeps on each level. It needs ('method', 'arm'). The default is ('sweeps', 2000).
%   'lambda': The weight of smoothness; 10 suits radar. If 'levels', 'lambda' and 'mu' are all left out and the default
%       would tear a slope, 0 is used. It needs ('method', 'arm'). The default is ('lambda', 0.1).
%   'mu': The squared misfit, in square radians, at which an edge has half its weight; 100 suits radar. If 'levels',
%       'lambda' and 'mu' are all left out and the default would tear a slope, 100 is used. It needs ('method', 'arm').
%       The default is ('mu', 0.3142).
%   'order': The order in which a sweep visits the pixels. Only the reference backend has the natural order. One of
%       red-black, natural. It needs ('method', 'arm'). The default is ('order', 'red-black').
%   'backend': What does the work. One of auto, reference, cpu, cuda. The default is ('backend', 'auto').
%   'threads': The number of threads. By default all cores are used.
%   'instructions': The vector instructions of the CPU backend. By default they are the widest that the CPU has. One of
%       avx512, avx2, portable. It needs ('backend', 'cpu') or ('backend', 'auto').
%   'device': The number of the GPU, as the doctor command lists them. It needs ('backend', 'cuda') or ('backend',
%       'auto'). The default is ('device', 0).
[phase, amplitude] = pellicle.internal.call('oqm', {mixed, signal, reference, dark}, pellicle.internal.options(varargin));
end
