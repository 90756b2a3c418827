# Chooses which library headers clang-tidy reads precompiled. A source gets only headers that it includes anyway,
# so a missing include still shows.
#
# Input: clang-scan-deps's report. Output: [{headers, sources}].

def heavy: [
    "algorithm", "array", "atomic", "bit", "chrono", "cmath", "deque", "filesystem", "fstream", "functional", "list",
    "map", "memory", "mutex", "optional", "random", "set", "span", "sstream", "string", "thread", "unordered_map",
    "variant", "vector", "asmjit/x86.h", "benchmark/benchmark.h", "fmt/core.h", "fmt/format.h", "gtest/gtest.h"
];

# A set costs as much as it saves for two or three sources.
def least_users: 4;

def weight: length + 5 * (map(select(test("/|chrono|filesystem"))) | length);

def fits($source): . - $source.headers == [];

[
    ."translation-units"[].commands[]
    | (."file-deps" | map(sub("^.*/(include/c\\+\\+/[0-9]+|include|src)/"; ""))) as $read
    | {file: ."input-file", headers: (heavy - (heavy - $read))}
] as $sources
| [$sources | group_by(.headers)[] | select(length >= least_users) | .[0].headers | select(. != [])]
| sort_by(-weight) as $sets
| [$sources[] as $source | {file: $source.file, headers: first($sets[] | select(fits($source)))}]
| group_by(.headers)
| map({headers: .[0].headers, sources: map(.file)})
