# Google Benchmark's JSON to one Markdown table for each set of implementations.

include "statistics";

def fixed(places): pow(10; places) as $scale | . * $scale | round / $scale | tostring;
def time: if . >= 1000 then fixed(0) else fixed(1) end;
def row: "| " + join(" | ") + " |";

(.benchmarks[] | select(.error_occurred) | error("\(.name): \(.error_message)")),
(times
 | group_by(.case) | map(sort_by(.order)) | sort_by(.[0].order)
 | group_by(map(.implementation)) | sort_by(.[0][0].order)[]
 | (.[0] | map(.implementation)) as $names
 | ($names - ["unhooked"]) as $measured
 | ($measured - ["jit"]) as $others
 | (if $names == $measured then "" else "+" end) as $sign
 | (["Case, ns"] + ($names - $measured) + ($measured | map($sign + .)) + ($others | map("jit / \(.)"))) as $head
 | ($head | row), ($head | map("---") | row),
   (.[] | .[0].case as $case | (map({(.implementation): .ns}) | add) as $ns | ($ns.unhooked // 0) as $base
    | ["`\($case)`"] + [$ns.unhooked | values | time] + ($measured | map($ns[.] - $base | time))
      + ($others | map(($ns.jit - $base) / ($ns[.] - $base) | fixed(2)))
    | row),
   "")
