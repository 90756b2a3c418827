# The median of the fastest quarter. Whatever shares the core can halve its speed for seconds on end, and the
# median of all repetitions then falls on either side by chance.
def undisturbed: sort | .[length / 8 | floor];

# One entry for each benchmark in Google Benchmark's JSON.
def times:
  [.benchmarks | map(select(.run_type == "iteration")) | group_by(.run_name)[]
   | (.[0].run_name | split("/")) as [$case, $implementation]
   | {$case, $implementation, order: .[0].family_index, ns: map(.cpu_time) | undisturbed}];
