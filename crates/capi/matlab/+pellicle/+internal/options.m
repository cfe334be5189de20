function named = options(pairs)
% A struct, from a cell of names and values.
if mod(numel(pairs), 2)
    error('pellicle:input', 'options come in pairs of a name and a value');
end
named = struct();
for k = 1:2:numel(pairs)
    named.(lower(char(pairs{k}))) = pairs{k + 1};
end
end
