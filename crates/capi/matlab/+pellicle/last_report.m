function report = last_report()
% REPORT = pellicle.last_report() is a struct with the keys that the command prints for the last job, such as
% residues and converged for pellicle.unwrap. It has no fields before the first job, and after one that failed.
report = pellicle.internal.report();
end
