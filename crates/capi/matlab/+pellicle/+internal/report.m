function last = report(new)
% Keeps the report of the last job. With an argument, it replaces that.
persistent kept
if nargin > 0
    kept = new;
elseif isempty(kept)
    kept = struct();
end
last = kept;
end
